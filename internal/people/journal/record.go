package journal

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/base/safely"
)

// eventsPerRow keeps what one Put writes to a row under the store's limit, even with the largest events.
const eventsPerRow = 500

// Record stores valid events where servers see them at once, and returns how
// many had no id but placeholders, which it leaves out. It also leaves out those
// dated before an erasure of one of their ids. Recording an event again changes nothing.
func (j *Journal) Record(ctx context.Context, events []event.Event) (anonymous int, err error) {
	entries, anonymous, err := encodeEvents(events)
	if err != nil {
		return 0, err
	}
	if err := stampGuests(entries); err != nil {
		return 0, err
	}
	var ids []Key
	for i := range entries {
		ids = entries[i].AppendKeys(ids)
	}
	erased, err := j.tombstonesOf(ctx, ids)
	if err != nil {
		return 0, err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return erased.blocks(&e) })
	if len(entries) == 0 {
		return anonymous, nil
	}
	if err := j.preferStored(ctx, entries); err != nil {
		return 0, err
	}
	rows, added := liveRows(entries)
	err = j.store.Put(ctx, store.Events, rows...)
	if err == nil {
		err = j.trimCrowded(ctx, added)
	}
	// A write that fails may still have taken effect, so it is announced too.
	return anonymous, cmp.Or(err, j.Announce(ctx, slices.Collect(maps.Keys(added))))
}

// encodeEvents keeps the first of the events that count as one.
func encodeEvents(events []event.Event) (entries []Entry, anonymous int, err error) {
	var ids []event.ID
	seen := make(map[uint64]bool, len(events))
	for i := range events {
		ids = events[i].AppendIDs(ids[:0])
		if len(ids) == 0 {
			anonymous++
			continue
		}
		var e Entry
		if _, err := e.Read(appendEvent(nil, &events[i], ids)); err != nil {
			return nil, 0, err
		}
		if !seen[e.Key] {
			seen[e.Key] = true
			entries = append(entries, e)
		}
	}
	return entries, anonymous, nil
}

// stampGuests gives the entries that have a guest's id their time of receipt.
func stampGuests(entries []Entry) error {
	now := time.Now()
	for i := range entries {
		if entries[i].Guests() {
			if _, err := entries[i].Read(entries[i].receivedAt(now)); err != nil {
				return err
			}
		}
	}
	return nil
}

// preferStored replaces each entry by the live one with its key, if there is one, so
// that the first to arrive stands. That is still written again, since an earlier call
// may have failed part way. Other entries need no look: one key means the same bytes.
func (j *Journal) preferStored(ctx context.Context, entries []Entry) error {
	wanted := map[Key]map[string]*Entry{}
	for i := range entries {
		e := &entries[i]
		if len(e.EventID) == 0 && !e.Guests() {
			continue
		}
		first := e.FirstKey()
		if wanted[first] == nil {
			wanted[first] = map[string]*Entry{}
		}
		wanted[first][entryColumn(e.Key)] = e
	}
	ids := slices.Collect(maps.Keys(wanted))
	return safely.InParallel(ctx, len(ids), parallelCalls, func(ctx context.Context, i int) error {
		byColumn := wanted[ids[i]]
		row, err := j.store.Get(ctx, store.Events, liveKey(ids[i]), spanning(slices.Collect(maps.Keys(byColumn))))
		for _, column := range row.Columns {
			if e := byColumn[column.Name]; e != nil && err == nil {
				_, err = e.Read(column.Value)
			}
		}
		return err
	})
}

// spanning returns the least range that holds some names.
func spanning(names []string) store.Range {
	return store.Range{Start: slices.Min(names), End: store.Only(slices.Max(names)).End}
}

// liveRows puts each entry in the row of each of its ids, and counts them by id.
func liveRows(entries []Entry) (rows []store.Row, added map[Key]int) {
	added = map[Key]int{}
	rowOf := map[Key]int{}
	var ids []Key
	for i := range entries {
		e := &entries[i]
		ids = e.AppendKeys(ids[:0])
		for _, id := range ids {
			if added[id]%eventsPerRow == 0 {
				rowOf[id] = len(rows)
				rows = append(rows, store.Row{Key: liveKey(id)})
			}
			added[id]++
			row := &rows[rowOf[id]]
			row.Columns = append(row.Columns, store.Column{Name: entryColumn(e.Key), Value: e.Raw})
		}
	}
	return rows, added
}
