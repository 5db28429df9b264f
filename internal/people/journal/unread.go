package journal

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/base/safely"
	"lbs/internal/base/wire"
)

// Link says that one of a subject's ids came in an event with an id that is not yet the subject's.
type Link struct {
	From Key
	To   event.ID
	// Erased is set if the event is dated before an erasure of From.
	Erased bool
}

// UnreadLinks returns the links from some ids in the events that the served run may not have read, those to the
// strongest ids first. An event with an account links only to that. The cost follows the number of such events.
func (j *Journal) UnreadLinks(ctx context.Context, served uint32, ids map[Key]bool) ([]Link, error) {
	tombstones, err := j.tombstonesOf(ctx, slices.Collect(maps.Keys(ids)))
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	links := map[Link]bool{}
	note := func(e *Entry, from, to Key) {
		mu.Lock()
		defer mu.Unlock()
		id := event.ID{Kind: to.Kind(), Value: string(e.IDs[to.Kind()])}
		links[Link{From: from, To: id, Erased: tombstones.covers(from, e)}] = true
	}
	err = safely.InParallel(ctx, Buckets, parallelCalls, func(ctx context.Context, bucket int) error {
		var keys []Key
		return j.eachUnread(ctx, served, bucket, func(e *Entry) error {
			keys = e.AppendKeys(keys[:0])
			others := keys
			if keys[0].Kind().Account() {
				others = keys[:1]
			}
			for _, from := range keys {
				for _, to := range others {
					if ids[from] && !ids[to] {
						note(e, from, to)
					}
				}
			}
			return nil
		})
	})
	return slices.SortedFunc(maps.Keys(links), func(a, b Link) int {
		return cmp.Or(cmp.Compare(a.To.Kind, b.To.Kind), KeyOf(a.To.Kind, a.To.Value).Compare(KeyOf(b.To.Kind, b.To.Value)))
	}), err
}

// eachUnread visits a bucket's live events and then its new segments, since trimming moves events that way.
func (j *Journal) eachUnread(ctx context.Context, served uint32, bucket int, visit func(*Entry) error) error {
	err := j.store.Scan(ctx, store.Events, store.Prefix(rowKey(bucket, rowLive, nil)), func(row store.Row) error {
		return eachInRow(row, visit)
	})
	if err != nil {
		return err
	}
	arrivals, err := j.store.Get(ctx, store.Events, rowKey(bucket, rowArrivals, nil), store.Range{})
	if err != nil {
		return err
	}
	for _, arrival := range arrivals.Columns {
		if bytes.Equal(arrival.Value, signature(served)) {
			continue
		}
		row, err := j.store.Get(ctx, store.Events, rowKey(bucket, rowImported, []byte(arrival.Name)), store.Range{})
		if err != nil {
			return err
		}
		if err := eachInRow(row, visit); err != nil {
			return err
		}
	}
	return nil
}

// erasingRow has a column for each unfinished erasure that reached accounts by unread links.
// It deletes the events that hold those links, so a second try could not find the accounts by them.
//
//	the named id's key → the keys of the accounts(12 each)
const erasingRow = "people.erasing"

// BeginErasing keeps the accounts that an id has led to, until EndErasing.
func (j *Journal) BeginErasing(ctx context.Context, named Key, accounts []Key) error {
	column := store.Column{Name: string(named[:]), Value: joinKeys(accounts)}
	return j.store.Put(ctx, store.Meta, store.Row{Key: erasingRow, Columns: []store.Column{column}})
}

// Erasing returns what BeginErasing has kept for an id.
func (j *Journal) Erasing(ctx context.Context, named Key) (accounts []Key, err error) {
	row, err := j.store.Get(ctx, store.Meta, erasingRow, store.Only(string(named[:])))
	if err != nil {
		return nil, err
	}
	return splitKeys(row.Value(string(named[:])))
}

// EndErasing forgets it.
func (j *Journal) EndErasing(ctx context.Context, named Key) error {
	return j.store.DeleteColumns(ctx, store.Meta, erasingRow, string(named[:]))
}

func joinKeys(ids []Key) (value []byte) {
	for _, id := range ids {
		value = append(value, id[:]...)
	}
	return value
}

func splitKeys(value []byte) (ids []Key, err error) {
	if len(value)%len(Key{}) != 0 {
		return nil, wire.ErrCorrupt
	}
	for id := range slices.Chunk(value, len(Key{})) {
		ids = append(ids, Key(id))
	}
	return ids, nil
}
