// Package shape is the boxes, polygons and routes of a query, and the areas of resources. They are
// read-only once made, so queries can share them.
//
// A method that takes tests adds to it how many edges and boxes it tested, since
// that depends on how tangled the shape is.
package shape

import (
	"errors"
	"fmt"
	"math"

	"github.com/paulmach/orb"

	"lbs/grid"
)

// MaxVertices limits a polygon or a route.
const MaxVertices = 100_000

// maxLon lets a shape go on past the antimeridian, as web maps draw it.
const maxLon = 360

// Region is an area whose edges are straight in degrees, and count as inside.
type Region interface {
	// Bounds may reach past the antimeridian, and is then a turn away from the places that it holds.
	Bounds() grid.Box
	Centre() grid.Point
	Vertices() int
	// contains and relate take coordinates as Bounds has them.
	contains(lat, lon float64, tests *int) bool
	relate(box grid.Box, tests *int) Relation
}

// Relation is how much of a box or a circle lies in a shape.
type Relation int8

// The relations, from least to most.
const (
	Outside Relation = iota
	Partly
	Inside
)

var turns = [...]float64{0, 360, -360}

// Contains reports whether a point is in a region.
func Contains(region Region, p grid.Point, tests *int) bool {
	bounds := region.Bounds()
	if p.Lat() < bounds.South || p.Lat() > bounds.North {
		return false
	}
	for _, turn := range turns {
		if lon := p.Lon() + turn; bounds.West <= lon && lon <= bounds.East && region.contains(p.Lat(), lon, tests) {
			return true
		}
	}
	return false
}

// Relate says how much of a box is in a region. It may say Partly when unsure.
func Relate(region Region, box grid.Box, tests *int) Relation {
	bounds, relation := region.Bounds(), Outside
	for _, turn := range turns {
		turned := grid.Box{South: box.South, North: box.North, West: box.West + turn, East: box.East + turn}
		if overlap(bounds, turned) {
			relation = max(relation, region.relate(turned, tests))
		}
	}
	return relation
}

func overlap(a, b grid.Box) bool {
	return a.West <= b.East && b.West <= a.East && a.South <= b.North && b.South <= a.North
}

func union(a, b grid.Box) grid.Box {
	return grid.Box{South: min(a.South, b.South), North: max(a.North, b.North), West: min(a.West, b.West), East: max(a.East, b.East)}
}

func middle(box grid.Box) grid.Point {
	return grid.MustPoint((box.South+box.North)/2, math.Remainder((box.West+box.East)/2, 360))
}

// vertex is a position as GeoJSON orders it.
type vertex struct{ lon, lat float64 }

func (v vertex) check() error {
	switch {
	case math.IsNaN(v.lon) || math.IsNaN(v.lat):
		return errors.New("NaN is not a coordinate")
	case math.Abs(v.lat) > 90 && math.Abs(v.lat) <= 180 && math.Abs(v.lon) <= 90:
		return fmt.Errorf("latitude %.10g is outside -90 to 90; the position looks swapped: give the longitude first", v.lat)
	case math.Abs(v.lat) > 90 || math.Abs(v.lon) > maxLon:
		return fmt.Errorf("%.10g, %.10g is not a longitude and a latitude; give them in degrees", v.lon, v.lat)
	}
	return nil
}

// verticesOf checks the positions of a line or a ring.
func verticesOf(points []orb.Point) ([]vertex, error) {
	vertices := make([]vertex, len(points))
	for i, p := range points {
		vertices[i] = vertex{p.Lon(), p.Lat()}
		if err := vertices[i].check(); err != nil {
			return nil, fmt.Errorf("position %d: %w", i+1, err)
		}
	}
	return vertices, nil
}
