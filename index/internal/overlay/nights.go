package overlay

import (
	"maps"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/calendar"
)

// NightsEdit is what a span of the log does to one calendar.
type NightsEdit struct {
	// Cleared is true if the resource was deleted before the changes.
	Cleared bool
	Changes calendar.Changes
}

// nights is all the live changes to one calendar, as of a log entry. They are
// kept apart from the items, so that they cost a query without dates nothing.
type nights struct {
	// changes are in the order of the log, and share their memory with the previous state's.
	changes calendar.Changes
	// settled is nil in all but the latest state, or else each booking would keep a
	// copy of its whole calendar. The history's lock guards it.
	settled  []calendar.Night
	entry    uint64
	previous *nights
}

// Nights returns the changes to an id's calendar, by date, which must not be modified.
func Nights[ID string | []byte](o *Overlay, id ID) []calendar.Night {
	if o.CalendarChanges == 0 {
		return nil
	}
	o.ids.mu.RLock()
	n := o.ids.nights[string(id)]
	if n != nil && n.entry <= o.Entry {
		settled := n.settled
		o.ids.mu.RUnlock()
		return settled
	}
	o.ids.mu.RUnlock()
	for n != nil && n.entry > o.Entry {
		n = n.previous
	}
	if n == nil {
		return nil
	}
	return n.changes.After(nil)
}

// CalendarIDs returns, in order, the ids whose calendars o or a later overlay has changed.
func (o *Overlay) CalendarIDs() []string {
	o.ids.mu.RLock()
	ids := slices.Collect(maps.Keys(o.ids.nights))
	o.ids.mu.RUnlock()
	slices.Sort(ids)
	return ids
}

// EachWithNights calls visit with the spot of at least each stored resource in a prefix whose calendar has changed.
func (o *Overlay) EachWithNights(prefix grid.Prefix, visit func(grid.Spot)) {
	o.withNights.each(prefix, func(item *Item) { visit(item.Spot) })
}

func (o *Overlay) addNights(logged Span, before map[string]*Item) {
	for id, edit := range logged.Nights {
		previous := o.ids.nights[id] // Only this goroutine writes the map.
		var base nights
		if previous != nil && !edit.Cleared {
			base = *previous
		}
		next := &nights{changes: append(base.changes, edit.Changes...), settled: edit.Changes.After(base.settled), entry: logged.Last, previous: previous}
		o.ids.mu.Lock()
		o.ids.nights[id] = next
		if previous != nil {
			previous.settled = nil
		}
		o.ids.mu.Unlock()
		if previous == nil && before[id].Available {
			stored := &Item{Locator: before[id].Locator}
			o.withNights = o.withNights.with(stored, path(stored), 0)
		}
	}
}
