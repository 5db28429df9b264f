package shape

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/project"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/geometry"
)

// MaxAreaVertices limits an area, so that its text fits in one message and its bytes in one write.
const MaxAreaVertices = 50_000

// ParseArea reads the polygons of a geometry, or of a collection of features, whose corners are in a datum.
func ParseArea(text string, d datum.Datum) (Area, error) {
	parts, err := parseParts(text, MaxAreaVertices, geometry.Parse)
	if err != nil {
		return nil, err
	}
	var area Area
	for i, rings := range parts.Polygons {
		polygon, err := encodePolygon(rings, d)
		if err != nil {
			return nil, fmt.Errorf("polygon %d, %w", i+1, err)
		}
		if polygon != nil {
			area = appendSized(append(area, polygonPart), polygon)
		}
	}
	if area == nil {
		return nil, ErrNoArea
	}
	return area, nil
}

// encodePolygon leaves out the rings that enclose nothing, and returns nil if the shell is one.
func encodePolygon(rings orb.Polygon, d datum.Datum) (encoded []byte, _ error) {
	crosses := slices.ContainsFunc(rings, jumpsAntimeridian)
	for i, points := range rings {
		if crosses {
			points = eastOfGreenwich(points)
		}
		vertices, err := verticesOf(points)
		switch {
		case err != nil:
			return nil, fmt.Errorf("ring %d at %w", i+1, err)
		case !hasArea(vertices) && i == 0:
			return nil, nil
		case !hasArea(vertices):
			continue
		case vertices[0] != vertices[len(vertices)-1]:
			return nil, fmt.Errorf("ring %d is open; repeat its first position at its end", i+1)
		case jumpsAntimeridian(points):
			return nil, errors.New("has an edge of over 180° of longitude; add a corner along it, or cut the polygon at the antimeridian")
		}
		for j := range vertices {
			vertices[j] = vertices[j].moved(d.ToWGS84)
		}
		encoded = appendRing(encoded, slices.Compact(vertices))
	}
	return encoded, nil
}

// jumpsAntimeridian reports whether a ring has an edge such as that from 179 to -179, which is
// meant the short way round. One from -180 to 180 is the side of a map of the whole world.
func jumpsAntimeridian(points orb.Ring) bool {
	for i := 1; i < len(points); i++ {
		if span := math.Abs(points[i].Lon() - points[i-1].Lon()); span > 180 && span < 360 {
			return true
		}
	}
	return false
}

// eastOfGreenwich returns a ring with longitudes from 0 to 360.
func eastOfGreenwich(points orb.Ring) orb.Ring {
	points = points.Clone()
	for i := range points {
		if points[i].Lon() < 0 {
			points[i][0] += 360
		}
	}
	return points
}

// moved returns v in another datum. No datum shifts anything past the antimeridian.
func (v vertex) moved(shift func(grid.Point) grid.Point) vertex {
	p, err := grid.NewPoint(v.lat, v.lon)
	if err != nil {
		return v
	}
	p = shift(p)
	return vertex{p.Lon(), p.Lat()}
}

// MultiPolygon decodes the area's polygons.
func (a Area) MultiPolygon() (polygons orb.MultiPolygon) {
	for _, part := range a.Polygons().parts() {
		var rings orb.Polygon
		for r := range ringsOf(part) {
			points := make(orb.Ring, 0, len(r)/vertexBytes)
			for from, to := range r.edges(-90, 90) {
				if len(points) == 0 {
					points = append(points, orb.Point{from.lon, from.lat})
				}
				points = append(points, orb.Point{to.lon, to.lat})
			}
			rings = append(rings, points)
		}
		polygons = append(polygons, rings)
	}
	return polygons
}

// GeoJSON returns the area's polygons in a datum, or "" if there are none.
func (a Area) GeoJSON(d datum.Datum) string {
	polygons := a.MultiPolygon()
	if len(polygons) == 0 {
		return ""
	}
	if d != datum.WGS84 {
		polygons = project.MultiPolygon(polygons, shiftTo(d))
	}
	kind, coordinates := "MultiPolygon", any(polygons)
	if len(polygons) == 1 {
		kind, coordinates = "Polygon", polygons[0]
	}
	numbers, _ := json.Marshal(coordinates) // They are finite.
	return fmt.Sprintf(`{"type":%q,"coordinates":%s}`, kind, numbers)
}

// shiftTo rounds to a millimetre, so that corners which were given in that datum come back as they were written.
func shiftTo(d datum.Datum) orb.Projection {
	const perDegree = 1e8
	return func(p orb.Point) orb.Point {
		v := vertex{p.Lon(), p.Lat()}.moved(d.FromWGS84)
		return orb.Point{math.Round(v.lon*perDegree) / perDegree, math.Round(v.lat*perDegree) / perDegree}
	}
}

// PointInside returns a point to stand for an area that has polygons. That is the
// centroid, unless it lies outside, as that of a crescent or of two islands does.
func (a Area) PointInside() grid.Point {
	polygons := a.MultiPolygon()
	centroid, _ := geometry.Centre(polygons.Clone()) // It fails only for no coordinates.
	if p := pointOf(centroid.Lat(), centroid.Lon()); a.Contains(p) {
		return p
	}
	size := func(rings orb.Polygon) float64 {
		bound := rings.Bound()
		return (bound.Right() - bound.Left()) * (bound.Top() - bound.Bottom())
	}
	largest := slices.MaxFunc(polygons, func(a, b orb.Polygon) int { return cmp.Compare(size(a), size(b)) })
	if p := middleOfWidestSpan(largest); a.Contains(p) {
		return p
	}
	// Rings that cross may leave that span empty. An edge counts as inside.
	corner := largest[0][0]
	return pointOf(corner.Lat(), corner.Lon())
}

func pointOf(lat, lon float64) grid.Point { return grid.MustPoint(lat, math.Remainder(lon, 360)) }

// middleOfWidestSpan looks along the parallel that halves a polygon.
func middleOfWidestSpan(rings orb.Polygon) grid.Point {
	lat := rings.Bound().Center().Lat()
	var crossings []float64
	for _, points := range rings {
		for i := 1; i < len(points); i++ {
			if from, to := points[i-1], points[i]; (from.Lat() > lat) != (to.Lat() > lat) {
				share := (lat - from.Lat()) / (to.Lat() - from.Lat())
				crossings = append(crossings, from.Lon()+share*(to.Lon()-from.Lon()))
			}
		}
	}
	slices.Sort(crossings)
	var west, east float64
	for i := 0; i+1 < len(crossings); i += 2 {
		if crossings[i+1]-crossings[i] > east-west {
			west, east = crossings[i], crossings[i+1]
		}
	}
	return pointOf(lat, (west+east)/2)
}
