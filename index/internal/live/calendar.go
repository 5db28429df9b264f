package live

import (
	"context"

	"lbs/index/internal/overlay"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/keyed"
	"lbs/internal/layout/record"
)

// liveChangeBytes is about what the overlay spends on a change to a calendar, apart from its nights.
const liveChangeBytes = 96

// addNights records in a span of the log what a change does to its resource's live nights.
func (s *Snapshot) addNights(logged *overlay.Span, change *changelog.Change) {
	edit, inSpan := logged.Nights[change.ID]
	switch {
	case change.Kind == changelog.SetNights:
		edit.Changes = append(edit.Changes, change.Nights...)
		logged.Nights[change.ID] = edit
		nights, _ := change.Nights.Decode(nil) // The log has checked them.
		logged.CalendarChanges++
		logged.Bytes += liveChangeBytes + len(change.ID) + len(change.Nights) + len(nights)*calendar.NightBytes
	case change.Removes() && (inSpan || len(overlay.Nights(&s.Overlay, change.ID)) > 0):
		logged.Nights[change.ID] = overlay.NightsEdit{Cleared: true}
	}
}

// Calendar returns a resource's nights that have not passed, by room type and date, or ErrNotFound.
func (s *Snapshot) Calendar(ctx context.Context, id string) ([]resource.Night, error) {
	state, err := s.lookup(ctx, map[string]bool{id: false})
	if err != nil {
		return nil, err
	}
	if !state[id].Exists {
		return nil, NotFound(id)
	}
	stored, err := s.Reader.Calendar(ctx, state[id].StoredHome, []byte(id))
	return nightsOf(id, stored, overlay.Nights(&s.Overlay, id)), err
}

// CalendarOf returns an existing resource's calendar in its two halves: the
// nights in the generation, and the live changes to them.
func (s *Snapshot) CalendarOf(ctx context.Context, r record.Record) (stored calendar.Calendar, changes []calendar.Night, err error) {
	id := r.ID()
	// A calendar is stored by where its resource was at the last refresh, which a live change may have left.
	home := calendar.Home(s.Overlay.Movers.Home(r))
	if item := overlay.Find(&s.Overlay, id); item != nil {
		home = item.StoredHome
	}
	stored, err = s.Reader.Calendar(ctx, home, id)
	return stored, overlay.Nights(&s.Overlay, id), err
}

// HasCalendars is false if no resource has one.
func (s *Snapshot) HasCalendars() bool {
	return len(s.Reader.Shelves[generation.Calendars]) > 0 || s.Overlay.CalendarChanges > 0
}

// nightsOf returns a stored calendar after its live changes.
func nightsOf(id string, stored calendar.Calendar, changes []calendar.Night) []resource.Night {
	settled := calendar.Settle(append(stored.Decode(nil), changes...), calendar.Horizon())
	nights := make([]resource.Night, 0, len(settled))
	for _, night := range settled {
		if !night.IsBlank() {
			nights = append(nights, night.Of(id))
		}
	}
	return nights
}

// EachCalendar calls visit with the nights, in that order, of every resource that has any.
func (s *Snapshot) EachCalendar(ctx context.Context, visit func([]resource.Night) error) error {
	send := func(id string, stored calendar.Calendar) error {
		if nights := nightsOf(id, stored, overlay.Nights(&s.Overlay, id)); len(nights) > 0 {
			return visit(nights)
		}
		return nil
	}
	// changed has the ids with live nights that are still to be sent.
	changed := map[string]bool{}
	for _, id := range s.Overlay.CalendarIDs() {
		changed[id] = false
	}
	// A reader of its own keeps the pass from emptying the cache.
	reader := s.Reader.Uncached()
	for number := range reader.Shelves[generation.Calendars] {
		pages, err := reader.Read(ctx, reader.PageSlot(generation.Calendars, number))
		if err != nil {
			return err
		}
		page := keyed.Page(pages[0])
		for i := range page.Len() {
			entry := page.Entry(i)
			if !s.belongsToAResource(&entry) {
				continue
			}
			delete(changed, string(entry.ID))
			if err := send(string(entry.ID), entry.Value); err != nil {
				return err
			}
		}
	}
	state, err := s.lookup(ctx, changed)
	if err != nil {
		return err
	}
	for _, id := range s.Overlay.CalendarIDs() {
		if item := state[id]; item != nil && item.Exists {
			if err := send(id, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// belongsToAResource is false for a stored calendar that is waiting for its resource, or has gone with it.
func (s *Snapshot) belongsToAResource(entry *keyed.Entry) bool {
	if item := overlay.Find(&s.Overlay, entry.ID); item != nil {
		return item.Exists && item.StoredHome == calendar.HomeOf(entry.Key)
	}
	return calendar.HomeOf(entry.Key) != calendar.Waiting
}
