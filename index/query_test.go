package index_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var square = grid.MustPoint(31.2304, 121.4737)

func TestBestTrustsManyReviews(t *testing.T) {
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{})
	must(t, ix.Upsert(t.Context(),
		resource.Resource{ID: "5.0 from two", Position: square, Rating: new(5.0), RatingCount: 2},
		resource.Resource{ID: "4.8 from thousands", Position: square.Move(0, 300), Rating: new(4.8), RatingCount: 2000},
		resource.Resource{ID: "4.8 across town", Position: square.Move(0, 9000), Rating: new(4.8), RatingCount: 2000},
		resource.Resource{ID: "unrated", Position: square},
		resource.Resource{ID: "poor", Position: square, Rating: new(2.0), RatingCount: 500},
	))
	answer, err := ix.Nearby(t.Context(), index.Query{Position: square, Sort: index.Best})
	must(t, err)
	if want := []string{"4.8 from thousands", "5.0 from two", "unrated", "poor", "4.8 across town"}; !slices.Equal(idsOf(answer), want) {
		t.Errorf("got %q", idsOf(answer))
	}
}

func TestBadQueriesNameTheField(t *testing.T) {
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{})
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "a"}, resource.Resource{ID: "b"}))
	first, err := ix.Nearby(t.Context(), index.Query{K: 1})
	must(t, err)
	for _, c := range []struct {
		field string
		query index.Query
	}{
		{"k", index.Query{K: -1}},
		{"k", index.Query{K: index.MaxK + 1}},
		{"sort", index.Query{Sort: 9}},
		{"radius_m", index.Query{RadiusM: new(-1.0)}},
		{"radius_m", index.Query{RadiusM: new(math.NaN())}},
		{"min_distance_m", index.Query{MinDistanceM: math.NaN()}},
		{"min_distance_m", index.Query{MinDistanceM: 2, RadiusM: new(1.0)}},
		{"category", index.Query{Categories: make([]string, index.MaxCategories+1)}},
		{"filter", index.Query{Filter: "price <"}},
		{"order_by", index.Query{OrderBy: `attributes."star-rating" desc`, RadiusM: new(1.0)}},
		{"group_by", index.Query{GroupBy: `attributes."addr:city"`}},
		{"group_by", index.Query{GroupBy: "attributes.brand,attributes.city"}},
		{"page_token", index.Query{PageToken: "!"}},
		{"page_token", index.Query{PageToken: first.NextPageToken, Position: square}},
		{"page_token", index.Query{PageToken: first.NextPageToken, Sort: index.Best}},
		{"page_token", index.Query{PageToken: first.NextPageToken, Filter: "price:*"}},
		{"page_token", index.Query{PageToken: first.NextPageToken, Categories: []string{"hotel"}}},
	} {
		_, err := ix.Nearby(t.Context(), c.query)
		if bad, ok := errors.AsType[*resource.FieldError](err); !ok || bad.Field != c.field {
			t.Errorf("%+v: got %v, want an error about %s", c.query, err, c.field)
		}
	}
}

func openCountry(t *testing.T, options index.Options) (store.Store, *index.Index) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, slices.Collect(synthetic.NewCountry(1).Resources(5000))...)
	return s, modeltest.Open(t, s, options)
}

func TestLimitsOfCacheAndWork(t *testing.T) {
	const budget = 50_000
	_, ix := openCountry(t, index.Options{CacheBytes: budget, MaxWork: 1000})
	if _, err := ix.Nearby(t.Context(), index.Query{Filter: "tags:nothing"}); !errors.Is(err, index.ErrTooMuchWork) {
		t.Errorf("a scan of everything gave %v", err)
	}
	if held := ix.Status().CachedBytes; held > budget || held < budget/2 {
		t.Errorf("the cache holds %d bytes of %d", held, budget)
	}
}

func TestARefreshKeepsTheCacheWarm(t *testing.T) {
	s, ix := openCountry(t, index.Options{})
	rounds := func() int {
		answer, err := ix.Nearby(t.Context(), index.Query{Position: square})
		must(t, err)
		return answer.Stats.Rounds
	}
	cold := rounds()
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "in Harbin", Position: grid.MustPoint(45.8, 126.5)}))
	_, err := refresh.Run(t.Context(), s, refresh.Options{})
	must(t, err)
	must(t, ix.Sync(t.Context()))
	if warm := rounds(); cold == 0 || warm != 0 {
		t.Errorf("%d rounds when cold and %d after the refresh", cold, warm)
	}
}

func TestAPreparedGenerationStartsWarm(t *testing.T) {
	s, ix := openCountry(t, index.Options{})
	for i := range 2 {
		answer, err := ix.Nearby(t.Context(), index.Query{Position: square})
		if err != nil || (answer.Stats.Rounds == 0) != (i == 1) {
			t.Fatalf("generation %d took %d rounds: %v", answer.Generation, answer.Stats.Rounds, err)
		}
		_, err = refresh.Run(t.Context(), s, refresh.Options{Full: true, Prepare: ix.Prepare})
		must(t, err)
		must(t, ix.Sync(t.Context()))
	}
}

func TestAMissingRowIsNeverEmptyLand(t *testing.T) {
	s, ix := openCountry(t, index.Options{CacheBytes: 1})
	tile, err := ix.Describe(t.Context(), square, "")
	must(t, err)
	must(t, s.Delete(t.Context(), store.Tiles, tile.MembersKey))
	if answer, err := ix.Nearby(t.Context(), index.Query{Position: square, K: 100}); !errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got %d results and %v", len(answer.Results), err)
	}
}

func TestARepeatedQueryReadsNoRows(t *testing.T) {
	country, random := synthetic.NewCountry(1), rand.New(rand.NewPCG(2, 3))
	s := modeltest.Memory(t)
	modeltest.Import(t, s, slices.Collect(country.Resources(20_000))...)
	for range 300 {
		ix, err := index.Open(t.Context(), s, index.Options{})
		must(t, err)
		q := index.Query{Position: country.Position(random), Categories: []string{country.Category(random).Name}}
		if again := askTimes(t, ix, q, 2); again.Stats.CacheMisses > 0 {
			t.Errorf("%v in %v: %+v", q.Position, q.Categories, again.Stats)
		}
		ix.Close()
	}
}
