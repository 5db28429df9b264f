// Package overlay holds the live changes that a generation has not absorbed.
package overlay

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index/internal/movers"
	"lbs/internal/layout/area"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Item is the state of an id after a change. It never changes once added.
type Item struct {
	idpage.Locator
	Record record.Record // nil unless it exists; without its area
	// Area is all that it covers, its reach too.
	Area    shape.Area
	Penalty float32
	// StoredHome is where the generation keeps the id's calendar, or Nowhere if it has been deleted since.
	StoredHome calendar.Home

	entry    uint64
	previous *Item
	covers   []area.Cover
	// replacedAt is set if it has covers. It is the entry of the id's next state, or zero until there is one.
	replacedAt *atomic.Uint64
	// number is its place in Overlay.available.
	number int
	// names has the Mask of each name that finds its category.
	names uint64
	// storedPlace is kept of a replaced resource, since totals may have left it out.
	storedPlace record.Place
}

// Overlay is the changes up to one log entry. It is a snapshot: With returns
// the next one, and searches of this one go on undisturbed.
type Overlay struct {
	// Entry is the last log entry that it reflects.
	Entry uint64
	// These measure the log since the generation. Changes counts those to resources.
	Changes, CalendarChanges, Bytes int
	// Movers are searched at their own positions, in place of their records here or in the generation.
	Movers movers.View

	root *Node
	// replaced holds the generation's available resources whose ids have changed since, without their records.
	replaced *Node
	covers   *coverNode
	// withNights holds, likewise, the available resources whose calendars have changed.
	withNights *Node
	// available is every item that has been, in the order that they came.
	available []*Item
	ids       *history
}

// history is shared by a generation's overlays. Each sees the items up to its own entry.
type history struct {
	mu     sync.RWMutex
	latest map[string]*Item
	texts  texts
	nights map[string]*nights
}

// New returns the empty overlay of a generation that absorbed that entry.
func New(absorbed uint64) Overlay {
	return Overlay{Entry: absorbed, ids: &history{latest: map[string]*Item{}, nights: map[string]*nights{}}}
}

// Root returns the tree of the available items, or nil if there is none.
func (o *Overlay) Root() *Node { return o.root }

// Find returns the state of an id, or nil if the generation's still holds.
func Find[ID string | []byte](o *Overlay, id ID) *Item {
	if o.Changes == 0 {
		return nil
	}
	o.ids.mu.RLock()
	item := o.ids.latest[string(id)]
	o.ids.mu.RUnlock()
	for item != nil && item.entry > o.Entry {
		item = item.previous
	}
	return item
}

// Span is a run of log entries.
type Span struct {
	// Last is the number of its last entry.
	Last                            uint64
	Changes, CalendarChanges, Bytes int
	// Nights has each id whose calendar it changed.
	Nights map[string]NightsEdit
}

// With returns o after more of the log, which took some ids from before to items.
// Call it only on the latest overlay.
func (o Overlay) With(logged Span, before, items map[string]*Item) Overlay {
	for id, item := range items {
		item.entry = logged.Last
		for name := range category.Names(item.Tiling) {
			item.names |= Mask(name)
		}
		item.previous = Find(&o, id)
		o.covers = o.covers.replacing(item)
		if item.previous != nil && item.previous.Available {
			o.root = o.root.without(item.previous, path(item.previous), 0)
		}
		if item.previous == nil && before[id].Available {
			stored := &Item{Locator: before[id].Locator, storedPlace: slices.Clone(before[id].Place())}
			o.replaced = o.replaced.with(stored, path(stored), 0)
		}
		if item.Available {
			o.root = o.root.with(item, path(item), 0)
			item.number = len(o.available)
			o.available = append(o.available, item)
		}
		o.ids.mu.Lock()
		o.ids.latest[id] = item
		o.ids.mu.Unlock()
	}
	o.addNights(logged, before)
	o.Entry = logged.Last
	o.CalendarChanges += logged.CalendarChanges
	o.Changes += logged.Changes
	o.Bytes += logged.Bytes
	return o
}

// Replaced returns the tally of a tiling's stored resources in a prefix that
// live changes or positions have replaced, and how many changes it looked at.
func (o *Overlay) Replaced(tiling string, prefix grid.Prefix) (tally tile.Tally, looked int) {
	tally = o.Movers.StoredTally(tiling, prefix)
	o.replaced.each(prefix, func(item *Item) {
		looked++
		_, isRepeat := item.storedPlace.PreferredIn(tiling)
		if !isRepeat && (tiling == generation.All || tiling == item.Tiling) {
			tally = tally.Plus(tile.TallyOf(item.Spot))
		}
	})
	return tally, looked
}

// EachReplaced calls visit with the spot of each of a tiling's stored resources in a prefix that a live change has replaced.
func (o *Overlay) EachReplaced(tiling string, prefix grid.Prefix, visit func(grid.Spot)) {
	o.replaced.each(prefix, func(item *Item) {
		if tiling == generation.All || tiling == item.Tiling {
			visit(item.Spot)
		}
	})
}

// IDs returns, in order, the ids that o or a later overlay has changed.
func (o *Overlay) IDs() []string {
	o.ids.mu.RLock()
	ids := slices.Collect(maps.Keys(o.ids.latest))
	o.ids.mu.RUnlock()
	slices.Sort(ids)
	return ids
}

// Place returns that of the item's record, or nil if it has none or is joined to no other.
func (item *Item) Place() record.Place {
	if item.Record == nil {
		return nil
	}
	return item.Record.Place()
}
