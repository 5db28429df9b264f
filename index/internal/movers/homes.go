package movers

import (
	"hash/maphash"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// home is where the catalogue has a mover that is on sale.
type home struct {
	path   uint64
	spot   grid.Spot
	mover  *Mover
	stored bool
}

// homes is a tree of them by the bits of their paths. A node changes only until
// the view of its version is published. Later views copy the path to a change.
type homes struct {
	version uint32
	// stored is the tally of those below that the generation's totals count.
	stored tile.Tally
	// A node has items or halves, either of which may be nil.
	items  []home
	halves [2]*homes
}

const (
	leafHomes = 32
	pathBits  = 64
)

var seed = maphash.MakeSeed()

// pathOf is a record's cell and then bits of its id, since a whole fleet may be listed at one depot.
func pathOf(r record.Record) uint64 {
	return pathOfCell(r.Position().Cell()) | maphash.Bytes(seed, r.ID())>>grid.CellBits
}

func pathOfCell(cell grid.Cell) uint64 { return uint64(cell) << (pathBits - grid.CellBits) }

func side(path uint64, depth int) uint64 { return path >> (pathBits - 1 - depth) & 1 }

func (h *home) tally() tile.Tally {
	if !h.stored {
		return tile.Tally{}
	}
	return tile.TallyOf(h.spot)
}

// own returns n, or a copy of it, that a version may change.
func (n *homes) own(version uint32) *homes {
	switch {
	case n == nil:
		return &homes{version: version}
	case n.version == version:
		return n
	}
	return &homes{version: version, stored: n.stored, items: slices.Clone(n.items), halves: n.halves}
}

func (n *homes) with(h home, version uint32, depth int) *homes {
	n = n.own(version)
	n.stored = n.stored.Plus(h.tally())
	n.items = append(n.items, h)
	if n.halves == [2]*homes{} && (len(n.items) <= leafHomes || depth == pathBits) {
		return n
	}
	for _, item := range n.items {
		half := &n.halves[side(item.path, depth)]
		*half = (*half).with(item, version, depth+1)
	}
	n.items = nil
	return n
}

func (n *homes) without(h home, version uint32, depth int) *homes {
	n = n.own(version)
	n.stored = n.stored.Minus(h.tally())
	if n.items != nil {
		n.items = slices.DeleteFunc(n.items, func(item home) bool { return item == h })
	} else {
		half := &n.halves[side(h.path, depth)]
		*half = (*half).without(h, version, depth+1)
	}
	if len(n.items) == 0 && n.halves == [2]*homes{} {
		return nil
	}
	return n
}

// descend returns the node of a path's first bits, or else the leaf above it, or nil.
func (n *homes) descend(path uint64, bits int) *homes {
	for depth := 0; n != nil && n.items == nil && depth < bits; depth++ {
		n = n.halves[side(path, depth)]
	}
	return n
}

func (n *homes) has(r record.Record) bool {
	path := pathOf(r)
	leaf := n.descend(path, pathBits)
	return leaf != nil && slices.ContainsFunc(leaf.items, func(h home) bool { return h.path == path && h.mover.id == string(r.ID()) })
}

// eachStored calls visit with the spots of the stored homes below n that are in a prefix.
func (n *homes) eachStored(prefix grid.Prefix, visit func(grid.Spot)) {
	if n == nil || n.stored.Count == 0 {
		return
	}
	for _, h := range n.items {
		if h.stored && prefix.Contains(h.spot.Cell()) {
			visit(h.spot)
		}
	}
	for _, half := range n.halves {
		half.eachStored(prefix, visit)
	}
}

// StoredTally returns the tally of the movers that a tiling's totals count in a prefix.
func (v *View) StoredTally(tiling string, prefix grid.Prefix) (tally tile.Tally) {
	n := v.homes[tiling].descend(pathOfCell(prefix.First()), prefix.Bits())
	if n != nil && n.items == nil {
		return n.stored
	}
	n.eachStored(prefix, func(spot grid.Spot) { tally = tally.Plus(tile.TallyOf(spot)) })
	return tally
}

// EachStored calls visit with the spot at which the tiling has each of those.
func (v *View) EachStored(tiling string, prefix grid.Prefix, visit func(grid.Spot)) {
	v.homes[tiling].descend(pathOfCell(prefix.First()), prefix.Bits()).eachStored(prefix, visit)
}
