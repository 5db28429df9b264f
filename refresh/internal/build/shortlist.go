package build

import (
	"context"
	"math"

	"lbs/grid"
	"lbs/internal/base/costheap"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/tile"
)

// How many places a list holds. Longer lists prove more answers and take more
// memory: these prove about nine in ten at k = 10.
const (
	nearestLength = 96
	bestLength    = 96
)

// lister computes shortlists. It walks outward from a tile's centre once, for
// the nearest list, and goes on from there for the best.
type lister struct {
	reader *generation.Reader
	tiling *generation.Tiling
	origin grid.Origin

	// In the heap, an even number is twice a candidate's and an odd one is a branch.
	heap       costheap.Heap
	branches   []generation.Branch
	candidates []candidate
	entries    []tile.Entry
	byQuality  bool
}

type candidate struct {
	tile.Entry
	distance float64
	// taken is set when a list takes the place, and listed once it is among the entries.
	taken, listed bool
}

func (l *lister) shortlist(ctx context.Context, tiling *generation.Tiling, prefix grid.Prefix) (tile.Shortlist, bounds, error) {
	l.tiling = tiling
	l.origin = grid.NewOrigin(prefix.Centre())
	l.byQuality = false
	l.branches = l.branches[:0]
	l.candidates = l.candidates[:0]
	l.entries = l.entries[:0]
	l.heap.Reset()
	l.addBranch(tiling.Root())
	nearestBound, err := l.take(ctx, nearestLength)
	if err != nil {
		return nil, bounds{}, err
	}
	nearest := len(l.entries)

	l.byQuality = true
	l.heap.Reset()
	for i := range l.candidates {
		l.pushCandidate(i)
	}
	for i, b := range l.branches {
		if b.Prefix != 0 {
			l.pushBranch(i)
		}
	}
	bestBound, err := l.take(ctx, bestLength)
	return tile.EncodeShortlist(l.entries, nearest), bounds{nearestBound, bestBound}, err
}

// take lists the cheapest places, and returns a cost that no other is below.
func (l *lister) take(ctx context.Context, count int) (float32, error) {
	for count > 0 && l.heap.Len() > 0 {
		number := l.heap.Pop()
		if number%2 == 1 {
			if err := l.open(ctx, number/2); err != nil {
				return 0, err
			}
			continue
		}
		l.candidates[number/2].taken = true
		count--
	}
	// In the order of their tiles, neighbouring lists have long runs in common, which the store compresses.
	for i := range l.candidates {
		if c := &l.candidates[i]; c.taken && !c.listed {
			c.listed = true
			l.entries = append(l.entries, c.Entry)
		}
	}
	if l.heap.Len() == 0 {
		return float32(math.Inf(1)), nil
	}
	return math.Nextafter32(float32(l.heap.Lowest()), 0), nil
}

// open replaces a branch with what is in it.
func (l *lister) open(ctx context.Context, branch int) error {
	b := l.branches[branch]
	l.branches[branch].Prefix = 0
	number, isTile := b.Tile()
	if !isTile {
		for _, half := range l.tiling.Halves(b) {
			l.addBranch(half)
		}
		return nil
	}
	members := tile.Members(l.reader.Cached(l.tiling.MembersSlot(number)))
	if members == nil {
		rows, err := l.reader.Read(ctx, l.tiling.MembersSlot(number))
		if err != nil {
			return err
		}
		members = rows[0]
	}
	for i, count := 0, members.Len(); i < count; {
		place := tile.Entry{Spot: members.Spot(i), Penalty: quality.Hidden}
		for ; i < count && members.Spot(i) == place.Spot; i++ {
			place.Penalty = min(place.Penalty, members.Penalty(i))
		}
		if place.Penalty != quality.Hidden {
			l.candidates = append(l.candidates, candidate{Entry: place, distance: l.origin.ToSpot(place.Spot)})
			l.pushCandidate(len(l.candidates) - 1)
		}
	}
	return nil
}

func (l *lister) addBranch(b generation.Branch) {
	if b.Best != quality.Hidden {
		l.branches = append(l.branches, b)
		l.pushBranch(len(l.branches) - 1)
	}
}

func (l *lister) pushBranch(i int) {
	l.push(l.origin.ToPrefix(l.branches[i].Prefix), l.branches[i].Best, 2*i+1)
}

func (l *lister) pushCandidate(i int) { l.push(l.candidates[i].distance, l.candidates[i].Penalty, 2*i) }

func (l *lister) push(distance float64, penalty float32, number int) {
	if l.byQuality {
		distance += float64(penalty)
	}
	l.heap.Push(distance, number)
}
