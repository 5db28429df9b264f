package querylog

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/index/store"
	"lbs/internal/people/queryentry"
)

// The rows of table Queries are keyed salt(1) | period(4) | kind(1) | rest, so
// a period's writes are sequential and one scan reads them.
const (
	// rowSegment's rest is the segment's first id, so a replay writes the same row.
	rowSegment = queryentry.SegmentKind
	// rowOutcomes's rest is an id's last byte. Each column is an Outcome.
	rowOutcomes = 'o'
	// rowTally holds the period's counts, and the mark that they were made under.
	rowTally = 't'
	// rowMarks is at a UTC day's first period. Each period with data has a
	// column, which gets a new random value after every write to that period.
	rowMarks = 'm'

	valueColumn = queryentry.SegmentColumn
	// tallyColumn changes with the tally's encoding, so that older counts are made again.
	tallyColumn = "x"
)

func (p period) key(kind byte, rest ...byte) string {
	number := binary.BigEndian.AppendUint32(nil, uint32(p))
	return string(slices.Concat([]byte{byte(xxhash.Sum64(number))}, number, []byte{kind}, rest))
}

// settingsRow is in table Meta.
const settingsRow = queryentry.SettingsRow

const defaultRetention = 14 * 24 * time.Hour

// Log is the query log in a store. It is safe for concurrent use.
type Log struct {
	store     store.Store
	retention time.Duration
	// secret is set once askers are named.
	secret atomic.Pointer[[]byte]
}

// Open returns a store's log. The store keeps the retention, so that every
// process agrees on it; zero leaves it as it is.
func Open(ctx context.Context, s store.Store, retention time.Duration) (*Log, error) {
	const column = "retention"
	l := &Log{store: s, retention: retention}
	stored, err := l.setting(ctx, column)
	switch {
	case err != nil:
		return nil, err
	case retention > 0 && retention.String() != string(stored): // Writing it every time would keep a server from starting on a full disk.
		err = l.putSetting(ctx, column, []byte(retention.String()))
	case len(stored) == 0:
		l.retention = defaultRetention
	default:
		l.retention, err = time.ParseDuration(string(stored))
	}
	return l, err
}

func (l *Log) setting(ctx context.Context, column string) ([]byte, error) {
	row, err := l.store.Get(ctx, store.Meta, settingsRow, store.Only(column))
	return row.Value(column), err
}

func (l *Log) putSetting(ctx context.Context, column string, value []byte) error {
	return l.store.Put(ctx, store.Meta, store.Row{Key: settingsRow, Columns: []store.Column{{Name: column, Value: value}}})
}

func (l *Log) expiry(p period) time.Time { return (p + 1).start().Add(l.retention) }

// Save stores a segment. Saving it again changes nothing.
func (l *Log) Save(ctx context.Context, segment []byte) error {
	p, err := check(segment)
	if err != nil {
		return err
	}
	err = l.put(ctx, []period{p}, store.Row{
		Key: p.key(rowSegment, segment[1:1+len(ID{})]...), Expires: l.expiry(p),
		Columns: []store.Column{{Name: valueColumn, Value: segment}},
	})
	if err != nil || time.Since(ID(segment[1:]).Time()) < lateSegment {
		return err
	}
	// A replay from Kafka may have put back what a scrub blanked.
	return l.store.DeleteColumns(ctx, store.Meta, settingsRow, scrubbedColumn)
}

// lateSegment is an age at which a segment is taken for a replay. One usually arrives within two seconds.
const lateSegment = 10 * time.Second

// put writes rows, and then marks their periods as changed.
func (l *Log) put(ctx context.Context, periods []period, rows ...store.Row) error {
	if len(rows) == 0 {
		return nil
	}
	if err := l.store.Put(ctx, store.Queries, rows...); err != nil {
		return err
	}
	marks := make([]store.Row, len(periods))
	for i, p := range periods {
		marks[i] = store.Row{
			Key: (p - p%periodsPerDay).key(rowMarks), Expires: l.expiry(p),
			Columns: []store.Column{{Name: string([]byte{byte(p % periodsPerDay)}), Value: []byte(rand.Text())}},
		}
	}
	return l.store.Put(ctx, store.Queries, marks...)
}

// eachPeriod visits, in order, the periods with data that begin in a span of time.
func (l *Log) eachPeriod(ctx context.Context, from, until time.Time, visit func(p period, mark string) error) error {
	first, end := periodAt(from.UnixMilli()), periodAt(until.Add(periodLength-time.Millisecond).UnixMilli())
	for day := first - first%periodsPerDay; day < end; day += periodsPerDay {
		row, err := l.store.Get(ctx, store.Queries, day.key(rowMarks), store.Range{})
		if err != nil {
			return err
		}
		for _, column := range row.Columns {
			if p := day + period(column.Name[0]); first <= p && p < end {
				if err := visit(p, string(column.Value)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Request is an entry with what came of it.
type Request struct {
	*Entry
	Results            [][]byte
	Clicked, Converted bool
	// ClickRanks has the place among Results, from 1, of each one that was clicked.
	ClickRanks []int
	// Revenue is the amount of the orders that were not cancelled.
	Revenue float64
	// OfPromoted is the part of all that which came of its promoted results.
	OfPromoted struct {
		Clicked, Converted bool
		Revenue            float64
	}
}

// Each visits the requests of a span of time, with those of erased people blank. visit may not keep any part of one.
func (l *Log) Each(ctx context.Context, from, until time.Time, visit func(Request) error) error {
	erased, err := queryentry.LoadErased(ctx, l.store, nil)
	if err != nil {
		return err
	}
	return l.eachPeriod(ctx, from, until, func(p period, _ string) error {
		return l.eachIn(ctx, p, func(r Request) error {
			erased.Blank(r.Entry, r.Results)
			return visit(r)
		})
	})
}

func (l *Log) eachIn(ctx context.Context, p period, visit func(Request) error) error {
	outcomes, err := l.outcomesIn(ctx, p)
	if err != nil {
		return err
	}
	return l.store.Scan(ctx, store.Queries, store.Prefix(p.key(rowSegment)), func(row store.Row) error {
		return queryentry.Each(row.Value(valueColumn), func(e *Entry, results [][]byte) error {
			r := Request{Entry: e, Results: results}
			r.apply(outcomes[e.ID])
			return visit(r)
		})
	})
}
