// Package history is what each recent import changed, from which it can be undone.
//
// An import has an entry in the meta table, and its revisions in the tiles
// table. Both are written under its run before it publishes. The head names the
// last entry, and each entry the one before, so an import enters the history in
// the very step that publishes it.
//
// Only differences are kept. Holding whole generations would cost a directory
// for each import, and some sources are imported every minute.
package history

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/quality"
)

const (
	// Retention is how long an import can be undone.
	Retention = 7 * 24 * time.Hour
	// removalDelay lets an undo or a check finish that began just before the retention ended.
	removalDelay = time.Hour

	keyPrefix = "import/"
	column    = "v"
)

// Summary describes an import. An undo is an import too.
type Summary struct {
	// Number counts the store's imports from 1.
	Number int       `json:"number"`
	Time   time.Time `json:"time"`
	// Source names the files, if there were any.
	Source string `json:"source,omitempty"`
	// Undoes and UndoneBy are the numbers of other imports, or 0.
	Undoes   int `json:"undoes,omitempty"`
	UndoneBy int `json:"-"`
	// Partial marks an undo that left something alone, for having been written since.
	Partial bool `json:"partial,omitempty"`

	Added         int `json:"added"`
	Updated       int `json:"updated"`
	Removed       int `json:"removed"`
	ChangedNights int `json:"changed_nights"`
	RemovedNights int `json:"removed_nights"`
}

// Entry is stored as JSON.
type Entry struct {
	Summary
	// Run published it, and Previous the import before.
	Run      uint32 `json:"run"`
	Previous uint32 `json:"previous"`
	// Absorbed is the last log entry from before it took effect.
	Absorbed uint64 `json:"absorbed"`
	// Parts has the number of revisions that each of its writers stored.
	Parts         []int             `json:"parts"`
	QualityBefore quality.Constants `json:"quality_before"`
	QualityAfter  quality.Constants `json:"quality_after"`
}

// Key returns the row of a run's entry in the meta table.
func Key(run uint32) string { return string(binary.BigEndian.AppendUint32([]byte(keyPrefix), run)) }

// Save stores the entry.
func (e *Entry) Save(ctx context.Context, s store.Store) error {
	value, err := json.Marshal(e)
	if err != nil {
		return err
	}
	return s.Put(ctx, store.Meta, store.Row{Key: Key(e.Run), Columns: []store.Column{{Name: column, Value: value}}})
}

var errEnough = errors.New("no more entries are wanted")

// scan reads the stored entries, published or not, from the oldest until visit returns false.
func scan(ctx context.Context, s store.Store, visit func(*Entry) (more bool)) error {
	err := s.Scan(ctx, store.Meta, store.Prefix(keyPrefix), func(row store.Row) error {
		entry := new(Entry)
		if err := json.Unmarshal(row.Value(column), entry); err != nil {
			return fmt.Errorf("row %q: %w: %w", row.Key, wire.ErrCorrupt, err)
		}
		if !visit(entry) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// List returns the imports within the retention, the newest first.
func List(ctx context.Context, s store.Store) ([]*Entry, error) {
	h, err := head.Load(ctx, s)
	if err != nil {
		return nil, err
	}
	byRun := map[uint32]*Entry{}
	err = scan(ctx, s, func(e *Entry) bool {
		byRun[e.Run] = e
		return e.Run < h.LastImport.Run
	})
	if err != nil {
		return nil, err
	}
	var entries []*Entry
	undoneBy := map[int]int{}
	for e := byRun[h.LastImport.Run]; e != nil && time.Since(e.Time) < Retention; e = byRun[e.Previous] {
		delete(byRun, e.Run) // so that damage cannot make a loop
		e.UndoneBy = undoneBy[e.Number]
		// An undo that has itself been undone no longer counts.
		if e.UndoneBy == 0 {
			undoneBy[e.Undoes] = e.Number
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// Floor returns a log entry, no later than end, that no import in the history came before.
func Floor(ctx context.Context, s store.Store, end uint64) (uint64, error) {
	floor := end
	err := scan(ctx, s, func(oldest *Entry) bool {
		floor = min(floor, oldest.Absorbed)
		return false
	})
	return floor, err
}

// Expire removes the imports that are past the retention. Each entry goes after its revisions, so it may be cut short.
func Expire(ctx context.Context, s store.Store) error {
	var expired []*Entry
	err := scan(ctx, s, func(e *Entry) bool {
		old := time.Since(e.Time) > Retention+removalDelay
		if old {
			expired = append(expired, e)
		}
		return old
	})
	if err != nil {
		return err
	}
	for _, e := range expired {
		for part := range e.Parts {
			if err := s.DeleteRange(ctx, store.Tiles, store.Prefix(generation.HistoryKey(e.Run, part))); err != nil {
				return err
			}
		}
		if err := s.Delete(ctx, store.Meta, Key(e.Run)); err != nil {
			return err
		}
	}
	return nil
}
