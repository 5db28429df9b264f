package movers

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/movelog"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

var depot = grid.MustPoint(31.2, 121.4)

func listings(count int, position func(i int) grid.Point) []Listing {
	all := make([]Listing, count)
	for i := range all {
		r := resource.Resource{ID: fmt.Sprint("c", i), Category: "courier", Position: position(i)}
		all[i] = Listing{ID: r.ID, Record: record.Append(nil, &r), Tiling: r.Category, Spot: r.Position.Spot(), Stored: true}
	}
	return all
}

func apply(table *Table, positions []movelog.Position, resolved []*Mover) {
	table.Resolve(positions, resolved)
	table.Apply(positions, resolved, idpage.Version{}, nil)
}

// census checks the nodes below n, and counts them and their entries.
func census(t *testing.T, n *Node) (nodes, entries int) {
	if n == nil {
		return 0, 0
	}
	for slot, entry := range n.Entries {
		if m := entry.Mover; m.leaf != n || int(m.slot) != slot || entry.Spot != m.point.Spot() || !n.Prefix.Contains(m.point.Cell()) {
			t.Fatalf("%s is misplaced in %v", m.id, n.Prefix)
		}
	}
	lowNodes, lowEntries := census(t, n.Halves[0])
	highNodes, highEntries := census(t, n.Halves[1])
	return 1 + lowNodes + highNodes, len(n.Entries) + lowEntries + highEntries
}

func TestTheGridShrinksBehindAFleetThatMovesOn(t *testing.T) {
	const fleet = 500
	random := rand.New(rand.NewPCG(1, 2))
	var table Table
	table.Update(View{}, listings(fleet, func(int) grid.Point { return depot }), nil, nil)
	positions := make([]movelog.Position, fleet)
	for round := range int64(100) {
		city := depot.Move(360*random.Float64(), 2e7*random.Float64())
		for i := range positions {
			point := city.Move(360*random.Float64(), 5000*random.Float64())
			positions[i] = movelog.Position{ID: fmt.Append(nil, "c", i), Point: point, Time: round, Arrived: 1, TTL: time.Duration(1 + i)}
		}
		apply(&table, positions, make([]*Mover, fleet))
		if nodes, entries := census(t, table.root); entries != fleet || nodes > fleet/2 {
			t.Fatalf("after %d cities there are %d entries in %d nodes", round, entries, nodes)
		}
	}
	table.Sweep(101)
	if _, entries := census(t, table.root); entries != fleet-100 {
		t.Errorf("a sweep left %d entries", entries)
	}
}

func TestAViewKeepsItsMoversAsOthersComeAndGo(t *testing.T) {
	all := listings(300, func(i int) grid.Point { return depot.Move(float64(i), float64(i%3*i)) })
	var table Table
	early := table.Update(View{}, all[:200], nil, nil)
	changes := all[200:]
	for _, gone := range all[:100] {
		changes = append(changes, Listing{ID: gone.ID})
	}
	late := table.Update(early, changes, nil, nil)
	for first, view := range map[int]View{0: early, 100: late} {
		for bits := range grid.CellBits + 1 {
			prefix := depot.Cell().Prefix(bits)
			var want tile.Tally
			for i, listed := range all {
				has := first <= i && i < first+200
				if view.Has(listed.Record) != has {
					t.Fatalf("the view from %d is wrong about %s", first, listed.ID)
				}
				if has && prefix.Contains(listed.Spot.Cell()) {
					want = want.Plus(tile.TallyOf(listed.Spot))
				}
			}
			if got := view.StoredTally("courier", prefix); got != want {
				t.Fatalf("the view from %d tallies %v in %v, want %v", first, got, prefix, want)
			}
		}
	}
}
