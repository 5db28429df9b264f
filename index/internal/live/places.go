package live

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"lbs/index/internal/overlay"
	"lbs/internal/layout/record"
)

// A joined record has a link to each other record of its place, which says where
// that is and whether it is on sale. A search relies on those links, so a write
// that outdates one brings the whole place into the overlay, with new links.
// A record stays in its place until it is deleted, or a refresh parts it.

// lookupToChange is lookup for ids that are about to change. It adds the other records of their places.
func (s *Snapshot) lookupToChange(ctx context.Context, wanted map[string]bool) (items, error) {
	if !s.Reader.HasJoins() {
		return s.lookup(ctx, wanted)
	}
	state, err := s.lookupRecords(ctx, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return nil, err
	}
	var others []string
	for _, item := range state {
		others = append(others, item.Place().OtherIDs()...)
	}
	more, err := s.lookupRecords(ctx, others)
	maps.Copy(state, more)
	return state, err
}

// relink adds to some changed items all those of their places whose links they outdate.
func (s *Snapshot) relink(known, changed items) {
	if !s.Reader.HasJoins() {
		return
	}
	for _, id := range slices.Collect(maps.Keys(changed)) {
		old := known[id].Place()
		if old == nil {
			continue
		}
		var (
			joined []*overlay.Item
			links  []record.Link
		)
		for _, member := range slices.Insert(old.OtherIDs(), old.Rank(), id) {
			if item := cmp.Or(changed[member], known[member]); item.Place() != nil {
				joined = append(joined, item)
				links = append(links, record.Link{ID: []byte(member), Tiling: []byte(item.Tiling), Spot: item.Spot, Until: item.Record.OnSaleUntil()})
			}
		}
		for rank, item := range joined {
			var place record.Place
			if len(joined) > 1 {
				place = record.NewPlace(links, rank, old.Score())
			}
			if !bytes.Equal(place, item.Place()) {
				relinked := *item
				relinked.Record = item.Record.In(place)
				relinked.Penalty = s.Reader.Quality.Penalty(item.Record)
				changed[item.ID] = &relinked
			}
		}
	}
}

// Shown returns a record as an answer has it.
func (s *Snapshot) Shown(r record.Record) record.Record {
	return r.Shown(s.settings.PrivateCategories.Finds)
}
