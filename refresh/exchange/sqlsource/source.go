// Package sqlsource reads resources or nights from a query to MySQL, PostgreSQL or SQL
// Server. None of its errors holds a password.
package sqlsource

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"lbs/index/resource"
	"lbs/refresh/exchange/input"
)

const connectPatience = 30 * time.Second

// Options says what to read.
type Options struct {
	URL, Query string
	// Watermark names a column that rises whenever a row changes, or is empty.
	Watermark string
	// Overlap is the longest that a row may wait for its commit after it is
	// stamped, unless the database shows an open transaction that is older.
	Overlap time.Duration
	Reading input.Options
}

// Source is a query, to be read once.
type Source[T any] struct {
	options Options
	address *url.URL
	dialect *dialect
	mapper  *input.Mapper[T]
	zone    *time.Location
	// from is the last reading's watermark, and highest the highest value that this one has met.
	from    watermark
	highest mark
	// began and ended bound this reading. oldest is the age of the oldest transaction as it began.
	began, ended time.Time
	oldest       time.Duration
}

// New checks the options of a query for resources, and connects to nothing.
func New(options Options) (*Source[resource.Resource], error) {
	return newSource(options, input.NewTableMapper)
}

// NewNights is New for the nights of calendars.
func NewNights(options Options) (*Source[resource.Night], error) {
	return newSource(options, input.NewNightMapper)
}

func newSource[T any](options Options, newMapper func(input.Options) (*input.Mapper[T], error)) (*Source[T], error) {
	address, d, err := parseAddress(options.URL)
	if err != nil {
		return nil, err
	}
	options.Query = strings.TrimRight(strings.TrimSpace(options.Query), "; \t\r\n")
	if options.Query == "" {
		return nil, errors.New("Options.URL needs Options.Query, such as 'SELECT * FROM hotel'")
	}
	mapper, err := newMapper(options.Reading)
	if err != nil {
		return nil, err
	}
	zone, err := input.Zone(options.Reading.Timezone)
	if err != nil {
		return nil, err
	}
	mapper.Report().File = address.Host + address.Path
	mapper.Report().Format = d.name
	return &Source[T]{options: options, address: address, dialect: d, mapper: mapper, zone: zone}, nil
}

// Report says how the columns were mapped. Its File names the database.
func (s *Source[T]) Report() *input.Report { return s.mapper.Report() }

// Key names the watermark. Another database, query, mapping or source starts afresh.
func (s *Source[T]) Key() string {
	o := &s.options
	described := fmt.Appendf(nil, "%q %q %v", []string{
		s.address.Host, s.address.Path, s.address.Query().Get("database"), o.Query, o.Watermark, o.Reading.Category, o.Reading.Timezone,
	}, o.Reading.Map, o.Reading.Datum)
	sum := sha256.Sum256(append(described, input.SourcePrefix(o.Reading.Source)...))
	return hex.EncodeToString(sum[:16])
}

// Read passes on each row from a watermark, or every row if that is empty.
func (s *Source[T]) Read(ctx context.Context, stored string, add func(input.Row[T]) error) error {
	if stored != "" {
		if err := json.Unmarshal([]byte(stored), &s.from); err != nil {
			return fmt.Errorf("the stored watermark is damaged, and ImportOptions.Replace resets it: %w", err)
		}
	}
	fail := func(err error) error { return fmt.Errorf("%s: %w", s.Report().File, conceal(s.address, err)) }
	db, err := s.dialect.open(s.address)
	if err != nil {
		return fail(err)
	}
	defer db.Close() //nolint:errcheck // Nothing was written.
	connecting, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	if err := db.PingContext(connecting); err != nil {
		return fail(err)
	}
	s.began = time.Now()
	defer func() { s.ended = time.Now() }()
	if s.options.Watermark != "" {
		s.oldest = s.dialect.oldestTransaction(ctx, db)
	}
	query, arguments := s.statement()
	rows, err := db.QueryContext(ctx, query, arguments...)
	if err != nil {
		return fail(err)
	}
	defer rows.Close() //nolint:errcheck // Err reports it.
	if err := s.scan(rows, add); err != nil {
		return err
	}
	if err := rows.Err(); err != nil {
		return fail(err)
	}
	if report := s.Report(); report.Rows == 0 && report.Skipped > 0 {
		return fmt.Errorf("every row is bad; %w", report.FirstSkipped[0])
	}
	return nil
}

func (s *Source[T]) statement() (query string, arguments []any) {
	floor := s.from.floor(s.options.Overlap)
	if floor == nil {
		return s.options.Query, nil
	}
	// Rows at the watermark itself come again, since more may have joined them.
	column := s.dialect.quote(s.options.Watermark)
	return fmt.Sprintf("SELECT * FROM (%s\n) AS lbs_source WHERE %s >= %s OR %[2]s IS NULL", s.options.Query, column, s.dialect.parameter), []any{floor}
}

func (s *Source[T]) scan(rows *sql.Rows, add func(input.Row[T]) error) error {
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	names, texts := make([]string, len(types)), make([]string, len(types))
	values, targets := make([]any, len(types)), make([]any, len(types))
	for i := range types {
		names[i] = types[i].Name()
		targets[i] = &values[i]
	}
	if err := s.mapper.CheckNames(names); err != nil {
		return err
	}
	marked := slices.Index(names, s.options.Watermark)
	if s.options.Watermark == "" {
		marked = -1
	} else if marked < 0 {
		return fmt.Errorf("Options.Watermark %s: the query has no such column; it has %q", s.options.Watermark, names)
	}
	spell := speller{s.dialect, pgtype.NewMap()}
	for number := 1; rows.Next(); number++ {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range values {
			texts[i], err = spell.text(value, types[i].DatabaseTypeName())
			if err == nil && i == marked {
				err = s.highest.raise(value, types[i].DatabaseTypeName())
			}
			if err != nil {
				return fmt.Errorf("column %s: %w", names[i], err)
			}
		}
		if err := s.pass(names, texts, number, add); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source[T]) pass(names, texts []string, number int, add func(input.Row[T]) error) error {
	report := s.Report()
	r, err := s.mapper.Convert(names, texts)
	if err == nil {
		report.Rows++
		return add(input.Row[T]{Value: r, File: report.File, Line: number, Notes: s.mapper.Notes()})
	}
	if at := slices.Index(s.mapper.Fields(names), "id"); at >= 0 {
		err = fmt.Errorf("%s %.60q: %w", names[at], texts[at], err)
	}
	bad := &input.Error{File: report.File, Line: number, Err: err, Skippable: true}
	if !s.options.Reading.SkipBad {
		return bad
	}
	report.Skip(bad)
	return nil
}
