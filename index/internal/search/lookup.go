package search

import (
	"lbs/internal/layout/postings"
)

// addLookups adds a candidate place to the batch, once for each tiling, unless it has come up before.
func (w *walk) addLookups(place postings.Place) {
	t := &w.text
	known := len(t.seen)
	t.seen[place] = struct{}{}
	if len(t.seen) == known {
		return
	}
	for i := range w.searched {
		tiling := w.searched[i].tiling
		number := tiling.Find(place.Cell())
		w.trace(tiling.Prefix(number))
		t.batch = append(t.batch, lookup{place: place, slot: tiling.MembersSlot(number)})
	}
}

// lookUpBatch offers the resources at the batch's places, and empties it.
// It goes over the batch once for each step, so that each step's waits for memory overlap.
func (w *walk) lookUpBatch() {
	t := &w.text
	for i := range t.batch {
		if t.batch[i].members == nil {
			w.fetchTile(&t.batch[i])
		}
	}
	for i := range t.batch {
		w.prefetch(t.batch[i].members.Front())
	}
	t.found = t.found[:0]
	for i := range t.batch {
		w.findMembers(i)
	}
	for _, f := range t.found {
		r := t.batch[f.lookup].members.Record(f.member)
		w.prefetch(r[:min(len(r), ordinaryRecordBytes)])
	}
	takenBefore := w.taken
	for _, f := range t.found {
		w.offerMembers(t.batch[f.lookup].members, f.member, f.member+1)
	}
	places, matches := len(t.batch)/len(w.searched), w.taken-takenBefore
	t.finder.Failed(max(0, places-matches))
	t.batch = emptied(t.batch)
}

// fetchTile gives a lookup its tile from the cache, or else sets it aside for the next round.
func (w *walk) fetchTile(l *lookup) {
	w.charge(stepsPerResource)
	l.members = w.cached(l.slot)
	if l.members != nil {
		return
	}
	if _, wanted := w.boundInCellOf(l.place); wanted {
		w.text.lackingTiles = append(w.text.lackingTiles, *l)
	}
}

// findMembers lists the members that are at a lookup's place. A tile's members are ordered from west to east.
func (w *walk) findMembers(number int) {
	t := &w.text
	members := t.batch[number].members
	southWest, northEast := t.batch[number].place.Corners()
	first, _ := members.At(southWest)
	i := first
	for ; i < members.Len() && members.Spot(i) <= northEast; i++ {
		if north := uint32(members.Spot(i)); uint32(southWest) <= north && north <= uint32(northEast) {
			t.found = append(t.found, foundMember{number, i})
		}
	}
	w.charge((i - first) / postingsPerStep)
}
