package collect

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"

	"lbs/index/internal/match"
	"lbs/index/internal/pagetoken"
)

// Hit is a result.
type Hit struct {
	match.Candidate
	Cost float64
	// tie is set while Top keeps the hit.
	tie []byte
}

// PositionOf returns the place of a hit in an order.
func (o *Order) PositionOf(hit *Hit) pagetoken.Position {
	var buffer []byte
	return pagetoken.Position{Cost: hit.Cost, ID: string(o.Tie(&buffer, &hit.Candidate))}
}

// Top keeps the first k resources in an order. It may be given the same one more than once.
type Top struct {
	order Order
	k     int
	after *pagetoken.Position
	hits  []Hit // in order
	// buffer is for the tie of a candidate.
	buffer []byte
}

// Reset starts a page of k results that follows a position, if there is one. It keeps its memory.
func (t *Top) Reset(order Order, k int, after *pagetoken.Position) {
	clear(t.hits)
	t.order, t.k, t.after, t.hits = order, k, after, t.hits[:0]
}

// Hits returns the results in order. The next Reset overwrites them.
func (t *Top) Hits() []Hit { return t.hits }

// Wants implements Collector.
func (t *Top) Wants() Wants {
	if lacking := t.k - len(t.hits); lacking > 0 {
		return Wants{Limit: math.Inf(1), Lacking: lacking}
	}
	return Wants{Limit: t.hits[t.k-1].Cost}
}

// hitsPerStep are moved aside for a new one in one step of work.
const hitsPerStep = 8

// Take implements Collector.
func (t *Top) Take(c *match.Candidate, cost float64) {
	if t.after != nil && cost < t.after.Cost {
		return
	}
	tie := t.order.Tie(&t.buffer, c)
	if t.after != nil && cost == t.after.Cost && string(tie) <= t.after.ID {
		return
	}
	at, known := t.find(cost, tie)
	if known || at == t.k {
		return
	}
	if t.order.Measure != nil {
		tie = slices.Clone(tie)
	}
	if len(t.hits) < t.k {
		t.hits = append(t.hits, Hit{})
	}
	c.Steps += copy(t.hits[at+1:], t.hits[at:]) / hitsPerStep
	hit := &t.hits[at]
	hit.Candidate, hit.Cost, hit.tie = *c, cost, tie
}

// find returns where a cost and a tie belong among the hits, and whether they are there.
func (t *Top) find(cost float64, tie []byte) (at int, known bool) {
	compare := func(i int) int {
		if kept := &t.hits[i]; cost != kept.Cost {
			return cmp.Compare(cost, kept.Cost)
		}
		return bytes.Compare(tie, t.hits[i].tie)
	}
	// Most belong at the end.
	if count := len(t.hits); count == 0 || compare(count-1) > 0 {
		return count, false
	}
	return sort.Find(len(t.hits), compare)
}
