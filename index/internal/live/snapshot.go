package live

import (
	"cmp"
	"context"
	"slices"
	"time"

	"lbs/index/internal/overlay"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/idpage"
)

// Snapshot is the catalogue at one point of the change log: a generation, and
// an overlay of the changes since. It never changes, and stays readable until
// its generation is collected.
type Snapshot struct {
	Reader  *generation.Reader
	Overlay overlay.Overlay
	// Resources counts the live changes too.
	Resources int
	// Published is when the generation was, and Refreshed when a refresh last succeeded.
	Published, Refreshed time.Time

	settings head.Settings
	// These are what sets it apart from the snapshot before.
	changes   []Change
	deletions []Deletion
}

// Settings returns the settings as of s. Each list is sorted, and must not be modified.
func (s *Snapshot) Settings() head.Settings { return s.settings }

// items is the state of some ids, which the holder may replace but not modify.
type items map[string]*overlay.Item

// lookup returns the state of each id. An item of the generation has its
// record only where wanted says true.
func (s *Snapshot) lookup(ctx context.Context, wanted map[string]bool) (items, error) {
	found := make(items, len(wanted))
	stored := make([]string, 0, len(wanted))
	for id := range wanted {
		found[id] = overlay.Find(&s.Overlay, id)
		if found[id] == nil {
			stored = append(stored, id)
		}
	}
	locators, err := s.Reader.Locate(ctx, stored)
	if err != nil {
		return nil, err
	}
	for _, locator := range locators {
		found[locator.ID] = &overlay.Item{Locator: locator, StoredHome: locator.CalendarHome()}
	}
	locators = slices.DeleteFunc(locators, func(l idpage.Locator) bool { return !l.Exists || !wanted[l.ID] })
	records, err := s.Reader.WholeRecords(ctx, locators)
	for i, r := range records {
		found[locators[i].ID].Keep(slices.Clone(r))
	}
	return found, err
}

// after returns what a change makes of an item.
func (s *Snapshot) after(item *overlay.Item, change *changelog.Change, entry uint64) *overlay.Item {
	if change.Kind == changelog.SetNights {
		return item
	}
	next := &overlay.Item{Locator: item.Locator, StoredHome: item.StoredHome}
	if change.Removes() {
		next.StoredHome = calendar.Nowhere
	}
	next.Keep(next.Apply(change, entry, item.Whole()))
	if !next.Exists {
		return next
	}
	next.Record = next.Record.With(next.Available, next.Popularity).In(item.Place())
	next.Penalty = s.Reader.Quality.Penalty(next.Record)
	return next
}

// with returns s after the next entries of the log.
func (s *Snapshot) with(ctx context.Context, entries []changelog.Entry) (*Snapshot, error) {
	wanted := map[string]bool{}
	for _, entry := range entries {
		for _, change := range entry.Changes {
			wanted[change.ID] = wanted[change.ID] || change.IsPartial()
		}
	}
	state, err := s.lookupToChange(ctx, wanted)
	if err != nil {
		return nil, err
	}
	return s.withKnown(entries, state), nil
}

// withKnown is with, given the state of the ids that the entries change.
func (s *Snapshot) withKnown(entries []changelog.Entry, known items) *Snapshot {
	next := *s
	next.deletions = nil
	changed := items{}
	logged := overlay.Span{Last: s.Overlay.Entry, Nights: map[string]overlay.NightsEdit{}}
	for _, entry := range entries {
		for i := range entry.Changes {
			change := &entry.Changes[i]
			s.addNights(&logged, change)
			if change.Kind == changelog.SetNights {
				continue
			}
			before := cmp.Or(changed[change.ID], known[change.ID])
			after := s.after(before, change, entry.Number)
			switch {
			case after.Exists && !before.Exists:
				next.Resources++
			case before.Exists && !after.Exists:
				next.Resources--
				next.deletions = append(next.deletions, Deletion{change.ID, idpage.Version{Entry: entry.Number}})
			}
			changed[change.ID] = after
			logged.Changes++
			logged.Bytes += len(change.ID) + len(after.Record) + len(after.Area)
		}
		logged.Last = entry.Number
	}
	s.relink(known, changed)
	next.Overlay = s.Overlay.With(logged, known, changed)
	next.changes = changesBetween(known, changed)
	for id := range logged.Nights {
		if item := cmp.Or(changed[id], known[id]); item.Exists {
			next.changes = append(next.changes, Change{Place: item.Spot.Point(), Item: item, OfCalendar: true})
		}
	}
	return &next
}
