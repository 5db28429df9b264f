package overlay

import (
	"bytes"
	"slices"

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
type coverNode struct {
	covers []itemCover
	halves [2]*coverNode
}

type itemCover struct {
	item *Item
	*area.Cover
}

// replacing returns the tree with the covers of an item in the place of those of its previous state.
func (n *coverNode) replacing(item *Item) *coverNode {
	if previous := item.previous; previous != nil {
		for _, cover := range previous.covers {
			n = n.edited(cover.Prefix, 0, func(covers []itemCover) []itemCover {
				return slices.DeleteFunc(slices.Clone(covers), func(c itemCover) bool { return c.item == previous })
			})
		}
		if bytes.Equal(previous.Area, item.Area) {
			item.covers = previous.covers
		}
	}
	if item.covers == nil && item.Area != nil {
		item.covers = area.CoversOf(item.Area)
	}
	for i := range item.covers {
		n = n.edited(item.covers[i].Prefix, 0, func(covers []itemCover) []itemCover {
			return append(slices.Clip(covers), itemCover{item, &item.covers[i]})
		})
	}
	return n
}

// edited copies the path to a prefix, and changes the covers there.
func (n *coverNode) edited(prefix grid.Prefix, depth int, edit func([]itemCover) []itemCover) *coverNode {
	next := new(coverNode)
	if n != nil {
		*next = *n
	}
	if depth == prefix.Bits() {
		next.covers = edit(next.covers)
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
			if relation := cover.At(area.SquareOf(spot, depth)); relation != shape.Outside {
				visit(cover.item, relation == shape.Inside)
			}
		}
		n = n.halves[halfWith(cell, depth)]
	}
}
