package search

import (
	"slices"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/index/internal/textindex"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/tile"
	"lbs/internal/text/words"
)

// A typed query is a best-first search of the postings of its words, so that it
// reads only the tiles in which they occur:
//
//  1. The finder gives regions: prefixes in which all the words have postings.
//     Queue them by the least that a match there can cost.
//  2. Take the cheapest region or place. A region opens into smaller regions or
//     into candidate places, and those are queued in turn.
//  3. For a place, look in the tile that holds it, and offer the resources that
//     are there: test each against all the conditions, the typed text included,
//     and give those that match to the collector, which keeps the results.
//  4. Stop when all that is queued costs more than the collector's limit.
//
// Whatever lacks a page of postings or a tile is set aside, until one round
// reads them all. Live changes have an index of their own, which is asked last.
//
// A famous place counts as nearer than it is, so step 4 may stop short of it. Those
// with the typed name have a term of their own, for a second search that goes farther.

// textSearch is the state of that search.
type textSearch struct {
	finder  textindex.Finder
	live    overlay.Typed
	regions queue[textindex.Region]
	places  queue[postings.Place]
	// leastPenalty is the lowest quality penalty in the tilings being searched. Postings know of no quality.
	leastPenalty float32
	// seen are the places that have been taken, since several terms can have the same one.
	seen map[postings.Place]struct{}

	// batch is the lookups to make next, and found the members that they find.
	batch []lookup
	found []foundMember
	// These wait for the next round.
	lackingTiles []lookup
	lackingPages []textindex.Region
}

// lookup is a place to look for in one tile.
type lookup struct {
	place postings.Place
	slot  generation.Slot
	// members is nil until the tile has been fetched.
	members tile.Members
}

// foundMember is the numbers of a lookup in the batch, and of a member of its tile that is at its place.
type foundMember struct{ lookup, member int }

const (
	// postingsPerStep converts the finder's work to the meter's.
	postingsPerStep = 16
	// minBatch lookups are made together, so that their waits for memory overlap.
	minBatch = 3
	// firstRoundRows is how many missing pages and tiles the first round reads, beyond one for each result.
	firstRoundRows = 24
	// maxKeptSeen is the most places for which the next search keeps the set. A larger one is slow to clear.
	maxKeptSeen = 256
)

func (t *textSearch) reset() {
	t.finder.Reset(nil)
	t.regions.reset()
	t.places.reset()
	t.batch = emptied(t.batch)
	t.lackingTiles = t.lackingTiles[:0]
	t.lackingPages = t.lackingPages[:0]
	if len(t.seen) > maxKeptSeen {
		t.seen = nil
	}
	clear(t.seen)
}

func (t *textSearch) hasWithin(limit float64) bool {
	return t.regions.hasWithin(limit) || t.places.hasWithin(limit)
}

// missingRows returns how many pages and tiles the next round would read.
func (t *textSearch) missingRows() int { return len(t.finder.Missing) + len(t.lackingTiles) }

// hasPostings reports whether the query has typed text, and the generation's postings cover all that it searches.
func (w *walk) hasPostings() bool {
	if w.Text == nil || w.reader.Postings.Len() == 0 && len(w.searched) > 0 {
		return false
	}
	// A refresh with other settings may have come between the query's check and its search.
	return slices.Equal(w.Text.Attributes.Extra, w.reader.Searched)
}

// fameCounts reports whether some matches may cost less than their distance.
func (w *walk) fameCounts() bool { return w.FavoursFame() && w.byDistance() && !w.Strict }

// searchText offers the stored resources that may match a query, and then the live ones.
func (w *walk) searchText(query *words.Query) {
	t := &w.text
	if t.seen == nil {
		t.seen = map[postings.Place]struct{}{}
	}
	defer t.reset()
	t.finder.Reset(w.reader)
	t.leastPenalty = quality.Hidden
	for _, s := range w.searched {
		t.leastPenalty = min(t.leastPenalty, s.tiling.Root().Best)
	}
	w.searchStoredText(query)
	w.stats.CacheHits += t.finder.Hits
	w.searchLiveText(query)
}

func (w *walk) searchLiveText(query *words.Query) {
	if w.overlay.Root() == nil || w.err != nil {
		return
	}
	reach := overlay.Reach{
		From: w.Position.Cell(),
		HasPrefix: func(prefix grid.Prefix) bool {
			_, coverage := w.boundIn(prefix, 0, nil)
			return coverage != match.None
		},
		HasSpot: func(spot grid.Spot) bool {
			_, wanted := w.boundAt(w.Origin.ToSpot(spot), 0)
			return wanted
		},
	}
	w.text.live.Each(w.overlay, query, w.Text.Attributes, reach, func(item *overlay.Item) {
		w.examine(1)
		if w.HasTiling(item.Tiling) {
			w.offerLive(item)
		}
	})
}

