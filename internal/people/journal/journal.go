package journal

import (
	"bytes"
	"context"
	"crypto/rand"
	"maps"
	"slices"

	"lbs/index/store"
	"lbs/internal/base/safely"
)

const (
	// parallelCalls is how many small store calls one operation has in flight.
	parallelCalls = 32
	// segmentBytes is the size at which a segment is full.
	segmentBytes = 256 << 10
)

// Journal reads and writes one store's journal. It is safe for concurrent use.
type Journal struct {
	store  store.Store
	feed   feed
	growth growth
}

// New returns the journal of a store.
func New(s store.Store) *Journal {
	return &Journal{store: s, feed: feed{writer: rand.Text(), turn: make(chan struct{}, 1)}}
}

// Live returns, for each id, the recorded events that a refresh has yet to clear away.
func (j *Journal) Live(ctx context.Context, ids []Key) ([][]Entry, error) {
	entries := make([][]Entry, len(ids))
	return entries, safely.InParallel(ctx, len(ids), parallelCalls, func(ctx context.Context, i int) (err error) {
		entries[i], err = j.readLive(ctx, ids[i])
		if len(entries[i]) > crowdedRow {
			// Other processes filled it. A read writes nothing, so the next event trims it.
			j.growth.of(ids[i]).Store(trimEvery)
		}
		return err
	})
}

// liveCopies gathers live columns to delete, by row.
type liveCopies map[string][]string

func (c liveCopies) add(id Key, entry uint64) {
	c[liveKey(id)] = append(c[liveKey(id)], entryColumn(entry))
}

func (c liveCopies) delete(ctx context.Context, s store.Store) error {
	rows := slices.Collect(maps.Keys(c))
	defer clear(c)
	return safely.InParallel(ctx, len(rows), parallelCalls, func(ctx context.Context, i int) error {
		return s.DeleteColumns(ctx, store.Events, rows[i], c[rows[i]]...)
	})
}

// filter removes from a stored segment the entries that drop picks, whatever
// others do to it meanwhile.
func (j *Journal) filter(ctx context.Context, row string, column store.Column, drop func(*Entry) bool) error {
	for segment := column.Value; segment != nil; {
		var kept []byte
		err := Each(segment, func(e *Entry) error {
			if !drop(e) {
				kept = append(kept, e.Raw...)
			}
			return nil
		})
		if err != nil || bytes.Equal(kept, segment) {
			return err
		}
		if len(kept) == 0 {
			return j.store.DeleteColumns(ctx, store.Events, row, column.Name)
		}
		if swapped, err := j.store.Swap(ctx, store.Events, row, column.Name, segment, kept); swapped || err != nil {
			return err
		}
		now, err := j.store.Get(ctx, store.Events, row, store.Only(column.Name))
		if err != nil {
			return err
		}
		segment = now.Value(column.Name)
	}
	return nil
}
