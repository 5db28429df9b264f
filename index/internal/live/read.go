package live

import (
	"context"

	"lbs/grid"
	"lbs/index/internal/overlay"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Search passes a request's results, in order, to use, which must not keep the slice.
func (s *Snapshot) Search(ctx context.Context, request *search.Request, use func([]search.Hit)) (search.Stats, error) {
	return search.Run(ctx, s.Reader, &s.Overlay, request, use)
}

// Records returns the record of each id as a search would see it, or nil where there is no such resource.
func (s *Snapshot) Records(ctx context.Context, ids []string) ([]record.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	state, err := s.lookupRecords(ctx, ids)
	if err != nil {
		return nil, err
	}
	records := make([]record.Record, len(ids))
	for i, id := range ids {
		records[i] = s.Overlay.Movers.AsFound(state[id].Record)
	}
	return records, nil
}

func (s *Snapshot) lookupRecords(ctx context.Context, ids []string) (items, error) {
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	return s.lookup(ctx, wanted)
}

// Get returns the resources that exist among some ids, sold out and expired ones too, and their etags.
func (s *Snapshot) Get(ctx context.Context, ids ...string) (found map[string]resource.Resource, etags map[string]string, err error) {
	state, err := s.lookupRecords(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	found, etags = make(map[string]resource.Resource, len(ids)), make(map[string]string, len(ids))
	for id, item := range state {
		if item.Record != nil {
			found[id] = s.Shown(s.Overlay.Movers.AtPosition(item.Whole())).Resource()
			etags[id] = item.ETag()
		}
	}
	return found, etags, nil
}

// Each calls visit with every resource, sold out and expired ones too.
func (s *Snapshot) Each(ctx context.Context, visit func(resource.Resource) error) error {
	if all := s.Reader.Tiling(generation.All); all != nil {
		withArea := s.Reader.AreaRestorer(ctx)
		// A reader of its own keeps the pass from emptying the cache.
		err := s.Reader.Uncached().EachTile(ctx, all, all.Span(0, grid.World.Last()), func(_ int, members tile.Members) error {
			for i := range members.Len() {
				if overlay.Find(&s.Overlay, members.Record(i).ID()) != nil {
					continue
				}
				whole, err := withArea(members.Spot(i), members.Record(i))
				if err != nil {
					return err
				}
				if err := visit(s.Overlay.Movers.AtPosition(whole).Resource()); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, id := range s.Overlay.IDs() {
		if item := overlay.Find(&s.Overlay, id); item != nil && item.Exists {
			if err := visit(s.Overlay.Movers.AtPosition(item.Whole()).Resource()); err != nil {
				return err
			}
		}
	}
	return nil
}