func (w *walk) searchStoredText(query *words.Query) {
	if len(w.searched) == 0 {
		return
	}
	t := &w.text
	roots, planned := t.finder.Plan(query, w.tilings)
	for !planned && w.err == nil {
		w.readAndResume()
		roots, planned = t.finder.Plan(query, w.tilings)
	}
	w.charge(t.finder.Work() / postingsPerStep)
	w.queueRegions(roots)
	roundRows := min(firstRoundRows+w.wants.Lacking, maxRoundTiles)
	for {
		for t.hasWithin(w.wants.Limit) && t.missingRows() < roundRows {
			w.takeCheapest()
		}
		w.lookUpBatch()
		if t.missingRows() == 0 || w.err != nil {
			return
		}
		// Later rounds are larger, unless this one reads just a few pages.
		if len(t.lackingTiles) > 0 || len(t.finder.Missing) >= roundRows {
			roundRows = min(roundGrowth*roundRows, maxRoundTiles)
		}
		w.readAndResume()
	}
}

// takeCheapest opens the next region, or adds the next place to the batch, whichever may cost less.
func (w *walk) takeCheapest() {
	t := &w.text
	if t.regions.hasWithin(t.places.leastCost()) {
		w.openRegion(*t.regions.pop())
		return
	}
	w.addLookups(*t.places.pop())
	if len(t.batch) < max(minBatch, w.wants.Lacking) {
		return
	}
	w.lookUpBatch()
}

// withLooseness adds the penalty of an inexact match to a cost, if the order counts it.
func (w *walk) withLooseness(cost float64, looseness float32) float64 {
	if w.Strict {
		return cost
	}
	return cost + float64(looseness)
}

func (w *walk) queueRegions(regions []textindex.Region) {
	for _, region := range regions {
		if cost, coverage := w.boundIn(region.Prefix, w.text.leastPenalty, nil); coverage != match.None {
			w.text.regions.push(w.withLooseness(cost, region.Looseness), region)
		}
	}
}

// openRegion queues the halves or the candidate places of a region, or sets it aside if it lacks pages.
func (w *walk) openRegion(region textindex.Region) {
	t := &w.text
	halves, candidates, ok := t.finder.Open(region)
	w.charge(t.finder.Work()/postingsPerStep + len(candidates))
	if !ok {
		t.lackingPages = append(t.lackingPages, region)
	}
	w.queueRegions(halves)
	for _, c := range candidates {
		leastDistance := w.Origin.ToSpot(c.Place.Centre()) - postings.Slack
		cost, wanted := w.boundAt(leastDistance, t.leastPenalty)
		// An order by something other than distance has bounds only for prefixes.
		if wanted && w.Measure != nil {
			cost, wanted = w.boundInCellOf(c.Place)
		}
		cost = w.withLooseness(cost, c.Looseness)
		if wanted && cost <= w.wants.Limit {
			t.places.push(cost, c.Place)
		}
	}
}

// boundInCellOf returns the least cost in a place's cell, and whether anything there can be wanted.
func (w *walk) boundInCellOf(place postings.Place) (leastCost float64, wanted bool) {
	cost, coverage := w.boundIn(place.Cell().Prefix(grid.CellBits), w.text.leastPenalty, nil)
	return cost, coverage != match.None
}

// readAndResume reads the missing pages and tiles in one round, and goes on with what waited for them.
func (w *walk) readAndResume() {
	t := &w.text
	pageCount := len(t.finder.Missing)
	w.stats.CacheMisses += pageCount
	w.toRead = append(w.toRead, t.finder.Missing...)
	for _, l := range t.lackingTiles {
		w.toRead = append(w.toRead, l.slot)
	}
	rows, ok := w.readRound()
	if !ok {
		return
	}
	pages, tiles := rows[:pageCount], rows[pageCount:]
	t.finder.Hold(pages)
	for i, l := range t.lackingTiles {
		// An empty tile has no row.
		if tiles[i] != nil {
			l.members = tiles[i]
			t.batch = append(t.batch, l)
		}
	}
	t.lackingTiles = t.lackingTiles[:0]
	w.queueRegions(t.lackingPages)
	t.lackingPages = t.lackingPages[:0]
	w.lookUpBatch()
}
