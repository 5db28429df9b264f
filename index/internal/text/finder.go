// Package text narrows a typed query down to the places that may match it.
//
// A query has needs: terms that a match must have, each with its alternatives.
// Their postings are in geohash order, so they can be halved together, prefix
// by prefix, as a search goes outward. A prefix where some need has no postings
// is dropped. In the others the need with the fewest leads: its places are
// checked against those of the rest, and what is left is worth a look at the tile.
//
// A Finder reads only the cache. When it lacks a page it says so, and is asked
// again once the search has read it, together with whatever else is missing.
package text

import (
	"lbs/grid"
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
	// misses counts each time that a page was lacking.
	misses int
	// work is in postings passed over.
	work int

	// runs holds those of every region, and narrowed the lists that checks have left.
	runs     []run
	narrowed postings.List
	// patience is the most places of the leading need that are checked at once.
	patience int

	planning
	opening
}

// Region is a prefix, with the postings of each need inside it.
type Region struct {
	Prefix grid.Prefix
	// Looseness is the least that a match in the region has.
	Looseness float32
	// first and end are its runs, which are grouped by need.
	first, end int32
}

// Lead is a place where something may match, with at least that looseness.
type Lead struct {
	Place     postings.Place
	Looseness float32
}

// run is the places of one term: a list, or else some pages of the term's own that are yet to be read.
type run struct {
	list      postings.List
	pages     postings.Pages
	looseness float32
	need      int32
}

// usualPage is about how many places an unread page has.
const usualPage = postings.PageCapacity * 3 / 4

func (r *run) size() int { return r.list.Len() + r.pages.Len()*usualPage }

func sizeOf(runs []run) (size int) {
	for i := range runs {
		size += runs[i].size()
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
	f.runs = emptied(f.runs)
	f.narrowed = f.narrowed[:0]
	f.patience = firstPatience
	f.found = emptied(f.found)
	clear(f.headings[:cap(f.headings)])
	f.leading = emptied(f.leading)
	f.checking = emptied(f.checking)
}

// emptied clears the runs, and those that longer uses left past the end, which would keep pages in memory.
func emptied(runs []run) []run {
	const keptAtMost = 1 << 14
	if cap(runs) > keptAtMost {
		return nil
	}
	runs = runs[:cap(runs)]
	for i := 0; i < len(runs) && runs[i].size() > 0; i++ {
		runs[i] = run{}
	}
	return runs[:0]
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
	workPerRun  = 32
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
	f.misses++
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
