// Package movelog stores the positions of resources that move.
//
// Each server appends batches to a log of its own, and reads the others'. The
// newest position wins in whatever order they are read, so nothing needs a
// compare-and-set. From time to time a server writes all the newest positions
// again, as a snapshot in its own log, and marks what it had read as replaced.
//
//	meta   moves.logs                    a column for each log: its last batch that has been replaced
//	meta   moves.hold/ reader            JSON: what a slow reader still needs (trim.go)
//	moves  salt(1) 'l' log(8) number(8)  a batch (batch.go)
package movelog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/idpage"
)

// LogID names a log. It is random.
type LogID uint64

// Cursor is the number of a batch in each log. Batches are numbered from 1, so an absent log is at its start.
type Cursor map[LogID]uint64

const (
	logsKey = "moves.logs"
	column  = "v"

	// A writer leaves a log that has been idle for maxIdle, so one that has been silent for EndedAfter has ended.
	maxIdle = time.Minute
	// EndedAfter is measured by each reader's own clock.
	EndedAfter = 10 * time.Minute
)

func (l LogID) name() string { return string(binary.BigEndian.AppendUint64(nil, uint64(l))) }

func (l LogID) key(number uint64) string {
	key := binary.BigEndian.AppendUint64([]byte{byte(l), 'l'}, uint64(l))
	return string(binary.BigEndian.AppendUint64(key, number))
}

// Writer appends to one process's log. It is not safe for concurrent use.
type Writer struct {
	Store store.Store

	log  LogID
	last uint64
	// began is when its last append did. It is zero after a failure.
	began time.Time
}

// Append stores a batch. If it fails, the batch may still appear, as the last of its log.
func (w *Writer) Append(ctx context.Context, snapshot bool, catalogue idpage.Version, positions []Position) (*Batch, error) {
	now := time.Now()
	active := w.began
	w.began = time.Time{}
	if now.Sub(active) > maxIdle {
		w.log = LogID(rand.Uint64())
		w.last = 0
		active = now
		if err := MarkReplaced(ctx, w.Store, Cursor{w.log: 0}); err != nil {
			return nil, err
		}
	}
	w.last++
	value := encode(snapshot, time.Now(), catalogue, positions)
	if err := w.Store.Put(ctx, store.Moves, store.Row{Key: w.log.key(w.last), Columns: []store.Column{{Name: column, Value: value}}}); err != nil {
		return nil, err
	}
	if time.Since(active) > EndedAfter/2 {
		return nil, fmt.Errorf("%w: the write stalled, and may not have taken effect", store.ErrUnavailable)
	}
	w.began = now
	return decode(w.log, w.last, value)
}

// MarkReplaced records that a snapshot has replaced the batches up to a cursor.
// A late mark may overwrite a higher one, which only keeps more than is needed.
func MarkReplaced(ctx context.Context, s store.Store, replaced Cursor) error {
	row := store.Row{Key: logsKey}
	for log, number := range replaced {
		row.Columns = append(row.Columns, store.Column{Name: log.name(), Value: binary.AppendUvarint(nil, number)})
	}
	return s.Put(ctx, store.Meta, row)
}

// Replaced returns every log, with its mark. The batches after the marks hold every newest position.
func Replaced(ctx context.Context, s store.Store) (Cursor, error) {
	row, err := s.Get(ctx, store.Meta, logsKey, store.Range{})
	if err != nil {
		return nil, err
	}
	replaced := make(Cursor, len(row.Columns))
	for _, c := range row.Columns {
		number, size := binary.Uvarint(c.Value)
		if len(c.Name) != len(LogID(0).name()) || size <= 0 {
			return nil, fmt.Errorf("the list of position logs: %w", wire.ErrCorrupt)
		}
		replaced[LogID(binary.BigEndian.Uint64([]byte(c.Name)))] = number
	}
	return replaced, nil
}

// ErrSkipLog is what Read's visit returns to leave that batch, and the rest of its log, unread.
var ErrSkipLog = errors.New("skip the rest of this log")

// Read calls visit with the batches that follow a cursor, one log after another, and
// advances the cursor past each that visit accepts. It leaves the cursor with just the
// logs that exist. A gap in a log's numbers is batches that a snapshot has replaced.
func Read(ctx context.Context, s store.Store, cursor Cursor, visit func(*Batch) error) error {
	logs, err := Replaced(ctx, s)
	if err != nil {
		return err
	}
	cursor.match(logs)
	for _, log := range slices.Sorted(maps.Keys(logs)) {
		keys := store.Range{Start: log.key(cursor[log] + 1), End: log.key(math.MaxUint64)}
		err := s.Scan(ctx, store.Moves, keys, func(row store.Row) error {
			number := binary.BigEndian.Uint64([]byte(row.Key[len(row.Key)-8:]))
			batch, err := decode(log, number, row.Value(column))
			if err != nil {
				return fmt.Errorf("batch %d of position log %016x: %w", number, log, err)
			}
			if err := visit(batch); err != nil {
				return err
			}
			cursor[log] = number
			return nil
		})
		if err != nil && !errors.Is(err, ErrSkipLog) {
			return err
		}
	}
	return nil
}

// match gives c the same logs as another cursor. Those that it gains are at their start.
func (c Cursor) match(other Cursor) {
	for log := range c {
		if _, exists := other[log]; !exists {
			delete(c, log)
		}
	}
	for log := range other {
		if _, known := c[log]; !known {
			c[log] = 0
		}
	}
}
