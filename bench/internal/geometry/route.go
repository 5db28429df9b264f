// Package geometry is the harness's own geometry of areas and routes. It shares
// no code with the server's, so that it can check it.
package geometry

import (
	"math"
	"slices"
	"sort"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/project"
	"github.com/paulmach/orb/simplify"

	"lbs/grid"
)

// MetresPerDegree is the length of a degree of latitude.
const MetresPerDegree = grid.EarthRadius * math.Pi / 180

// vector is a position in metres from the middle of the Earth. Over a few
// hundred metres, the straight line between two stays within millimetres of the ground.
type vector [3]float64

func vectorOf(p grid.Point) vector {
	sinLat, cosLat := math.Sincos(p.Lat() * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p.Lon() * math.Pi / 180)
	return vector{grid.EarthRadius * cosLat * cosLon, grid.EarthRadius * cosLat * sinLon, grid.EarthRadius * sinLat}
}

func (a vector) minus(b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }
func (a vector) dot(b vector) float64  { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Route is a line of short segments.
type Route struct {
	Points  []grid.Point
	vectors []vector
	along   []float64 // metres from the start to each point
}

// NewRoute takes two points or more, each different from the one before.
func NewRoute(points []grid.Point) *Route {
	r := &Route{Points: points, vectors: make([]vector, len(points)), along: make([]float64, len(points))}
	for i, p := range points {
		r.vectors[i] = vectorOf(p)
		if i > 0 {
			step := r.vectors[i].minus(r.vectors[i-1])
			r.along[i] = r.along[i-1] + math.Sqrt(step.dot(step))
		}
	}
	return r
}

// LengthM returns the length of the whole route.
func (r *Route) LengthM() float64 { return r.along[len(r.along)-1] }

// Place is where a position lies beside a route.
type Place struct {
	OffM float64
	// The route is nearest between these distances from its start. They differ
	// inside a bend, where two segments can be about as near.
	FirstAlongM, LastAlongM float64
}

// Locate takes segments whose distances from p differ by no more than slackM to be as near as each other.
func (r *Route) Locate(p grid.Point, slackM float64) Place {
	v := vectorOf(p)
	least := math.Inf(1)
	for segment := range len(r.vectors) - 1 {
		_, offSquared := r.foot(v, segment)
		least = min(least, offSquared)
	}
	place := Place{OffM: math.Sqrt(least), FirstAlongM: math.Inf(1)}
	limit := max(least, (place.OffM+slackM)*(place.OffM+slackM))
	for segment := range len(r.vectors) - 1 {
		if along, offSquared := r.foot(v, segment); offSquared <= limit {
			place.FirstAlongM = min(place.FirstAlongM, along)
			place.LastAlongM = along
		}
	}
	return place
}

// foot finds the point of one segment that is nearest to v.
func (r *Route) foot(v vector, segment int) (alongM, offSquared float64) {
	step := r.vectors[segment+1].minus(r.vectors[segment])
	from := v.minus(r.vectors[segment])
	length := r.along[segment+1] - r.along[segment]
	ahead := from.dot(step) / length
	covered := max(0, min(length, ahead))
	return r.along[segment] + covered, max(0, from.dot(from)-2*covered*ahead+covered*covered)
}

// corridorSlackM is how far a corridor's middle may stray from its route, so that it needs few vertices.
const corridorSlackM = 40

// Corridor returns a polygon that holds all within bufferM of a stretch of the
// route, and a little more. The route must bend gently for its buffer.
func (r *Route) Corridor(fromM, toM, bufferM float64) Polygon {
	last := len(r.along) - 1
	first := max(0, min(sort.SearchFloat64s(r.along, fromM), last)-1)
	end := max(first+1, min(sort.SearchFloat64s(r.along, toM), last))

	// Mercator's map keeps angles, and stretches lengths by one over the cosine of the latitude.
	var line orb.LineString
	stretch := 1.0
	for _, p := range r.Points[first : end+1] {
		line = append(line, project.WGS84.ToMercator(orb.Point{p.Lon(), p.Lat()}))
		stretch = max(stretch, 1/math.Cos(p.Lat()*math.Pi/180))
	}
	line = simplify.DouglasPeucker(corridorSlackM * stretch).LineString(line)
	width := (bufferM + 1.5*corridorSlackM) * stretch

	var left, right Polygon
	for i, vertex := range line {
		before := direction(line, max(i-1, 0))
		after := direction(line, min(i, len(line)-2))
		// Complex numbers are the plane: multiplying by i turns left. The sides meet in a mitre.
		side := 1i * (before + after) * complex(width/(1+real(before/after)), 0)
		middle := complex(vertex[0], vertex[1])
		switch i {
		case 0:
			middle -= after * complex(width, 0)
		case len(line) - 1:
			middle += before * complex(width, 0)
		}
		left = append(left, fromMercator(middle+side))
		right = append(right, fromMercator(middle-side))
	}
	slices.Reverse(left)
	return append(right, left...)
}

// direction returns the unit vector of a line's segment.
func direction(line orb.LineString, segment int) complex128 {
	east := line[segment+1][0] - line[segment][0]
	north := line[segment+1][1] - line[segment][1]
	length := math.Hypot(east, north)
	return complex(east/length, north/length)
}

func fromMercator(z complex128) grid.Point {
	p := project.Mercator.ToWGS84(orb.Point{real(z), imag(z)})
	return Round(grid.MustPoint(p.Lat(), math.Remainder(p.Lon(), 360)), 6)
}
