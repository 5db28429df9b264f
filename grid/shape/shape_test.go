package shape

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/paulmach/orb/planar"
	"github.com/twpayne/go-polyline"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/internal/testkit/seed"
)

// star returns a closed ring whose corners are from least to most degrees away from a centre.
func star(random *rand.Rand, centre orb.Point, corners int, least, most float64) (ring orb.Ring) {
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		reach := least + (most-least)*random.Float64()
		ring = append(ring, orb.Point{centre[0] + reach*cos, centre[1] + reach*sin})
	}
	if random.IntN(2) == 0 {
		ring.Reverse()
	}
	return append(ring, ring[0])
}

func TestPolygonsAgreeWithAnotherLibrary(t *testing.T) {
	random, steps := seed.Rand(t), 0
	for range 20 {
		want := orb.MultiPolygon{
			{star(random, orb.Point{10, 10}, 8+random.IntN(500), 4, 9), star(random, orb.Point{10, 10}, 3+random.IntN(40), 1, 3)},
			{star(random, orb.Point{10, 10}, 5, 0.1, 0.3)},
			{star(random, orb.Point{18, 12}, 30, 1, 5)},
		}
		polygon, err := ParsePolygon(wkt.MarshalString(want))
		if err != nil {
			t.Fatal(err)
		}
		for range 500 {
			p := grid.MustPoint(10+random.NormFloat64()*4, 10+random.NormFloat64()*5)
			inside := planar.MultiPolygonContains(want, orb.Point{p.Lon(), p.Lat()})
			if Contains(polygon, p, &steps) != inside {
				t.Fatalf("%v is inside: %t", p, inside)
			}
			relation := Relate(polygon, p.Cell().Prefix(10+random.IntN(16)).Box(), &steps)
			if relation == Inside && !inside || relation == Outside && inside {
				t.Fatalf("%v is inside: %t, yet a box around it has the relation %d", p, inside, relation)
			}
		}
	}
}

