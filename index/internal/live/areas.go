package live

import (
	"context"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index/internal/movers"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/area"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
)

// usualRuns of covers lie under one point's prefixes.
const usualRuns = 12

// EachAreaAt calls visit once with the id of each resource of a category whose area or reach covers a
// point, even if it is sold out or has expired. visit must not keep the id.
//
// A mover's reach lies around its newest position, and lapses with that or a sell-out. That of the asker, who may be nil, does not count.
func (s *Snapshot) EachAreaAt(ctx context.Context, tiling string, p grid.Point, asker []byte, visit func(id []byte)) error {
	view := &s.Overlay.Movers
	fleets := view.ReachingFleets(tiling)
	if fleets == 0 {
		return s.eachListedAreaAt(ctx, tiling, p, visit)
	}
	view.EachReaching(fleets, p, func(m *movers.Listing) {
		if m.ID != string(asker) && finds(tiling, m.Tiling) && !m.Area.Contains(p) {
			visit(m.Record.ID())
		}
	})
	return s.eachListedAreaAt(ctx, tiling, p, func(id []byte) {
		if covered, moves := view.Covered(string(id)); !moves || covered.Polygons().Contains(p) {
			visit(id)
		}
	})
}

// eachListedAreaAt goes by the catalogue's positions.
func (s *Snapshot) eachListedAreaAt(ctx context.Context, tiling string, p grid.Point, visit func(id []byte)) error {
	s.Overlay.EachAreaNear(p, func(item *overlay.Item, sure bool) {
		if finds(tiling, item.Tiling) && (sure || item.Area.Contains(p)) {
			visit(item.Record.ID())
		}
	})
	runs, err := s.Reader.AppendCovers(ctx, make([]area.Run, 0, usualRuns), p)
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i].Each(grid.World, func(c area.Candidate) bool {
			if !finds(tiling, c.Tiling) || overlay.Find(&s.Overlay, c.ID) != nil {
				return true
			}
			var stored shape.Area
			if !c.Sure {
				stored, err = s.Reader.Area(ctx, c.Home, c.ID)
			}
			if c.Sure || stored.Contains(p) {
				visit(c.ID)
			}
			return err == nil
		})
	}
	return err
}

// finds reports whether a search of one tiling finds the resources of another.
func finds[Name string | []byte](wanted string, tiling Name) bool {
	if wanted == generation.All || wanted == string(tiling) {
		return true
	}
	// Only a longer name can be a path with that part.
	if len(tiling) <= len(wanted) {
		return false
	}
	for name := range category.Names(string(tiling)) {
		if name == wanted {
			return true
		}
	}
	return false
}

// AreaOf returns all that an id covers, or nil. It holds on to part of the cache.
func (s *Snapshot) AreaOf(ctx context.Context, id string) (shape.Area, error) {
	if covered, moves := s.Overlay.Movers.Covered(id); moves {
		return covered, nil
	}
	if item := overlay.Find(&s.Overlay, id); item != nil {
		return item.Area, nil
	}
	locators, err := s.Reader.Locate(ctx, []string{id})
	if err != nil || !locators[0].HasArea {
		return nil, err
	}
	return s.Reader.Area(ctx, locators[0].Spot.Cell(), []byte(id))
}
