package search

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/summary"
)

// A count or a cluster wants every match and has no limit, so it goes through
// the directory in order, and takes each part in the cheapest way that settles it:
//
//  1. A prefix in which everything matches, by its totals.
//  2. The members of a district that are sure to match, by its summary.
//  3. The rest, by their records.

// gathering is a district whose members are being sorted out.
type gathering struct {
	*district
	// sure members match if they have neither expired nor changed. Only their records can tell of the unsure.
	sure, unsure summary.Set
}

// fewToGather members are sorted out sooner by their spots than by halving their prefix.
const fewToGather = 48

// gatherIn gives the collector the stored matches in a branch. above is the
// coverage of the prefix above it, and g is nil outside a summarised district.
func (w *walk) gatherIn(tiling *generation.Tiling, b *generation.Branch, above match.Coverage, g *gathering) {
	if b.Best > math.MaxFloat32 || w.wants.Limit < 0 {
		return
	}
	w.charge(1)
	coverage := above
	if above != match.All {
		nearest := 0.0
		if w.HasRing() {
			nearest = w.Origin.ToPrefix(b.Prefix)
		}
		coverage = w.Covers(b.Prefix, nearest)
	}
	if coverage == match.None || coverage == match.All && w.takeByTotals(tiling, b) {
		return
	}
	if g == nil {
		if d := w.enter(tiling, b); d != nil {
			w.gatherDistrict(d, coverage)
			return
		}
	}
	w.gatherBelow(tiling, b, coverage, g)
}

// gatherBelow goes on to the halves of a branch, or to its members.
func (w *walk) gatherBelow(tiling *generation.Tiling, b *generation.Branch, coverage match.Coverage, g *gathering) {
	_, isTile := b.Tile()
	switch {
	case g != nil && (isTile || w.gainsNothingByHalves(g, b, coverage)):
		w.sortOut(g, b, coverage)
	case isTile:
		w.addTile(tiling, b)
	default:
		halves := tiling.Halves(*b)
		w.gatherIn(tiling, &halves[0], coverage, g)
		w.gatherIn(tiling, &halves[1], coverage, g)
	}
}

func (w *walk) gainsNothingByHalves(g *gathering, b *generation.Branch, coverage match.Coverage) bool {
	if coverage == match.All && !w.aggregator.TakesTotals(b.Prefix.First().Prefix(grid.CellBits)) {
		return true
	}
	return g.chosen.CountBetween(g.Range(b)) <= fewToGather
}

// takeByTotals adds a whole prefix to a count or a cluster without reading its
// tiles. Everything in it must match. It reports false if the tiles are needed after all.
func (w *walk) takeByTotals(tiling *generation.Tiling, b *generation.Branch) bool {
	if !w.aggregator.TakesTotals(b.Prefix) {
		return false
	}
	totals := tiling.Totals(*b)
	stored, noneExpired := totals.Tally(w.Now)
	if !noneExpired || !w.settlesRepeats(b.Prefix, totals) {
		return false
	}
	// A resource that has changed since is counted where the overlay has it.
	replaced, steps := w.overlay.Replaced(tiling.Name, b.Prefix)
	w.charge(steps)
	taken := w.aggregator.TakeAll(stored.Minus(replaced).Minus(w.hiddenTally(b.Prefix)))
	w.updateWants()
	return taken
}

// sortOut adds the chosen members of a branch to the sure or the unsure, unless their spots rule them out.
func (w *walk) sortOut(g *gathering, b *generation.Branch, coverage match.Coverage) {
	first, end := g.Range(b)
	if coverage == match.All {
		g.sure.AddBetween(&g.chosen, first, end)
		return
	}
	w.SortOutBySpots(g.view.Members, &g.chosen, first, end, &g.sure, &g.unsure)
	w.charge(g.chosen.CountBetween(first, end))
}

func (w *walk) gatherDistrict(d *district, coverage match.Coverage) {
	defer w.leave()
	g := &w.gathering
	*g = gathering{district: d}
	w.gatherBelow(d.Tiling, &d.Branch, coverage, g)
	if g.sure != (summary.Set{}) {
		w.doubtExpired(g, &d.Branch)
		w.doubtReplaced(g)
		if w.reader.HasJoins() {
			w.dropRepeats(g)
		}
		left := w.aggregator.TakeMembers(&d.view, &g.sure)
		g.unsure.Unite(&left)
		w.updateWants()
		w.charge(d.view.Steps)
	}
	for i := range g.unsure.Between(0, d.Len()) {
		w.addRun(d.runOf(i))
	}
}

// doubt leaves a sure member to its record.
func (g *gathering) doubt(member int) {
	if g.sure.Has(member) {
		g.sure.Remove(member)
		g.unsure.Add(member)
	}
}

// doubtExpired doubts the members of each tile of a branch in which something may have expired.
func (w *walk) doubtExpired(g *gathering, b *generation.Branch) {
	if _, noneExpired := g.Tiling.Totals(*b).Tally(w.Now); noneExpired || b.Best > math.MaxFloat32 {
		return
	}
	if _, isTile := b.Tile(); isTile {
		for i := range g.sure.Between(g.Range(b)) {
			g.doubt(i)
		}
		return
	}
	halves := g.Tiling.Halves(*b)
	w.doubtExpired(g, &halves[0])
	w.doubtExpired(g, &halves[1])
}

// doubtReplaced drops the members that a live change or a position has replaced, or that are
// hidden. Only their spots are known, so where several members share one it doubts them all.
func (w *walk) doubtReplaced(g *gathering) {
	doubtAt := func(spot grid.Spot) {
		w.charge(1)
		first, end := g.membersAt(spot)
		if end == first+1 {
			g.sure.Remove(first)
			return
		}
		for i := first; i < end; i++ {
			g.doubt(i)
		}
	}
	w.overlay.EachReplaced(g.Tiling.Name, g.Prefix, doubtAt)
	w.overlay.Movers.EachStored(g.Tiling.Name, g.Prefix, doubtAt)
	w.eachHidden(g.Prefix, doubtAt)
}
