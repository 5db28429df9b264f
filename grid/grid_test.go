package grid_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mmcloughlin/geohash"
	"pgregory.net/rapid"

	"lbs/grid"
)

func drawPoint(t *rapid.T, label string) grid.Point {
	coordinate := func(limit float64) *rapid.Generator[float64] {
		return rapid.OneOf(
			rapid.Float64Range(-limit, limit),
			rapid.Map(rapid.IntRange(-1e6, 1e6), func(n int) float64 { return float64(n) / 1e6 * limit }),
			rapid.Map(rapid.Float64Range(0, 1), func(x float64) float64 { return limit - x }),
			rapid.SampledFrom([]float64{-limit, 0, limit}),
		)
	}
	return grid.MustPoint(coordinate(90).Draw(t, label+" lat"), coordinate(180).Draw(t, label+" lon"))
}

func drawPair(t *rapid.T) (grid.Point, grid.Point) {
	a := drawPoint(t, "a")
	switch rapid.IntRange(0, 3).Draw(t, "kind") {
	case 0:
		return a, drawPoint(t, "b")
	case 1:
		return a, a.Antipode()
	}
	metres := math.Pow(10, float64(rapid.IntRange(-30, 72).Draw(t, "decibels"))/10)
	return a, a.Move(float64(rapid.IntRange(0, 359).Draw(t, "bearing")), metres)
}

func TestNewPointNamesTheBadCoordinate(t *testing.T) {
	for _, c := range []struct {
		lat, lon float64
		want     string
	}{
		{math.NaN(), 0, "lat: NaN"},
		{0, math.NaN(), "lon: NaN"},
		{116.4, 39.9, "swapped"},
		{math.Inf(1), 0, "lat: +Inf"},
		{0, -180.01, "lon: -180.01"},
	} {
		if _, err := grid.NewPoint(c.lat, c.lon); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("NewPoint(%v, %v) = %v, want %q", c.lat, c.lon, err, c.want)
		}
	}
}

func TestCellIsTheStandardGeohash(t *testing.T) {
	p := grid.MustPoint(31.2304, 121.4737)
	if got, want := uint64(p.Cell()), geohash.EncodeIntWithPrecision(31.2304, 121.4737, 31); got != want {
		t.Errorf("cell = %x, want %x", got, want)
	}
	for length, want := range map[int]string{0: "/0", 30: "wtw3sj/30", 31: "wtw3sjh/31"} {
		if got := p.Cell().Prefix(length).String(); got != want {
			t.Errorf("prefix = %s, want %s", got, want)
		}
	}
}

func TestPrefixHoldsItsPoint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, length := drawPoint(t, "p"), rapid.IntRange(0, grid.CellBits).Draw(t, "length")
		prefix := p.Cell().Prefix(length)
		box := prefix.Box()
		const rounding = 1e-9
		if p.Lat() < box.South-rounding || p.Lat() > box.North+rounding || p.Lon() < box.West-rounding || p.Lon() > box.East+rounding {
			t.Fatalf("%v is outside %+v", p, box)
		}
		if prefix.Bits() != length || !prefix.Contains(p.Cell()) || !prefix.Contains(prefix.Centre().Cell()) {
			t.Fatalf("%v misses %v or its centre", prefix, p)
		}
		if !prefix.IsCell() {
			low, high := prefix.Halves()
			if low.First() != prefix.First() || low.Last()+1 != high.First() || high.Last() != prefix.Last() {
				t.Fatalf("%v and %v do not make %v", low, high, prefix)
			}
		}
	})
}

func TestBoundsAreBelowAndNearTheDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			a, b := drawPair(t)
			origin := grid.NewOrigin(a)
			distance := origin.Distance(b)
			bound := origin.ToSpot(b.Spot())
			if bound > distance || math.Abs(a.Lat()) < 70 && bound < distance*0.999-2 {
				t.Fatalf("ToSpot = %v, distance = %v", bound, distance)
			}
			for _, radius := range []float64{distance, distance * 0.999999, distance*0.999 - 0.1, distance*1.001 + 0.1} {
				disc, ok := origin.Disc(radius)
				surely, maybe := disc.Has(b.Spot())
				isClear := math.Abs(radius-distance) > distance*0.0009+0.09
				if ok && radius >= 0 && (surely && distance > radius || !maybe && distance <= radius || isClear && surely != maybe) {
					t.Fatalf("a disc of %v m has a spot at %v m: surely %v, maybe %v", radius, distance, surely, maybe)
				}
			}
			if plane, ok := origin.Plane(distance); ok {
				if bound := plane.ToSpot(b.Spot()); bound > distance || bound < distance*0.8-1 {
					t.Fatalf("on the plane, ToSpot = %v, distance = %v", bound, distance)
				}
			}
			for length := range grid.CellBits + 1 {
				if bound := origin.ToPrefix(b.Cell().Prefix(length)); bound > distance {
					t.Fatalf("ToPrefix at %d bits = %v, distance = %v", length, bound, distance)
				}
				if bound := origin.ToFarCorner(b.Cell().Prefix(length)); bound < distance {
					t.Fatalf("ToFarCorner at %d bits = %v, distance = %v", length, bound, distance)
				}
				if bound := origin.ToEdge(length); bound > distance && !a.Cell().Prefix(length).Contains(b.Cell()) {
					t.Fatalf("ToEdge at %d bits = %v, distance = %v", length, bound, distance)
				}
			}
			if bound := origin.ToPrefix(b.Cell().Prefix(grid.CellBits)); math.Abs(a.Lat()) < 70 && bound < distance*0.999-900 {
				t.Fatalf("ToPrefix of the cell = %v, distance = %v", bound, distance)
			}
		}
	})
}

func TestMoveGoesTheDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, metres := drawPoint(t, "p"), rapid.Float64Range(0, 1e7).Draw(t, "metres")
		if got := grid.Distance(p, p.Move(rapid.Float64Range(0, 360).Draw(t, "bearing"), metres)); math.Abs(got-metres) > 1e-3 {
			t.Fatalf("moved %v m, want %v", got, metres)
		}
	})
}

func TestNeighboursAtTheEdges(t *testing.T) {
	cell := func(lat, lon float64) grid.Prefix { return grid.MustPoint(lat, lon).Cell().Prefix(grid.CellBits) }
	if around := cell(0, 180).Neighbours(); len(around) != 8 || !slices.Contains(around, cell(0, -180)) {
		t.Errorf("at the antimeridian: %v", around)
	}
	for _, pole := range []float64{90, -90} {
		around := cell(pole, 10).Neighbours()
		if len(around) != 8 || !slices.Contains(around, cell(pole, -170)) {
			t.Errorf("at latitude %v: %v", pole, around)
		}
		for _, neighbour := range around {
			if metres := grid.Distance(neighbour.Centre(), grid.MustPoint(pole, 0)); metres > 1000 {
				t.Errorf("a neighbour of the pole is %.0f m away", metres)
			}
		}
	}
	if around := grid.World.Neighbours(); len(around) != 0 {
		t.Errorf("the world has neighbours: %v", around)
	}
}

func TestNeighboursAreMutual(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prefix := drawPoint(t, "p").Cell().Prefix(rapid.IntRange(1, grid.CellBits).Draw(t, "length"))
		for _, neighbour := range prefix.Neighbours() {
			if !slices.Contains(neighbour.Neighbours(), prefix) {
				t.Fatalf("%v is not a neighbour of its neighbour %v", prefix, neighbour)
			}
		}
	})
}
