// Package verify judges the answers of a system under load, by showing every resource to the oracle.
//
// A write that races with a query may or may not show in it, so a resource can
// have several possible states. An answer is right if some choice of one
// possible state for each resource makes a scan give exactly that answer.
package verify

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/geometry"
	"lbs/bench/internal/workload"
	"lbs/bench/oracle"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// Answer holds the part that the form of its query asks for.
type Answer struct {
	Hits []Hit

	Total            int
	Categories, Tags Facet

	Clusters []Cluster
}

// Hit is one result: the fields that a client shows.
type Hit struct {
	Resource          resource.Resource
	DistanceM         float64
	AlongM, StayPrice float64 // with a route; with a stay
}

// Facet is how many resources have each value, in lower case.
type Facet struct {
	Counts map[string]int
	// Partial means that values are left out.
	Partial bool
}

// Cluster is how many resources one cell holds, and their mean position.
type Cluster struct {
	Position grid.Point
	Count    int
	// Lone is the one resource, if the system returns it.
	Lone *resource.Resource
}

// Sample is an answer, and when it was asked for and received.
type Sample struct {
	Query workload.Query
	Answer
	Start, End time.Time
}

// Checker judges one system's answers.
type Checker struct {
	Catalogue *catalogue.Catalogue
	Journal   *Journal // nil if there are no writes
	// Lag is how long an acknowledged write may take to show.
	Lag time.Duration
	// ToleranceM is how close two costs must be to count as a tie that may
	// come in either order, and how near an area's edge a resource may go either
	// way. With zero, ties must go by id.
	ToleranceM float64
}

// Check returns an error that says how an answer is wrong.
func (c *Checker) Check(s Sample) (err error) {
	t := newTrial(c, s)
	for _, d := range []doubt{may, must} {
		if t.oracles[d], err = t.oracleFor(d); err != nil {
			return err
		}
	}
	switch s.Query.Form {
	case workload.List:
		err = t.judgeList()
	case workload.Totals:
		err = t.judgeTotals()
	case workload.Clusters:
		err = t.judgeClusters()
	}
	if err != nil {
		return fmt.Errorf("%v: %w", &s.Query, err)
	}
	return nil
}

// trial is the check of one answer.
type trial struct {
	*Checker
	Sample
	origin  grid.Origin
	oracles map[doubt]*oracle.Oracle
	// reachM is a distance beyond which nothing meets the query.
	reachM float64
}

func newTrial(c *Checker, s Sample) *trial {
	t := &trial{Checker: c, Sample: s, origin: grid.NewOrigin(s.Query.Position), oracles: map[doubt]*oracle.Oracle{}, reachM: math.Inf(1)}
	switch q := &s.Query; {
	case q.RadiusM > 0:
		t.reachM = q.RadiusM
	case q.Route != nil:
		t.reachM = t.origin.Distance(q.Route.Points[0]) + q.Route.LengthM() + workload.RouteBufferM
	case q.Polygon != nil:
		t.reachM = 0
		for _, vertex := range q.Polygon {
			t.reachM = max(t.reachM, t.origin.Distance(vertex))
		}
	}
	return t
}

// scan visits the possible states of each resource of the query's category
// that may lie within reach. A nil state is the resource's absence.
func (t *trial) scan(reachM float64, visit func(states []record.Record)) {
	reachM = min(reachM, t.reachM) + 1 + t.ToleranceM
	near := func(r record.Record) bool { return r != nil && t.origin.Distance(r.Position()) <= reachM }
	lat := t.Query.Position.Lat()
	degrees := reachM / geometry.MetresPerDegree
	states := make([]record.Record, 1, 4)
	for _, g := range t.Catalogue.Within(t.Query.Category) {
		for i, other := range g.Lats {
			// Nothing is nearer than its difference in latitude.
			if math.Abs(other-lat) <= degrees && near(g.At(i)) {
				states[0] = g.At(i)
				visit(states)
			}
		}
	}
	if t.Journal == nil {
		return
	}
	t.Journal.mu.Lock()
	defer t.Journal.mu.Unlock()
	from := t.Start.Add(-t.Lag)
	for _, h := range t.Journal.histories {
		states = h.possible(states[:0], from, t.End)
		if slices.ContainsFunc(states, near) {
			visit(states)
		}
	}
}

func sameFields(a, b resource.Resource) bool {
	same := func(x, y *float64) bool { return x == y || x != nil && y != nil && *x == *y }
	return a.ID == b.ID && a.Name == b.Name && a.Category == b.Category && a.Position == b.Position && same(a.Price, b.Price) &&
		same(a.Rating, b.Rating) && a.RatingCount == b.RatingCount && slices.Equal(a.Tags, b.Tags) && maps.Equal(a.Attributes, b.Attributes)
}
