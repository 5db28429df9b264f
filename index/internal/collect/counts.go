package collect

import (
	"math/bits"
	"slices"

	"lbs/grid"
	"lbs/index/internal/field"
	"lbs/index/internal/match"
	"lbs/internal/layout/tile"
)

// Counts counts the matches, in all and by the values of some fields.
type Counts struct {
	Total  int
	Facets []*Facet
}

// Take implements Collector.
func (c *Counts) Take(candidate *match.Candidate, _ float64) {
	c.Total++
	for _, facet := range c.Facets {
		facet.take(candidate.Record, c.Total, &candidate.Steps)
	}
}

// TakesTotals implements Summer. A tally knows nothing of values.
func (c *Counts) TakesTotals(grid.Prefix) bool { return len(c.Facets) == 0 }

// TakeAll implements Summer.
func (c *Counts) TakeAll(tally tile.Tally) bool {
	c.Total += int(tally.Count)
	return true
}

// Tabulates implements Tabulator.
func (c *Counts) Tabulates() bool {
	return !slices.ContainsFunc(c.Facets, func(f *Facet) bool { return f.field.Kind != field.Tags && f.field.Name != field.Category })
}

// TakeBlock implements Tabulator.
func (c *Counts) TakeBlock(block tile.Block, chosen uint64) (steps int) {
	c.Total += bits.OnesCount64(chosen)
	for _, facet := range c.Facets {
		column := block.Categories
		if facet.field.Kind == field.Tags {
			column = block.Tags
		}
		for ; len(column) > 0; steps++ {
			value, members, rest := column.Next()
			if count := bits.OnesCount64(members & chosen); count > 0 {
				facet.values.entry(&facet.field, value, &steps).count += int32(count)
			}
			column = rest
		}
	}
	return steps
}

// Wants implements Collector.
func (*Counts) Wants() Wants { return everything }
