package words

import "slices"

// The lengths from which a typed word may have typos.
const (
	oneTypoFrom  = 5
	twoTyposFrom = 9
	// unfinishedTypoFrom is for one typo in the beginning of a longer word.
	// Five letters with a typo are the beginning of too many.
	unfinishedTypoFrom = 6
)

// joinedFrom is the length from which a typed word may be several stored ones.
const joinedFrom = 5

// MayHaveTypo reports whether a typed word of some length may have one.
func MayHaveTypo(length int) bool { return length >= oneTypoFrom }

func typosAllowed(length int) int {
	switch {
	case length >= twoTyposFrom:
		return 2
	case length >= oneTypoFrom:
		return 1
	}
	return 0
}

// unfinishedTypos is how many typos w may have as the beginning of a longer word.
func (w *Word) unfinishedTypos() int {
	if len(w.letters) < unfinishedTypoFrom {
		return 0
	}
	return min(w.typos, 1)
}

// matchLetters returns the penalty of taking w for a word of a resource.
func (w *Word) matchLetters(stored []rune) float64 {
	typed := w.letters
	begins := len(stored) >= len(typed) && slices.Equal(stored[:len(typed)], typed)
	switch {
	case begins && len(stored) == len(typed):
		return 0
	case begins && w.unfinished:
		return Unfinished
	case w.typos == 0 || len(stored) < len(typed)-w.typos:
		return noMatch
	case withinTypos(typed, stored, 1, false):
		return Typo
	case w.unfinished && w.unfinishedTypos() > 0 && withinTypos(typed, stored, 1, true):
		return Typo + Unfinished
	case w.typos == 2 && withinTypos(typed, stored, 2, false):
		return 2 * Typo
	}
	return noMatch
}

// OneTypoApart reports whether at most one typo turns a word into what was typed.
func OneTypoApart(typed, word []rune) bool { return withinTypos(typed, word, 1, false) }

// withinTypos reports whether that many typos turn stored, or if unfinished a
// beginning of it, into typed. A typo is a letter changed, added or left out,
// or two neighbours swapped.
func withinTypos(typed, stored []rune, typos int, unfinished bool) bool {
	if !unfinished && len(stored) > len(typed)+typos {
		return false
	}
	for len(typed) > 0 && len(stored) > 0 && typed[0] == stored[0] {
		typed = typed[1:]
		stored = stored[1:]
	}
	if len(typed) == 0 || len(stored) == 0 {
		return len(typed) <= typos
	}
	if typos == 0 {
		return false
	}
	swapped := len(typed) > 1 && len(stored) > 1 && typed[0] == stored[1] && typed[1] == stored[0]
	return withinTypos(typed[1:], stored[1:], typos-1, unfinished) ||
		withinTypos(typed[1:], stored, typos-1, unfinished) ||
		withinTypos(typed, stored[1:], typos-1, unfinished) ||
		swapped && withinTypos(typed[2:], stored[2:], typos-1, unfinished)
}
