package summary

import (
	"iter"
	"math/bits"
)

// MaxMembers is the most that a summary can have. Half as many made choosy filters and counts slower.
const MaxMembers = 2048

const wordBits = 64

// Set is some members of a summary, a bit for each. Its zero value is empty.
type Set [MaxMembers / wordBits]uint64

// Add puts a member in s.
func (s *Set) Add(member int) { s[uint(member)/wordBits] |= 1 << (uint(member) % wordBits) }

// AddIf is Add if a condition holds, with no branch for the processor to mispredict.
func (s *Set) AddIf(member int, holds bool) {
	var bit uint64
	if holds {
		bit = 1
	}
	s[uint(member)/wordBits] |= bit << (uint(member) % wordBits)
}

// Remove takes a member out of s.
func (s *Set) Remove(member int) { s[uint(member)/wordBits] &^= 1 << (uint(member) % wordBits) }

// Has reports whether a member is in s.
func (s *Set) Has(member int) bool { return s.bit(uint(member)) != 0 }

func (s *Set) bit(member uint) uint64 {
	return s[member%MaxMembers/wordBits] >> (member % wordBits) & 1
}

func (s *Set) addAll(members []uint16) {
	for _, member := range members {
		s.Add(int(member % MaxMembers))
	}
}

// CountOf returns how many of some members are in s.
func (s *Set) CountOf(members []uint16) int {
	var count uint64
	for _, member := range members {
		count += s.bit(uint(member))
	}
	return int(count)
}

// Intersect leaves in s only what is in another set too.
func (s *Set) Intersect(other *Set) {
	for i := range s {
		s[i] &= other[i]
	}
}

// Unite adds all of another set to s.
func (s *Set) Unite(other *Set) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Subtract takes all of another set out of s.
func (s *Set) Subtract(other *Set) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// maskOf returns the bits of a word that are of the members from first up to end.
func maskOf(word, first, end int) uint64 {
	const all = ^uint64(0)
	return all << max(0, first-word*wordBits) & (all >> max(0, (word+1)*wordBits-end))
}

// AddBetween adds the members of another set from first up to end.
func (s *Set) AddBetween(other *Set, first, end int) {
	for word := first / wordBits; word*wordBits < end; word++ {
		s[word] |= other[word] & maskOf(word, first, end)
	}
}

// RemoveBetween takes the members from first up to end out of s.
func (s *Set) RemoveBetween(first, end int) {
	for word := first / wordBits; word*wordBits < end; word++ {
		s[word] &^= maskOf(word, first, end)
	}
}

// CountBetween returns how many members s has from first up to end.
func (s *Set) CountBetween(first, end int) (count int) {
	for word := first / wordBits; word*wordBits < end; word++ {
		count += bits.OnesCount64(s[word] & maskOf(word, first, end))
	}
	return count
}

// Between yields the members of s from first up to end, in order. The caller may remove each as it comes.
func (s *Set) Between(first, end int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for word := first / wordBits; word*wordBits < end; word++ {
			for left := s[word] & maskOf(word, first, end); left != 0; left &= left - 1 {
				if !yield(word*wordBits + bits.TrailingZeros64(left)) {
					return
				}
			}
		}
	}
}
