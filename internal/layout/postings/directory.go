package postings

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"lbs/internal/base/wire"
)

// Start is where a page begins.
type Start struct {
	Term Term
	// Own means that the page is one of the term's own, for its places from Place on.
	Own   bool
	Place Place
}

const (
	sharedNameBytes = 4
	ownNameBytes    = sharedNameBytes + placeBytes
)

// Name returns the name of the page, which sorts as the pages do. It is big-endian:
//
//	term(4) | place(5), if the page is the term's own
func (s Start) Name() string {
	name := binary.BigEndian.AppendUint32(make([]byte, 0, ownNameBytes), uint32(s.Term))
	if s.Own {
		name = append(name, byte(s.Place>>32))
		name = binary.BigEndian.AppendUint32(name, uint32(s.Place))
	}
	return string(name)
}

// Directory is the starts of a generation's pages, in order and packed for searching.
type Directory struct {
	terms []Term
	// places is shared for a page that is not a term's own.
	places []Place
	// firstPages has, for each value of a term's top bits, the first page that starts there or later.
	// Terms are hashes, so that leaves a few pages to search however many there are.
	firstPages []int32
	shift      int
}

const (
	shared        = ^Place(0)
	termBits      = 32
	pagesPerEntry = 8
)

// NewDirectory reads the names of that many pages.
func NewDirectory(pages int, nameOf func(page int) string) (Directory, error) {
	d := Directory{terms: make([]Term, pages), places: make([]Place, pages)}
	for page := range pages {
		switch name := []byte(nameOf(page)); len(name) {
		case sharedNameBytes:
			d.terms[page] = Term(binary.BigEndian.Uint32(name))
			d.places[page] = shared
		case ownNameBytes:
			d.terms[page] = Term(binary.BigEndian.Uint32(name))
			d.places[page] = Place(binary.BigEndian.Uint64(name[1:])) & (1<<placeBits - 1)
		default:
			return Directory{}, wire.ErrCorrupt
		}
	}
	topBits := bits.Len(uint(pages / pagesPerEntry))
	d.shift = termBits - topBits
	d.firstPages = make([]int32, 1<<topBits+1)
	for _, term := range d.terms {
		d.firstPages[term>>d.shift+1]++
	}
	for i := range 1 << topBits {
		d.firstPages[i+1] += d.firstPages[i]
	}
	return d, nil
}

// Len returns the number of pages.
func (d *Directory) Len() int { return len(d.terms) }

// Start returns where a page begins.
func (d *Directory) Start(page int) Start {
	if d.places[page] == shared {
		return Start{Term: d.terms[page]}
	}
	return Start{Term: d.terms[page], Own: true, Place: d.places[page]}
}

// Pages is consecutive pages, from First up to but not including End.
type Pages struct{ First, End int32 }

// Len returns the number of pages.
func (p Pages) Len() int { return int(p.End - p.First) }

// from returns the first page that starts at a term or after it.
func (d *Directory) from(term Term) int {
	if d.Len() == 0 {
		return 0
	}
	first, end := d.firstPages[term>>d.shift], d.firstPages[term>>d.shift+1]
	page, _ := slices.BinarySearch(d.terms[first:end], term)
	return int(first) + page
}

// Find returns the pages that may hold the terms from first to last.
func (d *Directory) Find(first, last Term) Pages {
	page := d.from(first)
	end := page
	for end < len(d.terms) && d.terms[end] <= last {
		end = int(d.Alike(end).End)
	}
	startsThere := page < len(d.terms) && d.terms[page] == first
	if !startsThere && page > 0 && d.places[page-1] == shared {
		page--
	}
	return Pages{int32(page), int32(end)}
}

// Shard returns the pages of a shard.
func (d *Directory) Shard(shard int) Pages {
	end := len(d.terms)
	if shard+1 < Shards {
		end = d.from(Term(shard+1) << termInShardBits)
	}
	return Pages{int32(d.from(Term(shard) << termInShardBits)), int32(end)}
}

// Floor returns the least posting that belongs in a page. The first of a term's own takes any place below its start.
func (d *Directory) Floor(page int) Posting {
	if page == 0 || d.terms[page-1] != d.terms[page] {
		return NewPosting(d.terms[page], 0)
	}
	return NewPosting(d.terms[page], d.places[page])
}

// Alike returns a page and the later ones that start with the same term.
func (d *Directory) Alike(page int) Pages {
	term := d.terms[page]
	end := page + 1
	// The steps grow, because most terms have few pages and some have thousands.
	for step := 1; end < len(d.terms) && d.terms[end] == term; step *= 2 {
		if end+step > len(d.terms) || d.terms[end+step-1] != term {
			step = 1
		}
		end += step
	}
	return Pages{int32(page), int32(end)}
}

// Split divides some of one term's own pages into those that may hold places
// below one, and those that may hold the rest. A page can be in both.
func (d *Directory) Split(pages Pages, at Place) (below, rest Pages) {
	before, startsThere := slices.BinarySearch(d.places[pages.First:pages.End], at)
	below = Pages{pages.First, pages.First + int32(before)}
	rest = Pages{below.End, pages.End}
	if !startsThere && before > 0 {
		rest.First--
	}
	return below, rest
}
