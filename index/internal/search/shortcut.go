package search

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/collect"
	"lbs/index/internal/match"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/tile"
)

// shortcut is how a collector can take a tile's members without their records. At most one field is set.
type shortcut struct {
	tabulator collect.Tabulator
	spotter   collect.Spotter
}

// shortcut returns the collector's, if the match needs only the members' spots.
func (w *walk) shortcut() (s shortcut) {
	if w.aggregator == nil || !w.IsSpatial() {
		return s
	}
	if t, ok := w.collector.(collect.Tabulator); ok && t.Tabulates() {
		return shortcut{tabulator: t}
	}
	s.spotter, _ = w.collector.(collect.Spotter)
	return s
}

// takeShortcut gives the collector a cached tile by its spots or its columns, or reports
// false if it cannot. The few members that those do not settle are offered one by one.
func (w *walk) takeShortcut(tiling *generation.Tiling, b generation.Branch, members tile.Members) bool {
	s := w.expansion.shortcut
	if s.tabulator == nil && s.spotter == nil {
		return false
	}
	if _, current := tiling.Totals(b).Tally(w.Now); !current {
		return false
	}
	w.prefetch(members.Front())
	var columns tile.Columns
	if s.tabulator != nil {
		number, _ := b.Tile()
		columns = w.reader.Columns(tiling, number, members)
		w.prefetch(columns)
	}
	whole := w.Covers(b.Prefix, w.Origin.ToPrefix(b.Prefix)) == match.All
	changed := w.changedSpots(b.Prefix)
	w.charge(len(changed))
	w.examine(members.Len())
	for first := 0; first < members.Len() && w.err == nil; first += tile.BlockMembers {
		var chosen uint64
		for i := first; i < min(first+tile.BlockMembers, members.Len()); i++ {
			penalty, spot := members.Penalty(i), members.Spot(i)
			coverage := match.All
			if !whole {
				coverage = w.CoversSpot(spot)
			}
			switch {
			case coverage == match.None || penalty > math.MaxFloat32:
			case coverage == match.Some || changed[spot]:
				w.offerStored(members.Record(i), penalty)
			case s.tabulator != nil:
				chosen |= 1 << (i - first)
			case !s.spotter.TakeSpot(spot):
				w.offerStored(members.Record(i), penalty)
			}
		}
		steps := 0
		if s.tabulator != nil {
			var block tile.Block
			block, columns = columns.Next()
			steps = s.tabulator.TakeBlock(block, chosen)
		}
		w.charge(steps)
	}
	return true
}

// changedSpots returns where in a prefix live changes have replaced stored resources, or nil for nowhere.
func (w *walk) changedSpots(prefix grid.Prefix) (spots map[grid.Spot]bool) {
	w.overlay.EachReplaced(prefix, func(spot grid.Spot) {
		if spots == nil {
			spots = map[grid.Spot]bool{}
		}
		spots[spot] = true
	})
	return spots
}
