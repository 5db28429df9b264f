// Package oracle says which resources a query matches, and at what cost, by
// looking at one resource at a time. Every scan that judges the search asks it:
// the tests' (internal/testkit/modeltest) and the harness's (bench/internal/verify).
//
// It imports nothing of the search, and has its own geometry, so that a fault there shows as a difference.
package oracle

import (
	"slices"
	"strings"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"lbs/bench/internal/geometry"
	"lbs/grid"
	"lbs/internal/layout/category"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/text/meaning"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// ShapeErrorM is how exactly the oracle measures against a polygon or a route.
const ShapeErrorM = 0.05

// Query is the conditions of a search. One that has its zero value does not apply.
type Query struct {
	Position grid.Point
	// Time is the clock for expiry.
	Time         time.Time
	Categories   []string
	MinDistanceM float64
	RadiusM      *float64
	// Text is taken word for word, unless Reading says how to take it. IsOpen must be set for one that has OpenNow.
	Text    string
	Reading *meaning.Reading

	Box          *grid.Box
	Polygon      geometry.Polygon
	Route        *geometry.Route
	RouteBufferM float64
	// Covering asks for an area or a reach that covers the position.
	Covering bool
	// ShapeMarginM widens the polygon and the route's buffer. Below zero, it narrows them.
	ShapeMarginM float64

	// Passes and IsOpen are what the filter and the opening hours mean. A caller
	// writes them in Go, so that the oracle does not share the search's parsers.
	Passes, IsOpen func(record.Record) bool
	// Quality, for the best sort, adds each resource's penalty to its cost.
	Quality *quality.Constants
}

// Match is how a resource meets a query.
type Match struct {
	// Cost is the sum of the distance, which fame may shorten, the penalty for quality and the looseness of the text, all in metres.
	Cost                         float64
	Distance, Penalty, Looseness float64
	// OnRoute is set if the query has a route.
	OnRoute geometry.Place
}

// Oracle judges resources for one query.
type Oracle struct {
	query  Query
	origin grid.Origin
	caller grid.Point    // which an anchor does not move
	text   *meaning.Rule // nil for none
}

// New fails if the query's text is one that the search refuses.
func New(q Query) (*Oracle, error) {
	if _, err := words.Parse(q.Text); err != nil {
		return nil, err
	}
	if q.Reading == nil {
		q.Reading = meaning.Literal(q.Text)
	}
	caller := q.Position
	if anchor := q.Reading.Anchor; anchor != nil {
		q.Position = anchor.Position
	}
	return &Oracle{query: q, caller: caller, origin: grid.NewOrigin(q.Position), text: q.Reading.Rule()}, nil
}

// Match reports whether a resource meets every condition, and how.
func (o *Oracle) Match(r record.Record) (m Match, ok bool) {
	q := &o.query
	m.Distance = o.origin.Distance(r.Position())
	if !q.offers(r) || !q.covers(r.Position(), m.Distance) || q.Covering && !serves(r, o.caller) {
		return Match{}, false
	}
	if q.Route != nil {
		m.OnRoute = q.Route.Locate(r.Position(), ShapeErrorM)
		if m.OnRoute.OffM > q.RouteBufferM+q.ShapeMarginM {
			return Match{}, false
		}
	}
	reach := 1.0
	if o.text != nil {
		if m.Looseness, reach, ok = o.text.Match(r, &words.Attributes{}); !ok {
			return Match{}, false
		}
	}
	if q.Quality != nil {
		m.Penalty = float64(q.Quality.Penalty(r))
	}
	m.Cost = traits.Shortened(m.Distance, reach) + m.Penalty + m.Looseness
	return m, true
}

// offers tests the conditions on what a resource is.
func (q *Query) offers(r record.Record) bool {
	isCategory := func(wanted string) bool { return finds(wanted, string(r.Category())) }
	switch {
	case !r.Available(),
		r.Expires() && !r.ExpiresAt().After(q.Time),
		len(q.Categories) > 0 && !slices.ContainsFunc(q.Categories, isCategory),
		q.Passes != nil && !q.Passes(r),
		q.IsOpen != nil && !q.IsOpen(r):
		return false
	}
	return true
}

// finds reports whether a query's category finds a resource's: as a whole, or as a part of a path.
func finds(wanted, stored string) bool {
	for name := range category.Names(stored) {
		if strings.EqualFold(name, wanted) {
			return true
		}
	}
	return false
}

// covers tests the conditions on where it is.
func (q *Query) covers(p grid.Point, distance float64) bool {
	switch {
	case distance < q.MinDistanceM,
		q.RadiusM != nil && distance > *q.RadiusM,
		q.Box != nil && !geometry.InBox(q.Box, p),
		q.Polygon != nil && q.Polygon.DepthM(p) < -q.ShapeMarginM:
		return false
	}
	return true
}

// serves reports whether a resource's reach or area covers a point.
func serves(r record.Record, p grid.Point) bool {
	polygons := r.Area().MultiPolygon()
	has := func(turn float64) bool {
		return planar.MultiPolygonContains(polygons, orb.Point{p.Lon() + turn, p.Lat()})
	}
	return grid.Distance(p, r.Position()) <= r.ReachM() || has(0) || has(360) || has(-360)
}
