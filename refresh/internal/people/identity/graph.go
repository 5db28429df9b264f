// Package identity merges ids that were seen together into people. Its steps work in
// memory on a part of the ids, and no result depends on the order of the input.
package identity

import (
	"math/bits"

	"lbs/internal/people/journal"
	"lbs/refresh/internal/people/lists"
)

// Graph is ids and the links between them. A node is an index into its keys.
type Graph struct {
	keys []journal.Key
	// slots is a hash table of nodes plus one. A Go map would take three times the memory.
	slots []int32
	links [][2]int32
}

// NewGraph returns an empty graph with room for so many links.
func NewGraph(links int) *Graph {
	return &Graph{links: make([][2]int32, 0, links), slots: make([]int32, 1024)}
}

// slot returns the slot of the first key with that hash which is accepted, or else an empty one.
func (g *Graph) slot(hash uint64, accept func(journal.Key) bool) *int32 {
	for i := int(hash >> (64 - bits.TrailingZeros(uint(len(g.slots))))); ; i = (i + 1) & (len(g.slots) - 1) {
		if g.slots[i] == 0 || accept(g.keys[g.slots[i]-1]) {
			return &g.slots[i]
		}
	}
}

// scatter spreads keys that arrive in order, which would otherwise crowd one end of a small table.
func scatter(hash uint64) uint64 { return bits.ReverseBytes64(hash) }

func (g *Graph) slotOf(key journal.Key) *int32 {
	return g.slot(scatter(key.Hash()), func(other journal.Key) bool { return other == key })
}

// find returns the node of a key, or -1.
func (g *Graph) find(key journal.Key) int32 { return *g.slotOf(key) - 1 }

// findHash returns the node whose key starts with a hash, or -1.
func (g *Graph) findHash(hash uint64) int32 {
	return *g.slot(scatter(hash), func(other journal.Key) bool { return other.Hash() == hash }) - 1
}

func (g *Graph) node(key journal.Key) int32 {
	if len(g.keys) >= len(g.slots)/3*2 {
		g.slots = make([]int32, 2*len(g.slots))
		for node, known := range g.keys {
			*g.slot(scatter(known.Hash()), func(journal.Key) bool { return false }) = int32(node) + 1
		}
	}
	slot := g.slotOf(key)
	if *slot == 0 {
		g.keys = append(g.keys, key)
		*slot = int32(len(g.keys))
	}
	return *slot - 1
}

// Link records that some ids were seen together, and appends their nodes.
func (g *Graph) Link(nodes []int32, ids []journal.Key) []int32 {
	start := len(nodes)
	for _, id := range ids {
		node := g.node(id)
		for _, other := range nodes[start:] {
			g.links = append(g.links, [2]int32{other, node})
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// Keys returns the ids by node.
func (g *Graph) Keys() []journal.Key { return g.keys }

// neighbours lists each node's neighbours of a sort.
func (g *Graph) neighbours(want func(from, to int32) bool) lists.ByNumber[int32] {
	return lists.Group(len(g.keys), func(yield func(from, to int32)) {
		for _, link := range g.links {
			if want(link[0], link[1]) {
				yield(link[0], link[1])
			}
			if want(link[1], link[0]) {
				yield(link[1], link[0])
			}
		}
	})
}
