package overlay

import (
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

// Each calls visit with each item of o that may match and whose spot is wanted.
// Every call for one generation must give the same attributes.
func (t *Typed) Each(o *Overlay, query *words.Query, attributes words.Attributes, wanted func(grid.Spot) bool, visit func(*Item)) {
	o.ids.texts.CatchUp(len(o.available), func(number int) record.Record { return o.available[number].Record }, attributes)
	// The index also has the items that came after o, and those that o has replaced.
	for number := range t.finder.Find(&o.ids.texts, query).Set.Below(len(o.available)) {
		if item := o.available[number]; wanted(item.Spot) && Find(o, item.ID) == item {
			visit(item)
		}
	}
}
