package movers

import (
	"lbs/grid"
	"lbs/index/internal/livetext"
	"lbs/internal/base/fold"
	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

// Fleets is a set of the categories that have movers. Each has a bit, which it shares only if there are over 64.
type Fleets uint64

const fleetBits = 64

// View is which resources are movers in one snapshot of the catalogue. It never
// changes, though their positions do. Its zero value has none.
type View struct {
	table *Table
	// version counts the updates. A mover that was enrolled in a later one is not in the view.
	version uint32
	// homes has a tree for each tiling, generation.All too.
	homes map[string]*homes
	// fleets has the bit of each tiling, and named those that each name finds.
	fleets map[string]fleet
	named  map[string]Fleets
	// joined counts the listings that are Joined.
	joined int
	// These only ever grow.
	reachM            float64
	anyReach, anyArea bool

	// numbered is the list that texts indexes. A mover is entered again when its texts change.
	numbered  []*Mover
	indexed   []record.Record
	texts     *livetext.Index
	searched  []string
	numbering int
}

type fleet struct {
	// tiling is the one copy of its name.
	tiling string
	bit    uint8
}

// Fleets returns those that some names of tilings find, and whether that set is exact.
func (v *View) Fleets(tilings []string) (fleets Fleets, exact bool) {
	for _, name := range tilings {
		fleets |= v.named[name]
	}
	return fleets, len(v.fleets) <= fleetBits
}

// Has reports whether a catalogue record that is on sale is a mover's.
func (v *View) Has(r record.Record) bool {
	var buffer [fold.ShortBytes]byte
	tree := v.homes[string(fold.AppendKey(buffer[:0], r.Category()))]
	return tree != nil && tree.has(r)
}

// HasJoined reports whether some place has a link to a mover.
func (v *View) HasJoined() bool { return v.joined > 0 }

// find returns a copy of a record's mover, if it is one. It takes the table's lock, so the caller must not hold a Grid.
func (v *View) find(r record.Record) (_ Mover, moves bool) {
	var buffer [fold.ShortBytes]byte
	if r == nil || len(v.fleets) == 0 || v.named[string(fold.AppendKey(buffer[:0], r.Category()))] == 0 {
		return Mover{}, false
	}
	v.table.mu.RLock()
	defer v.table.mu.RUnlock()
	if m := v.table.byID[string(r.ID())]; m != nil {
		return *m, true
	}
	return Mover{}, false
}

// Home returns the cell in which the catalogue has the resource of a record that a search has seen.
func (v *View) Home(r record.Record) grid.Cell {
	if m, moves := v.find(r); moves {
		return m.listed.Spot.Cell()
	}
	return r.Position().Cell()
}

// AtPosition returns a catalogue record, which may be nil, at its newest position, even one that has lapsed.
func (v *View) AtPosition(r record.Record) record.Record {
	if m, moves := v.find(r); moves {
		return r.AppendAt(nil, m.point)
	}
	return r
}

// AsFound returns a catalogue record, which may be nil, as a search sees it.
func (v *View) AsFound(r record.Record) record.Record {
	if m, moves := v.find(r); moves {
		sighting := Sighting{Listed: r.Alone(), Point: m.point, Deadline: m.deadline}
		return sighting.AppendRecord(nil)
	}
	return r
}

// Movers returns them all, some more than once, and some that have been deleted.
func (v *View) Movers() []*Mover { return v.numbered }

// FindText returns the movers that may match a typed query.
func (v *View) FindText(finder *livetext.Finder, query *words.Query) livetext.Found {
	v.texts.CatchUp(len(v.indexed), func(number int) record.Record { return v.indexed[number] }, words.Attributes{Extra: v.searched})
	return finder.Find(v.texts, query)
}

// Grid is the positions of a view's movers, held still. No mover can move until it is closed.
type Grid struct{ view *View }

// Open returns the grid of a view that has some fleets.
func (v *View) Open() Grid {
	v.table.mu.RLock()
	return Grid{v}
}

// Close lets the movers go on.
func (g Grid) Close() { g.view.table.mu.RUnlock() }

// Root returns the tree, which may be nil.
func (g Grid) Root() *Node { return g.view.table.root }

// Shows reports whether an entry is that of one of the view's movers, in some fleets.
func (g Grid) Shows(entry *Entry, fleets Fleets) bool {
	return fleets>>entry.fleet&1 == 1 && entry.enrolled <= g.view.version
}

// Find returns the entry of an id, or nil.
func (g Grid) Find(id string) *Entry { return g.view.table.byID[id].entry() }

func (m *Mover) entry() *Entry {
	if m == nil || m.leaf == nil {
		return nil
	}
	return &m.leaf.Entries[m.slot]
}

// KnowsNumbers reports whether the sets of FindText still apply, as they do unless the view is old.
func (g Grid) KnowsNumbers() bool { return g.view.numbering == g.view.table.numbering }

// MayBeIn reports whether an entry is in such a set, or has had other texts since the view.
func (g Grid) MayBeIn(set livetext.Set, entry *Entry) bool {
	return set.Has(int(entry.number)) || int(entry.number) >= len(g.view.numbered)
}

// EachIn calls visit once with each entry of such a set.
func (g Grid) EachIn(set livetext.Set, visit func(*Entry)) {
	var renamed map[*Mover]bool
	for number := range set.Below(len(g.view.numbered)) {
		m := g.view.numbered[number]
		switch entry := m.entry(); {
		case entry == nil:
		case int(m.number) == number:
			visit(entry)
		case int(m.number) >= len(g.view.numbered) && !renamed[m]:
			if renamed == nil {
				renamed = map[*Mover]bool{}
			}
			renamed[m] = true
			visit(entry)
		}
	}
}
