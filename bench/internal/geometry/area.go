package geometry

import (
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"

	"lbs/grid"
)

// Polygon is one ring, counterclockwise, without its first point again at the
// end. Its edges are straight in degrees, and it does not cross the antimeridian.
type Polygon []grid.Point

// Orb returns the polygon in the form that orb writes as WKT or GeoJSON.
func (g Polygon) Orb() orb.Polygon {
	ring := make(orb.Ring, 0, len(g)+1)
	for _, p := range g {
		ring = append(ring, orb.Point{p.Lon(), p.Lat()})
	}
	return orb.Polygon{append(ring, ring[0])}
}

// DepthM returns how far inside the polygon p is. Outside, it is below zero.
func (g Polygon) DepthM(p grid.Point) float64 {
	metresEast := MetresPerDegree * math.Cos(p.Lat()*math.Pi/180)
	fromP := func(vertex grid.Point) orb.Point {
		return orb.Point{(vertex.Lon() - p.Lon()) * metresEast, (vertex.Lat() - p.Lat()) * MetresPerDegree}
	}
	inside := false
	least := math.Inf(1)
	a := fromP(g[len(g)-1])
	for _, vertex := range g {
		b := fromP(vertex)
		crossesParallel := (a.Y() > 0) != (b.Y() > 0)
		if crossesParallel && a.X()-a.Y()*(b.X()-a.X())/(b.Y()-a.Y()) > 0 {
			inside = !inside
		}
		least = min(least, planar.DistanceFromSegmentSquared(a, b, orb.Point{}))
		a = b
	}
	if inside {
		return math.Sqrt(least)
	}
	return -math.Sqrt(least)
}

// InBox reports whether p lies in a box that does not cross the antimeridian.
func InBox(box *grid.Box, p grid.Point) bool {
	return p.Lat() >= box.South && p.Lat() <= box.North && p.Lon() >= box.West && p.Lon() <= box.East
}

// Round keeps so many decimals of a position's degrees.
func Round(p grid.Point, decimals int) grid.Point {
	scale := math.Pow10(decimals)
	return grid.MustPoint(math.Round(p.Lat()*scale)/scale, math.Round(p.Lon()*scale)/scale)
}
