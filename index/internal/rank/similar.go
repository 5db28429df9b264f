package rank

import (
	"context"
	"fmt"

	"lbs/index/internal/live"
	"lbs/index/internal/search"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/people/ranking"
)

// Original returns the resource that results should be like. It may be sold out.
func Original(ctx context.Context, s *live.Snapshot, id string, hidden category.Set) (record.Record, error) {
	records, err := s.Records(ctx, []string{id})
	if err != nil {
		return nil, err
	}
	if records[0] == nil || hidden.Finds(records[0].Category()) {
		return nil, fmt.Errorf("similar_to: %w", live.NotFound(id))
	}
	return records[0], nil
}

func (l *list) rankSimilar(ctx context.Context) error {
	original, err := Original(ctx, l.snapshot, l.query.SimilarTo, l.request.HiddenCategories())
	if err != nil {
		return err
	}
	l.originalTiling = idpage.TilingOf(string(original.Category()))
	breadth := &ranking.SimilarBreadth
	request, err := l.searchAround(ctx, breadth)
	if err != nil {
		return err
	}
	if err := l.searchCategory(ctx, l.originalTiling, nearest, breadth.Favourite, request.Farthest); err != nil {
		return err
	}
	place := &l.world.Describe(nil, []record.Record{original}, Catalogue{l.snapshot})[0]
	l.pool.GatherSimilar(&l.world, l.person, request, l.describeHits(), place)
	if err := l.handicapLooseMatches(ctx); err != nil {
		return err
	}
	l.order = l.pool.OrderSimilar()
	return l.world.Err()
}

// narrowToOriginal keeps a request that names no category to that of the original, and reports whether it did.
func (l *list) narrowToOriginal(request *search.Request) bool {
	if !request.AllCategories() || l.originalTiling == generation.All {
		return false
	}
	request.Tilings = []string{l.originalTiling}
	return true
}
