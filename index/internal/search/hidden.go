package search

import (
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/tile"
)

// The match refuses each record of a category that is hidden from the caller. But a count takes most
// of the tiling of all categories without its records, so it takes out what the hidden tilings hold.

// findHidden moves the hidden tilings out of those to search.
func (w *walk) findHidden() {
	names := w.HiddenCategories()
	if len(names) == 0 {
		return
	}
	if w.AllCategories() {
		w.hidden = w.reader.AppendTilings(w.hidden, names)
		return
	}
	w.tilings = slices.DeleteFunc(w.tilings, func(tiling *generation.Tiling) bool {
		isHidden := names.Has(tiling.Name)
		if isHidden {
			w.hidden = append(w.hidden, tiling)
		}
		return isHidden
	})
}

// hasHiddenMembers reports whether the searched tiling has members of a hidden one that are not left out as movers.
func (w *walk) hasHiddenMembers(hidden *generation.Tiling) bool {
	stored, moved := w.countStored(hidden)
	return w.AllCategories() && stored > moved
}

// hiddenTally returns that of the hidden members in a prefix that nothing has replaced.
func (w *walk) hiddenTally(prefix grid.Prefix) (tally tile.Tally) {
	for _, tiling := range w.hidden {
		if !w.hasHiddenMembers(tiling) {
			continue
		}
		takeSpot := func(spot grid.Spot) { tally = tally.Plus(tile.TallyOf(spot)) }
		takeTotals := func(totals *tile.Totals) {
			whole, _ := totals.Tally(w.Now)
			tally = tally.Plus(whole)
		}
		w.eachOnSale(tiling, new(tiling.Root()), prefix, takeSpot, takeTotals)
		replaced, steps := w.overlay.Replaced(tiling.Name, prefix)
		w.charge(steps)
		tally = tally.Minus(replaced)
	}
	return tally
}

// eachHidden calls visit with the spot of each hidden member in a prefix, unless it is a mover's.
func (w *walk) eachHidden(prefix grid.Prefix, visit func(grid.Spot)) {
	for _, tiling := range w.hidden {
		if w.hasHiddenMembers(tiling) {
			w.eachOnSale(tiling, new(tiling.Root()), prefix, visit, nil)
		}
	}
}

// eachOnSale visits what a branch has on sale within a prefix. If takeTotals is set, it stands in for the spots of whole branches.
func (w *walk) eachOnSale(tiling *generation.Tiling, b *generation.Branch, prefix grid.Prefix, visit func(grid.Spot), takeTotals func(*tile.Totals)) {
	if b.Prefix.Last() < prefix.First() || prefix.Last() < b.Prefix.First() || b.Best > math.MaxFloat32 {
		return
	}
	w.charge(1)
	if takeTotals != nil && b.Prefix.Bits() >= prefix.Bits() {
		takeTotals(tiling.Totals(*b))
		return
	}
	number, isTile := b.Tile()
	if !isTile {
		halves := tiling.Halves(*b)
		w.eachOnSale(tiling, &halves[0], prefix, visit, takeTotals)
		w.eachOnSale(tiling, &halves[1], prefix, visit, takeTotals)
		return
	}
	members := w.readTile(tiling.MembersSlot(number))
	for i := range members.Len() {
		if spot := members.Spot(i); members.Penalty(i) <= math.MaxFloat32 && prefix.Contains(spot.Cell()) {
			visit(spot)
		}
	}
}
