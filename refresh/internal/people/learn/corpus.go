// Package learn finds in a region's choices what the ranker needs: how places
// are used, what leads to what, each person's and each tile's list, and the
// model's weights. It works in memory, and equal input gives equal output.
package learn

import (
	"math"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/internal/people/derived"
)

// Choice is a person's event at one of a corpus's places.
type Choice = derived.TrainingChoice

// Corpus is what is learned from: the excerpts that vouched people give one region.
type Corpus struct {
	*PlaceTable
	// First and Last are the region's cells.
	First, Last grid.Cell
	// Histories has each person's choices in time order. Only those of Residents are whole.
	Histories [][]Choice
	Residents []bool
	// Newest is the time of the newest event of anyone, anywhere.
	Newest uint32
	// MinPeople is the fewest distinct people that anything learned may rest on, popularity aside.
	MinPeople int
}

// Add copies an excerpt that has been renumbered.
func (c *Corpus) Add(excerpt *derived.Excerpt) {
	c.Histories = append(c.Histories, slices.Clone(excerpt.Choices))
	c.Residents = append(c.Residents, excerpt.Resident)
}

// before returns the choices made before a time.
func before(history []Choice, time uint32) []Choice {
	return history[:sort.Search(len(history), func(i int) bool { return history[i].Time >= time })]
}

// tally sums positive weights by number, and empties in time proportional to what it holds.
type tally struct {
	sums    []float32
	voters  []int32
	touched []int32
	ranked  []uint64
	best    []int32
}

func newTally(n int) *tally { return &tally{sums: make([]float32, n), voters: make([]int32, n)} }

func (t *tally) add(i int32, weight float32) {
	if t.sums[i] == 0 {
		t.touched = append(t.touched, i)
	}
	t.sums[i] += weight
}

// vote adds one, unless the last vote for i was the same person's.
func (t *tally) vote(i, person int32) {
	if t.voters[i] != person+1 {
		t.voters[i] = person + 1
		t.add(i, 1)
	}
}

// dropBelow takes out of top's reach the sums that are less than least.
func (t *tally) dropBelow(least float32) {
	for _, i := range t.touched {
		if t.sums[i] < least {
			t.sums[i] = -1
		}
	}
}

func (t *tally) reset() {
	for _, i := range t.touched {
		t.sums[i], t.voters[i] = 0, 0
	}
	t.touched = t.touched[:0]
}

// top returns the numbers of the n largest sums that are not negative,
// largest first. The result is valid until the next call.
func (t *tally) top(n int) []int32 {
	// Positive floats order as their bits do, and integers sort fastest.
	t.ranked = t.ranked[:0]
	for _, i := range t.touched {
		if t.sums[i] >= 0 {
			t.ranked = append(t.ranked, uint64(^math.Float32bits(t.sums[i]))<<32|uint64(i))
		}
	}
	slices.Sort(t.ranked)
	t.best = t.best[:0]
	for _, packed := range t.ranked[:min(n, len(t.ranked))] {
		t.best = append(t.best, int32(uint32(packed)))
	}
	return t.best
}
