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

// fromSQL reports whether the source is a database, and not files.
func (f *sqlFlags) fromSQL(files []string) (bool, error) {
	switch {
	case slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "://") }):
		return false, errors.New("a URL is not a file: give a database's with --sql")
	case len(files) > 0 && f.Query+f.Watermark != "":
		return false, errors.New("give either files or a --query, not both")
	case len(files) == 0 && f.SQL == "":
		return false, errors.New("give some files, or --sql URL --query SELECT")
	case f.Overlap < 0:
		return false, errors.New("--overlap must not be below 0")
	}
	return len(files) == 0, nil
}

func (f *sqlFlags) sqlOptions(reading input.Options) sqlsource.Options {
	return sqlsource.Options{URL: f.SQL, Query: f.Query, Watermark: f.Watermark, Overlap: f.Overlap, Reading: reading}
}

// query is the rows of an SQL query, from a watermark on.
type query[T any] struct {
	source *sqlsource.Source[T]
	from   string
}

func (q *query[T]) Read(ctx context.Context, visit func(input.Row[T]) error) ([]*input.Report, error) {
	err := q.source.Read(ctx, q.from, visit)
	if err == nil {
		fmt.Printf("Rows read: %d.\n", q.source.Report().Rows)
	}
	return []*input.Report{q.source.Report()}, err
}

// importNew runs an import of the rows that have changed since the last one, or
// of all, and then moves the watermark. So a failure means only that rows are read again.
func (q *query[T]) importNew(ctx context.Context, to destination, all bool, run func() error) (err error) {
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
