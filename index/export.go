package index

import (
	"bytes"
	"cmp"
	"context"
	"slices"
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

// SoldOut returns the K nearest resources that are sold out and would otherwise meet a query's conditions, and how many there are in all.
func (ix *Index) SoldOut(ctx context.Context, q Query) (nearest []resource.Resource, total int, err error) {
	if q.K < 0 || q.K > MaxK {
		return nil, 0, resource.Invalid("k", "%d is outside 1 to %d", q.K, MaxK)
	}
	request := search.Request{Meter: ix.newMeter()}
	defer request.Meter.Close()
	if _, _, err := ix.matchAll(ctx, &q, &request); err != nil {
		return nil, 0, err
	}
	var found []match.Candidate
	_, err = ix.readMatching(ctx, &request.Match, func(s *Snapshot) (err error) {
		found, err = s.SoldOut(ctx, &request)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	slices.SortFunc(found, func(a, b match.Candidate) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), bytes.Compare(a.Record.ID(), b.Record.ID()))
	})
	for _, candidate := range found[:min(len(found), cmp.Or(q.K, DefaultK))] {
		r := candidate.Record.Resource()
		r.Unavailable = true
		nearest = append(nearest, r)
	}
	return nearest, len(found), nil
}
