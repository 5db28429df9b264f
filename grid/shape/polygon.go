package shape

import (
	"math"
	"math/big"

	"lbs/grid"
)

// Polygon is the union of parts, each a shell with any holes.
//
// Shells run counterclockwise and holes clockwise, so a point is inside
// exactly when the edges wind around it.
type Polygon struct {
	edges  []edge
	tree   tree[grid.Box]
	centre grid.Point
}

type edge struct {
	from, to vertex
	// ring counts through all the parts.
	part, ring int32
}

var nowhere = grid.Box{South: math.Inf(1), North: math.Inf(-1), West: math.Inf(1), East: math.Inf(-1)}

func (e *edge) bounds() grid.Box {
	return grid.Box{South: min(e.from.lat, e.to.lat), North: max(e.from.lat, e.to.lat), West: min(e.from.lon, e.to.lon), East: max(e.from.lon, e.to.lon)}
}

// Bounds implements Region.
func (p *Polygon) Bounds() grid.Box { return p.tree.nodes[root] }

// Centre returns the middle of the polygon's bounding box.
func (p *Polygon) Centre() grid.Point { return p.centre }

// Vertices implements Region.
func (p *Polygon) Vertices() int { return len(p.edges) }

func (p *Polygon) contains(lat, lon float64, steps *int) bool {
	return p.within(vertex{lon, lat}, steps, nil)
}

// within follows a ray east from v, and counts the edges that cross it upward
// and downward. If only is set, it leaves out the edges that fail that test.
func (p *Polygon) within(v vertex, steps *int, only func(*edge) bool) bool {
	winding, onEdge := 0, false
	meetsRay := func(b *grid.Box) bool { return b.South <= v.lat && v.lat <= b.North && v.lon <= b.East }
	p.tree.search(steps, meetsRay, func(i int) bool {
		e := &p.edges[i]
		fromAbove, toAbove := e.from.lat > v.lat, e.to.lat > v.lat
		if fromAbove && toAbove || e.from.lat < v.lat && e.to.lat < v.lat || only != nil && !only(e) {
			return true
		}
		switch turn := side(e.from, e.to, v); {
		case turn == 0:
			onEdge = min(e.from.lon, e.to.lon) <= v.lon && v.lon <= max(e.from.lon, e.to.lon)
		case toAbove && turn > 0:
			winding++
		case fromAbove && turn < 0:
			winding--
		}
		return !onEdge
	})
	return onEdge || winding != 0
}

func (p *Polygon) relate(box grid.Box, steps *int) Relation {
	cut := false
	p.tree.search(steps, func(b *grid.Box) bool { return overlap(*b, box) }, func(i int) bool {
		cut = p.edges[i].meets(box)
		return !cut
	})
	switch {
	case cut:
		return Partly
	case p.contains(box.South, box.West, steps):
		return Inside
	}
	return Outside
}

// meets reports whether an edge has a point in a box.
func (e *edge) meets(box grid.Box) bool {
	if !overlap(e.bounds(), box) {
		return false
	}
	// It misses just if all four corners are on one side of it.
	sides := 0
	for _, corner := range [...]vertex{{box.West, box.South}, {box.West, box.North}, {box.East, box.South}, {box.East, box.North}} {
		sides += side(e.from, e.to, corner)
	}
	return -4 < sides && sides < 4
}

// side returns 1 if v is left of the line from a to b, -1 if it is right, and 0 if it is exactly on it.
func side(a, b, v vertex) int {
	// Beyond this share of the products, rounding cannot have changed the sign.
	const rounding = 1e-15
	left, right := (b.lon-a.lon)*(v.lat-a.lat), (b.lat-a.lat)*(v.lon-a.lon)
	switch doubt := rounding * (math.Abs(left) + math.Abs(right)); {
	case left-right > doubt:
		return 1
	case right-left > doubt:
		return -1
	case doubt == 0 || v == b:
		return 0
	}
	return exactProduct(b.lon, a.lon, v.lat, a.lat).Cmp(exactProduct(b.lat, a.lat, v.lon, a.lon))
}

// exactProduct returns (a - b) × (c - d). It is exact for any coordinates that are zero or above 1e-20.
func exactProduct(a, b, c, d float64) *big.Float {
	const precision = 256
	difference := func(x, y float64) *big.Float {
		return new(big.Float).SetPrec(precision).Sub(big.NewFloat(x), big.NewFloat(y))
	}
	product := difference(a, b)
	return product.Mul(product, difference(c, d))
}
