package overlay

import (
	"bytes"
	"slices"
	"sync/atomic"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/internal/layout/area"
	"lbs/internal/layout/record"
)

// Keep gives an item its resource. The area is held apart, as it is in a generation.
func (i *Item) Keep(whole record.Record) {
	i.Record = whole
	if i.HasArea {
		i.Area = whole.Covered()
		i.Record = whole.WithArea(nil)
	}
}

// Whole returns the item's record with its area, or nil if it has no record.
func (i *Item) Whole() record.Record {
	if i.Area == nil {
		return i.Record
	}
	return i.Record.WithArea(i.Area)
}

// coverNode is part of an immutable tree over geohash prefixes, with the covers of the items' areas.
//
// In a city one node has thousands, so a write must not copy them. It appends beyond
// what the earlier overlays see, and leaves replaced covers until they are half of all.
type coverNode struct {
	covers []itemCover
	// replaced counts the covers whose items have a later state.
	replaced int
	halves   [2]*coverNode
}

type itemCover struct {
	item *Item
	*area.Cover
}

// isReplacedBy reports whether the item has a later state as of a log entry.
func (c itemCover) isReplacedBy(entry uint64) bool {
	at := c.item.replacedAt.Load()
	return at != 0 && at <= entry
}

// replacing returns the tree with the covers of an item in the place of those of its previous state.
func (n *coverNode) replacing(item *Item) *coverNode {
	if previous := item.previous; previous != nil && previous.covers != nil {
		previous.replacedAt.Store(item.entry)
		for _, cover := range previous.covers {
			n = n.edited(cover.Prefix, 0, func(at *coverNode) { at.noteReplaced(item.entry) })
		}
		if bytes.Equal(previous.Area, item.Area) {
			item.covers = previous.covers
		}
	}
	if item.Area == nil {
		return n
	}
	if item.covers == nil {
		item.covers = area.CoversOf(item.Area)
	}
	item.replacedAt = new(atomic.Uint64)
	for i := range item.covers {
		n = n.edited(item.covers[i].Prefix, 0, func(at *coverNode) { at.covers = append(at.covers, itemCover{item, &item.covers[i]}) })
	}
	return n
}

// noteReplaced takes note that a log entry has replaced one more of n's covers.
func (n *coverNode) noteReplaced(entry uint64) {
	n.replaced++
	if 2*n.replaced >= len(n.covers) {
		n.covers = slices.DeleteFunc(slices.Clone(n.covers), func(c itemCover) bool { return c.isReplacedBy(entry) })
		n.replaced = 0
	}
}

// edited copies the path to a prefix, and changes the copy of the node there.
func (n *coverNode) edited(prefix grid.Prefix, depth int, edit func(*coverNode)) *coverNode {
	next := new(coverNode)
	if n != nil {
		*next = *n
	}
	if depth == prefix.Bits() {
		edit(next)
		return next
	}
	side := &next.halves[halfWith(prefix.First(), depth)]
	*side = (*side).edited(prefix, depth+1, edit)
	return next
}

func halfWith(cell grid.Cell, depth int) grid.Cell { return cell << 1 << depth >> grid.CellBits }

// EachAreaNear calls visit with the items whose areas may cover a point. sure is false if only the area itself can tell.
func (o *Overlay) EachAreaNear(p grid.Point, visit func(item *Item, sure bool)) {
	if o.covers == nil {
		return
	}
	spot := p.Spot()
	cell := spot.Cell()
	for n, depth := o.covers, 0; n != nil; depth++ {
		for _, cover := range n.covers {
			relation := cover.At(area.SquareOf(spot, depth))
			if relation != shape.Outside && (n.replaced == 0 || !cover.isReplacedBy(o.Entry)) {
				visit(cover.item, relation == shape.Inside)
			}
		}
		n = n.halves[halfWith(cell, depth)]
	}
}
