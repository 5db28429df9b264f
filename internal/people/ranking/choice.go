package ranking

import "slices"

const (
	// MaxHistory is how many of a person's latest choices the ranker knows.
	MaxHistory = 2000
	// MaxDislikes is how many of their latest dislikes it knows besides.
	MaxDislikes = 1000
	// Outing is the longest pause, in seconds, between two choices of which
	// the first still says something about the second.
	Outing = day
	// HalfLife is the age in seconds at which a choice counts half toward someone's taste.
	HalfLife = 90 * day
)

// Strength is what an event says about a person's liking for a place. The values are stored.
type Strength uint8

// The strengths, by type of event.
const (
	Viewed Strength = iota
	Clicked
	Visited
	Ordered
	Saved
	Disliked
	Cancelled

	// StrengthBits is the room that a stored strength takes.
	StrengthBits = 3
)

var strengthWeights = [1 << StrengthBits]float32{Viewed: 0.2, Clicked: 0.4, Saved: 0.8, Visited: 1, Ordered: 1.5}

// Weight is what an event of this strength counts for, a visit being 1.
func (s Strength) Weight() float32 { return strengthWeights[s] }

// Been reports whether the person has visited or ordered from the place.
func (s Strength) Been() bool { return s == Visited || s == Ordered }

// Retracts reports whether the event takes something back, and so is no choice of its place.
func (s Strength) Retracts() bool { return s == Disliked || s == Cancelled }

// Forgives reports whether the event ends an earlier dislike. A visit does not: an app may log one unasked.
func (s Strength) Forgives() bool { return s == Saved || s == Ordered }

// Compare orders two events of the same moment, so that what retracts comes after what it may undo.
func (s Strength) Compare(other Strength) int {
	return int(flag(s.Retracts()) - flag(other.Retracts()))
}

// Choice is one event at a place.
type Choice struct {
	Place    *Place
	Time     int64 // Unix seconds
	Strength Strength
	// Borrowed is set if another account of the same person made it. It ranks, but is not shown as theirs.
	Borrowed bool
}

// Cancels pairs each cancel with the latest order before it at the same place.
// Show it a person's events from the newest back. The zero value is ready.
type Cancels struct{ unmatched map[uint64]int }

// Undo reports whether an event is an order that a later one cancels.
func (c *Cancels) Undo(place uint64, s Strength) bool {
	switch {
	case s == Cancelled:
		if c.unmatched == nil {
			c.unmatched = map[uint64]int{}
		}
		c.unmatched[place]++
	case s == Ordered && c.unmatched[place] > 0:
		c.unmatched[place]--
		return true
	}
	return false
}

// settle applies dislikes and cancels. It returns the choices that stand, and the sorted keys of the disliked places.
func settle(choices []Choice) (standing []Choice, disliked []uint64) {
	if !slices.ContainsFunc(choices, func(c Choice) bool { return c.Strength.Retracts() }) {
		return choices, nil
	}
	var cancels Cancels
	// dislikes has the person's last word on each place that they gave one on.
	dislikes := map[uint64]bool{}
	for _, c := range slices.Backward(choices) {
		key := c.Place.Key
		if cancels.Undo(key, c.Strength) {
			continue
		}
		if _, decided := dislikes[key]; !decided && !c.Borrowed && (c.Strength == Disliked || c.Strength.Forgives()) {
			dislikes[key] = c.Strength == Disliked
		}
		if !c.Strength.Retracts() {
			standing = append(standing, c)
		}
	}
	standing = slices.DeleteFunc(standing, func(c Choice) bool { return dislikes[c.Place.Key] })
	slices.Reverse(standing)
	for key, is := range dislikes {
		if is {
			disliked = append(disliked, key)
		}
	}
	slices.Sort(disliked)
	return standing, disliked
}
