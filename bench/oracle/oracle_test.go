package oracle

import (
	"math"
	"testing"
	"time"

	"lbs/bench/internal/geometry"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
)

var (
	here   = grid.MustPoint(31.23, 121.47)
	expiry = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	hotel  = record.Append(nil, &resource.Resource{ID: "a", Name: "Riverside", Category: "Hotel", Position: here.Move(90, 100), ExpiresAt: expiry})
)

func match(t *testing.T, q Query) (Match, bool) {
	t.Helper()
	q.Position = here
	o, err := New(q)
	if err != nil {
		t.Fatal(err)
	}
	return o.Match(hotel)
}

func TestEachConditionAdmitsAndRefuses(t *testing.T) {
	always := func(record.Record) bool { return true }
	never := func(record.Record) bool { return false }
	// The hotel is 100 m from this road, and 50 m outside this triangle.
	road := geometry.NewRoute([]grid.Point{here.Move(180, 200), here.Move(0, 200)})
	triangle := geometry.Polygon{here.Move(90, 150), here.Move(100, 900), here.Move(80, 900)}
	for name, c := range map[string]struct{ admits, refuses Query }{
		"expiry":       {Query{Time: expiry.Add(-1)}, Query{Time: expiry}},
		"category":     {Query{Categories: []string{"bar", "HOTEL"}}, Query{Categories: []string{"bar"}}},
		"min distance": {Query{MinDistanceM: 99}, Query{MinDistanceM: 101}},
		"radius":       {Query{RadiusM: new(101.0)}, Query{RadiusM: new(99.0)}},
		"text":         {Query{Text: "river"}, Query{Text: "harbour"}},
		"box":          {Query{Box: &grid.Box{South: 31, North: 32, West: 121, East: 122}}, Query{Box: &grid.Box{South: 31, North: 32, West: 121, East: 121.47}}},
		"polygon":      {Query{Polygon: triangle, ShapeMarginM: 51}, Query{Polygon: triangle, ShapeMarginM: 49}},
		"route":        {Query{Route: road, RouteBufferM: 101}, Query{Route: road, RouteBufferM: 101, ShapeMarginM: -2}},
		"filter":       {Query{Passes: always}, Query{Passes: never}},
		"hours":        {Query{IsOpen: always}, Query{IsOpen: never}},
	} {
		_, admitted := match(t, c.admits)
		_, alsoAdmitted := match(t, c.refuses)
		if !admitted || alsoAdmitted {
			t.Errorf("%s: the first query admits it: %v; the second: %v", name, admitted, alsoAdmitted)
		}
	}
}

func TestTheCostAddsQualityAndLoosenessToDistance(t *testing.T) {
	plain, _ := match(t, Query{})
	if math.Abs(plain.Cost-100) > 0.01 {
		t.Errorf("by distance alone: %+v", plain)
	}
	m, _ := match(t, Query{Text: "rivreside", Quality: new(quality.Defaults())})
	if m.Penalty <= 0 || m.Looseness <= 0 || m.Cost != plain.Cost+m.Penalty+m.Looseness {
		t.Errorf("with a typo, by the best sort: %+v", m)
	}
}
