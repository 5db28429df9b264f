package learn

import (
	"cmp"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/internal/people/ranking"
)

const (
	// A tile splits while its places have more than this many visitors between them.
	tileDemand = 256
	// A tile's list for everyone, and that for one segment, are no longer than these.
	tileListLength, segmentListLength = 96, 24
)

// findTiles covers the part of a prefix from one cell to another.
func (w *World) findTiles(prefix grid.Prefix, first, last grid.Cell) {
	if prefix.Last() < first || prefix.First() > last {
		return
	}
	if w.tileStarts == nil {
		w.tileStarts = []int32{0}
	}
	from := w.tileStarts[len(w.tileStarts)-1]
	to := int32(sort.Search(w.own, func(i int) bool { return w.All[i].Spot.Cell() > prefix.Last() }))
	crowded := len(w.visitorsOf.Span(from, to)) > tileDemand && !prefix.IsCell()
	if crowded || prefix.First() < first || prefix.Last() > last {
		low, high := prefix.Halves()
		w.findTiles(low, first, last)
		w.findTiles(high, first, last)
		return
	}
	w.Tiles = append(w.Tiles, prefix)
	w.tileStarts = append(w.tileStarts, to)
	w.tileLists = append(w.tileLists, nil)
}

// tileList ranks what a segment chooses in some visits, and next after them.
func (w *World) tileList(segment uint8, visits []visit) []ranking.Entry {
	counts := w.counts
	defer counts.reset()
	for _, v := range visits {
		if segment != 0 && w.segments[v.person] != segment {
			continue
		}
		history := w.histories[v.person]
		counts.vote(history[v.at].Place, v.person)
		if isStep(history, v.at) {
			counts.vote(history[v.at+1].Place, v.person)
		}
	}
	if segment != 0 {
		return w.shares(counts, segmentListLength)
	}
	return w.shares(counts, tileListLength)
}

// TileLists returns the lists of one of Tiles.
func (w *World) TileLists(tile int) *ranking.TileLists {
	if w.tileLists[tile] != nil {
		return w.tileLists[tile]
	}
	// A tally counts a person once only if their votes come together.
	visits := slices.Clone(w.visits.Span(w.tileStarts[tile], w.tileStarts[tile+1]))
	slices.SortFunc(visits, func(a, b visit) int { return cmp.Compare(a.person, b.person) })
	bySegment := new(ranking.TileLists)
	for segment := range bySegment {
		bySegment[segment] = w.tileList(uint8(segment), visits)
	}
	w.tileLists[tile] = bySegment
	return bySegment
}

// Tile returns the lists of the tile that holds a cell, or else of the nearest in order.
func (w *World) Tile(cell grid.Cell) *ranking.TileLists {
	return w.TileLists(sort.Search(len(w.Tiles)-1, func(i int) bool { return w.Tiles[i].Last() >= cell }))
}
