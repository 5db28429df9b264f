package index

import (
	"context"
	"slices"

	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/index/resource"
)

// MaxPromoteSlots is how many results one list may promote.
const MaxPromoteSlots = pagetoken.MaxPromoted

// checkPromotion checks what a query promotes, and leaves its slots rising and distinct.
func (ix *Index) checkPromotion(q *Query) error {
	switch {
	case q.Promote == "" && len(q.PromoteSlots) == 0:
		return nil
	case q.Promote == "":
		return resource.Invalid("promote_slots", "needs promote")
	case len(q.PromoteSlots) > MaxPromoteSlots:
		return resource.Invalid("promote_slots", "has %d slots; the limit is %d", len(q.PromoteSlots), MaxPromoteSlots)
	case len(q.PromoteSlots) == 0:
		q.PromoteSlots = []int{1}
	}
	q.PromoteSlots = slices.Compact(slices.Sorted(slices.Values(q.PromoteSlots)))
	for _, slot := range q.PromoteSlots {
		if slot < 1 || slot > MaxK {
			return resource.Invalid("promote_slots", "%d is outside 1 to %d", slot, MaxK)
		}
	}
	compiled, err := ix.compileFilter("promote", q.Promote)
	if err == nil && compiled.Filter == nil {
		return resource.Invalid("promote", "is blank; give a filter, as in tags:sponsored")
	}
	return err
}

// promote fills a first page's slots with the first results of the same query under one more condition.
func (ix *Index) promote(ctx context.Context, s *Snapshot, q *Query, request search.Request, p *page.Page) error {
	if !p.IsFirst() {
		return recallPromoted(ctx, s, q, &request.Match, p)
	}
	slotsOnPage, _ := slices.BinarySearch(q.PromoteSlots, request.K+1)
	if slotsOnPage == 0 {
		return nil
	}
	request.Conditions = slices.Clip(request.Conditions)
	if err := ix.addFilter("promote", q.Promote, &request.Match); err != nil {
		return err
	}
	first := page.New(slotsOnPage, pagetoken.Token{})
	defer first.Release()
	addGroups(q, first)
	_, err := ix.fill(ctx, s, q, request, first)
	p.Stats = search.Sum(p.Stats, first.Stats)
	p.Promote(first.Items(), q.PromoteSlots)
	return err
}

// recallPromoted has the first page's promoted results count in their groups on a later one.
func recallPromoted(ctx context.Context, s *Snapshot, q *Query, m *match.Match, p *page.Page) error {
	if q.GroupBy == "" {
		return nil
	}
	records, err := s.Records(ctx, p.Previous.Promoted)
	var c match.Candidate
	for _, r := range records {
		if m.Admits(r, &c) {
			p.CountShown(c.Record)
		}
	}
	return err
}
