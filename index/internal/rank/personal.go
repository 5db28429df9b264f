package rank

import (
	"context"

	"lbs/internal/people"
	"lbs/internal/people/ranking"
)

func (l *list) rankPersonal(ctx context.Context, census *people.Census) error {
	breadth := ranking.BreadthFor(l.query.ExcludeVisited || l.query.MaxVisited != nil)
	request, err := l.searchAround(ctx, breadth)
	if err != nil {
		return err
	}
	// With one category, the best in it have been found already.
	if len(request.Categories) != 1 {
		for _, favourite := range l.person.Favourites() {
			name, exists := l.ranker.categoryName(l.snapshot, favourite)
			if !exists {
				continue
			}
			if err := l.searchCategory(ctx, name, best, breadth.Favourite, request.Farthest); err != nil {
				return err
			}
		}
	}
	if err := l.orderPool(ctx, census, request); err != nil {
		return err
	}
	// Besides that of all categories, a catalogue has a tiling for each one.
	canMix := len(request.Categories) != 1 && len(l.snapshot.Reader.Tilings) > 2
	if !l.pool.Monotonous(canMix) {
		return nil
	}
	wider := l.request
	wider.Best = true
	wider.K = ranking.WiderSearch
	wider.Radius = request.Farthest
	if err := l.search(ctx, wider); err != nil {
		return err
	}
	return l.orderPool(ctx, census, request)
}

func (l *list) orderPool(ctx context.Context, census *people.Census, request ranking.Request) error {
	l.pool.Gather(&l.world, l.person, request, l.describeHits())
	model := census.Model()
	if l.query.DefaultWeights {
		model = ranking.DefaultModel()
	}
	distanceWeight := census.DistanceWeight()
	if l.query.DistanceWeight != nil {
		distanceWeight = *l.query.DistanceWeight
	}
	if err := l.handicapLooseMatches(ctx); err != nil {
		return err
	}
	l.order = l.pool.Order(model, float32(distanceWeight))
	return l.world.Err()
}
