package search

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/tile"
	"lbs/internal/text/traits"
)

// boundAt returns the least cost of something at least that far, with at least that
// quality penalty, and whether it could be wanted. What is sold out has an infinite penalty.
func (w *walk) boundAt(distance float64, penalty float32) (leastCost float64, wanted bool) {
	measure := distance
	if w.Measure != nil {
		measure = 0
	} else if w.forFamous {
		measure = min(measure, traits.OwnStreets)
	}
	cost := w.Least(measure, penalty)
	return cost, cost <= w.wants.Limit && distance <= w.Radius && penalty <= math.MaxFloat32
}

// boundIn returns the least cost of anything in a prefix, and how much of it
// can match and be wanted. totals is nil if they are not known.
func (w *walk) boundIn(prefix grid.Prefix, leastPenalty float32, totals *tile.Totals) (leastCost float64, _ match.Coverage) {
	w.charge(1)
	distance := w.Origin.ToPrefix(prefix)
	cost, wanted := w.boundAt(distance, leastPenalty)
	if !wanted || w.onEarlierPages(prefix) {
		return 0, match.None
	}
	coverage := w.Covers(prefix, distance)
	if w.Measure != nil && coverage != match.None {
		cost = w.Least(w.Measure.LeastIn(prefix, totals), leastPenalty)
	}
	if cost > w.wants.Limit {
		return 0, match.None
	}
	return cost, coverage
}

// onEarlierPages reports whether all of a prefix has been shown. Without it a
// late page would cost as much as all before it.
func (w *walk) onEarlierPages(prefix grid.Prefix) bool {
	return w.After != nil && w.byDistance() && !w.Best && match.Farthest(&w.Origin, prefix)+w.MaxLooseness < w.After.Cost
}
