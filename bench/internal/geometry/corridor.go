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
