// Package queryentry is the stored form of one request in the query log, and
// what is left of it once its asker is erased.
package queryentry

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"

	"lbs/grid"
	"lbs/internal/base/wire"
)

// ID is a request's: 48 bits of Unix milliseconds, and 80 random ones.
type ID [16]byte

// NewID returns an id for a request that is answered now.
func NewID() (id ID) {
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16|rand.Uint64()>>48)
	binary.BigEndian.PutUint64(id[8:], rand.Uint64())
	return id
}

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Time returns when the request was answered.
func (id ID) Time() time.Time { return time.UnixMilli(id.Millis()) }

// Millis is Time in Unix milliseconds.
func (id ID) Millis() int64 { return int64(binary.BigEndian.Uint64(id[:]) >> 16) }

// Cohorts is how many groups people are hashed into. A cohort names nobody,
// yet shows how far the requests of one person agree with each other.
const Cohorts = 64

// Entry is one request. A segment is a format byte and then entries of one period:
//
//	id(16) | cell(4) | generation | asked(1) | served(1) | cohort(1) | flags(1) | [ asker(8) ] | [ typed ] | [ count | promoted ranks… ] | variant | category | count | result ids…
type Entry struct {
	ID         ID
	Cell       grid.Cell
	Generation uint32
	// Asked is the request's sort, and Served the one that answered it.
	Asked, Served    uint8
	Cohort           uint8
	Stale, LaterPage bool
	// Asker is from the function of that name. It never leaves the log.
	Asker uint64
	// Erased is set once the asker is. The entry then has no asker, cell or text, and its results' ids are empty.
	Erased            bool
	Variant, Category string
	// Typed is the search box's text, if the operator has asked for it.
	Typed string
	// Promoted has the places among the results, from 1, of those that were promoted.
	Promoted []int
}

// SegmentFormat is the first byte of a segment.
const SegmentFormat = 1

const (
	flagStale = 1 << iota
	flagLaterPage
	flagAsker
	flagErased
	flagTyped
	flagPromoted
)

// Append adds e, with the ids of its results, to a segment.
func (e *Entry) Append(dst []byte, results int, resultID func(rank int) []byte) []byte {
	var flags byte
	if e.Stale {
		flags |= flagStale
	}
	if e.LaterPage {
		flags |= flagLaterPage
	}
	if e.Asker != 0 {
		flags |= flagAsker
	}
	if e.Erased {
		flags |= flagErased
	}
	if e.Typed != "" {
		flags |= flagTyped
	}
	if len(e.Promoted) > 0 {
		flags |= flagPromoted
	}
	dst = binary.LittleEndian.AppendUint32(append(dst, e.ID[:]...), uint32(e.Cell))
	dst = append(binary.AppendUvarint(dst, uint64(e.Generation)), e.Asked, e.Served, e.Cohort, flags)
	if e.Asker != 0 {
		dst = binary.LittleEndian.AppendUint64(dst, e.Asker)
	}
	if e.Typed != "" {
		dst = wire.AppendBytes(dst, e.Typed)
	}
	if len(e.Promoted) > 0 {
		dst = binary.AppendUvarint(dst, uint64(len(e.Promoted)))
	}
	for _, rank := range e.Promoted {
		dst = binary.AppendUvarint(dst, uint64(rank))
	}
	dst = binary.AppendUvarint(wire.AppendBytes(wire.AppendBytes(dst, e.Variant), e.Category), uint64(results))
	for rank := range results {
		dst = wire.AppendBytes(dst, resultID(rank))
	}
	return dst
}

// Visitor is given an entry and the ids of its results, in order. It may keep neither.
type Visitor func(e *Entry, results [][]byte) error

// Each visits the entries of a segment.
func Each(segment []byte, visit Visitor) error {
	r := wire.NewReader(segment)
	if r.Byte() != SegmentFormat || !r.More() {
		return wire.ErrCorrupt
	}
	var (
		e       Entry
		results [][]byte
	)
	for r.More() {
		binary.LittleEndian.PutUint64(e.ID[:], r.Uint64())
		binary.LittleEndian.PutUint64(e.ID[8:], r.Uint64())
		e.Cell, e.Generation, e.Asked, e.Served, e.Cohort = grid.Cell(r.Uint32()), uint32(r.Uvarint()), r.Byte(), r.Byte(), r.Byte()
		flags := r.Byte()
		e.Stale, e.LaterPage, e.Erased = flags&flagStale != 0, flags&flagLaterPage != 0, flags&flagErased != 0
		e.Asker = 0
		if flags&flagAsker != 0 {
			e.Asker = r.Uint64()
		}
		e.Typed = ""
		if flags&flagTyped != 0 {
			e.Typed = r.Text()
		}
		e.Promoted = nil
		if flags&flagPromoted != 0 {
			for range r.Count(1) {
				e.Promoted = append(e.Promoted, int(r.Uvarint()))
			}
		}
		setText(&e.Variant, r.Bytes())
		setText(&e.Category, r.Bytes())
		results = results[:0]
		for range r.Count(1) {
			results = append(results, r.Bytes())
		}
		if !r.More() && r.Err() != nil || e.Cohort >= Cohorts || !grid.World.Contains(e.Cell) {
			return wire.ErrCorrupt
		}
		if err := visit(&e, results); err != nil {
			return err
		}
	}
	return nil
}

// setText allocates only when the text differs.
func setText(text *string, value []byte) {
	if *text != string(value) {
		*text = string(value)
	}
}
