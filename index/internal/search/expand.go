package search

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/tile"
)

// Expansion is a best-first search of two trees of prefixes at once: the
// directory of the stored tiles, and the overlay of live changes.
//
//  1. Queue each tree's root by the least that anything in it can cost.
//  2. Take the cheapest node. Queue the two halves of a prefix, or offer the
//     resources of a tile: test each against the conditions, and give those that
//     match to the collector, which keeps the results.
//  3. Stop when the cheapest node costs more than the collector's limit. For a
//     list that is the cost of its k-th result; a count has none.
//
// A prefix in which nothing can match is never queued. Tiles are not offered
// one by one but in batches, so that the waits for memory, or for the store,
// overlap. That can only make the search look at more, never miss a result.

// expansion is the state of that search.
type expansion struct {
	queue queue[node]
	// cachedTiles are the next batch to offer. Tiles that the cache lacks wait in walk.toRead.
	cachedTiles []cachedTile
	// liveTilings is the tilings being searched, as a mask for the overlay's nodes.
	liveTilings uint64
	shortcut    shortcut
}

type cachedTile struct {
	slot    generation.Slot
	members tile.Members
}

// node is something that the search has yet to look at. Its kind says which fields are set.
type node struct {
	kind nodeKind

	tiling *generation.Tiling
	stored generation.Branch
	live   *overlay.Node
	member member
}

type nodeKind uint8

const (
	storedPrefix nodeKind = iota // tiling and stored
	livePrefix                   // live
	digestMember                 // member: one resource, which a digest says may pass the filter
)

const (
	// How many missing tiles one round reads. Rounds grow, so that a long search takes few of them.
	firstRoundTiles = 8
	roundGrowth     = 4
	maxRoundTiles   = 256
	// cachedTilesPerBatch are gathered before their members are offered.
	cachedTilesPerBatch = 4
)

func (e *expansion) reset() {
	e.queue.reset()
	e.cachedTiles = emptied(e.cachedTiles)
	e.shortcut = shortcut{}
}

// expand searches the overlay, and each tiling whose shortlist has not proven the answer.
func (w *walk) expand() {
	e := &w.expansion
	e.shortcut = w.shortcut()
	w.digests.inUse = w.byDistance() && w.digestsCanFilter() && w.wants.Lacking > 0
	w.queueRoots()
	roundTiles := firstRoundTiles
	if w.wants.Lacking == 0 {
		// The limit will hardly fall, so all that remains is worth reading at once.
		roundTiles = maxRoundTiles
	}
	for e.queue.hasWithin(w.wants.Limit) {
		switch n := e.queue.pop(); n.kind {
		case storedPrefix:
			w.openStored(n.tiling, n.stored)
		case livePrefix:
			w.openLive(n.live)
		case digestMember:
			w.digests.batch = append(w.digests.batch, batchedMember{member: n.member})
		}
		if len(w.digests.batch) >= max(1, w.wants.Lacking) {
			w.offerDigestMembers()
		}
		if len(e.cachedTiles) >= cachedTilesPerBatch {
			w.offerCachedTiles()
		}
		if len(w.toRead) >= roundTiles {
			w.offerMissingTiles()
			roundTiles = min(roundGrowth*roundTiles, maxRoundTiles)
		}
	}
	// Offer the batches that never filled up.
	w.offerCachedTiles()
	w.offerDigestMembers()
	w.offerMissingTiles()
}

func (w *walk) queueRoots() {
	w.stats.Proven = true
	for i := range w.searched {
		s := &w.searched[i]
		if !w.proves(&s.list) {
			w.stats.Proven = false
			w.queueStored(s.tiling, s.tiling.Root())
		}
	}
	if root := w.overlay.Root(); root != nil {
		w.expansion.liveTilings = w.liveTilings()
		w.queueLive(root)
	}
}

