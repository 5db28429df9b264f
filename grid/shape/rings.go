package shape

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"

	"lbs/grid"
)

// ErrNoArea is the error for a geometry that encloses nothing.
var ErrNoArea = errors.New("has no area; give a Polygon or a MultiPolygon, with three corners that are not in a line")

// newPolygon takes parts, each a shell and then its holes. Rings that cross need no
// repair, since Polygon's rule gives them a meaning. Those of no area are left out.
func newPolygon(parts orb.MultiPolygon) (*Polygon, error) {
	p := new(Polygon)
	number := int32(0)
	for part, rings := range parts {
		for i, ring := range rings {
			number++
			vertices, err := verticesOf(ring)
			switch {
			case err != nil:
				return nil, fmt.Errorf("ring %d at %w", number, err)
			case !hasArea(vertices):
				continue
			case vertices[0] != vertices[len(vertices)-1]:
				return nil, fmt.Errorf("ring %d is open; repeat its first position at its end", number)
			}
			vertices = slices.Compact(vertices)
			p.edges = slices.Grow(p.edges, len(vertices))
			for j := 1; j < len(vertices); j++ {
				p.edges = append(p.edges, edge{from: vertices[j-1], to: vertices[j], part: int32(part), ring: number, ofHole: i > 0})
			}
		}
	}
	if len(p.edges) == 0 {
		return nil, ErrNoArea
	}
	p.tree = newTree(len(p.edges), nowhere, p.boundsOf, union)
	p.centre = middle(p.narrowestBounds())
	return p, nil
}

func (p *Polygon) boundsOf(first, end int) grid.Box {
	bounds := nowhere
	for i := first; i < end; i++ {
		bounds = union(bounds, p.edges[i].bounds())
	}
	return bounds
}

// hasArea reports whether the corners of a ring are not all in one line.
func hasArea(ring []vertex) bool {
	const least = 1e-14 // square degrees: about a square centimetre
	for i := 2; i < len(ring); i++ {
		first, a, b := ring[0], ring[i-1], ring[i]
		if math.Abs((a.lon-first.lon)*(b.lat-first.lat)-(b.lon-first.lon)*(a.lat-first.lat)) > least {
			return true
		}
	}
	return false
}

// narrowestBounds joins the parts of a polygon that has been cut at the antimeridian.
func (p *Polygon) narrowestBounds() grid.Box {
	parts := slices.Repeat([]grid.Box{nowhere}, int(p.edges[len(p.edges)-1].part)+1)
	for i := range p.edges {
		e := &p.edges[i]
		parts[e.part] = union(parts[e.part], e.bounds())
	}
	joined := nowhere
	for _, box := range parts {
		if box.East < 0 {
			box.West, box.East = box.West+360, box.East+360
		}
		joined = union(joined, box)
	}
	if plain := p.Bounds(); plain.East-plain.West <= joined.East-joined.West {
		return plain
	}
	return joined
}
