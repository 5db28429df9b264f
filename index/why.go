package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/internal/layout/record"
)

// Why says why one resource is missing from a list, or how it came by its rank.
type Why struct {
	// Failed has the parameters of the conditions that it fails, or "available". If there are none, it matches.
	Failed    []string
	DistanceM float64
	// Cost is nil unless it matches, and the order is by a cost in metres.
	Cost *Cost
	// Rank is that of its place, from 1, over all pages. It is 0 if it is not listed, or lies deeper than the work limit reaches.
	Rank int
	// Listed is the result at that rank.
	Listed *Result
	// HiddenBy names what keeps a match off the list: "same_as" if Listed is another record
	// of its place, "group_by", "similar_to", or "sort" for what a personal list leaves out.
	HiddenBy string
}

// Cost is what orders a list, lowest first, and the parts that add up to it.
type Cost struct {
	TotalM float64
	// DistanceM is from the caller or, with a route, off it or along it.
	DistanceM float64
	// QualityM is the penalty of Best, and LoosenessM that of an inexact name. FameM is zero or less.
	QualityM, LoosenessM, FameM float64
}

// rankPageGrowth is how much larger each page of the search for a rank is than the one before.
const rankPageGrowth = 4

// why judges the resource that a query asks about, by the query's own conditions and its own list.
func (ix *Index) why(ctx context.Context, s *Snapshot, q *Query, request search.Request) (*Why, error) {
	records, err := s.Records(ctx, []string{q.Why})
	if err != nil {
		return nil, err
	}
	if records[0] == nil {
		return nil, fmt.Errorf("why: %w", live.NotFound(q.Why))
	}
	var c match.Candidate
	why := &Why{Failed: request.Failed(records[0], &c)}
	why.DistanceM = c.Distance
	matches := len(why.Failed) == 0
	if !matches {
		others, err := s.Records(ctx, records[0].Place().OtherIDs())
		// This leaves c at the other record that matches, which may show the place.
		isMatch := func(other record.Record) bool { return other != nil && len(request.Failed(other, &c)) == 0 }
		if err != nil || !slices.ContainsFunc(others, isMatch) {
			return why, err
		}
	}
	// A personal or similar list has a pool, and then all other matches in the order of Best.
	order, lastPart := request.Order, uint8(1)
	if q.isRanked() {
		order.Best, lastPart = true, 2
	}
	penalty := s.Reader.Quality.Penalty(c.Record)
	cost := order.Cost(&c, penalty)
	if matches && !q.isRanked() && q.OrderBy == "" {
		why.Cost = &Cost{TotalM: cost}
		why.Cost.DistanceM, why.Cost.FameM, why.Cost.QualityM, why.Cost.LoosenessM = order.Parts(&c, penalty)
	}
	target := sought{record: c.Record, part: lastPart, cost: cost}
	why.Rank, why.Listed, err = ix.findRank(ctx, s, q, request, target)
	switch {
	case err != nil || !matches:
	case why.Listed == nil:
		why.HiddenBy, err = ix.hiddenBy(ctx, s, *q, request, target)
	case string(why.Listed.record.ID()) != q.Why:
		why.HiddenBy = "same_as"
	}
	if errors.Is(err, ErrTooMuchWork) {
		return why, nil
	}
	return why, err
}

// sought is a match, with the part of the list and the cost by which its place must have come.
type sought struct {
	record record.Record
	part   uint8
	cost   float64
}

func (t sought) isShownBy(r Result) bool { return t.record.IsOfPlace(string(r.record.ID())) }

// findRank pages through a list as its caller would, up to a place or past where it would have come.
func (ix *Index) findRank(ctx context.Context, s *Snapshot, q *Query, request search.Request, target sought) (int, *Result, error) {
	var end pagetoken.Token
	for before := 0; ; {
		p := page.New(request.K, end)
		answer, err := ix.list(ctx, s, q, request, p)
		hasNext := p.HasNext()
		end = p.End()
		p.Release()
		if at := slices.IndexFunc(answer.Results, target.isShownBy); at >= 0 {
			return before + at + 1, &answer.Results[at], nil
		}
		if err != nil || !hasNext || end.Part == target.part && end.Last.Cost > target.cost {
			return 0, nil, err
		}
		before += len(answer.Results)
		// A quota for each page makes ranks depend on the pages' size.
		if q.MaxVisited == nil {
			request.K = min(rankPageGrowth*request.K, MaxK)
		}
	}
}

// hiddenBy names the parameter that keeps a match off a list.
func (ix *Index) hiddenBy(ctx context.Context, s *Snapshot, q Query, request search.Request, target sought) (string, error) {
	if !q.isRanked() {
		return "group_by", nil
	}
	if q.GroupBy != "" {
		q.GroupBy, q.GroupLimit = "", 0
		_, listed, err := ix.findRank(ctx, s, &q, request, target)
		if err != nil {
			return "", err
		}
		if listed != nil {
			return "group_by", nil
		}
	}
	if q.SimilarTo != "" {
		return "similar_to", nil
	}
	return "sort", nil
}
