package search

import (
	"math"
	"slices"

	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// digestSearch is the state of an expansion by districts. A choosy filter must pass
// over a thousand resources to find ten, so it crosses whole districts by
// their digests, and reads only the members that might match.
type digestSearch struct {
	inUse bool
	// numbers are those of one digest's members that pass the prefilter.
	numbers []uint16
	// batch has come up in the queue, and is about to be offered.
	batch      []batchedMember
	undigested []undigested
}

// choosyOneIn is the share of resources below which shortlists run out of matches.
const choosyOneIn = 12

// member names one member of a tile.
type member struct {
	slot   generation.Slot
	number int32
}

type batchedMember struct {
	member
	members tile.Members
	record  record.Record
}

// undigested is a district whose tiles stand in walk.toRead, from an index on.
type undigested struct {
	tiling   *generation.Tiling
	district generation.District
	from     int
}

func (s *digestSearch) reset() {
	s.batch, s.undigested = emptied(s.batch), emptied(s.undigested)
}

func (w *walk) hasPrefilter() bool { return w.Prefilter != record.Prefilter{} }

// digestsCanFilter reports whether a digest would turn any member away.
func (w *walk) digestsCanFilter() bool { return w.hasPrefilter() || w.Marks != nil }

// isChoosy reports whether the digests around the caller show that the shortlists are not worth reading.
func (w *walk) isChoosy() bool {
	if !w.digestsCanFilter() || !math.IsInf(w.Radius, 1) {
		return false
	}
	passing, all := 0, 0
	for i := range w.searched {
		s := &w.searched[i]
		if district, ok := s.tiling.DistrictOf(s.own); ok {
			digest := w.reader.CachedDigest(s.tiling, district)
			passing += len(w.filterDigest(digest))
			all += digest.Len()
		}
	}
	return passing < all/choosyOneIn
}

func (w *walk) filterDigest(digest tile.Digest) []uint16 {
	w.digests.numbers = digest.Select(w.digests.numbers, &w.Prefilter, w.Marks)
	return w.digests.numbers
}

// openDistrict queues the members that pass the prefilter, or else asks for all the district's tiles.
func (w *walk) openDistrict(tiling *generation.Tiling, district generation.District) {
	digest := w.reader.CachedDigest(tiling, district)
	if digest == nil {
		w.wantDistrict(tiling, district)
		return
	}
	w.stats.CacheHits++
	w.examine(digest.Len())
	for _, i := range w.filterDigest(digest) {
		m := digest.At(int(i))
		if cost, ok := w.boundAt(w.Origin.ToSpot(m.Spot), m.Penalty); ok {
			slot := tiling.MembersSlot(int(district.First) + int(m.Tile))
			w.expansion.queue.push(cost, node{kind: digestMember, member: member{slot, int32(m.Member)}})
		}
	}
}

func (w *walk) wantDistrict(tiling *generation.Tiling, district generation.District) {
	w.digests.undigested = append(w.digests.undigested, undigested{tiling, district, len(w.toRead)})
	for number := district.First; number < district.End; number++ {
		slot := tiling.MembersSlot(int(number))
		w.toRead = append(w.toRead, slot)
		if w.reader.Lacks(slot) {
			w.stats.CacheMisses++
		}
	}
}

// offerDigestMembers goes over the members once for each step, so that each step's waits for memory overlap.
func (w *walk) offerDigestMembers() {
	batch := w.digests.batch
	for i := range batch {
		batch[i].members = w.cached(batch[i].slot)
	}
	for i := range batch {
		if m := &batch[i]; m.members != nil {
			m.record = m.members.Record(int(m.number))
		}
	}
	for i := range batch {
		w.prefetchRecord(batch[i].record)
	}
	for i := range batch {
		if m := &batch[i]; m.members != nil {
			w.offerStored(m.record, m.members.Penalty(int(m.number)))
		} else if !slices.Contains(w.toRead, m.slot) {
			w.toRead = append(w.toRead, m.slot)
		}
	}
	w.digests.batch = emptied(batch)
}

// makeMissingDigests gives the cache the digests that were missing, from the rows of walk.toRead.
func (w *walk) makeMissingDigests(rows [][]byte) {
	for _, u := range w.digests.undigested {
		w.reader.Digest(u.tiling, u.district, rows[u.from:][:u.district.End-u.district.First])
	}
	w.digests.undigested = emptied(w.digests.undigested)
}
