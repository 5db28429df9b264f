package shape

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/grid/datum"
)

const (
	withHole   = "POLYGON((0 0,4 0,4 4,0 4,0 0),(1 1,3 1,3 3,1 3,1 1))"
	twoIslands = "MULTIPOLYGON(((0 0,1 0,1 1,0 1,0 0)),((5 0,7 0,7 2,5 2,5 0)))"
	fiji       = "POLYGON((179 -17,-179 -17,-179 -16,179 -16,179 -17))"
)

func mustArea(t *testing.T, text string) Area {
	t.Helper()
	area, err := ParseArea(text, datum.WGS84)
	if err != nil {
		t.Fatalf("%.80s: %v", text, err)
	}
	return area
}

func TestAnAreaHasWhatTheSamePolygonHas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		// On so coarse a lattice, rings cross, and points fall on edges and corners.
		west := []int{-4, 176, -184}[random.IntN(3)]
		ring := func() string {
			corners := []string{fmt.Sprint(west, " 0"), fmt.Sprint(west+1, " 0"), fmt.Sprint(west+1, " 1")}
			for range random.IntN(3 * stretchEdges) {
				corners = append(corners, fmt.Sprint(west+random.IntN(9), " ", random.IntN(9)))
			}
			return "(" + strings.Join(append(corners, corners[0]), ",") + ")"
		}
		text := fmt.Sprintf("MULTIPOLYGON((%s,%s),(%s))", ring(), ring(), ring())
		area := mustArea(t, text)
		polygon, err := ParsePolygon(text)
		if err != nil {
			t.Fatal(err)
		}
		for range 50 {
			p := pointOf(float64(random.IntN(20)-1)/2, float64(2*west+random.IntN(20)-1)/2)
			if got := area.Contains(p); got != Contains(polygon, p, new(int)) {
				t.Fatalf("%s has %v: %v", text, p, got)
			}
		}
		if again := mustArea(t, area.GeoJSON(datum.WGS84)); !slices.Equal(again, area) || !area.Contains(area.PointInside()) {
			t.Fatalf("%s comes back as %s, and stands at %v", text, again.GeoJSON(datum.WGS84), area.PointInside())
		}
	}
}

func TestAPointIsLocatedWithinItsMargin(t *testing.T) {
	circle := Circle(grid.MustPoint(0, 20), 1000)
	for _, c := range []struct {
		area             Area
		lat, lon, margin float64
		want             Relation
	}{
		{mustArea(t, withHole), 0.001, 2, 100, Inside},
		{mustArea(t, withHole), 0.001, 2, 120, Partly},
		{mustArea(t, withHole), 1.001, 2, 100, Outside},
		{mustArea(t, withHole), 1.001, 2, 120, Partly},
		{mustArea(t, withHole), 0, 2, 0, Inside},
		{mustArea(t, withHole), -0.001, -0.001, 150, Outside},
		{mustArea(t, fiji), -16.5, -179.001, 100, Inside},
		{mustArea(t, fiji), -16.5, -179.001, 110, Partly},
		{mustArea(t, fiji), -16.5, 0, 0, Outside},
		{circle, 0.008, 20, 100, Inside},
		{circle, 0.01, 20, 120, Partly},
		{circle, 0.01, 20, 100, Outside},
		{slices.Concat(circle, mustArea(t, withHole)), 0.5, 0.5, 100, Inside},
		{nil, 0, 0, 100, Outside},
	} {
		if got := c.area.Locate(grid.MustPoint(c.lat, c.lon), c.margin); got != c.want {
			t.Errorf("%v, %v within %v m is %v, want %v", c.lat, c.lon, c.margin, got, c.want)
		}
	}
}

func TestThePointThatStandsInIsWellInside(t *testing.T) {
	for _, text := range []string{withHole, twoIslands, fiji, "POLYGON((0 0,3 0,3 1,1 1,1 4,3 4,3 5,0 5,0 0))"} {
		if area := mustArea(t, text); area.Locate(area.PointInside(), 10_000) != Inside {
			t.Errorf("%s stands at %v", text, area.PointInside())
		}
	}
}

func TestAnAreaComesBackInItsDatumAsItWasWritten(t *testing.T) {
	const text = `{"type":"Polygon","coordinates":[[[121.4,31.2],[121.512345,31.2],[121.5,31.3],[121.4,31.2]]]}`
	for _, d := range []datum.Datum{datum.GCJ02, datum.BD09} {
		area, err := ParseArea(text, d)
		if err != nil || area.GeoJSON(d) != text || area.GeoJSON(datum.WGS84) == text {
			t.Errorf("in %v it comes back as %s: %v", d, area.GeoJSON(d), err)
		}
	}
}

func TestABadAreaIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"POINT(1 2)":                      "has no area",
		"POLYGON((0 0,1 0,1 1,0 1))":      "is open",
		"POLYGON((31 121,32 121,32 122))": "swapped",
		"POLYGON((-100 0,-10 0,10 0,100 0,100 9,-100 9,-100 0))":                  "over 180°",
		"POLYGON((" + strings.Repeat("0 0,1 0,1 1,", MaxAreaVertices/2) + "0 0))": "the limit is 50000",
		"Pudong": "neither GeoJSON nor WKT",
	} {
		if _, err := ParseArea(text, datum.WGS84); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gives %v, want %q", text, err, want)
		}
	}
}
