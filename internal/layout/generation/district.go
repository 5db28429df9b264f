package generation

import (
	"sort"

	"lbs/grid"
	"lbs/internal/layout/summary"
)

// District is a prefix whose tiles share a summary: one of the largest that a
// summary can hold. A cell that has more is in none. Districts are not stored.
type District struct {
	Branch
	Tiling *Tiling
	// Its tiles are those from firstTile up to endTile.
	firstTile, endTile int32
	// number counts through the districts of all the tilings.
	number int32
}

// District returns the district that a branch is, or nil.
func (t *Tiling) District(b *Branch) *District {
	if b.district == 0 {
		return nil
	}
	return &t.districts[b.district-1]
}

// DistrictAt returns the district that holds a cell, or nil.
func (t *Tiling) DistrictAt(cell grid.Cell) *District {
	b := &t.root
	for b.district == 0 && b.index >= 0 {
		b, _ = t.HalvesAt(b, cell)
	}
	return t.District(b)
}

// HalvesAt returns the half of a fork that holds a cell, and the other.
func (t *Tiling) HalvesAt(fork *Branch, cell grid.Cell) (own, other *Branch) {
	halves, side := &t.forks[fork.index], cell>>(grid.CellBits-1-fork.Prefix.Bits())&1
	return &halves[side], &halves[1-side]
}

// districtsOver returns those that have any of the tiles from first up to end.
func (t *Tiling) districtsOver(first, end int) []District {
	from := sort.Search(len(t.districts), func(i int) bool { return int(t.districts[i].endTile) > first })
	to := from
	for to < len(t.districts) && int(t.districts[to].firstTile) < end {
		to++
	}
	return t.districts[from:to]
}

// divide adds the districts in a branch. The first of the tiling has a number.
func (t *Tiling) divide(b *Branch, number int) {
	_, isTile := b.Tile()
	switch count := b.Len(); {
	case count == 0:
	case count <= summary.MaxMembers:
		first, last := t.Find(b.Prefix.First()), t.Find(b.Prefix.Last())
		t.districts = append(t.districts, District{*b, t, int32(first), int32(last + 1), int32(number + len(t.districts))})
		b.district = int32(len(t.districts))
	case !isTile:
		halves := t.Halves(*b)
		t.divide(&halves[0], number)
		t.divide(&halves[1], number)
	}
}

// Range returns the numbers that a branch's members have in the district's summary, from first up to end.
func (d *District) Range(b *Branch) (first, end int) {
	return int(b.first - d.first), int(b.end - d.first)
}

// SlotOf returns that of the tile that holds a member of the district's summary.
func (d *District) SlotOf(m *summary.Member) Slot {
	return d.Tiling.MembersSlot(int(d.firstTile) + int(m.Tile))
}

func (d *District) tiles() []Tile { return d.Tiling.Tiles[d.firstTile:d.endTile] }

// TileAt returns the branch of the district's tile that holds a cell.
func (d *District) TileAt(cell grid.Cell) *Branch {
	b := &d.Branch
	for b.index >= 0 {
		b, _ = d.Tiling.HalvesAt(b, cell)
	}
	return b
}
