package idpage

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/internal/base/fold"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

// Locator is what is known about an id without reading its resource. It can
// outlive the resource, as a tombstone, or come before it, as a popularity.
type Locator struct {
	ID     string
	Exists bool

	Tiling      string // see TilingOf
	Spot        grid.Spot
	Fingerprint uint64
	Available   bool
	Popularity  int32
	// HasArea is true if it has an area or a reach.
	HasArea bool

	// These tell an undo what has been written since its import. Written is the last log
	// entry that put or deleted the resource. Edited has the fields that live
	// writes have set, even to the same value, since an import last changed them.
	Written uint64
	Edited  mask.Field

	// These make its ETag. Revised is the last log entry that wrote to the
	// resource in any way, and Imported the last run whose import changed it.
	Revised  uint64
	Imported uint32

	// Placed has the last entry, and the last import, that created the resource or gave it
	// another position. A position that a mover reported before either no longer counts.
	Placed Version

	SourceVersion string
}

// ETag changes with every write to the resource. It is made of no content, so it gives away none.
func (l *Locator) ETag() string {
	return fmt.Sprintf("%016x", xxhash.Sum64(fmt.Appendf(nil, "%d %d %s", l.Revised, l.Imported, l.ID)))
}

// TilingOf returns the name of a category's tiling. A resource with no
// category is only in the tiling of all categories, whose name is empty.
func TilingOf(category string) string { return fold.Key(category) }

// CalendarHome returns where a generation that has this locator keeps the id's calendar.
func (l *Locator) CalendarHome() calendar.Home {
	if !l.Exists {
		return calendar.Waiting
	}
	return calendar.Home(l.Spot.Cell())
}

// Hold makes l the locator of r.
func (l *Locator) Hold(r record.Record) {
	l.Exists = true
	l.Available = r.Available()
	l.Tiling = TilingOf(string(r.Category()))
	l.Spot = r.Position().Spot()
	l.Fingerprint = r.Fingerprint()
	l.HasArea = r.Covered() != nil
}

// Release makes l the locator of no resource.
func (l *Locator) Release() {
	l.Exists = false
	l.Available = false
	l.Tiling = ""
	l.Spot = 0
	l.Fingerprint = 0
	l.HasArea = false
	l.Imported = 0
	l.Placed = Version{}
}

// PlacedSince reports whether the resource is new, or is somewhere else than it was before.
func (l *Locator) PlacedSince(before *Locator) bool {
	return l.Exists && (!before.Exists || l.Spot != before.Spot)
}

// Apply records a change from the log entry with that number, and returns the
// id's record after it, whose own availability does not count. Servers and
// refresh both go through it, so they agree on what the log means.
//
// current may be nil, unless the change is an Update of another base than l.
func (l *Locator) Apply(change *changelog.Change, entry uint64, current record.Record) (next record.Record) {
	next = current
	before := *l
	switch change.Kind {
	case changelog.Put:
		next = change.Record
		l.Hold(next)
		l.Written = entry
	case changelog.Update:
		next = l.update(change, current)
	case changelog.Delete, changelog.Forget:
		next = nil
		l.Release()
		l.Written = entry
	case changelog.SellOut, changelog.Restock:
		l.Available = l.Exists && change.Kind == changelog.Restock
		l.Edited |= mask.Available
	}
	if l.PlacedSince(&before) {
		l.Placed.Entry = entry
	}
	if change.Kind != changelog.SetNights {
		l.Revised = entry
	}
	if change.SourceVersion != "" || change.Kind == changelog.Forget {
		l.SourceVersion = change.SourceVersion
	}
	return next
}

func (l *Locator) update(change *changelog.Change, current record.Record) record.Record {
	if !l.Exists { // An import has removed it.
		return nil
	}
	next := change.Record
	if l.Fingerprint != change.Base {
		next = change.Rebased(current)
	}
	available := l.Available
	l.Hold(next)
	if !change.Mask.Has(mask.Available) {
		l.Available = available
	}
	l.Edited |= change.Mask.Fields
	return next
}