func TestEdgesAreInside(t *testing.T) {
	box := func(text string) Region {
		b, err := ParseBox(text)
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	polygon := func(text string) Region {
		p, err := ParsePolygon(text)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	type places = [][2]float64 // longitude first
	for i, c := range []struct {
		region          Region
		inside, outside places
		centreLon       float64
	}{
		{box("170, -10, -170, 90"), places{{170, 0}, {-170, -10}, {180, 0}, {-180, 90}}, places{{0, 0}, {169.99, 0}, {175, -11}}, 180},
		{box("-200,0,-170,5"), places{{160, 0}, {-170, 5}}, places{{159, 1}}, 175},
		// Maps that are zoomed out or panned.
		{box("-400,-80,440,80"), places{{0, 0}, {180, 80}, {-179, -80}}, places{{0, 81}}, 20},
		{box("-20,-130,40,100"), places{{0, 90}, {0, -90}}, places{{41, 0}}, 10},
		{box("841,31,843,32"), places{{122, 31.5}}, places{{120, 31.5}, {124, 31.5}}, 122},
		{box("-550,0,-530,5"), places{{170, 1}, {-170, 1}}, places{{169, 1}, {0, 1}}, 180},
		// Rings as tools repair them: a figure eight, a loop that overlaps, a spike, a stray hole, holes that overlap.
		{polygon("POLYGON((0 0, 4 4, 4 0, 0 4, 0 0))"), places{{1, 2}, {3, 2}, {2, 2}}, places{{2, 1}, {2, 3}}, 2},
		{polygon("POLYGON((0 0, 6 0, 6 4, 2 4, 2 2, 4 2, 4 6, 0 6, 0 0))"), places{{1, 1}, {3, 3}, {5, 3}, {3, 5}}, places{{5, 5}}, 3},
		{polygon("POLYGON((0 0, 2 0, 2 1, 8 1, 2 1, 2 2, 0 2, 0 0))"), places{{1, 1}}, places{{3, 1.1}, {3, 0.9}}, 4},
		{polygon("POLYGON((0 0, 2 0, 2 2, 0 0), (5 5, 6 5, 6 6, 5 5))"), places{{1.5, 1}, {5.9, 5.1}}, places{{4, 4}}, 3},
		{polygon("POLYGON((0 0, 8 0, 8 8, 0 8, 0 0), (1 1, 5 1, 5 5, 1 5, 1 1), (3 3, 7 3, 7 7, 3 7, 3 3))"), places{{6, 2}}, places{{2, 2}, {4, 4}, {6, 6}}, 4},
		{polygon("MULTIPOLYGON(((0 0, 2 0, 2 2, 0 0)), ((7 7, 8 8, 7 7)), ((5 5, 6 6, 9 9, 5 5)))"), places{{1.5, 1}}, places{{6, 6}}, 1},
		{polygon("SRID=4326;Polygon ((0 0 9,\r\n 2  0 9, 2 2 9, 0 0 9))"), places{{1.5, 1}}, places{{1, 1.5}}, 1},
		{polygon("GEOMETRYCOLLECTION Z (POLYGON Z ((0 0 9, 2 0 9, 2 2 9, 0 0 9)), LINESTRING Z (5 5 9, 6 6 9))"), places{{1.5, 1}}, places{{5, 5}}, 1},
		{
			polygon("\ufeff" + `{"type":"FeatureCollection","features":[{"type":"Feature","geometry":null},
				{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[0,0],[4,0],[4,4],[0,4],[0,0]]]}},
				{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[2,2],[2,6],[6,6],[6,2],[2,2]]]}}]}`),
			places{{1, 1}, {3, 3}, {5, 5}}, places{{5, 1}}, 3,
		},
		{box("[1,2,1,2]"), places{{1, 2}}, places{{1, 2.0000001}}, 1},
		{
			polygon("polygon((0 0, 9 3, 9 9, 0 9, 0 0), (4 4, 4 6, 6 6, 6 4, 4 4))"),
			places{{0, 0}, {3, 1}, {9, 5}, {5, 9}, {4, 5}, {6, 6}, {2, 4}}, places{{5, 5}, {3, math.Nextafter(1, 0)}, {10, 9}, {-1, 9}}, 4.5,
		},
		{
			polygon(`{"type":"Feature","geometry":{"type":"MultiPolygon","coordinates":[[[[170,0,7],[180,0,7],[180,9,7],[170,0,7]]],[[[-180,0],[-176,0],[-180,9],[-180,0]]]]}}`),
			places{{179, 1}, {-179, 1}, {180, 5}}, places{{0, 0}}, 177,
		},
		{polygon("POLYGON((170 80, 190 80, 190 90, 170 90, 170 80))"), places{{-175, 90}, {175, 85}}, places{{-169, 85}}, 180},
	} {
		for inside, places := range map[bool]places{true: c.inside, false: c.outside} {
			for _, p := range places {
				if Contains(c.region, grid.MustPoint(p[1], p[0]), new(int)) != inside {
					t.Errorf("case %d: %v is inside: %t", i, p, inside)
				}
			}
		}
		if lon := c.region.Centre().Lon(); math.Abs(lon) != c.centreLon {
			t.Errorf("case %d: the centre is at longitude %v", i, lon)
		}
	}
}

// nearestOnLeg finds the nearest point of a leg by narrowing in on it, with none of the route's own geometry.
func nearestOnLeg(from grid.Point, bearing, length float64, p grid.Point) (along, off float64) {
	low, high := 0.0, length
	for high-low > 1e-4 {
		third := (high - low) / 3
		if grid.Distance(from.Move(bearing, low+third), p) <= grid.Distance(from.Move(bearing, high-third), p) {
			high -= third
		} else {
			low += third
		}
	}
	return low, grid.Distance(from.Move(bearing, low), p)
}

func TestRoutesAgreeWithASearchAlongEachLeg(t *testing.T) {
	random, steps := seed.Rand(t), 0
	for _, start := range []grid.Point{grid.MustPoint(31, 121), grid.MustPoint(89.99, 0), grid.MustPoint(-20, 179.99)} {
		points, bearings, lengths := []grid.Point{start}, []float64{}, []float64{}
		for i := range 30 {
			bearings, lengths = append(bearings, 200*random.Float64()), append(lengths, 1+3000*random.ExpFloat64())
			points = append(points, points[i].Move(bearings[i], lengths[i]))
		}
		var line orb.LineString
		for _, p := range points {
			line = append(line, orb.Point{p.Lon(), p.Lat()})
		}
		route, err := newRoute(orb.MultiLineString{line}, datum.WGS84)
		if err != nil {
			t.Fatal(err)
		}
		const buffer = 2000
		for range 60 {
			p := points[random.IntN(len(points))].Move(360*random.Float64(), 3000*random.Float64())
			wantAlong, wantOff, travelled := 0.0, math.Inf(1), 0.0
			for leg := range lengths {
				if along, off := nearestOnLeg(points[leg], bearings[leg], lengths[leg], p); off < wantOff {
					wantAlong, wantOff = travelled+along, off
				}
				travelled += lengths[leg]
			}
			along, off, ok := route.Locate(p, buffer, &steps)
			if ok != (wantOff <= buffer) || ok && (math.Abs(off-wantOff) > 0.001 || math.Abs(along-wantAlong) > 0.1) {
				t.Fatalf("%v is %v along and %v off (%t), want %v and %v", p, along, off, ok, wantAlong, wantOff)
			}
			radius := 5000 * random.Float64() * random.Float64()
			passing := route.Pass(p.Move(360*random.Float64(), radius), radius, buffer, &steps)
			if ok && (passing.Relation == Outside || passing.LeastAlongM > along || passing.LeastOffM > off) || !ok && passing.Relation == Inside {
				t.Fatalf("%v is %v along and %v off (%t), yet a circle through it has %+v", p, along, off, ok, passing)
			}
		}
	}
}

func TestARoadTakenTwiceIsMetTheFirstTime(t *testing.T) {
	there := [][]float64{{31, 121}, {31.1, 121.1}, {31.1, 121.1}, {31, 121}}
	for _, text := range []string{
		string(polyline.EncodeCoords(there)),
		"LINESTRING(121 31, 121.1 31.1, 121 31)",
		"MultiLineStringZM ((121 31 4 0, 121.1 31.1 4 9), (121.1 31.1 4 9, 121 31 4 20))",
		"121,31;121.1,31.1;121.1,31.1;121,31;",
		"121, 31|121.1, 31.1|121, 31",
		`{"type":"FeatureCollection","features":[{"type":"Feature","geometry":{"type":"Point","coordinates":[5,5]}},
			{"type":"Feature","geometry":{"type":"MultiLineString","coordinates":[[[121,31,4],[121.1,31.1,4],[121,31,4]]]}}]}`,
		`{"type":"LineString","coordinates":[[121,31],[121.1,31.1],[121,31]]}`,
	} {
		route, err := ParseRoute(text, 5, datum.WGS84)
		if err != nil {
			t.Fatal(err)
		}
		if along, _, ok := route.Locate(grid.MustPoint(31.011, 121.01), 500, new(int)); !ok || along < 1400 || along > 1600 {
			t.Errorf("%s: met after %v m (%t)", text, along, ok)
		}
	}
}

func TestTheGapBetweenTwoLinesIsNoPartOfARoute(t *testing.T) {
	route, err := ParseRoute("MULTILINESTRING((0 0, 1 0), (3 0, 4 0))", 5, datum.WGS84)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, ok := route.Locate(grid.MustPoint(0, 2), 500, new(int)); ok {
		t.Error("the gap is on the route")
	}
	want := grid.Distance(grid.MustPoint(0, 0), grid.MustPoint(0, 1.5))
	if along, _, ok := route.Locate(grid.MustPoint(0, 3.5), 500, new(int)); !ok || math.Abs(along-want) > 1 {
		t.Errorf("the second line's middle is %v m along (%t), want %v", along, ok, want)
	}
}

func TestBadShapesAreRefusedWithTheirMend(t *testing.T) {
	var long strings.Builder
	for i := range MaxVertices + 1 {
		fmt.Fprintf(&long, "%v 1,", float64(i)/1e4)
	}
	box := func(text string) error { _, err := ParseBox(text); return err }
	polygon := func(text string) error { _, err := ParsePolygon(text); return err }
	route := func(text string) error { _, err := ParseRoute(text, 5, datum.WGS84); return err }
	for _, c := range []struct {
		parse      func(string) error
		text, want string
	}{
		{box, "121,32,122,31", "above its north"},
		{box, "31,121,32,122", "swapped"},
		{box, "1,2,3", "four numbers"},
		{box, "1,2,x,4", "not a number"},
		{box, "1,2,NaN,4", "NaN"},
		{box, "1,2,Inf,4", "degrees"},
		{polygon, "POLYGON((0 0, 1 0, 1 1, 0 1))", "is open"},
		{polygon, "POLYGON((0 0, 1 1, 0 0))", "three corners"},
		{polygon, "POLYGON((31 121, 32 121, 32 122, 31 121))", "swapped"},
		{polygon, "POLYGON EMPTY", "no area"},
		{polygon, "POINT(1 2)", "give a Polygon"},
		{polygon, "Shanghai", "neither GeoJSON nor"},
		{polygon, `{"type":"Polygon","coordinates":[[0,0],[1,0],[1,1],[0,0]]}`, "nesting"},
		{polygon, `{"type":"Polygon","coordinates":[[[0,0],[1],[1,1],[0,0]]]}`, "[longitude, latitude]"},
		{polygon, `{"type":"FeatureCollection","features":[]}`, "no area"},
		{polygon, "POLYGON((0 0, 1 1, 2 2, 0 0))", "no area"},
		{polygon, "SRID=3857;POLYGON((0 0, 1 0, 1 1, 0 0))", "EPSG:3857"},
		{polygon, `{"type":"Polygon","coordinates":[[["0,5","1,5"]]]}`, "not a number"},
		{polygon, strings.Repeat("GEOMETRYCOLLECTION(", 100), "limit"},
		{box, "18,73,54,135", "swapped"},
		{box, "13513000,-3640000,13520000,3640000", "degrees"},
		{route, "121,31;121.1", "position 2"},
		{polygon, "POLYGON((" + long.String() + "5 5, 0 1))", "the limit is 100000"},
		{route, "LINESTRING(" + long.String() + "5 5)", "the limit is 100000"},
		{route, "_p~iF~ps|U_ulLnnqC_mqNvxq", "damaged polyline"},
		{route, "_p~iF~ps|U", "two positions"},
		{route, string(polyline.EncodeCoords([][]float64{{310, 1210}, {311, 1211}})), "5 decimals"},
		{route, "LINESTRING(0 0, 179 0)", "add one between"},
		{route, "POLYGON((0 0, 1 0, 1 1, 0 0))", "LineString"},
	} {
		if err := c.parse(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzShapes(f *testing.F) {
	for _, text := range []string{"1,2,3,4", "_p~iF~ps|U_ulLnnqC", "MULTIPOLYGON(((0 0,1 0,1 1,0 0)))", "LINESTRING(0 0,1 1)", "1,2;3,4", `{"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1],[0,0]]]}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if box, err := ParseBox(text); err == nil && box.bounds.West < box.bounds.East && !Contains(box, box.Centre(), new(int)) && box.bounds.East-box.bounds.West > 1e-9 {
			t.Error("a box lacks its centre")
		}
		if polygon, err := ParsePolygon(text); err == nil && !polygon.contains(polygon.edges[0].from.lat, polygon.edges[0].from.lon, new(int)) {
			t.Error("a polygon lacks its corner")
		}
		if route, err := ParseRoute(text, 5, datum.GCJ02); err == nil {
			if _, _, ok := route.Locate(route.Start(), 1, new(int)); !ok {
				t.Error("a route lacks its start")
			}
		}
	})
}

func TestABoxAcrossTheAntimeridianKeepsWhatIsOnItsEdges(t *testing.T) {
	box, err := ParseBox("-100.12527627746245,-10,-120.12527627746243,10")
	if err != nil {
		t.Fatal(err)
	}
	for _, lon := range []float64{-100.12527627746245, -120.12527627746243, 180} {
		if !Contains(box, grid.MustPoint(0, lon), new(int)) {
			t.Errorf("it lacks longitude %v", lon)
		}
	}
}
