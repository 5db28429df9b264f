package record

import (
	"encoding/binary"
	"math"
	"sort"

	"lbs/internal/base/fold"
)

// Summary is what filters most often ask about a record, coarsely. It is stored
// beside each member's position, so that a search passes over most of those
// that a filter rejects without reading their records.
//
//	bits 63-48  the price's Level
//	bits 47-32  the rating's Level
//	bits 31-0   the union of its tags' TagBits
type Summary uint64

// Price returns the level of the record's price.
func (s Summary) Price() Level { return Level(s >> 48) }

// Rating returns the level of the record's rating.
func (s Summary) Rating() Level { return Level(s >> 32) }

// Level is the top bits of an amount as a float32. It never falls as the amount grows.
type Level uint16

// The ends of the levels.
const (
	HighestLevel Level = 0xff00
	absentLevel  Level = 0xffff
)

// LevelOf returns the level of an amount. Anything below zero has that of zero.
func LevelOf(amount float64) Level {
	switch {
	case math.IsNaN(amount):
		return absentLevel
	case amount <= 0:
		return 0
	}
	return Level(math.Float32bits(float32(min(amount, math.MaxFloat32))) >> 15)
}

// TagBits returns two bits that stand for a tag, however it is spelled.
func TagBits(tag []byte) uint32 {
	// The hash is FNV-1a, and then a multiplication that mixes its top bits.
	const offset, prime, mixer = 2166136261, 16777619, 0x9e3779b1
	var buffer [fold.ShortBytes]byte
	hash := uint32(offset)
	for _, b := range fold.AppendKey(buffer[:0], tag) {
		hash = (hash ^ uint32(b)) * prime
	}
	hash *= mixer
	return 1<<(hash>>27) | 1<<(hash>>22&31)
}

// Summary summarises r.
func (r Record) Summary() Summary {
	var tags uint32
	r.AnyTag(func(tag []byte) bool {
		tags |= TagBits(tag)
		return false
	})
	return Summary(LevelOf(r.Price()))<<48 | Summary(LevelOf(r.Rating()))<<32 | Summary(tags)
}

// Prefilter passes the summary of every record that some filter matches, and few
// others. Its zero value passes all.
type Prefilter struct {
	Price, Rating Levels
	Tags          uint32 // that must all be set
}

// Levels leaves out that many levels at each end, so its zero value is all of them.
type Levels struct{ low, high Level }

// Between returns the levels from one to another, inclusive. An absent amount is outside them.
func Between(low, high Level) Levels { return Levels{low, ^high} }

// Passes reports whether a record with that summary might match.
func (s *Prefilter) Passes(summary Summary) bool {
	price, rating := summary.Price(), summary.Rating()
	// Any of these is negative when its test fails. Branching on each would be mispredicted.
	failures := (int64(price) - int64(s.Price.low)) | (int64(^price) - int64(s.Price.high)) |
		(int64(rating) - int64(s.Rating.low)) | (int64(^rating) - int64(s.Rating.high)) | -int64(s.Tags&^uint32(summary))
	return failures >= 0
}

// Select appends the numbers of the summaries that pass. They are little-endian and ascend, so by price.
func (s *Prefilter) Select(passing []uint16, summaries []byte) []uint16 {
	const size = 8
	at := func(i int) Summary { return Summary(binary.LittleEndian.Uint64(summaries[i*size:])) }
	first := 0
	dearest := Summary(^s.Price.high)<<48 | (1<<48 - 1)
	if cheapest := Summary(s.Price.low) << 48; cheapest > 0 {
		first = sort.Search(len(summaries)/size, func(i int) bool { return at(i) >= cheapest })
	}
	if s.Rating.low > ^s.Rating.high {
		return passing
	}
	tags := s.Tags
	lowRating := s.Rating.low
	ratings := int64(^s.Rating.high - s.Rating.low)
	for i, rest := first, summaries[first*size:]; len(rest) >= size; i, rest = i+1, rest[size:] {
		summary := Summary(binary.LittleEndian.Uint64(rest))
		if summary > dearest {
			break
		}
		if (ratings-int64(Level(summary>>32)-lowRating))|-int64(tags&^uint32(summary)) >= 0 {
			passing = append(passing, uint16(i))
		}
	}
	return passing
}

// And returns a prefilter for the records that match the filters of both.
func (s Prefilter) And(other Prefilter) Prefilter {
	both := func(a, b Levels) Levels { return Levels{max(a.low, b.low), max(a.high, b.high)} }
	return Prefilter{both(s.Price, other.Price), both(s.Rating, other.Rating), s.Tags | other.Tags}
}

// Or returns a prefilter for the records that match the filter of either.
func (s Prefilter) Or(other Prefilter) Prefilter {
	either := func(a, b Levels) Levels { return Levels{min(a.low, b.low), min(a.high, b.high)} }
	return Prefilter{either(s.Price, other.Price), either(s.Rating, other.Rating), s.Tags & other.Tags}
}
