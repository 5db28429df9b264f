// Package workload decides what the harness asks. kinds.go defines each kind of query.
package workload

import (
	"fmt"
	"time"

	"lbs/bench/internal/geometry"
	"lbs/grid"
	"lbs/index/resource"
)

// Form is what an answer holds.
type Form int

// The forms.
const (
	List        Form = iota
	Totals           // how many there are, by category and by tag
	Clusters         // how many there are in each cell of the zoom, and where
	NewPosition      // no answer: the resource with the ID is now at the Position
)

// Order is that of a list.
type Order int

// The orders.
const (
	ByDistance Order = iota
	ByQuality
	ByTaste
	ByPrice // then by distance
	AlongRoute
)

// Query is one request, in terms that every system can be asked in. A
// condition that has its zero value does not apply.
type Query struct {
	Kind     Kind
	Position grid.Point
	User     string
	ID       string
	number   int

	Form  Form
	Order Order
	K     int
	Zoom  int

	Category string // in lower case
	RadiusM  float64
	Box      *grid.Box
	Polygon  geometry.Polygon
	Route    *geometry.Route // within RouteBufferM
	Covering bool
	Filter   *Filter
	Text     string
	OpenAt   time.Time
	// A stay is so many Nights from CheckIn. Its price then stands for the resource's.
	CheckIn resource.Date
	Nights  int
}

// RouteBufferM is how far off a route a result may be.
const RouteBufferM = 500

// CellBits returns the length of the geohash prefixes that are the clusters' cells.
func (q *Query) CellBits() int { return 2*q.Zoom + 5 }

func (q *Query) String() string {
	text := fmt.Sprintf("%s, k %d, at %v in category %q", q.Kind, q.K, q.Position, q.Category)
	if q.Filter != nil {
		text += " where " + q.Filter.Text
	}
	if q.Text != "" {
		text += fmt.Sprintf(" for %q", q.Text)
	}
	if q.Box != nil {
		text += fmt.Sprintf(" within %+v at zoom %d", *q.Box, q.Zoom)
	}
	if !q.OpenAt.IsZero() {
		text += " open at " + q.OpenAt.Format(time.RFC3339)
	}
	if q.Nights > 0 {
		text += fmt.Sprintf(" for %d nights from %v", q.Nights, q.CheckIn)
	}
	return text
}
