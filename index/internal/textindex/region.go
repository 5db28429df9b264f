package textindex

import (
	"cmp"
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/postings"
)

// Region is a box of the map that may hold matches: every clause of the query
// has postings in it. A match has at least one term of every clause.
// It lasts for one search, and has nothing to do with the regions that learn from people.
type Region struct {
	Prefix grid.Prefix
	// Looseness is the least penalty, in metres, that a match in the region has for being inexact.
	Looseness float32
	// lists is its part of Finder.lists: one for each term, with those of a clause side by side.
	lists span
}

// span is part of a slice, from first up to but not including end.
type span struct{ first, end int }

// clause is the lists of terms of which a match has at least one.
type clause struct {
	lists span
	// size is about how many places they have.
	size int
}

func bySize(a, b clause) int { return cmp.Compare(a.size, b.size) }

const (
	// maxCandidates places are quicker for the caller to queue than to halve again.
	maxCandidates = 24
	// maxPagesToRead is how few pages each term must be down to before they are
	// read. It is two because even a tiny prefix can straddle their border.
	maxPagesToRead = 2
)

// opening is the working space of Open.
type opening struct {
	halves     []Region
	candidates []Candidate
	// clauses are those of the region at hand, smallest first.
	clauses []clause
	// rarest is the lists of the smallest clause, read into memory.
	rarest []termList
	// upper holds the lists of a region's second half, while those of its first are made.
	upper []termList
}

// Open narrows a region by one step. It returns either its halves or its
// candidate places, which hold all its matches and are valid until the next
// call. If it returns false, read the Missing pages and open the region again.
//
// It works from the rarest clause, since every match is at one of its places:
//
//  1. If those fill many pages, halve the region without reading any.
//  2. Read them. If they are few enough, drop those that other clauses lack (intersect.go).
//  3. If very few are left, they are the candidates. Otherwise halve what is left.
//
// A single cell is never halved.
func (f *Finder) Open(r Region) (halves []Region, candidates []Candidate, ok bool) {
	f.lacksPages = false
	f.halves = f.halves[:0]
	f.candidates = f.candidates[:0]
	f.sortClauses(r)
	rarest, others := f.clauses[0], f.clauses[1:]
	canHalve := !r.Prefix.IsCell()

	if canHalve && slices.ContainsFunc(f.listsIn(rarest.lists), hasManyPages) {
		f.halve(r)
		return f.halves, nil, true
	}

	f.rarest = f.readLists(f.rarest[:0], rarest, r.Prefix)
	if !f.lacksPages && (f.isWorthIntersecting() || !canHalve) {
		others = f.intersect(others, r.Prefix)
	}
	if f.lacksPages {
		f.requestSmallClauses(r.Prefix)
		return nil, nil, false
	}

	if canHalve && sizeOf(f.rarest) > maxCandidates {
		f.halve(f.remainder(r, others))
		return f.halves, nil, true
	}
	for _, list := range f.rarest {
		for i := range list.places.Len() {
			f.candidates = append(f.candidates, Candidate{list.places.At(i), max(r.Looseness, list.looseness)})
		}
	}
	return nil, f.candidates, true
}

func hasManyPages(l termList) bool { return l.unread.Len() > maxPagesToRead }

func (f *Finder) listsIn(s span) []termList { return f.lists[s.first:s.end] }

// sortClauses sets f.clauses to those of a region.
func (f *Finder) sortClauses(r Region) {
	f.clauses = f.clauses[:0]
	for first := r.lists.first; first < r.lists.end; {
		lists := firstClause(f.lists[first:r.lists.end])
		end := first + len(lists)
		f.clauses = append(f.clauses, clause{span{first, end}, sizeOf(lists)})
		first = end
	}
	slices.SortFunc(f.clauses, bySize)
}

// firstClause returns the lists at the start that belong to one clause.
func firstClause(lists []termList) []termList {
	count := 1
	for count < len(lists) && lists[count].clause == lists[0].clause {
		count++
	}
	return lists[:count]
}

// readLists appends a clause's lists to dst, as places in memory. Of a page it
// takes only the places inside a prefix. A page that the cache lacks becomes Missing.
func (f *Finder) readLists(dst []termList, c clause, prefix grid.Prefix) []termList {
	for _, list := range f.listsIn(c.lists) {
		if list.places != nil {
			dst = append(dst, list)
		}
		for number := list.unread.First; number < list.unread.End; number++ {
			page := f.page(number)
			if page == nil {
				continue
			}
			_, places := page.List(0).Split(postings.FirstPlace(prefix.First()))
			places, _ = places.Split(postings.FirstPlace(prefix.Last() + 1))
			if places.Len() > 0 {
				dst = append(dst, termList{places: places, looseness: list.looseness, clause: list.clause})
			}
		}
	}
	return dst
}

// remainder returns a region with only the places in f.rarest, and the clauses
// that have not yet been intersected with them.
func (f *Finder) remainder(r Region, others []clause) Region {
	first := len(f.lists)
	f.lists = append(f.lists, f.rarest...)
	for _, other := range others {
		f.lists = append(f.lists, f.listsIn(other.lists)...)
	}
	rest, _ := f.newRegion(r.Prefix, r.Looseness, first)
	return rest
}

// newRegion makes a region of f.lists from first on, and counts its clauses.
// A match there is at least as loose as the closest term of each clause, and as leastLooseness.
func (f *Finder) newRegion(prefix grid.Prefix, leastLooseness float32, first int) (r Region, clauses int) {
	r = Region{Prefix: prefix, Looseness: leastLooseness, lists: span{first, len(f.lists)}}
	for rest := f.lists[first:]; len(rest) > 0; clauses++ {
		lists := firstClause(rest)
		r.Looseness = max(r.Looseness, closest(lists))
		rest = rest[len(lists):]
	}
	return r, clauses
}

// closest returns the least looseness among some lists.
func closest(lists []termList) float32 {
	least := float32(math.MaxFloat32)
	for i := range lists {
		if lists[i].looseness < least {
			least = lists[i].looseness
		}
	}
	return least
}

// halve splits each list of a region where its prefix splits, and adds to
// f.halves each half in which every clause still has postings.
func (f *Finder) halve(r Region) {
	lowerPrefix, upperPrefix := r.Prefix.Halves()
	border := postings.FirstPlace(upperPrefix.First())
	lists := f.listsIn(r.lists)
	f.work += len(lists) * workPerList

	clauses := 0
	first := len(f.lists)
	f.upper = f.upper[:0]
	for i, whole := range lists {
		if i == 0 || whole.clause != lists[i-1].clause {
			clauses++
		}
		lower, upper := whole, whole
		if whole.places != nil {
			lower.places, upper.places = whole.places.Split(border)
		} else {
			lower.unread, upper.unread = f.reader.Postings.Split(whole.unread, border)
		}
		if lower.size() > 0 {
			f.lists = append(f.lists, lower)
		}
		if upper.size() > 0 {
			f.upper = append(f.upper, upper)
		}
	}
	f.addHalf(lowerPrefix, r.Looseness, first, clauses)

	first = len(f.lists)
	f.lists = append(f.lists, f.upper...)
	f.addHalf(upperPrefix, r.Looseness, first, clauses)
}

// addHalf makes a half of f.lists from first on, or drops them if they lack one of the whole's clauses.
func (f *Finder) addHalf(prefix grid.Prefix, leastLooseness float32, first, wholeClauses int) {
	half, clauses := f.newRegion(prefix, leastLooseness, first)
	if clauses < wholeClauses {
		f.lists = f.lists[:first]
		return
	}
	f.halves = append(f.halves, half)
}
