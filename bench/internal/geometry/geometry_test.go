package geometry

import (
	"math"
	"testing"

	"lbs/grid"
)

// at returns the point so many metres east and north of 60°N 10°E, where a degree of longitude is half as long as one of latitude.
func at(eastM, northM float64) grid.Point {
	return grid.MustPoint(60+northM/MetresPerDegree, 10+2*eastM/MetresPerDegree)
}

func withinAMetre(got, want float64) bool { return math.Abs(got-want) < 1 }

func TestDepthInAConcavePolygon(t *testing.T) {
	letterL := Polygon{at(0, 0), at(400, 0), at(400, 200), at(200, 200), at(200, 400), at(0, 400)}
	for name, c := range map[string]struct{ east, north, depth float64 }{
		"inside":              {30, 100, 30},
		"level with an edge":  {50, 200, 50},
		"on an edge":          {100, 0, 0},
		"in the notch":        {300, 240, -40},
		"level with a corner": {-70, 400, -70},
		"beyond a corner":     {-30, -40, -50},
	} {
		if got := letterL.DepthM(at(c.east, c.north)); !withinAMetre(got, c.depth) {
			t.Errorf("%s: %v m, want %v", name, got, c.depth)
		}
	}
}

func TestLocateBesideABend(t *testing.T) {
	route := NewRoute([]grid.Point{at(0, 0), at(300, 0), at(300, 400)})
	if !withinAMetre(route.LengthM(), 700) {
		t.Errorf("the route is %v m long", route.LengthM())
	}
	for name, c := range map[string]struct {
		point grid.Point
		want  Place
	}{
		"beside it":        {at(100, -20), Place{20, 100, 100}},
		"before the start": {at(-30, 40), Place{50, 0, 0}},
		"past the end":     {at(300, 460), Place{60, 700, 700}},
		"inside the bend":  {at(250, 52), Place{50, 250, 352}},
	} {
		got := route.Locate(c.point, 5)
		if !withinAMetre(got.OffM, c.want.OffM) || !withinAMetre(got.FirstAlongM, c.want.FirstAlongM) || !withinAMetre(got.LastAlongM, c.want.LastAlongM) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestCorridorHoldsTheBufferOfItsStretch(t *testing.T) {
	const stepM, bufferM = 250, 200
	points := []grid.Point{at(0, 0)}
	for i := range 20 {
		points = append(points, points[i].Move(float64(5*i), stepM))
	}
	corridor := NewRoute(points).Corridor(5*stepM, 15*stepM, bufferM)
	for i := 5; i <= 15; i++ {
		if depth := corridor.DepthM(points[i]); depth < bufferM || depth > 2*bufferM {
			t.Errorf("point %d is %v m inside", i, depth)
		}
	}
	if corridor.DepthM(points[0]) > 0 || corridor.DepthM(points[20]) > 0 {
		t.Error("the corridor reaches an end of the route")
	}
	if ring := corridor.Orb()[0]; !ring.Closed() || ring.Orientation() <= 0 {
		t.Errorf("%v is not a closed, counterclockwise ring", ring)
	}
}
