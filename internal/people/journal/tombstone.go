package journal

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/base/safely"
	"lbs/internal/base/wire"
)

// Tombstones has, for each erased id, the Unix time in microseconds up to which
// nothing may be stored under it again. They are kept for good.
type Tombstones map[Key]int64

// blocks reports whether an entry is dated before an erasure of one of its ids.
func (t Tombstones) blocks(e *Entry) bool {
	if len(t) == 0 {
		return false
	}
	var buffer [event.Kinds]Key
	return slices.ContainsFunc(e.AppendKeys(buffer[:0]), func(id Key) bool { return t.covers(id, e) })
}

func (t Tombstones) covers(id Key, e *Entry) bool {
	until, erased := t[id]
	return erased && e.date() <= until
}

// Include adds other's tombstones to t's. The later time of an id stands.
func (t Tombstones) Include(other Tombstones) {
	for id, until := range other {
		t[id] = max(t[id], until)
	}
}

// Beyond returns those of t's tombstones that other lacks, or has with an earlier time.
func (t Tombstones) Beyond(other Tombstones) Tombstones {
	beyond := maps.Clone(t)
	maps.DeleteFunc(beyond, func(id Key, until int64) bool { return other[id] >= until })
	return beyond
}

func (t Tombstones) readRow(row store.Row) error {
	for _, column := range row.Columns {
		if len(column.Name) != len(Key{}) || len(column.Value) != 8 {
			return wire.ErrCorrupt
		}
		t[Key([]byte(column.Name))] = int64(binary.LittleEndian.Uint64(column.Value))
	}
	return nil
}

// Tombstones returns them all.
func (j *Journal) Tombstones(ctx context.Context) (Tombstones, error) {
	columns := make(map[int]store.Range, Buckets)
	for bucket := range Buckets {
		columns[bucket] = store.Range{}
	}
	return j.readTombstones(ctx, columns)
}

// tombstonesOf returns at least those of some ids.
func (j *Journal) tombstonesOf(ctx context.Context, ids []Key) (Tombstones, error) {
	names := map[int][]string{}
	for _, id := range ids {
		names[id.Bucket()] = append(names[id.Bucket()], string(id[:]))
	}
	columns := make(map[int]store.Range, len(names))
	for bucket := range names {
		columns[bucket] = spanning(names[bucket])
	}
	return j.readTombstones(ctx, columns)
}

func (j *Journal) readTombstones(ctx context.Context, columns map[int]store.Range) (Tombstones, error) {
	var mu sync.Mutex
	found := Tombstones{}
	buckets := slices.Collect(maps.Keys(columns))
	err := safely.InParallel(ctx, len(buckets), parallelCalls, func(ctx context.Context, i int) error {
		row, err := j.store.Get(ctx, store.Events, rowKey(buckets[i], rowTombstones, nil), columns[buckets[i]])
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		return found.readRow(row)
	})
	return found, err
}

// PutTombstones stores some. It never moves one back in time.
func (j *Journal) PutTombstones(ctx context.Context, tombstones Tombstones) error {
	ids := slices.Collect(maps.Keys(tombstones))
	earlier, err := j.tombstonesOf(ctx, ids)
	if err != nil {
		return err
	}
	const idsPerPut = 10_000
	for some := range slices.Chunk(ids, idsPerPut) {
		rows := make([]store.Row, len(some))
		for i, id := range some {
			value := binary.LittleEndian.AppendUint64(nil, uint64(max(tombstones[id], earlier[id])))
			rows[i] = store.Row{Key: rowKey(id.Bucket(), rowTombstones, nil), Columns: []store.Column{{Name: string(id[:]), Value: value}}}
		}
		if err := j.store.Put(ctx, store.Events, rows...); err != nil {
			return err
		}
	}
	return nil
}
