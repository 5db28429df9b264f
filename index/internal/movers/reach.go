package movers

import (
	"math"
	"time"

	"lbs/grid"
	"lbs/grid/shape"
)

// ReachM returns how far from its position a mover may cover a point, or false if none covers any.
func (v *View) ReachM() (metres float64, covers bool) {
	if v.anyArea {
		return math.Inf(1), true
	}
	return v.reachM, v.anyReach
}

// reaches reports whether m has a reach that counts now. That is while it is on sale, until its position lapses.
func (m *Mover) reaches() bool {
	return m.leaf != nil && m.listed.Record.ReachM() >= 0 && m.deadline > time.Now().UnixNano()
}

// Covered returns all that an id covers now, if it is a mover: its polygons, and its reach around its newest position.
func (v *View) Covered(id string) (_ shape.Area, moves bool) {
	if !v.anyReach {
		return nil, false
	}
	v.table.mu.RLock()
	defer v.table.mu.RUnlock()
	switch m := v.table.byID[id]; {
	case m == nil:
		return nil, false
	case m.reaches():
		return append(shape.Circle(m.point, m.listed.Record.ReachM()), m.listed.Area...), true
	default:
		return m.listed.Area, true
	}
}

// ReachingFleets returns the fleets that a tiling's name finds, or none if no mover has a reach.
func (v *View) ReachingFleets(tiling string) Fleets {
	if !v.anyReach {
		return 0
	}
	return v.named[tiling]
}

// EachReaching calls visit, under the table's lock, with each mover of some fleets whose reach covers a point.
func (v *View) EachReaching(fleets Fleets, p grid.Point, visit func(*Listing)) {
	g := v.Open()
	defer g.Close()
	origin := grid.NewOrigin(p)
	var walk func(*Node)
	walk = func(n *Node) {
		if n == nil || n.Fleets&fleets == 0 || origin.ToPrefix(n.Prefix) > v.reachM {
			return
		}
		for i := range n.Entries {
			entry := &n.Entries[i]
			if m := entry.Mover; g.Shows(entry, fleets) && grid.Distance(p, m.point) <= m.listed.Record.ReachM() && m.reaches() {
				visit(&m.listed)
			}
		}
		walk(n.Halves[0])
		walk(n.Halves[1])
	}
	walk(g.Root())
}
