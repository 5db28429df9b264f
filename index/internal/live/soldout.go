package live

import (
	"context"

	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/index/internal/search"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// stepsPerLook is the work of seeing whether one resource is sold out.
const stepsPerLook = 4

// SoldOut returns, in no order, the sold-out resources that a request would admit if they were on sale.
// Their records are made to look so.
func (s *Snapshot) SoldOut(ctx context.Context, request *search.Request) (found []match.Candidate, err error) {
	judge := func(r record.Record) {
		var candidate match.Candidate
		if request.Admits(s.Overlay.Movers.AsFound(r).With(true, r.Popularity()), &candidate) {
			found = append(found, candidate)
		}
	}
	// A mover may be in the area though its tile is not.
	moved := s.Overlay.Movers.SoldOut()
	request.Meter.Charge(len(s.Overlay.Movers.Movers()))
	for _, r := range moved {
		judge(r)
	}
	for _, id := range s.Overlay.IDs() {
		request.Meter.Charge(stepsPerLook)
		if item := overlay.Find(&s.Overlay, id); item != nil && item.Exists && !item.Available && moved[id] == nil {
			judge(item.Record)
		}
	}
	all := s.Reader.Tiling(generation.All)
	if all == nil {
		return found, nil
	}
	err = s.Reader.EachTile(ctx, all, tilesWithSoldOut(all, &request.Match), func(_ int, members tile.Members) error {
		for i := range members.Len() {
			if r := members.Record(i); !r.Available() && overlay.Find(&s.Overlay, r.ID()) == nil && moved[string(r.ID())] == nil {
				judge(r)
			}
		}
		request.Meter.Charge(stepsPerLook * members.Len())
		return request.Meter.Check(ctx)
	})
	return found, err
}

// tilesWithSoldOut returns the tiles in a match's area that have more members than are available.
func tilesWithSoldOut(tiling *generation.Tiling, m *match.Match) (numbers []int) {
	for i := range tiling.Tiles {
		entry := &tiling.Tiles[i]
		if entry.Totals.Available() < entry.Count && m.Covers(entry.Prefix, 0) != match.None {
			numbers = append(numbers, i)
		}
	}
	return numbers
}
