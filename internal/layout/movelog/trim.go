package movelog

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

// A reader that has died, or cannot keep up, must not fill the disk.
const (
	holdLapsesAfter = time.Hour
	maxHeldBatches  = 1 << 20
)

type hold struct {
	After   Cursor    `json:"after"`
	Renewed time.Time `json:"renewed"`
}

// HoldKey returns the key of a reader's hold, in the meta table.
func HoldKey(reader string) string { return "moves.hold/" + reader }

// Hold keeps the batches that follow a cursor for a reader, who renews it as it goes on. A nil cursor releases them.
func Hold(ctx context.Context, s store.Store, reader string, after Cursor) error {
	if after == nil {
		return s.Delete(ctx, store.Meta, HoldKey(reader))
	}
	value, err := json.Marshal(hold{After: after, Renewed: time.Now()})
	if err != nil {
		return err
	}
	return s.Put(ctx, store.Meta, store.Row{Key: HoldKey(reader), Columns: []store.Column{{Name: column, Value: value}}})
}

func readHolds(ctx context.Context, s store.Store) (holds []Cursor, err error) {
	err = s.Scan(ctx, store.Meta, store.Prefix(HoldKey("")), func(row store.Row) error {
		var h hold
		if err := json.Unmarshal(row.Value(column), &h); err != nil {
			return fmt.Errorf("the row %s: %w: %w", row.Key, wire.ErrCorrupt, err)
		}
		if time.Since(h.Renewed) < holdLapsesAfter {
			holds = append(holds, h.After)
		}
		return nil
	})
	return holds, err
}

// Trimmer removes batches that have been replaced. It is not safe for concurrent use.
type Trimmer struct {
	Store store.Store

	// replaced is the marks as the last call found them, and trimmed is how far it got.
	replaced, trimmed Cursor
}

// Trim removes what had been replaced by the call before, which gives the other servers time
// to read it, and is not held. ended has the last batch of some logs that have ended:
// once nothing is left of one, it is no longer listed.
func (t *Trimmer) Trim(ctx context.Context, ended Cursor) error {
	replaced, err := Replaced(ctx, t.Store)
	if err != nil || len(replaced) == 0 {
		return err
	}
	holds, err := readHolds(ctx, t.Store)
	if err != nil {
		return err
	}
	trimmed := Cursor{}
	for log, mark := range t.replaced {
		through := mark
		for _, held := range holds {
			through = min(through, max(held[log], mark-min(mark, maxHeldBatches)))
		}
		last, hasEnded := ended[log]
		switch {
		case hasEnded && through >= last:
			err = t.remove(ctx, log)
		case through > t.trimmed[log]:
			err = t.Store.DeleteRange(ctx, store.Moves, store.Range{Start: log.key(t.trimmed[log]), End: log.key(through + 1)})
		}
		if err != nil {
			return err
		}
		trimmed[log] = through
	}
	t.replaced = replaced
	t.trimmed = trimmed
	return nil
}

func (t *Trimmer) remove(ctx context.Context, log LogID) error {
	if err := t.Store.DeleteRange(ctx, store.Moves, store.Range{Start: log.key(0), End: log.key(math.MaxUint64)}); err != nil {
		return err
	}
	return t.Store.DeleteColumns(ctx, store.Meta, logsKey, log.name())
}
