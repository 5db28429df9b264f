package importcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/sqlsource"
)

type sqlFlags struct {
	SQL       string        `group:"Reading a database" name:"sql" placeholder:"URL" help:"postgres://, mysql:// or sqlserver://user:password@host/database. LBS_SQL keeps it out of the process list."`
	Query     string        `group:"Reading a database" placeholder:"SELECT" help:"What to read."`
	Watermark string        `group:"Reading a database" placeholder:"COLUMN" help:"Read only the rows in which it has risen since the last import. With --replace, all are read."`
	Overlap   time.Duration `group:"Reading a database" default:"1m" help:"The longest transaction, where the database does not show this user its open ones."`
}

// filesOrQuery returns the files or, if there are none, the query that the flags give, to be read with the same options.
func filesOrQuery[T any](f *sqlFlags, given rows[T], newQuery func(sqlsource.Options) (*sqlsource.Source[T], error)) (readable[T], error) {
	switch {
	case slices.ContainsFunc(given.files, func(file string) bool { return strings.Contains(file, "://") }):
		return nil, errors.New("a URL is not a file: give a database's with --sql")
	case len(given.files) > 0 && f.Query+f.Watermark != "":
		return nil, errors.New("give either files or a --query, not both")
	case len(given.files) == 0 && f.SQL == "":
		return nil, errors.New("give some files, or --sql URL --query SELECT")
	case f.Overlap < 0:
		return nil, errors.New("--overlap must not be below 0")
	case len(given.files) > 0:
		return given, nil
	}
	source, err := newQuery(sqlsource.Options{URL: f.SQL, Query: f.Query, Watermark: f.Watermark, Overlap: f.Overlap, Reading: given.options})
	return &query[T]{source: source, hasWatermark: f.Watermark != ""}, err
}

// query is the rows of an SQL query, from a watermark on.
type query[T any] struct {
	source       *sqlsource.Source[T]
	hasWatermark bool
	from         string
}

func (q *query[T]) Read(ctx context.Context, visit func(input.Row[T]) error) ([]*input.Report, error) {
	err := q.source.Read(ctx, q.from, visit)
	if err == nil {
		fmt.Printf("Rows read: %d.\n", q.source.Report().Rows)
	}
	return []*input.Report{q.source.Report()}, err
}

// withWatermark runs an import. A query that has a watermark reads the rows that have changed since the
// last import, or all, and then the watermark moves. So a failure means only that rows are read again.
func withWatermark[T any](ctx context.Context, from readable[T], to destination, all bool, run func() error) (err error) {
	q, isQuery := from.(*query[T])
	if !isQuery || !q.hasWatermark {
		return run()
	}
	if !all {
		if q.from, err = to.loadWatermark(ctx, q.source.Key()); err != nil {
			return err
		}
	}
	if err := run(); err != nil {
		return err
	}
	return to.saveWatermark(ctx, q.source.Key(), q.source.Watermark())
}
