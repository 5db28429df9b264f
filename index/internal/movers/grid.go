package movers

import (
	"math"
	"slices"

	"lbs/grid"
)

// Node is a prefix of the grid. Only a holder of the table's lock may read it.
type Node struct {
	Prefix grid.Prefix
	// No penalty below is under Best, and no fleet below is missing from Fleets.
	Best   float32
	Fleets Fleets
	// A node has entries or halves, either of which may be nil.
	Entries []Entry
	Halves  [2]*Node

	parent *Node
}

// Entry is what a search needs of a mover to pass it by.
type Entry struct {
	Spot     grid.Spot
	Deadline int64
	Mover    *Mover
	Penalty  float32
	number   int32
	enrolled uint32
	fleet    uint8
	// Expires is true if its record has an expiry of its own.
	Expires bool
}

// A leaf splits when it is full, and two join when they have thinned well below
// that, so that a mover who goes to and fro does not cause both.
const (
	fullLeaf = 32
	thinPair = 12
)

// move brings a mover's entry to its position.
func (t *Table) move(m *Mover) {
	t.firstDeadline = min(t.firstDeadline, m.deadline)
	if m.leaf == nil {
		t.enter(m)
		return
	}
	entry := &m.leaf.Entries[m.slot]
	entry.Spot = m.point.Spot()
	entry.Deadline = m.deadline
	cell := entry.Spot.Cell()
	if m.leaf.Prefix.Contains(cell) {
		return
	}
	moved := *entry
	// Most steps are short, so the way up is shorter than the way down from the root. The nodes above already allow for the mover.
	above := t.leave(m)
	for !above.Prefix.Contains(cell) {
		above = above.parent
	}
	above.insert(moved, cell)
}

// enter puts a mover in the grid, unless it is sold out.
func (t *Table) enter(m *Mover) {
	if !m.listed.Record.Available() {
		return
	}
	t.firstDeadline = min(t.firstDeadline, m.deadline)
	t.insert(Entry{
		Spot: m.point.Spot(), Deadline: m.deadline, Mover: m, Penalty: m.listed.Penalty,
		number: m.number, enrolled: m.enrolled, fleet: m.fleet, Expires: m.listed.Record.Expires(),
	})
}

func newNode(prefix grid.Prefix, parent *Node) *Node {
	return &Node{Prefix: prefix, Best: float32(math.Inf(1)), parent: parent}
}

func (t *Table) insert(entry Entry) {
	if t.root == nil {
		t.root = newNode(grid.World, nil)
	}
	t.root.insert(entry, entry.Spot.Cell())
}

func (n *Node) isLeaf() bool { return n.Halves[0] == nil && n.Halves[1] == nil }

func (n *Node) insert(entry Entry, cell grid.Cell) {
	for {
		if entry.Penalty < n.Best {
			n.Best = entry.Penalty
		}
		n.Fleets |= 1 << entry.fleet
		if n.isLeaf() {
			if len(n.Entries) < fullLeaf || n.Prefix.IsCell() {
				n.hold(entry)
				return
			}
			n.split()
		}
		n = n.half(cell)
	}
}

func (n *Node) hold(entry Entry) {
	entry.Mover.leaf = n
	entry.Mover.slot = int32(len(n.Entries))
	n.Entries = append(n.Entries, entry)
}

// half returns the half that has a cell, which it adds if need be.
func (n *Node) half(cell grid.Cell) *Node {
	side := cell >> (grid.CellBits - 1 - n.Prefix.Bits()) & 1
	if n.Halves[side] == nil {
		n.Halves[side] = newNode(cell.Prefix(n.Prefix.Bits()+1), n)
	}
	return n.Halves[side]
}

func (n *Node) split() {
	for _, entry := range n.Entries {
		cell := entry.Spot.Cell()
		n.half(cell).insert(entry, cell)
	}
	n.Entries = nil
}

// leave takes a mover out of the grid, if it is there, and returns the leaf that is left in its place.
func (t *Table) leave(m *Mover) *Node {
	leaf := m.leaf
	if leaf == nil {
		return nil
	}
	m.leaf = nil
	last := len(leaf.Entries) - 1
	leaf.Entries[m.slot] = leaf.Entries[last]
	leaf.Entries[m.slot].Mover.slot = m.slot
	leaf.Entries[last] = Entry{}
	leaf.Entries = leaf.Entries[:last]
	if cap(leaf.Entries) > 4*max(last, fullLeaf) {
		// A crowd has left the cell.
		leaf.Entries = slices.Clone(leaf.Entries)
	}
	for leaf.parent != nil && len(leaf.Entries) <= thinPair && leaf.parent.joinHalves() {
		leaf = leaf.parent
	}
	return leaf
}

// joinHalves makes n a leaf if its halves are thin leaves, and reports whether it did.
func (n *Node) joinHalves() bool {
	entries := 0
	for _, half := range n.Halves {
		if half == nil {
			continue
		}
		entries += len(half.Entries)
		if !half.isLeaf() || entries > thinPair {
			return false
		}
	}
	halves := n.Halves
	*n = *newNode(n.Prefix, n.parent)
	for _, half := range halves {
		if half == nil {
			continue
		}
		for _, entry := range half.Entries {
			n.insert(entry, entry.Spot.Cell())
		}
	}
	return true
}

// Sweep takes the positions that have lapsed out of the grid, so that searches need not pass over them.
func (t *Table) Sweep(now int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now < t.firstDeadline {
		return
	}
	t.firstDeadline = Never
	for _, m := range t.appendLapsed(nil, t.root, now) {
		t.leave(m)
	}
}

// appendLapsed also brings firstDeadline down to those of the others.
func (t *Table) appendLapsed(lapsed []*Mover, n *Node, now int64) []*Mover {
	if n == nil {
		return lapsed
	}
	for i := range n.Entries {
		if entry := &n.Entries[i]; entry.Deadline <= now {
			lapsed = append(lapsed, entry.Mover)
		} else {
			t.firstDeadline = min(t.firstDeadline, entry.Deadline)
		}
	}
	for _, half := range n.Halves {
		lapsed = t.appendLapsed(lapsed, half, now)
	}
	return lapsed
}
