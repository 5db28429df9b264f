package generation

import (
	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/tile"
)

// All names the tiling of all categories.
const All = ""

// Tile is a directory's entry for one prefix.
type Tile struct {
	Prefix grid.Prefix
	Count  uint32
	// Best is the lowest penalty of a member: infinite if none is available.
	Best float32
	// Members has run 0 when there are none.
	Members Rows
	// ListsRun wrote the shortlist.
	ListsRun uint32
	// Every available resource whose cost from the centre is below a bound is
	// on the shortlist. A bound is infinite when the list holds them all.
	NearestBound, BestBound float32
	Totals                  tile.Totals
}

// Rows names a stored value by the run that wrote it and the rows that it takes.
type Rows struct{ Run, Parts uint32 }

// Tiling is the directory of one category: tiles in order that cover the Earth.
type Tiling struct {
	Name  string
	Tiles []Tile

	root       Branch
	forks      [][2]Branch
	forkTotals []tile.Totals
	// prefixes repeats those of Tiles, densely, for Find.
	prefixes []grid.Prefix
	// slot is that of the first tile's members.
	slot Slot

	districts []District
}

// Branch is a prefix in the tree above the tiles: a tile, or a fork with two halves.
type Branch struct {
	Prefix grid.Prefix
	// Best is the lowest penalty of any resource in the prefix.
	Best float32
	// index is a fork's number, or the complement of a tile's.
	index int32
	// district counts from 1, and is 0 for a branch that is none.
	district int32
	// Its members are the tiling's from first up to end.
	first, end uint32
}

// Len returns the number of members, sold out or not.
func (b *Branch) Len() int { return int(b.end - b.first) }

// Tile returns the number of the tile that b is, if it is one.
func (b Branch) Tile() (int, bool) { return int(^b.index), b.index < 0 }

// Fork returns the number of the fork that b is. There are fewer forks than tiles.
func (b Branch) Fork() int { return int(b.index) }

// Root returns the branch that is the whole Earth.
func (t *Tiling) Root() Branch { return t.root }

// Halves returns the halves of a fork.
func (t *Tiling) Halves(fork Branch) *[2]Branch { return &t.forks[fork.index] }

// Find returns the number of the tile that holds a cell.
func (t *Tiling) Find(cell grid.Cell) int {
	low := 0
	for n := len(t.prefixes); n > 1; n -= n / 2 {
		if t.prefixes[low+n/2].First() <= cell {
			low += n / 2
		}
	}
	return low
}

// Prefix returns that of a tile.
func (t *Tiling) Prefix(number int) grid.Prefix { return t.prefixes[number] }

// Count returns the number of resources, sold out or not.
func (t *Tiling) Count() int {
	count := 0
	for i := range t.Tiles {
		count += int(t.Tiles[i].Count)
	}
	return count
}

// link builds the tree, and fails unless the tiles cover the Earth exactly. Its districts are numbered from firstDistrict.
func (t *Tiling) link(firstDistrict int) error {
	t.forks = make([][2]Branch, 0, len(t.Tiles))
	t.prefixes = make([]grid.Prefix, 0, len(t.Tiles))
	var members uint32
	var grow func(grid.Prefix) (Branch, bool)
	grow = func(prefix grid.Prefix) (Branch, bool) {
		next := len(t.prefixes)
		if next < len(t.Tiles) && t.Tiles[next].Prefix == prefix {
			t.prefixes = append(t.prefixes, prefix)
			first := members
			members += t.Tiles[next].Count
			return Branch{Prefix: prefix, Best: t.Tiles[next].Best, index: ^int32(next), first: first, end: members}, true
		}
		if prefix.IsCell() {
			return Branch{}, false
		}
		index := len(t.forks)
		t.forks = append(t.forks, [2]Branch{})
		lowPrefix, highPrefix := prefix.Halves()
		low, ok := grow(lowPrefix)
		if !ok {
			return Branch{}, false
		}
		high, ok := grow(highPrefix)
		t.forks[index] = [2]Branch{low, high}
		return Branch{Prefix: prefix, Best: min(low.Best, high.Best), index: int32(index), first: low.first, end: high.end}, ok
	}
	root, ok := grow(grid.World)
	t.root = root
	if !ok || len(t.prefixes) < len(t.Tiles) {
		return wire.ErrCorrupt
	}
	t.districts = nil
	t.divide(&t.root, firstDistrict)
	t.linkTotals()
	return nil
}
