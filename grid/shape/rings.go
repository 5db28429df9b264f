package shape

import (
	"errors"
	"fmt"
	"slices"

	"lbs/grid"
)

// Checking may take this many steps for each vertex, and some more. Real outlines take about five.
const (
	checkStepsPerVertex = 24
	spareCheckSteps     = 200_000
)

var errTangled = errors.New("has too many edges that run close together; simplify it")

func (p *Polygon) tangled(steps int) bool {
	return steps > checkStepsPerVertex*len(p.edges)+spareCheckSteps
}

// newPolygon checks parts, each a shell and then its holes.
func newPolygon(parts [][][]vertex) (*Polygon, error) {
	p := new(Polygon)
	var holes []hole
	ring := int32(0)
	for part, rings := range parts {
		for i, vertices := range rings {
			if err := checkRing(vertices); err != nil {
				return nil, fmt.Errorf("ring %d %w", ring+1, err)
			}
			isHole := i > 0
			if isHole {
				holes = append(holes, hole{vertices[0], ring - int32(i)})
			}
			p.addRing(vertices, isHole, int32(part), ring)
			ring++
		}
	}
	if len(p.edges) == 0 {
		return nil, errors.New("is empty; give a ring of at least three corners")
	}
	if err := checkCount(len(p.edges)); err != nil {
		return nil, err
	}
	p.tree = newTree(len(p.edges), nowhere, func(i int) grid.Box { return p.edges[i].bounds() }, union)
	p.centre = middle(p.narrowestBounds())
	var steps int
	if err := p.checkCrossings(&steps); err != nil {
		return nil, err
	}
	return p, p.checkHoles(holes, &steps)
}

func checkRing(vertices []vertex) error {
	for i, v := range vertices {
		if err := v.check(); err != nil {
			return fmt.Errorf("at position %d: %w", i+1, err)
		}
	}
	switch {
	case len(vertices) > 0 && vertices[0] != vertices[len(vertices)-1]:
		return errors.New("is open; repeat its first position at its end")
	case len(slices.Compact(slices.Clone(vertices))) < 4:
		return errors.New("has fewer than three corners")
	}
	return nil
}

func (p *Polygon) addRing(vertices []vertex, isHole bool, part, ring int32) {
	vertices = slices.Compact(vertices)
	doubleArea, start := 0.0, vertices[0]
	for i := 1; i < len(vertices); i++ {
		a, b := vertices[i-1], vertices[i]
		doubleArea += (a.lon-start.lon)*(b.lat-start.lat) - (b.lon-start.lon)*(a.lat-start.lat)
	}
	if clockwise := doubleArea < 0; clockwise != isHole {
		slices.Reverse(vertices)
	}
	for i := 1; i < len(vertices); i++ {
		p.edges = append(p.edges, edge{vertices[i-1], vertices[i], part, ring})
	}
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

// checkCrossings refuses a part whose edges cross. They may touch.
func (p *Polygon) checkCrossings(steps *int) error {
	for i := range p.edges {
		e, crossed := &p.edges[i], false
		bounds := e.bounds()
		p.tree.search(steps, func(b *grid.Box) bool { return overlap(*b, bounds) }, func(j int) bool {
			other := &p.edges[j]
			crossed = j > i+1 && other.part == e.part && overlap(other.bounds(), bounds) && e.straddles(other) && other.straddles(e)
			return !crossed && !p.tangled(*steps)
		})
		if crossed {
			return fmt.Errorf("ring %d crosses itself or another near %.7g, %.7g; put its corners in order around it", e.ring+1, e.from.lon, e.from.lat)
		}
		if p.tangled(*steps) {
			return errTangled
		}
	}
	return nil
}

// straddles reports whether the ends of e are on opposite sides of another edge's line.
func (e *edge) straddles(other *edge) bool {
	return side(other.from, other.to, e.from)*side(other.from, other.to, e.to) < 0
}

// hole is a vertex of a hole, and the ring that should be around it.
type hole struct {
	vertex
	shell int32
}

func (p *Polygon) checkHoles(holes []hole, steps *int) error {
	for _, h := range holes {
		if !p.within(h.vertex, steps, func(e *edge) bool { return e.ring == h.shell }) {
			return fmt.Errorf("the hole at %.7g, %.7g is outside ring %d; give separate areas as a MultiPolygon", h.lon, h.lat, h.shell+1)
		}
		if p.tangled(*steps) {
			return errTangled
		}
	}
	return nil
}
