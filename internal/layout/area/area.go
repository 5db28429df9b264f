// Package area is how the areas of resources are stored, on two shelves of keyed pages.
//
// The shelf of areas has each once, under its resource's cell. The shelf of covers enters it
// under the few prefixes that hold it. What covers a point is thus found under that point's
// own prefixes, and an area is read only if its edge passes close by.
package area

import (
	"bytes"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/internal/base/wire"
	"lbs/internal/layout/keyed"
)

// KeyOf returns the key of an id's area, given the cell of its resource.
func KeyOf(home grid.Cell, id []byte) keyed.Key {
	return keyed.NewKey(uint32(home.Prefix(grid.CellBits)), uint32(xxhash.Sum64(id)))
}

// HomeOf returns the cell that KeyOf was given.
func HomeOf(key keyed.Key) grid.Cell { return grid.Prefix(key.High()).First() }

// CoverKey returns the key of a cover, given the cell of its resource.
func CoverKey(prefix grid.Prefix, home grid.Cell) keyed.Key {
	return keyed.NewKey(uint32(prefix), uint32(home))
}

// FirstKey returns a key that cuts both shelves at a cell.
func FirstKey(cell grid.Cell) keyed.Key { return CoverKey(cell.Prefix(grid.CellBits), 0) }

// Stored is a value on the shelf of areas. No bytes are no area.
//
//	length of prefixes, [ prefix(4) ]… | length of tiling, tiling | area
type Stored struct {
	// prefixes are those of its covers. They are kept because another processor might work out others.
	prefixes []byte
	Tiling   []byte
	Area     shape.Area
}

const prefixBytes = 4

// Read undoes Encode.
func Read(value []byte) Stored {
	r := wire.NewReader(value)
	return Stored{prefixes: r.Bytes(), Tiling: r.Bytes(), Area: r.Rest()}
}

// Encode returns the stored form of an area with some covers.
func (s *Stored) Encode(covers []Cover) []byte {
	if len(s.Area) == 0 {
		return nil
	}
	var prefixes []byte
	for _, cover := range covers {
		prefixes = binary.LittleEndian.AppendUint32(prefixes, uint32(cover.Prefix))
	}
	return append(wire.AppendBytes(wire.AppendBytes(nil, prefixes), s.Tiling), s.Area...)
}

// Prefixes returns those that the area is entered under.
func (s *Stored) Prefixes() (prefixes []grid.Prefix) {
	for rest := s.prefixes; len(rest) >= prefixBytes; rest = rest[prefixBytes:] {
		prefixes = append(prefixes, grid.Prefix(binary.LittleEndian.Uint32(rest)))
	}
	return prefixes
}

// Equal reports whether two have the same area and tiling.
func (s *Stored) Equal(other *Stored) bool {
	return bytes.Equal(s.Area, other.Area) && bytes.Equal(s.Tiling, other.Tiling)
}

// CheckAreas returns an error unless a page of areas is safe to use.
func CheckAreas(page []byte) error {
	return keyed.Page(page).Check(func(value []byte) error { return Read(value).Area.Check() })
}

const (
	squaresBytes = 8
	// afterTiling is the bytes of a cover's value that follow its tiling.
	afterTiling = 1 + 2*squaresBytes
)

// Encode returns a value for the shelf of covers. Most are passed over by their last bytes alone.
//
//	tiling | has polygons(1) | inside(8) | touched(8)
func (c *Cover) Encode(of *Stored) []byte {
	value := wire.AppendBool(bytes.Clone(of.Tiling), of.Area.Polygons() != nil)
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(value, c.Inside), c.Touched)
}

// CheckCovers returns an error unless a page of covers is safe to use.
func CheckCovers(page []byte) error {
	return keyed.Page(page).Check(func(value []byte) error {
		if len(value) < afterTiling {
			return wire.ErrCorrupt
		}
		return nil
	})
}

// Run is the covers that one page has under one of a point's prefixes.
type Run struct {
	Page   keyed.Page
	Prefix grid.Prefix
	Square Square
}

// Candidate is a stored resource whose area may cover a point.
type Candidate struct {
	ID, Tiling []byte
	Home       grid.Cell
	// Sure is false if only the area itself can tell.
	Sure bool
	// HasPolygons is false if it has only a reach.
	HasPolygons bool
}

// Each calls visit with the candidates whose resources lie in a prefix, until it returns false. It reports whether it got to the end.
func (r *Run) Each(homes grid.Prefix, visit func(Candidate) bool) bool {
	last := CoverKey(r.Prefix, homes.Last())
	for i := r.Page.Search(CoverKey(r.Prefix, homes.First())); i < r.Page.Len() && r.Page.Key(i) <= last; i++ {
		if touched := r.Page.Tail(i); touched&uint64(r.Square) == 0 {
			continue
		}
		entry := r.Page.Entry(i)
		tilingEnd := len(entry.Value) - afterTiling
		inside := binary.LittleEndian.Uint64(entry.Value[tilingEnd+1:])
		candidate := Candidate{
			ID: entry.ID, Tiling: entry.Value[:tilingEnd], Home: grid.Cell(entry.Key),
			Sure: inside&uint64(r.Square) != 0, HasPolygons: entry.Value[tilingEnd] != 0,
		}
		if !visit(candidate) {
			return false
		}
	}
	return true
}
