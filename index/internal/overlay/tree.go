package overlay

import (
	"hash/maphash"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/quality"
)

// Node is part of an immutable tree over geohash prefixes. A change copies
// the path to one leaf.
type Node struct {
	Prefix grid.Prefix
	// Best is the lowest penalty below, and Tilings the union of the masks of their categories' names.
	Best    float32
	Tilings uint64
	// A node has items or halves, either of which may be nil.
	Items  []*Item
	Halves [2]*Node
}

const (
	leafItems = 16
	pathBits  = 64
)

var seed = maphash.MakeSeed()

// Mask returns the bit that stands for a name of a category, and by chance for others.
func Mask(tiling string) uint64 { return 1 << (maphash.String(seed, tiling) % 64) }

// Names returns the union of the masks of the names that find an item's category.
func (item *Item) Names() uint64 { return item.names }

// path is an item's cell and then bits of its id, so that a crowded cell splits too.
func path(item *Item) uint64 {
	return uint64(item.Spot.Cell())<<(pathBits-grid.CellBits) | maphash.String(seed, item.ID)>>grid.CellBits
}

func half(path uint64, depth int) uint64 { return path >> (pathBits - 1 - depth) & 1 }

func (n *Node) with(item *Item, route uint64, depth int) *Node {
	next := &Node{Prefix: item.Spot.Cell().Prefix(min(depth, grid.CellBits)), Best: quality.Hidden}
	if n != nil {
		*next = *n
	}
	next.Best = min(next.Best, item.Penalty)
	next.Tilings |= item.names
	if next.Halves == [2]*Node{} && (len(next.Items) < leafItems || depth == pathBits) {
		next.Items = append(slices.Clip(next.Items), item)
		return next
	}
	for _, held := range next.Items {
		side := &next.Halves[half(path(held), depth)]
		*side = (*side).with(held, path(held), depth+1)
	}
	side := &next.Halves[half(route, depth)]
	*side = (*side).with(item, route, depth+1)
	next.Items = nil
	return next
}

// without leaves Best and Tilings as they are: they are still bounds.
func (n *Node) without(item *Item, route uint64, depth int) *Node {
	next := *n
	if next.Items != nil {
		next.Items = slices.DeleteFunc(slices.Clone(next.Items), func(held *Item) bool { return held == item })
	} else {
		side := &next.Halves[half(route, depth)]
		*side = (*side).without(item, route, depth+1)
	}
	if len(next.Items) == 0 && next.Halves == [2]*Node{} {
		return nil
	}
	return &next
}

// each calls visit with the items in a prefix.
func (n *Node) each(prefix grid.Prefix, visit func(*Item)) {
	if n == nil || n.Prefix.Last() < prefix.First() || prefix.Last() < n.Prefix.First() {
		return
	}
	for _, item := range n.Items {
		if prefix.Contains(item.Spot.Cell()) {
			visit(item)
		}
	}
	for _, half := range n.Halves {
		half.each(prefix, visit)
	}
}
