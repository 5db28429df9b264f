// Package textindex narrows a typed query down to the places that may match it.
//
// A query becomes clauses (words.TermQuery): a match has at least one term of
// every clause. The postings of each term are in geohash order, so a search can
// split them all by the same prefixes as it goes outward, and drop any prefix
// in which some clause has none.
//
// Plan gives the first regions, and Open narrows one. Both read only the cache.
// When they lack pages they list them in Missing, and the caller reads those,
// passes them to Hold and asks again.
package textindex

import (
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/internal/text/words"
)

// Finder is the state of one search. Its zero value is ready for Reset, which keeps its memory.
type Finder struct {
	// Missing are the pages to read, and to give to Hold.
	Missing []generation.Slot
	// Hits counts the pages found in the cache.
	Hits int

	reader *generation.Reader
	// held are pages that were read for this search, which a small cache may not
	// have kept. Those that are Missing are nil.
	held map[generation.Slot]postings.Page
	// lacksPages is set once the current call of Plan or Open has met a missing page.
	lacksPages bool
	// work is in postings passed over.
	work int
	// touched keeps the compiler from dropping reads that only fetch memory.
	touched byte

	// lists holds those of every region.
	lists []termList

	planning
	opening
	intersection
}

// Candidate is a place where something may match, with at least that looseness.
type Candidate struct {
	Place     postings.Place
	Looseness float32
}

// termList is the postings of one term. They are either in memory, as places,
// or else still unread, as pages that hold no other term.
type termList struct {
	places postings.List
	unread postings.Pages
	// looseness is the least that a match by this term has.
	looseness float32
	// clause is the number of the clause that the term belongs to.
	clause int32
}

// usualPage is about how many places an unread page has.
const usualPage = postings.PageCapacity * 3 / 4

func (l *termList) size() int { return l.places.Len() + l.unread.Len()*usualPage }

// sizeOf returns about how many places some lists have.
func sizeOf(lists []termList) (size int) {
	for i := range lists {
		size += lists[i].size()
	}
	return size
}

// Reset starts a search of a generation. With nil it only lets go of the last one.
func (f *Finder) Reset(reader *generation.Reader) {
	f.Missing = f.Missing[:0]
	f.Hits = 0
	f.reader = reader
	f.held = nil
	f.work = 0
	f.shared = f.shared[:0]
	f.budget = firstBudget
	clear(f.headings[:cap(f.headings)])
	for _, lists := range [...]*[]termList{&f.lists, &f.wordLists, &f.rarest, &f.other, &f.upper} {
		*lists = emptied(*lists)
	}
}

// emptied clears the lists, and those that longer uses left past the end, which would keep pages in memory.
func emptied(lists []termList) []termList {
	const keptAtMost = 1 << 14
	if cap(lists) > keptAtMost {
		return nil
	}
	lists = lists[:cap(lists)]
	for i := 0; i < len(lists) && lists[i].size() > 0; i++ {
		lists[i] = termList{}
	}
	return lists[:0]
}

// Hold takes the pages that were Missing.
func (f *Finder) Hold(pages [][]byte) {
	for i, slot := range f.Missing {
		f.held[slot] = pages[i]
	}
	f.Missing = f.Missing[:0]
}

// Work returns how many postings have been passed over, or as much other work done, since the last call.
func (f *Finder) Work() int {
	work := f.work
	f.work = 0
	return work
}

// The work of other things than passing over a posting.
const (
	workPerPage = 256
	workPerList = 32
)

// page returns a page, or nil if it is missing.
func (f *Finder) page(number int32) postings.Page {
	f.work += workPerPage
	slot := f.reader.PageSlot(generation.Postings, int(number))
	if page := f.reader.Cached(slot); page != nil {
		f.Hits++
		return page
	}
	page, asked := f.held[slot]
	if page != nil {
		return page
	}
	f.lacksPages = true
	if !asked {
		if f.held == nil {
			f.held = map[generation.Slot]postings.Page{}
		}
		f.held[slot] = nil
		f.Missing = append(f.Missing, slot)
	}
	return nil
}

// Headings implements words.Dictionary. It leaves out those of missing pages.
func (f *Finder) Headings(first, last postings.Term) []words.Heading {
	f.headings = f.headings[:0]
	pages := f.reader.Postings.Find(first, last)
	for number := pages.First; number < pages.End; number++ {
		page := f.page(number)
		if page == nil {
			continue
		}
		for i := page.Seek(first); i < page.Len() && page.Term(i) <= last; i++ {
			f.headings = append(f.headings, words.Heading{Term: page.Term(i), Entries: page.List(i)})
			f.work += page.List(i).Len()
		}
	}
	return f.headings
}
