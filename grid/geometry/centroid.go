package geometry

import (
	"errors"
	"math"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/planar"
	"github.com/paulmach/orb/project"
)

var errEmpty = errors.New("the geometry has no coordinates")

// CentreOfText returns the centre of the geometry that a text holds.
func CentreOfText(text string) (orb.Point, error) {
	geometry, err := Parse(text)
	if err != nil {
		return orb.Point{}, err
	}
	return Centre(geometry)
}

// Centre returns the centroid of a geometry, which it may overwrite.
func Centre(geometry orb.Geometry) (orb.Point, error) {
	switch geometry := geometry.(type) {
	case orb.Point:
		return geometry, nil
	case orb.Collection:
		centres := make(orb.MultiPoint, len(geometry))
		for i, member := range geometry {
			var err error
			if centres[i], err = Centre(member); err != nil {
				return orb.Point{}, err
			}
		}
		return Centre(centres)
	}
	if geometry == nil || geometry.Bound().IsEmpty() {
		return orb.Point{}, errEmpty
	}
	bound := geometry.Bound()
	// Fiji: the short way from 179 to -179 crosses the antimeridian.
	crosses := bound.Right()-bound.Left() > 180 && bound.Left() >= -180 && bound.Right() <= 180
	if crosses {
		geometry = project.Geometry(geometry, func(p orb.Point) orb.Point {
			return orb.Point{math.Mod(p.Lon()+360, 360), p.Lat()}
		})
		bound = geometry.Bound()
	}
	centre, _ := planar.CentroidArea(geometry)
	if math.IsNaN(centre.Lon()+centre.Lat()) || !bound.Contains(centre) { // a ring that crosses itself
		centre = bound.Center()
	}
	if crosses {
		centre[0] = math.Remainder(centre[0], 360)
	}
	return centre, nil
}
