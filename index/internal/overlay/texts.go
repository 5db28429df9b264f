package overlay

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/livetext"
	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

// texts is the index of the items that have been available, by their numbers in that list.
type texts = livetext.Index

// Typed finds the live items that may match a typed query. Its zero value is
// ready, and it keeps its memory from one search to the next.
type Typed struct{ finder livetext.Finder }

// Reach is where a search still wants results. It may shrink with each visit.
type Reach struct {
	From      grid.Cell
	HasPrefix func(grid.Prefix) bool
	HasSpot   func(grid.Spot) bool
}

// Each calls visit with each item of o that may match and is in reach.
// Every call for one generation must give the same attributes.
func (t *Typed) Each(o *Overlay, query *words.Query, attributes words.Attributes, reach Reach, visit func(*Item)) {
	o.ids.texts.CatchUp(len(o.available), func(number int) record.Record { return o.available[number].Record }, attributes)
	found := t.finder.Find(&o.ids.texts, query).Set
	// The tree passes about as many items for each result as there are for each match. From here on that is fewer than the matches.
	if found.Exceeds(int(math.Sqrt(float64(len(o.available))))) {
		o.root.outward(&reach, 0, func(item *Item) {
			if found.Has(item.number) && reach.HasSpot(item.Spot) {
				visit(item)
			}
		})
		return
	}
	// The index also has the items that came after o, and those that o has replaced.
	for number := range found.Below(len(o.available)) {
		if item := o.available[number]; reach.HasSpot(item.Spot) && Find(o, item.ID) == item {
			visit(item)
		}
	}
}

// outward calls visit with the items of each leaf in reach, the caller's own side first.
func (n *Node) outward(reach *Reach, depth int, visit func(*Item)) {
	if n == nil || !reach.HasPrefix(n.Prefix) {
		return
	}
	for _, item := range n.Items {
		visit(item)
	}
	if n.Items == nil {
		own := half(uint64(reach.From)<<(pathBits-grid.CellBits), depth)
		n.Halves[own].outward(reach, depth+1, visit)
		n.Halves[1-own].outward(reach, depth+1, visit)
	}
}
