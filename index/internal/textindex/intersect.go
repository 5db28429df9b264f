package textindex

import (
	"math/bits"

	"lbs/grid"
	"lbs/internal/layout/postings"
)

// Intersecting many places at once is cheaper for each, but wasted if the first
// few answer the query. So a search starts with a small budget of places, which
// grows with each one that turns out to hold no match.
const (
	firstBudget = 48
	// The budget grows by these for a place that an intersection drops, and for a candidate that fails in its tile.
	budgetPerDropped = 2
	budgetPerFailure = 16
	// maxIntersected places keep the Bloom filters sparse.
	maxIntersected = 2048
	// Another clause is worth reading if it has at most this many places for each
	// of the budget, and for each of the rarest clause. Beyond that the tiles are cheaper.
	otherPerBudget = 48
	otherPerRarest = 384
)

// intersection is the working space of intersect.
type intersection struct {
	budget int
	// other is the lists of the clause that the rarest is being intersected with.
	other []termList
	// inRarest has the places of the rarest clause. inBoth has, by another hash,
	// those of the other clause that inRarest seems to have.
	inRarest, inBoth bloomFilter
	// shared holds the places that intersections have left, for the whole search.
	shared postings.List
}

// Failed tells the finder that some candidates held no match.
func (f *Finder) Failed(candidates int) { f.budget += candidates * budgetPerFailure }

func (f *Finder) isWorthIntersecting() bool { return sizeOf(f.rarest) <= min(f.budget, maxIntersected) }

// requestSmallClauses makes Missing the pages that intersect is likely to want, to save a round later.
func (f *Finder) requestSmallClauses(prefix grid.Prefix) {
	for _, other := range f.clauses[1:] {
		if other.size <= f.budget*otherPerBudget {
			f.other = f.readLists(f.other[:0], other, prefix)
		}
	}
}

// intersect narrows f.rarest by as many other clauses as are worth it, and returns the rest.
func (f *Finder) intersect(others []clause, prefix grid.Prefix) []clause {
	for len(others) > 0 {
		size := sizeOf(f.rarest)
		if others[0].size > min(f.budget*otherPerBudget, size*otherPerRarest) {
			break
		}
		f.other = f.readLists(f.other[:0], others[0], prefix)
		if f.lacksPages {
			break
		}
		others = others[1:]
		f.work += size + sizeOf(f.other)
		f.keepShared()
		dropped := size - sizeOf(f.rarest)
		f.budget += dropped * budgetPerDropped
		// So far every place has been good, as when all the words are of one name.
		if f.budget == firstBudget {
			break
		}
	}
	return others
}

// keepShared drops the places of f.rarest that f.other lacks, but for a few that
// slip through. Its time grows only with their sizes, however many lists each has.
func (f *Finder) keepShared() {
	f.inRarest.reset(sizeOf(f.rarest), 0x9e3779b97f4a7c15)
	f.inBoth.reset(sizeOf(f.rarest), 0xc2b2ae3d27d4eb4f)
	for _, list := range f.rarest {
		for place := range list.places.All() {
			f.inRarest.add(place)
		}
	}
	for _, list := range f.other {
		f.inBoth.addThoseIn(f.inRarest, list.places)
	}
	otherLooseness := closest(f.other)
	kept := f.rarest[:0]
	for _, list := range f.rarest {
		start := len(f.shared)
		f.shared = f.inBoth.appendKnown(f.shared, list.places)
		if len(f.shared) > start {
			kept = append(kept, termList{places: f.shared[start:], looseness: max(list.looseness, otherLooseness), clause: list.clause})
		}
	}
	f.rarest = kept
}

// bloomFilter is a set of places with one bit for each, so it may claim a place that it was never given.
type bloomFilter struct {
	words []uint64
	// A place's hash is the top bits of its product with factor.
	factor uint64
	shift  int
}

// bitsPerPlace, at least, keeps false claims below one in a hundred.
const bitsPerPlace = 128

func (b *bloomFilter) reset(places int, factor uint64) {
	width := bits.Len(uint(max(1, min(places, maxIntersected))*bitsPerPlace - 1))
	b.words = append(b.words[:0], make([]uint64, 1<<width/64)...)
	b.factor = factor
	b.shift = 64 - width
}

func (b bloomFilter) hash(p postings.Place) uint64 { return uint64(p) * b.factor >> (b.shift & 63) }

func (b bloomFilter) add(p postings.Place) {
	hash := b.hash(p)
	b.words[hash/64] |= 1 << (hash % 64)
}

// addThoseIn adds the places of a list that another filter has. It is the inner
// loop of a search for words that are common apart and rare together.
func (b *bloomFilter) addThoseIn(other bloomFilter, places postings.List) {
	words, factor, shift := other.words, other.factor, other.shift&63
	for place := range places.All() {
		hash := uint64(place) * factor >> shift
		if words[hash/64]>>(hash%64)&1 != 0 {
			b.add(place)
		}
	}
}

// appendKnown appends the places of a list that the filter has.
func (b *bloomFilter) appendKnown(dst, places postings.List) postings.List {
	for place := range places.All() {
		hash := b.hash(place)
		if b.words[hash/64]>>(hash%64)&1 != 0 {
			dst = dst.Append(place)
		}
	}
	return dst
}
