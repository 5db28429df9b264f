// Package collect decides what a search keeps of the resources that match,
// and so how far it has to look.
package collect

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
)

// Collector is given each resource that a search admits.
type Collector interface {
	// Take must not keep c itself, but may keep its record. The cost is the search's order's.
	// It adds its work to c.Steps, if that is more than a few steps.
	Take(c *match.Candidate, cost float64)
	// Wants says what is still worth looking for.
	Wants() Wants
}

// Wants is the bound that a collector puts on a search.
type Wants struct {
	// Limit is the cost above which nothing is wanted. It never rises.
	Limit float64
	// Lacking is how many more resources it takes before the limit can fall.
	Lacking int
}

// everything is what a collector wants that leaves nothing out.
var everything = Wants{Limit: math.Inf(1)}

// Summer is a collector of every match, which can take many at once, by their
// tally or their summary. It must be given each resource only once.
type Summer interface {
	Collector
	// TakesTotals reports whether it could take all of a prefix by its tally.
	TakesTotals(prefix grid.Prefix) bool
	// TakeAll takes the tally of such a prefix, or reports false if it needs the resources after all.
	TakeAll(tally tile.Tally) bool
	// Sources returns those of the columns that TakeMembers needs.
	Sources() []*summary.Source
	// TakeMembers takes some members of a summary, which all match, and returns those whose records it needs after all.
	TakeMembers(v *summary.View, members *summary.Set) (left summary.Set)
}
