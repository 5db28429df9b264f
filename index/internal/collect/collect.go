// Package collect decides what a search keeps of the resources that match,
// and so how far it has to look.
package collect

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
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

// Summer is a collector of every match, which can take many at once by their
// tally. It must be given each resource only once.
type Summer interface {
	Collector
	// TakesTotals reports whether it could take all of a prefix by its tally.
	TakesTotals(prefix grid.Prefix) bool
	// TakeAll takes the tally of such a prefix, or reports false if it needs the resources after all.
	TakeAll(tally tile.Tally) bool
}

// Spotter is a collector of every match, which can take most members by their spots.
type Spotter interface {
	// TakeSpot takes a match, or reports false if it needs the resource itself.
	TakeSpot(spot grid.Spot) bool
}

// Tabulator is a collector of every match, which can take members by their tile's columns.
type Tabulator interface {
	// Tabulates reports whether the columns have all that it needs.
	Tabulates() bool
	// TakeBlock takes the members of a block whose bits are chosen, and returns its work.
	TakeBlock(block tile.Block, chosen uint64) (steps int)
}
