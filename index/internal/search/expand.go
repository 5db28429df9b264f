package search

import (
	"math"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/summary"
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
// A prefix in which nothing can match is never queued. In a district that has a
// summary (districts.go), members are queued one by one in the place of tiles.

// expansion is the state of that search.
type expansion struct {
	queue queue[node]
	// liveTilings is the tilings being searched, as a mask for the overlay's nodes.
	liveTilings uint64
}

// node is something that the search has yet to look at. Its kind says which fields are set.
type node struct {
	kind nodeKind
	// number is that of a member of the district, or of a value in the column of its order.
	number int32

	tiling   *generation.Tiling
	stored   *generation.Branch
	district *district
	live     *overlay.Node
}

type nodeKind uint8

const (
	storedPrefix nodeKind = iota // tiling and stored, and district within one that has been entered
	roughPrefix                  // tiling and stored, queued by a rough bound
	livePrefix                   // live
	oneMember                    // district and number
	restInOrder                  // district and number: the members with that value or a later one
)

const (
	// fewToQueue members are queued sooner one by one than by halving their prefix.
	fewToQueue = 32
	// fewToTrim members are left to be ruled out one by one, if they come up.
	fewToTrim = 128
	// queuedInOrder members are taken from the column of an order at a time.
	queuedInOrder = 4
)

// expand searches the overlay, and each tiling whose shortlist has not proven the answer.
func (w *walk) expand() {
	e := &w.expansion
	w.startBatch()
	w.queueRoots()
	for e.queue.hasWithin(w.wants.Limit) {
		switch n := e.queue.pop(); n.kind {
		case storedPrefix:
			w.openStored(n.tiling, n.stored, n.district)
		case roughPrefix:
			w.queueStored(n.tiling, n.stored, nil)
		case livePrefix:
			w.openLive(n.live)
		case oneMember:
			w.addRun(n.district.runOf(int(n.number)))
		case restInOrder:
			w.queueInOrder(n.district, int(n.number))
		}
	}
	w.offerWaitingRuns()
}

func (w *walk) queueRoots() {
	w.stats.Proven = true
	for i := range w.searched {
		s := &w.searched[i]
		if w.proves(&s.list) {
			continue
		}
		w.stats.Proven = false
		if w.aggregator != nil {
			w.gatherIn(s.tiling, &s.root, match.Some, nil)
		} else {
			w.queueAroundCaller(s.tiling, &s.root)
		}
	}
	if root := w.overlay.Root(); root != nil {
		w.expansion.liveTilings = w.liveTilings()
		w.queueLive(root)
	}
}

// queueAroundCaller goes straight down to the caller's district. Most of the
// halves that it passes never come up, so a rough bound is enough for them.
func (w *walk) queueAroundCaller(tiling *generation.Tiling, b *generation.Branch) {
	cell := w.Origin.Cell()
	for _, isTile := b.Tile(); !isTile && tiling.District(b) == nil; _, isTile = b.Tile() {
		own, other := tiling.HalvesAt(b, cell)
		if cost, wanted := w.boundAt(w.Origin.ToEdge(own.Prefix.Bits()), other.Best); wanted {
			w.expansion.queue.push(cost, node{kind: roughPrefix, tiling: tiling, stored: other})
		}
		b = own
	}
	w.queueStored(tiling, b, nil)
}

// queueStored queues a prefix of a tiling, unless nothing in it is wanted.
func (w *walk) queueStored(tiling *generation.Tiling, b *generation.Branch, d *district) {
	if b.Best == quality.Hidden {
		return // Nothing in it is on sale.
	}
	var totals *tile.Totals
	if w.Measure != nil {
		totals = tiling.Totals(*b)
	}
	if cost, coverage := w.boundIn(b.Prefix, b.Best, totals); coverage != match.None {
		w.expansion.queue.push(cost, node{kind: storedPrefix, tiling: tiling, stored: b, district: d})
	}
}

// openStored queues the halves of a prefix, or goes on to its members. d is nil outside a summarised district.
func (w *walk) openStored(tiling *generation.Tiling, b *generation.Branch, d *district) {
	if d == nil {
		d = w.enter(tiling, b)
		if d != nil && d.chosen == (summary.Set{}) {
			w.leave()
			return
		}
		if d != nil && w.orderOf(d) != nil {
			w.trim(d, b)
			w.queueChangedCalendars(d)
			w.queueInOrder(d, 0)
			return
		}
	}
	_, isTile := b.Tile()
	switch {
	case d != nil && (isTile || d.chosen.CountBetween(d.Range(b)) <= fewToQueue):
		w.queueMembers(d, b)
	case isTile:
		w.addTile(tiling, b)
	default:
		halves := tiling.Halves(*b)
		w.queueStored(tiling, &halves[0], d)
		w.queueStored(tiling, &halves[1], d)
	}
}

// queueMembers queues the chosen members of a branch.
func (w *walk) queueMembers(d *district, b *generation.Branch) {
	least := 0.0
	if w.Measure != nil {
		least, _ = w.boundIn(b.Prefix, b.Best, d.Tiling.Totals(*b))
	}
	// Touch the members first, so that their waits for memory overlap.
	for i := range d.chosen.Between(d.Range(b)) {
		w.fetched += byte(d.view.Members[i].Spot)
	}
	for i := range d.chosen.Between(d.Range(b)) {
		w.queueMember(d, i, least)
	}
}

// queueMember queues a member that is known to cost at least so much, and reports whether it is wanted.
func (w *walk) queueMember(d *district, member int, least float64) bool {
	w.charge(1)
	m := &d.view.Members[member]
	cost, wanted := w.boundAt(w.Origin.ToSpot(m.Spot), m.Penalty)
	// An order by a measure would visit every member outside the query's area, so those are left out here.
	if !wanted || w.Measure != nil && len(w.Conditions) > 0 && w.CoversSpot(m.Spot) == match.None {
		return false
	}
	w.expansion.queue.push(max(cost, least), node{kind: oneMember, district: d, number: int32(member)})
	return true
}

// orderOf returns the column whose keys bound the measures of a district's members, or nil.
func (w *walk) orderOf(d *district) *summary.Column {
	if w.Measure == nil {
		return nil
	}
	return d.view.Column(w.Measure.Source())
}

// trim rules out the larger parts of a branch that are outside the query's area, since a column is in no order of place.
func (w *walk) trim(d *district, b *generation.Branch) {
	if _, isTile := b.Tile(); isTile || d.chosen.CountBetween(d.Range(b)) <= fewToTrim {
		return
	}
	halves := d.Tiling.Halves(*b)
	for i := range halves {
		switch w.Covers(halves[i].Prefix, w.Origin.ToPrefix(halves[i].Prefix)) {
		case match.None:
			d.chosen.RemoveBetween(d.Range(&halves[i]))
		case match.Some:
			w.trim(d, &halves[i])
		}
	}
}

// queueInOrder queues a few members from that column, from a value on, and then the rest as one node.
func (w *walk) queueInOrder(d *district, value int) {
	column := w.orderOf(d)
	for queued := 0; value < column.Len(); value++ {
		least := float64(column.Key(value))
		if least > w.wants.Limit {
			return
		}
		if queued >= queuedInOrder {
			w.expansion.queue.push(least, node{kind: restInOrder, district: d, number: int32(value)})
			return
		}
		for _, member := range column.Members(value) {
			if d.chosen.Has(int(member)) && w.queueMember(d, int(member), least) {
				queued++
			}
		}
	}
}

// queueChangedCalendars queues the members with live changes to their nights, for which a column made from calendars is out of date.
func (w *walk) queueChangedCalendars(d *district) {
	if !w.Measure.Source().ReadsCalendars {
		return
	}
	w.overlay.EachWithNights(d.Prefix, func(spot grid.Spot) {
		w.charge(1)
		for i := range d.chosen.Between(d.membersAt(spot)) {
			w.queueMember(d, i, 0)
		}
	})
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
	// Touch the items first, so that their waits for memory overlap.
	for _, item := range live.Items {
		w.fetched += byte(item.Spot) + byte(item.Names())
	}
	for _, item := range live.Items {
		if item.Names()&w.expansion.liveTilings == 0 {
			continue
		}
		if _, wanted := w.boundAt(w.Origin.ToSpot(item.Spot), item.Penalty); wanted && w.HasTiling(item.Tiling) {
			w.offerLive(item)
		}
	}
}
