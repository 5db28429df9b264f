package index

import (
	"context"
	"time"

	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// judgedAtOnce is how many resources of an export share one look at the calendars.
const judgedAtOnce = 256

// EachMatching calls visit with every resource of a snapshot that meets a query's conditions,
// even if it is sold out or has expired. It reads them all, and has no work limit.
func (ix *Index) EachMatching(ctx context.Context, s *Snapshot, q Query, visit func(resource.Resource) error) error {
	request := search.Request{Meter: ix.newMeter()}
	_, _, err := ix.matchAll(ctx, &q, &request)
	request.Meter.Close()
	if err != nil {
		return err
	}
	var waiting []resource.Resource
	flush := func() error {
		admitted, err := ix.judge(ctx, &request.Match, waiting)
		for i := 0; i < len(admitted) && err == nil; i++ {
			err = visit(admitted[i])
		}
		waiting = waiting[:0]
		return err
	}
	err = s.Each(ctx, func(r resource.Resource) error {
		waiting = append(waiting, r)
		if len(waiting) < judgedAtOnce {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// judge returns the resources that a match would admit if they were on sale.
func (ix *Index) judge(ctx context.Context, m *match.Match, resources []resource.Resource) (admitted []resource.Resource, err error) {
	_, err = ix.readMatching(ctx, m, func(*Snapshot) error {
		admitted = nil
		var candidate match.Candidate
		for _, r := range resources {
			lasting := r
			lasting.ExpiresAt = time.Time{}
			if m.Admits(record.Append(nil, &lasting).With(true, r.Popularity), &candidate) {
				admitted = append(admitted, r)
			}
		}
		return nil
	})
	return admitted, err
}
