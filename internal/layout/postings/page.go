// Package postings is the stored index of the search box: for each term, the
// places of the resources that have it, in geohash order. Package words says
// what the terms are.
//
// A common term has pages of its own, each for a stretch of the map. The others
// share pages, and each is whole in one. Pages are searched in place.
package postings

import (
	"encoding/binary"
	"iter"

	"lbs/internal/base/wire"
)

// Term is a hash of something that resources are found by. Two things can share
// a term, which only costs a look at a resource that then does not match.
//
//	bits 31-7  the stem
//	bit 6      set for a heading of the dictionary
//	bits 5-0   the ending: those of one stem lie side by side, to be read as a range
//
// Under a heading, each "place" is the letters of a word instead.
type Term uint32

// The parts of a term.
const (
	Endings      = 1 << 6
	HeadingBit   = 1 << 6
	BelowTheStem = 1<<7 - 1
)

// List is places in order, five little-endian bytes each. A place comes once for each resource there.
type List []byte

const placeBytes = placeBits / 8

// Len returns the number of places.
func (l List) Len() int { return len(l) / placeBytes }

// At returns place i.
func (l List) At(i int) Place {
	stored := l[i*placeBytes : i*placeBytes+placeBytes]
	return Place(binary.LittleEndian.Uint32(stored)) | Place(stored[4])<<32
}

// All yields the places in order.
func (l List) All() iter.Seq[Place] {
	return func(yield func(Place) bool) {
		rest := l
		for len(rest) >= placeBytes && yield(rest.At(0)) {
			rest = rest[placeBytes:]
		}
	}
}

// Append adds a place.
func (l List) Append(p Place) List {
	return append(l, byte(p), byte(p>>8), byte(p>>16), byte(p>>24), byte(p>>32))
}

// Split returns the places below one, and the rest.
func (l List) Split(at Place) (below, rest List) {
	n := l.Len()
	// Lists are mostly split where all of them lie on one side.
	if n == 0 || l.At(0) >= at {
		return nil, l
	}
	if l.At(n-1) < at {
		return l, nil
	}
	last := 0
	// Halving without a branch on the comparison: it cannot be predicted.
	for ; n > 1; n -= n / 2 {
		last += n / 2 & int(int64(l.At(last+n/2)-at)>>63)
	}
	return l[:(last+1)*placeBytes], l[(last+1)*placeBytes:]
}

// Page is the lists of some terms, as the cache holds them:
//
//	count(4) | count × [ term(4) end of its list(4) ] | lists
type Page []byte

const (
	countBytes = 4
	termBytes  = 8
)

// Check returns an error unless p's methods are safe to call.
func (p Page) Check() error {
	if len(p) < countBytes || p.Len() == 0 || p.Len() > (len(p)-countBytes)/termBytes {
		return wire.ErrCorrupt
	}
	for i := range p.Len() {
		if start, end := p.span(i); start > end || end > len(p) || (end-start)%placeBytes != 0 {
			return wire.ErrCorrupt
		}
	}
	return nil
}

// Len returns the number of terms.
func (p Page) Len() int { return int(binary.LittleEndian.Uint32(p)) }

// Term returns term i.
func (p Page) Term(i int) Term { return Term(binary.LittleEndian.Uint32(p[countBytes+i*termBytes:])) }

// List returns the list of term i.
func (p Page) List(i int) List {
	start, end := p.span(i)
	return List(p[start:end:end])
}

// Seek returns the number of the first term that is not below one.
func (p Page) Seek(term Term) int {
	// A page is seldom in the processor's cache. Halving would wait for memory at
	// each step, while the waits of a pass over every few terms overlap.
	const stride = 16
	count := p.Len()
	first := 0
	for i := stride; i < count; i += stride {
		first += stride & int((int64(p.Term(i))-int64(term))>>63)
	}
	for first < count && p.Term(first) < term {
		first++
	}
	return first
}

func (p Page) span(i int) (start, end int) {
	const endAt = 4
	entry := countBytes + i*termBytes
	start = countBytes + p.Len()*termBytes
	if i > 0 {
		start = int(binary.LittleEndian.Uint32(p[entry-termBytes+endAt:]))
	}
	return start, int(binary.LittleEndian.Uint32(p[entry+endAt:]))
}
