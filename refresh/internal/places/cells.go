package places

import (
	"context"
	"maps"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/tile"
)

// Cells reads a generation's records cell by cell, and keeps what it has read.
type Cells struct {
	reader *generation.Reader
	// tiling is nil if there are no records.
	tiling  *generation.Tiling
	fetched map[int]bool // by tile
	members map[grid.Cell][]tile.Member
}

// NewCells returns the cells of a generation.
func NewCells(r *generation.Reader) *Cells {
	return &Cells{reader: r, tiling: r.Tiling(generation.All), fetched: map[int]bool{}, members: map[grid.Cell][]tile.Member{}}
}

// Members returns those of a cell, in order of spot and id.
func (c *Cells) Members(ctx context.Context, at grid.Cell) ([]tile.Member, error) {
	if c.tiling == nil {
		return nil, nil
	}
	var err error
	if number := c.tiling.Find(at); !c.fetched[number] {
		err = c.fetch(ctx, []int{number})
	}
	return c.members[at], err
}

// Occupied returns the cells from one to another that have records, in no order.
func (c *Cells) Occupied(ctx context.Context, first, last grid.Cell) ([]grid.Cell, error) {
	if c.tiling == nil || first > last {
		return nil, nil
	}
	err := c.fetch(ctx, c.tiling.Span(first, last))
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.members)), func(at grid.Cell) bool { return at < first || at > last }), err
}

// FetchAround reads some cells and their neighbours at once, which spares a remote store many round trips.
func (c *Cells) FetchAround(ctx context.Context, cells []grid.Cell) error {
	if c.tiling == nil {
		return nil
	}
	numbers := map[int]bool{}
	for _, at := range cells {
		numbers[c.tiling.Find(at)] = true
		for _, neighbour := range at.Prefix(grid.CellBits).Neighbours() {
			numbers[c.tiling.Find(neighbour.First())] = true
		}
	}
	return c.fetch(ctx, slices.Sorted(maps.Keys(numbers)))
}

func (c *Cells) fetch(ctx context.Context, numbers []int) error {
	numbers = slices.DeleteFunc(numbers, func(number int) bool { return c.fetched[number] })
	return c.reader.EachTile(ctx, c.tiling, numbers, func(number int, stored tile.Members) error {
		c.fetched[number] = true
		for i := range stored.Len() {
			member := tile.Member{Spot: stored.Spot(i), Penalty: stored.Penalty(i), Record: stored.Record(i)}
			at := member.Spot.Cell()
			c.members[at] = append(c.members[at], member)
		}
		return nil
	})
}
