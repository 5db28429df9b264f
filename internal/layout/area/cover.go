package area

import (
	"lbs/grid"
	"lbs/grid/shape"
)

// Cover is how an area lies in one prefix. The prefix is cut into 8 × 8 squares, each
// with a bit: row by row from the south, and in a row from the west.
type Cover struct {
	Prefix grid.Prefix
	// Touched squares may have some of the area. Inside squares are among them, and lie wholly in it.
	Touched, Inside uint64
}

const (
	squaresPerSide = 8
	// maxCovers of one area: more make finer squares, and a larger store.
	maxCovers = 12
	// roundingDegrees widens a box, so that it surely holds each point that is taken to be in it.
	roundingDegrees = 1e-8
)

// CoversOf returns covers that hold all of an area. Their prefixes have one length, which is odd, so they are about square.
func CoversOf(a shape.Area) []Cover {
	relate := a.Relater()
	relateWidened := func(box grid.Box) shape.Relation {
		return relate(grid.Box{
			South: box.South - roundingDegrees, North: box.North + roundingDegrees, West: box.West - roundingDegrees, East: box.East + roundingDegrees,
		})
	}
	touchedHalves := func(prefixes ...grid.Prefix) (halves []grid.Prefix) {
		for _, prefix := range prefixes {
			low, high := prefix.Halves()
			for _, half := range [...]grid.Prefix{low, high} {
				if relateWidened(half.Box()) != shape.Outside {
					halves = append(halves, half)
				}
			}
		}
		return halves
	}
	prefixes := touchedHalves(grid.World)
	for len(prefixes) > 0 && !prefixes[0].IsCell() {
		quarters := touchedHalves(touchedHalves(prefixes...)...)
		if len(quarters) > maxCovers {
			break
		}
		prefixes = quarters
	}
	covers := make([]Cover, len(prefixes))
	for i, prefix := range prefixes {
		covers[i].Prefix = prefix
		covers[i].mark(relateWidened, prefix.Box(), 0, squaresPerSide)
	}
	return covers
}

// mark sets the bits of a box that is some squares wide, given the number of its south-west one.
func (c *Cover) mark(relate func(grid.Box) shape.Relation, box grid.Box, first, side int) {
	relation := relate(box)
	if relation == shape.Outside {
		return
	}
	if relation == shape.Partly && side > 1 {
		half := side / 2
		lats := [...]float64{box.South, (box.South + box.North) / 2, box.North}
		lons := [...]float64{box.West, (box.West + box.East) / 2, box.East}
		for row := range 2 {
			for column := range 2 {
				quarter := grid.Box{South: lats[row], North: lats[row+1], West: lons[column], East: lons[column+1]}
				c.mark(relate, quarter, first+half*(row*squaresPerSide+column), half)
			}
		}
		return
	}
	for row := range side {
		squares := (uint64(1)<<side - 1) << (first + row*squaresPerSide)
		c.Touched |= squares
		if relation == shape.Inside {
			c.Inside |= squares
		}
	}
}

// Square is the bit of one square of a prefix.
type Square uint64

// SquareOf returns the square that a spot is in, of its prefix of some length.
func SquareOf(spot grid.Spot, length int) Square {
	const sideBits = 3
	// Bits halve the longitudes and the latitudes in turn.
	column := uint32(spot>>32) << ((length + 1) / 2) >> (32 - sideBits)
	row := uint32(spot) << (length / 2) >> (32 - sideBits)
	return 1 << (row*squaresPerSide + column)
}

// At says how much of a square the area has.
func (c *Cover) At(square Square) shape.Relation {
	switch {
	case c.Touched&uint64(square) == 0:
		return shape.Outside
	case c.Inside&uint64(square) == 0:
		return shape.Partly
	}
	return shape.Inside
}
