package shape

import (
	"math"
	"math/big"

	"lbs/grid"
)

// Polygon is the union of parts, each a shell with any holes.
//
// A ring encloses what it winds around, in either direction and however often, so
// both loops of a figure eight count. A hole is cut out of its shell, and where it
// lies outside that it is an area of its own. GIS tools repair polygons likewise.
type Polygon struct {
	edges  []edge
	tree   tree[grid.Box]
	centre grid.Point
}

type edge struct {
	from, to vertex
	// ring counts through all the parts.
	part, ring int32
	ofHole     bool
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

// contains follows a ray east from a point. The edges that it meets come ring by ring, and part by part.
func (p *Polygon) contains(lat, lon float64, tests *int) bool {
	var count windingCount
	meetsRay := func(b *grid.Box) bool { return b.South <= lat && lat <= b.North && lon <= b.East }
	p.tree.search(tests, meetsRay, func(i int) bool {
		e := &p.edges[i]
		fromAbove, toAbove := e.from.lat > lat, e.to.lat > lat
		if fromAbove && toAbove || e.from.lat < lat && e.to.lat < lat {
			return true
		}
		count.moveTo(e)
		switch turn := side(e.from, e.to, vertex{lon, lat}, tests); {
		case turn == 0 && min(e.from.lon, e.to.lon) <= lon && lon <= max(e.from.lon, e.to.lon):
			count.inside = true
		case toAbove && turn > 0:
			count.winding++
		case fromAbove && turn < 0:
			count.winding--
		}
		return !count.inside
	})
	count.moveTo(&noEdge)
	return count.inside
}

// windingCount is what the edges so far say about a point.
type windingCount struct {
	part, ring int32
	ringIsHole bool
	// winding is how many more of the ring's edges cross the ray upward than downward.
	winding int
	// inShell and inHole are about the part's earlier rings. inside is set once any part has the point.
	inShell, inHole, inside bool
}

var noEdge = edge{part: -1, ring: -1}

// moveTo settles the ring and the part so far, if the next edge is of another.
func (c *windingCount) moveTo(next *edge) {
	if next.ring == c.ring {
		return
	}
	if c.winding != 0 {
		c.inHole = c.inHole || c.ringIsHole
		c.inShell = c.inShell || !c.ringIsHole
	}
	if next.part != c.part {
		*c = windingCount{part: next.part, inside: c.inside || c.inShell != c.inHole}
	}
	c.ring, c.ringIsHole, c.winding = next.ring, next.ofHole, 0
}

func (p *Polygon) relate(box grid.Box, tests *int) Relation {
	cut := false
	p.tree.search(tests, func(b *grid.Box) bool { return overlap(*b, box) }, func(i int) bool {
		cut = p.edges[i].meets(box, tests)
		return !cut
	})
	switch {
	case cut:
		return Partly
	case p.contains(box.South, box.West, tests):
		return Inside
	}
	return Outside
}

// meets reports whether an edge has a point in a box.
func (e *edge) meets(box grid.Box, tests *int) bool {
	if !overlap(e.bounds(), box) {
		return false
	}
	// It misses just if all four corners are on one side of it.
	sides := 0
	for _, corner := range [...]vertex{{box.West, box.South}, {box.West, box.North}, {box.East, box.South}, {box.East, box.North}} {
		sides += side(e.from, e.to, corner, tests)
	}
	return -4 < sides && sides < 4
}

// side returns 1 if v is left of the line from a to b, -1 if it is right, and 0 if it is exactly on it.
func side(a, b, v vertex, tests *int) int {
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
	*tests += testsPerExactSide
	return exactProduct(b.lon, a.lon, v.lat, a.lat).Cmp(exactProduct(b.lat, a.lat, v.lon, a.lon))
}

// testsPerExactSide is how many ordinary tests take as long as one in exact arithmetic.
const testsPerExactSide = 200

// exactProduct returns (a - b) × (c - d). It is exact for any coordinates that are zero or above 1e-20.
func exactProduct(a, b, c, d float64) *big.Float {
	const precision = 256
	difference := func(x, y float64) *big.Float {
		return new(big.Float).SetPrec(precision).Sub(big.NewFloat(x), big.NewFloat(y))
	}
	product := difference(a, b)
	return product.Mul(product, difference(c, d))
}
