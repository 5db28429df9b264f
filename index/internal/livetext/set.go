package livetext

import (
	"iter"
	"math/bits"
)

// Set has a bit for each record, up to the last that it holds. So an empty one has no length.
type Set []uint64

// Has reports whether a record is in s.
func (s Set) Has(number int) bool { return number/64 < len(s) && s[number/64]>>(number%64)&1 == 1 }

// Exceeds reports whether s has more records than that.
func (s Set) Exceeds(count int) bool {
	for _, word := range s {
		count -= bits.OnesCount64(word)
		if count < 0 {
			return true
		}
	}
	return false
}

// Below yields the records whose numbers are less than an end, in order.
func (s Set) Below(end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at, word := range s {
			for ; word != 0; word &= word - 1 {
				number := at*64 + bits.TrailingZeros64(word)
				if number >= end || !yield(number) {
					return
				}
			}
		}
	}
}

func (s *Set) grow(words int) {
	if words > len(*s) {
		*s = append(*s, make(Set, words-len(*s))...)
	}
}

func (s *Set) insert(number int) {
	s.grow(number/64 + 1)
	(*s)[number/64] |= 1 << (number % 64)
}

// add makes s the union.
func (s *Set) add(other Set) {
	shared := (*s)[:min(len(*s), len(other))]
	for i := range shared {
		shared[i] |= other[i]
	}
	*s = append(*s, other[len(shared):]...)
}

// keep makes s the intersection.
func (s *Set) keep(other Set) {
	shared := (*s)[:min(len(*s), len(other))]
	for i := range shared {
		shared[i] &= other[i]
	}
	for len(shared) > 0 && shared[len(shared)-1] == 0 {
		shared = shared[:len(shared)-1]
	}
	*s = shared
}
