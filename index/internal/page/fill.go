package page

import (
	"context"

	"lbs/index/internal/collect"
	"lbs/index/internal/live"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/internal/layout/record"
)

// When a page turns results down, it asks for more in batches that grow by a factor, up to a size.
const (
	batchGrowth = 3
	maxBatch    = 4096
)

// Source is a part of a list that can be read from any place: one search, or several merged.
// It appends to dst the first k results after a position, or from the start if that is nil.
type Source func(dst []search.Hit, k int, after *pagetoken.Position) ([]search.Hit, error)

// Skip says which results of a source are no part of the list. Nil skips none.
type Skip func(record.Record) bool

// Fill offers the results of a source until the page is full or they end.
func (p *Page) Fill(order collect.Order, source Source, skip Skip) (err error) {
	var after *pagetoken.Position
	k := p.Room() + p.Spare + len(p.Next.Promoted)
	switch {
	case len(p.rules) > 0:
		k = max(k, batchGrowth*p.size)
	case p.part < p.Previous.Part:
		return nil
	case p.part == p.Previous.Part:
		after = &p.Previous.Last
	}
	for p.Room() > 0 {
		clear(p.hits)
		if p.hits, err = source(p.hits[:0], k, after); err != nil {
			return err
		}
		for i := 0; i < len(p.hits) && p.Room() > 0; i++ {
			if hit := &p.hits[i]; skip == nil || !skip(hit.Record) {
				p.Offer(hit, order.Tie(&p.tie, &hit.Candidate))
			}
		}
		if len(p.hits) < k || p.Room() == 0 {
			break
		}
		after = new(order.PositionOf(&p.hits[k-1]))
		k = min(batchGrowth*k, maxBatch)
	}
	return nil
}

// FillFromSearch is Fill from one search, whose K and After play no part.
func (p *Page) FillFromSearch(ctx context.Context, s *live.Snapshot, request search.Request, skip Skip) error {
	read := func(dst []search.Hit, k int, after *pagetoken.Position) ([]search.Hit, error) {
		request.K, request.After = k, after
		// Each batch would otherwise sort all that the first rule has already ruled out.
		if after != nil && len(p.rules) > 0 {
			if groups, ok := p.rules[0].(*collect.Groups); ok {
				request.Wanted = groups.Wants
			}
		}
		err := p.Search(ctx, s, &request, func(hits []search.Hit) { dst = append(dst, hits...) })
		return dst, err
	}
	return p.Fill(request.Order, read, skip)
}

// Search runs a search on the page's behalf, and counts it in the page's Stats.
func (p *Page) Search(ctx context.Context, s *live.Snapshot, request *search.Request, use func([]search.Hit)) error {
	stats, err := s.Search(ctx, request, use)
	p.Stats = search.Sum(p.Stats, stats)
	return err
}
