package stages

import (
	"context"
	"slices"

	"lbs/grid"
	"lbs/index"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/people/derived"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/people/learn"
)

const (
	// dearSearch is how many resources a search must examine for its results to be remembered.
	// It takes a crowd at one point, where training then stands again and again.
	dearSearch = 2000
	// maxRemembered keeps those results within some megabytes.
	maxRemembered = 512
)

// trainingCatalogue is a learn.Catalogue.
type trainingCatalogue struct {
	state      *state
	nearby     func(context.Context, index.Query) (index.Answer, error)
	categories map[ranking.Category]string
	// chosen has the places of the region that is being studied, by key.
	chosen map[uint64]*ranking.Place

	found      []ranking.Place
	remembered map[trainingSearch][]ranking.Place
}

type trainingSearch struct {
	at       grid.Point
	category string
	k        int
}

func newTrainingCatalogue(s *state, nearby func(context.Context, index.Query) (index.Answer, error), categories map[ranking.Category]string, g *learn.PlaceTable) *trainingCatalogue {
	c := &trainingCatalogue{state: s, nearby: nearby, categories: categories, chosen: make(map[uint64]*ranking.Place, g.Own)}
	for i := range g.Own {
		c.chosen[g.Places[i].Key] = &g.Places[i]
	}
	return c
}

func (c *trainingCatalogue) Quality() quality.Constants { return c.state.Quality }

func (c *trainingCatalogue) Nearest(ctx context.Context, at grid.Point, category *ranking.Category, k int) ([]ranking.Place, error) {
	search := trainingSearch{at: at, k: k}
	if category != nil {
		search.category = c.categories[*category]
	}
	c.found = c.found[:0]
	if places, known := c.remembered[search]; known {
		c.found = append(c.found, places...)
		return c.found, nil
	}
	answer, err := c.nearby(ctx, index.Query{
		Position: at, K: k, Categories: []string{search.category}, Time: c.state.Next.Newest, RadiusM: new(float64(ranking.MinReach)),
	})
	if err != nil {
		return nil, err
	}
	for _, result := range answer.Results {
		c.found = append(c.found, c.placeOf(result.Proto()))
	}
	if answer.Stats.Examined >= dearSearch {
		if c.remembered == nil || len(c.remembered) == maxRemembered {
			c.remembered = map[trainingSearch][]ranking.Place{}
		}
		c.remembered[search] = slices.Clone(c.found)
	}
	return c.found, nil
}

func (c *trainingCatalogue) placeOf(r record.Record) ranking.Place {
	if place := c.chosen[ranking.KeyOf(r.PlaceID())]; place != nil {
		return *place
	}
	place := derived.PlaceOf(r, c.state.Quality)
	place.Traits = ranking.TraitsOf(r, c.state.Private)
	return place
}
