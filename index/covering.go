package index

import (
	"cmp"
	"context"

	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/index/resource"
)

// addCovering adds the condition that a resource's area or reach covers the caller.
func addCovering(q *Query, r *search.Request) error {
	if !q.Covering {
		return nil
	}
	if q.Unplaced {
		return resource.Invalid("lat", "is required with covering")
	}
	r.Conditions = append(r.Conditions, &match.Covering{Caller: q.Position, Meter: r.Meter})
	return nil
}

// lendingAreas returns use, made to lend a snapshot's areas to the match's covering while it runs.
func lendingAreas(ctx context.Context, covering *match.Covering, use func(*Snapshot) error) func(*Snapshot) error {
	return func(s *Snapshot) error {
		areas := s.AreasAround(ctx, covering.Caller, covering.Meter)
		covering.Areas = areas
		// A tracker keeps its match for long, which must not hold the snapshot in memory.
		defer func() { covering.Areas = nil }()
		searchErr := use(s)
		return cmp.Or(areas.Err, searchErr)
	}
}

// attachAreas gives some results their areas.
func (ix *Index) attachAreas(ctx context.Context, results []Result) error {
	meter := ix.newMeter()
	defer meter.Close()
	_, err := ix.catalogue.Read(ctx, func(s *Snapshot) error {
		for i := range results {
			r := &results[i]
			area, err := s.AreaOf(ctx, string(r.record.ID()))
			meter.Charge(len(area)) // It is written as text.
			if err := cmp.Or(err, meter.Check(ctx)); err != nil {
				return err
			}
			r.record = r.record.WithArea(area)
		}
		return nil
	})
	return err
}
