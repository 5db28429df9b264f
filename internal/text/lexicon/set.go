package lexicon

import (
	"iter"
	"math/bits"
)

// Kinds is a set of kinds. Its zero value is empty.
type Kinds [8]uint64

// SetOf returns the set of one kind.
func SetOf(k *Kind) (s Kinds) {
	s[k.number/64] = 1 << (k.number % 64)
	return s
}

// IsEmpty reports whether it has none.
func (s Kinds) IsEmpty() bool { return s == Kinds{} }

// Or returns the kinds that are in either.
func (s Kinds) Or(other Kinds) Kinds {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

// Meets reports whether some kind is in both.
func (s Kinds) Meets(other Kinds) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// All yields the kinds in the table's order.
func (s Kinds) All() iter.Seq[*Kind] {
	return func(yield func(*Kind) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(kinds().list[64*i+bits.TrailingZeros64(word)]) {
					return
				}
			}
		}
	}
}

// Widened adds every kind that one of them is a sort of: hot pot is a restaurant, and food.
func (s Kinds) Widened() Kinds {
	for k := range s.All() {
		s = s.Or(k.lineage)
	}
	return s
}

// IsAkin reports whether two sets have kinds of one family, such as food.
func (s Kinds) IsAkin(other Kinds) bool { return s.Widened().Meets(other.Widened()) }

// IsTrade reports whether places of these kinds that share a name are a chain, as shops are and parks are not.
func (s Kinds) IsTrade() bool { return s.Widened().Meets(kinds().trades) }

// IDs returns those of the kinds.
func (s Kinds) IDs() (ids []string) {
	for k := range s.All() {
		ids = append(ids, k.ID)
	}
	return ids
}
