package collect

import (
	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/summary"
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

// Sources implements Summer.
func (c *Counts) Sources() (sources []*summary.Source) {
	for _, facet := range c.Facets {
		if facet.source != nil {
			sources = append(sources, facet.source)
		}
	}
	return sources
}

// TakeMembers implements Summer.
func (c *Counts) TakeMembers(v *summary.View, members *summary.Set) (left summary.Set) {
	for _, facet := range c.Facets {
		if v.Column(facet.source) == nil {
			return *members
		}
	}
	c.Total += members.CountBetween(0, len(v.Members))
	for _, facet := range c.Facets {
		facet.takeMembers(v.Column(facet.source), members, &v.Steps)
	}
	return left
}

// Wants implements Collector.
func (*Counts) Wants() Wants { return everything }
