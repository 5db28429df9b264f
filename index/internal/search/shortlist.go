package search

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/tile"
)

// A tile's shortlist holds the nearest and the best places as seen from the
// tile's centre, and says below what cost it is complete. The caller stands
// close to that centre, so the answer is usually on the list:
//
//  1. Read the shortlist of the caller's tile in each tiling.
//  2. Queue its entries by their least cost from the caller's exact position.
//  3. Take them cheapest first and offer the resources at each (places.go),
//     until the next entry cannot beat the k-th result.
//  4. If the list's bound shows that nothing unlisted can either, the answer is
//     proven, and expansion leaves that tiling out.

// shortlist is a tile's list, with what the proof needs.
type shortlist struct {
	entries                 tile.Shortlist
	nearestBound, bestBound float32
	// offCentre is at least the caller's distance to the tile's centre.
	offCentre float64
}

// listEntry is a place on the shortlist of a searched tiling.
type listEntry struct {
	spot     grid.Spot
	searched int
}

const (
	// spareResults are fetched along with the first k, to save a round when
	// some of those have changed.
	spareResults = 4
	// proofSlack in metres covers rounding in the triangle inequality.
	proofSlack = 1
	// planeMargin widens the flat map on which a list's entries are measured.
	planeMargin = 1.1
	// hopelessSample resources are examined before the lists are given up.
	hopelessSample = 16
	// maxShortlists are worth reading. With more tilings, each gives few of the results, and its own tile is cheaper than its list.
	maxShortlists = 8
	// choosyOneIn is the share of resources below which the lists run out of matches.
	choosyOneIn = 12
)

// rescoreShortlistOfAll tries one list in the place of many: that of all categories. If it proves the answer, no tiling is left to search.
func (w *walk) rescoreShortlistOfAll() {
	all, members := w.reader.Tiling(generation.All), 0
	for i := range w.searched {
		members += w.searched[i].root.Len()
	}
	if root := all.Root(); members*choosyOneIn < root.Len() {
		return
	}
	searched, wanted := w.searched, w.Wanted
	w.searched = []searchedTiling{{tiling: all}}
	w.Wanted = func(c *match.Candidate) bool {
		return w.HasTiling(idpage.TilingOf(string(c.Record.Category()))) && (wanted == nil || wanted(c))
	}
	w.rescoreShortlists()
	if w.proves(&w.searched[0].list) {
		searched = emptied(searched)
	}
	w.searched, w.Wanted = searched, wanted
}

func (w *walk) rescoreShortlists() {
	w.readShortlists()
	if w.err != nil {
		return
	}
	for number := range w.searched {
		w.queueEntries(number)
	}
	// Without conditions most places become results, so one round reads just
	// enough tiles. If that falls short, the next reads all that could help.
	enough := w.wants.Lacking + spareResults
	if len(w.Conditions) > 0 || w.After != nil || w.MinDistance > 0 {
		enough = math.MaxInt
	}
	for w.entries.hasWithin(w.wants.Limit) {
		if w.isHopeless() {
			w.dropShortlists()
			return
		}
		w.offerNextPlaces()
		if waiting := len(w.places.waiting); waiting > 0 && w.found()+waiting >= enough {
			w.offerWaitingPlaces()
			enough = math.MaxInt
		}
	}
	w.offerWaitingPlaces()
}

func (w *walk) found() int { return w.K - w.wants.Lacking }

func (w *walk) readShortlists() {
	for i := range w.searched {
		s := &w.searched[i]
		number := s.tiling.Find(w.Origin.Cell())
		slot := w.reader.ShortlistSlot(s.tiling, number)
		own := &s.tiling.Tiles[number]
		s.list = shortlist{entries: w.cached(slot), nearestBound: own.NearestBound, bestBound: own.BestBound}
		if s.list.entries == nil {
			w.toRead = append(w.toRead, slot)
		}
		w.prefetch(s.list.entries)
		s.list.offCentre = w.Origin.Distance(s.tiling.Prefix(number).Centre()) + proofSlack
	}
	if len(w.toRead) == 0 {
		return
	}
	rows, ok := w.readRound()
	if !ok {
		return
	}
	for i := range w.searched {
		if list := &w.searched[i].list; list.entries == nil {
			list.entries = rows[0]
			rows = rows[1:]
		}
	}
}

// queueEntries puts in the queue the entries of a searched tiling's list that could be part of a proven answer.
func (w *walk) queueEntries(searched int) {
	list := &w.searched[searched].list
	count, bound := list.entries.Nearest(), float64(list.nearestBound)
	if w.Best {
		count, bound = list.entries.Len(), max(bound, float64(list.bestBound))
	}
	// An answer that needs a dearer entry is not proven, and expansion will find it.
	dearest := bound - list.offCentre
	if w.Best && !math.IsInf(w.Radius, 1) {
		// The radius alone may prove this one, whatever its results cost.
		dearest = math.Inf(1)
	}
	plane, isFlat := w.Origin.Plane(planeMargin * (bound + list.offCentre))
	for i := range count {
		entry := list.entries.Entry(i)
		var distance float64
		if isFlat {
			distance = plane.ToSpot(entry.Spot)
		} else {
			distance = w.Origin.ToSpot(entry.Spot)
		}
		if cost := w.Least(distance, entry.Penalty); cost <= dearest && distance <= w.Radius {
			w.entries.push(cost, listEntry{entry.Spot, searched})
		}
	}
}

// offerNextPlaces takes as many entries as there are results lacking, and
// offers those whose tiles are cached. The rest wait for a round.
func (w *walk) offerNextPlaces() {
	for count := max(1, w.wants.Lacking-len(w.places.waiting)); count > 0 && w.entries.hasWithin(w.wants.Limit); count-- {
		entry := w.entries.pop()
		w.addPlace(entry.searched, entry.spot)
	}
	w.offerReadyPlaces()
}

// isHopeless reports whether the conditions have let so little through that the
// lists will run out, and expansion would only go over them again.
func (w *walk) isHopeless() bool {
	examined := w.stats.Examined
	return len(w.Conditions) > 0 && math.IsInf(w.Radius, 1) && examined >= hopelessSample && w.found() < min(w.K, examined/choosyOneIn)
}

// dropShortlists forgets lists that were not rescored to their end, so that they prove nothing.
func (w *walk) dropShortlists() {
	for i := range w.searched {
		w.searched[i].list = shortlist{}
	}
}

// proves reports whether nothing off a list can be wanted. What is unlisted
// costs at least the bound from the tile's centre, and so at least the bound
// less offCentre from the caller.
func (w *walk) proves(list *shortlist) bool {
	if list.entries == nil {
		return false
	}
	clears := func(cost float64, bound float32) bool {
		return cost+list.offCentre < float64(bound) || bound > math.MaxFloat32
	}
	// A cost is never below its distance, so the nearest list can prove either sort.
	return clears(min(w.wants.Limit, w.Radius), list.nearestBound) || w.Best && clears(w.wants.Limit, list.bestBound)
}
