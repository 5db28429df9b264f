package postings

import (
	"encoding/binary"

	"lbs/internal/base/wire"
)

// pack appends a page as the store holds it, all in varints. A term or a place is
// written less the one before it, which in a city leaves about two bytes of a place's five.
//
//	terms | places | terms × [ term | count | count × place ]
func pack(dst []byte, shard int, postings []Posting) []byte {
	terms := 0
	for rest := postings; len(rest) > 0; rest = rest[SameTerm(rest):] {
		terms++
	}
	dst = binary.AppendUvarint(dst, uint64(terms))
	dst = binary.AppendUvarint(dst, uint64(len(postings)))
	for lastTerm := Term(0); len(postings) > 0; {
		term, count := postings[0].Term(shard), SameTerm(postings)
		dst = binary.AppendUvarint(dst, uint64(term-lastTerm))
		dst = binary.AppendUvarint(dst, uint64(count))
		var lastPlace Place
		for _, p := range postings[:count] {
			dst = binary.AppendUvarint(dst, uint64(p.Place()-lastPlace))
			lastPlace = p.Place()
		}
		lastTerm = term
		postings = postings[count:]
	}
	return dst
}

// Unpack returns the Page that was packed.
func Unpack(packed []byte) ([]byte, error) {
	r := wire.NewReader(packed)
	terms, places := r.Count(1), r.Count(1)
	front := countBytes + terms*termBytes
	page := make(List, front, front+places*placeBytes)
	binary.LittleEndian.PutUint32(page, uint32(terms))
	var term Term
	for i := range terms {
		term += Term(r.Uvarint())
		var place Place
		for range r.Count(1) {
			place += Place(r.Uvarint())
			page = page.Append(place)
		}
		binary.LittleEndian.PutUint64(page[countBytes+i*termBytes:], uint64(len(page))<<32|uint64(term))
	}
	if terms == 0 {
		r.Fail()
	}
	return page, r.Err()
}
