package search

import (
	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/tile"
)

// places turns a shortlist's entries into resources. An entry is only a spot:
// its resources are among the members of the tile that holds it, its home.
type places struct {
	homes []home
	// ready places have their home in memory, and waiting ones need a round.
	ready, waiting []place
}

type place struct {
	spot grid.Spot
	home int32
	// first and end are its members in its home, once those have been looked for.
	first, end int32
}

type home struct {
	prefix   grid.Prefix
	searched int32
	slot     generation.Slot
	members  tile.Members
	// read is false while the members wait for the store.
	read, prefetched bool
}

// homesPerStep are compared in one step of work.
const homesPerStep = 16

func (p *places) reset() {
	p.homes = emptied(p.homes)
	p.ready, p.waiting = p.ready[:0], p.waiting[:0]
}

func (w *walk) addPlace(searched int, spot grid.Spot) {
	p := &w.places
	number := w.findHome(int32(searched), spot.Cell())
	added := place{spot: spot, home: int32(number)}
	if p.homes[number].read {
		p.ready = append(p.ready, added)
	} else {
		p.waiting = append(p.waiting, added)
	}
}

// findHome returns the number of the home of a cell, which it adds if it is new.
func (w *walk) findHome(searched int32, cell grid.Cell) int {
	p := &w.places
	for i := range p.homes {
		if h := &p.homes[i]; h.searched == searched && h.prefix.Contains(cell) {
			return i
		}
	}
	w.charge(len(p.homes) / homesPerStep)
	tiling := w.searched[searched].tiling
	number := tiling.Find(cell)
	h := home{prefix: tiling.Prefix(number), searched: searched, slot: tiling.MembersSlot(number)}
	h.members = w.cached(h.slot)
	// A list can outlive the places on it, and so name an empty tile.
	h.read = h.members != nil || tiling.Tiles[number].Count == 0
	w.trace(h.prefix)
	p.homes = append(p.homes, h)
	return len(p.homes) - 1
}

// offerWaitingPlaces reads the homes that places are waiting for, in one round, and offers those places.
func (w *walk) offerWaitingPlaces() {
	p := &w.places
	if len(p.waiting) == 0 {
		return
	}
	for _, h := range p.homes {
		if !h.read {
			w.toRead = append(w.toRead, h.slot)
		}
	}
	rows, ok := w.readRound()
	if !ok {
		return
	}
	for i := range p.homes {
		if h := &p.homes[i]; !h.read {
			h.members, h.read = rows[0], true
			rows = rows[1:]
		}
	}
	p.ready = append(p.ready, p.waiting...)
	p.waiting = p.waiting[:0]
	w.offerReadyPlaces()
}

// offerReadyPlaces goes over the places once for each step, so that each step's waits for memory overlap.
func (w *walk) offerReadyPlaces() {
	homes, ready := w.places.homes, w.places.ready
	w.places.ready = ready[:0]
	for i := range homes {
		if h := &homes[i]; h.read && !h.prefetched {
			h.prefetched = true
			w.prefetch(h.members.Front())
		}
	}
	for i := range ready {
		first, end := homes[ready[i].home].members.At(ready[i].spot)
		ready[i].first, ready[i].end = int32(first), int32(end)
	}
	for _, p := range ready {
		if p.first < p.end {
			w.prefetchRecord(homes[p.home].members.Record(int(p.first)))
		}
	}
	for _, p := range ready {
		h := &homes[p.home]
		for i := int(p.first); i < int(p.end); i++ {
			w.examine(1)
			w.offerStored(h.members.Record(i), h.members.Penalty(i))
		}
	}
}