// queueStored queues a prefix of a tiling, unless nothing in it is wanted or its totals settle it.
func (w *walk) queueStored(tiling *generation.Tiling, b generation.Branch) {
	var totals *tile.Totals
	if !w.byDistance() {
		totals = tiling.Totals(b)
	}
	cost, coverage := w.boundIn(b.Prefix, b.Best, totals)
	if coverage == match.None {
		return
	}
	if coverage == match.All && w.takeByTotals(tiling, b.Prefix, totals) {
		return
	}
	w.expansion.queue.push(cost, node{kind: storedPrefix, tiling: tiling, stored: b})
}

// takeByTotals adds a whole prefix to a count or a cluster without reading its
// tiles. Everything in it must match. It reports false if the tiles are needed after all.
func (w *walk) takeByTotals(tiling *generation.Tiling, prefix grid.Prefix, totals *tile.Totals) bool {
	if w.aggregator == nil || !w.aggregator.TakesTotals(prefix) {
		return false
	}
	stored, noneExpired := totals.Tally(w.Now)
	if !noneExpired {
		return false
	}
	// A resource that has changed since is counted where the overlay has it.
	replaced, steps := w.overlay.Replaced(tiling.Name, prefix)
	w.charge(steps)
	taken := w.aggregator.TakeAll(stored.Minus(replaced))
	w.updateWants()
	return taken
}

// openStored queues the halves of a prefix or, if it is a tile, adds it to a batch.
// A search by digests stops halving sooner, at a district (digests.go).
func (w *walk) openStored(tiling *generation.Tiling, b generation.Branch) {
	if w.digests.inUse {
		if district, ok := tiling.District(b); ok {
			w.trace(b.Prefix)
			w.openDistrict(tiling, district)
			return
		}
	}
	number, isTile := b.Tile()
	if !isTile {
		for _, half := range tiling.Halves(b) {
			w.queueStored(tiling, half)
		}
		return
	}
	w.trace(b.Prefix)
	slot := tiling.MembersSlot(number)
	members := w.cached(slot)
	if members == nil {
		w.toRead = append(w.toRead, slot)
		return
	}
	// Counts and clusters can often take a tile without reading its records (shortcut.go).
	if taken := w.takeShortcut(tiling, b, members); !taken {
		w.expansion.cachedTiles = append(w.expansion.cachedTiles, cachedTile{slot, members})
	}
}

func (w *walk) offerCachedTiles() {
	batch := w.expansion.cachedTiles
	for _, t := range batch {
		w.prefetch(t.members.Front())
	}
	for _, t := range batch {
		w.offerTile(t.slot, t.members)
	}
	w.expansion.cachedTiles = emptied(batch)
}

// offerMissingTiles reads the tiles that the cache lacked, in one round, and offers their members.
func (w *walk) offerMissingTiles() {
	slots := w.toRead
	if len(slots) == 0 {
		return
	}
	rows, ok := w.readRound()
	if !ok {
		return
	}
	for i, row := range rows {
		w.offerTile(slots[i], row)
	}
	w.makeMissingDigests(rows)
}

func (w *walk) liveTilings() (mask uint64) {
	if w.AllCategories() {
		return math.MaxUint64
	}
	for _, name := range w.Tilings {
		mask |= overlay.Mask(name)
	}
	return mask
}

// queueLive queues a prefix of the overlay, unless nothing in it is wanted.
func (w *walk) queueLive(live *overlay.Node) {
	if live == nil || live.Tilings&w.expansion.liveTilings == 0 {
		return
	}
	if cost, coverage := w.boundIn(live.Prefix, live.Best, nil); coverage != match.None {
		w.expansion.queue.push(cost, node{kind: livePrefix, live: live})
	}
}

// openLive queues the halves of a prefix of the overlay, and offers the resources that it holds itself.
func (w *walk) openLive(live *overlay.Node) {
	for _, half := range live.Halves {
		w.queueLive(half)
	}
	w.examine(len(live.Items))
	for _, item := range live.Items {
		if _, wanted := w.boundAt(w.Origin.ToSpot(item.Spot), item.Penalty); wanted && w.HasTiling(item.Tiling) {
			w.offerLive(item)
		}
	}
}
