package search

import (
	"lbs/internal/layout/generation"
	"lbs/internal/layout/tile"
)

// batch is the members that are about to be offered. They are not offered one
// by one, so that the waits for memory, or for the store, overlap. That can only
// make the search look at more, never miss a result.
type batch struct {
	// ready runs have their tile in memory. Those of waiting ones stand in walk.toRead, in order.
	ready, waiting []run
	// readyMembers is how many the ready runs have.
	readyMembers int
	// roundTiles is how many missing tiles the next round reads.
	roundTiles int
}

// run is the members of one tile from first up to end: all of them, or one.
type run struct {
	slot       generation.Slot
	first, end int32
	members    tile.Members
}

const (
	// Rounds grow, so that a long search takes few of them.
	firstRoundTiles = 8
	roundGrowth     = 4
	maxRoundTiles   = 256
	// maxReadyMembers is about four tiles, and maxReadyRuns as many waits for memory as can overlap.
	maxReadyMembers = 80
	maxReadyRuns    = 16
)

func (b *batch) reset() {
	b.ready, b.waiting, b.readyMembers = emptied(b.ready), b.waiting[:0], 0
}

func (w *walk) startBatch() {
	w.batch.roundTiles = firstRoundTiles
	if w.wants.Lacking == 0 {
		// The limit will hardly fall, so all that remains is worth reading at once.
		w.batch.roundTiles = maxRoundTiles
	}
}

// addTile adds all the members of a branch that is a tile.
func (w *walk) addTile(tiling *generation.Tiling, b *generation.Branch) {
	number, _ := b.Tile()
	w.trace(b.Prefix)
	if w.summaries.wanted {
		if d := tiling.DistrictAt(b.Prefix.First()); d != nil {
			w.reader.NoteRead(d, b.Len())
		}
	}
	w.addRun(run{slot: tiling.MembersSlot(number), end: int32(b.Len())})
}

// addRun adds to the batch, and offers the part of that which is then full.
func (w *walk) addRun(r run) {
	b := &w.batch
	if r.members = w.cached(r.slot); r.members == nil {
		b.waiting, w.toRead = append(b.waiting, r), append(w.toRead, r.slot)
		if len(b.waiting) >= b.roundTiles {
			w.offerWaitingRuns()
			b.roundTiles = min(roundGrowth*b.roundTiles, maxRoundTiles)
		}
		return
	}
	b.ready = append(b.ready, r)
	b.readyMembers += int(r.end - r.first)
	isFull := len(b.ready) >= maxReadyRuns
	if w.aggregator == nil {
		// These may fill the list. Its limit then falls, and spares the tiles that would come next.
		isFull = b.readyMembers >= w.wants.Lacking
	}
	if isFull || b.readyMembers >= maxReadyMembers {
		w.offerReadyRuns()
	}
}

// offerReadyRuns goes over the runs once for each step, so that each step's waits for memory overlap.
func (w *walk) offerReadyRuns() {
	b := &w.batch
	for i := range b.ready {
		w.prefetch(b.ready[i].members.Entries(int(b.ready[i].first), int(b.ready[i].end)))
	}
	for i := range b.ready {
		if r := &b.ready[i]; r.end == r.first+1 && int(r.first) < r.members.Len() {
			w.prefetchRecord(r.members.Record(int(r.first)))
		}
	}
	for i := range b.ready {
		r := &b.ready[i]
		w.offerMembers(r.members, int(r.first), min(int(r.end), r.members.Len()))
	}
	b.ready, b.readyMembers = emptied(b.ready), 0
}

// offerWaitingRuns reads the tiles that the cache lacked, in one round, and offers the whole batch.
func (w *walk) offerWaitingRuns() {
	b := &w.batch
	if len(b.waiting) > 0 {
		rows, _ := w.readRound()
		for i := 0; i < len(b.waiting) && w.err == nil; i++ {
			r := b.waiting[i]
			r.members = rows[i]
			b.ready = append(b.ready, r)
		}
		b.waiting = b.waiting[:0]
	}
	w.offerReadyRuns()
}
