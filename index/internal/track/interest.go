// Package track works out how far and how long the answer to a moving caller's query holds.
package track

import (
	"cmp"
	"math"
	"slices"
	"time"

	"lbs/grid"
	"lbs/index/internal/collect"
	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/internal/layout/record"
	"lbs/internal/text/traits"
)

const (
	metresPerDegree = grid.HalfCircumference / 180
	// placeSlack in metres: a change's place is within a few centimetres of its resource.
	placeSlack = 1
	// dearSteps makes a match too dear to judge changes by: one goroutine does that for every tracker.
	dearSteps = 32
)

// Interest is the changes that could alter a tracker's last view. Once it is
// stored, only the goroutine that dispatches changes uses it.
type Interest struct {
	// match has no limits on distance, since the caller may have moved.
	match match.Match
	order collect.Order
	// followsClock is true unless the query fixed its time.
	followsClock bool
	// watched are the listed resources, and those passed over, which lie within passedOverM.
	watched     map[string]bool
	passedOverM float64
	// worst is the greatest listed cost, or infinite if the list has room for more.
	worst float64
	// Nothing matters beyond reach: the query's radius and the safe one together.
	safeRadius, reach float64
	candidate         match.Candidate
	covering          *match.Covering
}

// NewInterest returns the interest in the results of a request, which may leave room for more, and
// hold within a safe radius. The caller then adds each.
func NewInterest(request *search.Request, isFull bool, safeRadius float64, followsClock bool) *Interest {
	in := &Interest{
		match: request.Match, order: request.Order, followsClock: followsClock,
		watched: make(map[string]bool, request.K), safeRadius: safeRadius, reach: request.Radius + safeRadius,
		covering: request.Covering(),
	}
	if !isFull {
		in.worst = math.Inf(1)
	}
	in.match.MinDistance, in.match.Radius = 0, math.Inf(1)
	// A place that is shut as it changes may open later, and only a new look sets the alarm for that.
	in.match.Conditions = slices.DeleteFunc(slices.Clone(in.match.Conditions), func(c match.Condition) bool {
		_, onHours := c.(*match.Open)
		_, onAreas := c.(*match.Covering)
		return onHours || onAreas
	})
	return in
}

// AddResult adds a listed resource, with the greater of its cost and its distance.
func (in *Interest) AddResult(r record.Record, cost float64) {
	in.watched[string(r.ID())] = true
	in.worst = max(in.worst, cost)
}

// AddPassedOver adds a resource that would be listed, whatever its cost, if it matched.
func (in *Interest) AddPassedOver(id string, at grid.Point) {
	in.watched[id] = true
	in.passedOverM = max(in.passedOverM, in.match.Origin.Distance(at))
}

// limit is the cost above which an unlisted resource does not matter. A step
// costs the listed at most its length more, and a rival at most that less.
func (in *Interest) limit() float64 { return in.worst + 2*in.safeRadius }

// TouchedBy implements live.Interest.
func (in *Interest) TouchedBy(changes []live.Change) bool {
	reach := in.reach
	// A famous place may enter the list from anywhere.
	if in.order.Measure == nil && (!in.match.FavoursFame() || in.limit() < traits.OwnStreets) {
		reach = min(reach, max(in.limit(), in.passedOverM))
	}
	band := (reach + placeSlack) / metresPerDegree
	south, north := in.match.Position.Lat()-band, in.match.Position.Lat()+band
	first, _ := slices.BinarySearchFunc(changes, south, func(c live.Change, lat float64) int { return cmp.Compare(c.Place.Lat(), lat) })
	for _, c := range changes[first:] {
		if c.Place.Lat() > north {
			break
		}
		if in.match.Origin.Distance(c.Place)-placeSlack <= reach && in.concerns(c) {
			return true
		}
	}
	return false
}

func (in *Interest) concerns(c live.Change) bool {
	// Judging a stay would take its calendars.
	if in.match.Stay != nil {
		return in.watched[c.Item.ID] || in.match.HasTiling(c.Item.Tiling)
	}
	if c.OfCalendar {
		return false
	}
	if in.watched[c.Item.ID] || in.match.Steps() > dearSteps {
		return true
	}
	if in.covering != nil && !in.covering.AdmitsWith(c.Item.Record, c.Item.Area) {
		return false
	}
	if in.followsClock {
		in.match.Now = time.Now()
	}
	return in.match.Admits(c.Item.Record, &in.candidate) && in.order.Cost(&in.candidate, c.Item.Penalty) <= in.limit()+placeSlack
}
