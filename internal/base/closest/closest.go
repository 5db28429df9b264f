// Package closest finds the name that someone meant to type.
package closest

import (
	"slices"
	"strings"
)

// lettersPerSlip is how many letters of a name allow for one that is wrong.
const lettersPerSlip = 3

// To returns the name that is most like a typed one, or "" if none is much like it.
func To(typed string, names []string) (best string) {
	least := 0
	for _, name := range names {
		slips := distance(typed, name)
		isLike := slips*lettersPerSlip <= max(len([]rune(typed)), len([]rune(name))) || strings.Contains(strings.ToLower(name), strings.ToLower(typed))
		if isLike && (best == "" || slips < least) {
			best = name
			least = slips
		}
	}
	return best
}

// IsSlip reports whether a typed name is within one slip of a name that is long enough to tell.
func IsSlip(typed, name string) bool { return len(name) > lettersPerSlip && distance(typed, name) <= 1 }

// distance counts the letters to add, drop, change or swap with the next, without regard to case.
func distance(from, to string) int {
	a, b := []rune(strings.ToLower(from)), []rune(strings.ToLower(to))
	// Each row has the distances from a beginning of a to every beginning of b.
	var twoBack, previous []int
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		twoBack, previous = previous, slices.Clone(row)
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(previous[j], previous[j+1], row[j]) + 1
			if a[i] == b[j] {
				row[j+1] = previous[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoBack[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
