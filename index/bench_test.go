package index_test

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var (
	benchResources = flag.Int("resources", 1_000_000, "size of the benchmarks' catalogue")
	benchStore     = flag.String("store", "", "directory that keeps the benchmarks' catalogue between runs")
)

// benchCountry opens an index of the benchmarks' catalogue.
func benchCountry(b *testing.B) (*synthetic.Country, *index.Index) {
	country, s := benchCatalogue(b)
	return country, modeltest.Open(b, s, index.Options{})
}

// benchCatalogue opens the store of the benchmarks' catalogue, and fills it if need be.
func benchCatalogue(b *testing.B) (*synthetic.Country, store.Store) {
	s, err := pebblestore.Open(cmp.Or(*benchStore, b.TempDir()))
	must(b, err)
	b.Cleanup(func() { must(b, s.Close()) })
	country, ix := synthetic.NewCountry(1), modeltest.Open(b, s, index.Options{})
	if ix.Status().Resources != *benchResources {
		_, err = refresh.Import(b.Context(), s, refresh.Resources(country.Resources(*benchResources)), refresh.ImportOptions{})
		must(b, err)
	}
	return country, s
}

// BenchmarkNearby searches a warm synthetic country with k = 10. The queries
// are too many for the processor's caches to hold their tiles.
func BenchmarkNearby(b *testing.B) {
	country, ix := benchCountry(b)
	beijingMidnight := time.Date(2027, 2, 2, 16, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name          string
		query         index.Query
		allCategories bool
	}{
		{name: "nearest"},
		{name: "best", query: index.Query{Sort: index.Best}},
		{name: "nearest of all categories", allCategories: true},
		{name: "best of all categories", query: index.Query{Sort: index.Best}, allCategories: true},
		{name: "filter passes 1%", query: index.Query{Filter: "tags:terrace AND rating >= 4.7"}},
		{name: "attribute passes 1%", query: index.Query{Filter: `attributes.style = "quiet-garden"`}},
		{name: "range of an attribute", query: index.Query{Filter: "attributes.stars >= 5"}, allCategories: true},
		{name: "open at noon", query: index.Query{OpenNow: true, Time: beijingMidnight.Add(12 * time.Hour)}},
		{name: "open at 4", query: index.Query{OpenNow: true, Time: beijingMidnight.Add(4 * time.Hour)}},
		{name: "filter passes half", query: index.Query{Filter: "rating >= 4"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			random, queries := rand.New(rand.NewPCG(2, 2)), make([]index.Query, 50_000)
			for i := range queries {
				queries[i] = c.query
				queries[i].Position = country.Position(random)
				if !c.allCategories {
					queries[i].Categories = []string{country.Category(random).Name}
				}
				_, err := ix.Nearby(b.Context(), queries[i])
				must(b, err)
			}
			proven, rounds, ctx := 0, 0, b.Context()
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				answer, err := ix.Nearby(ctx, queries[i%len(queries)])
				if err != nil {
					b.Fatal(err)
				}
				rounds += answer.Stats.Rounds
				if answer.Stats.Proven {
					proven++
				}
			}
			b.ReportMetric(100*float64(proven)/float64(b.N), "%proven")
			b.ReportMetric(float64(rounds)/float64(b.N), "reads/op")
			b.ReportMetric(float64(ix.Status().CachedBytes)/1e6, "cached-MB")
		})
	}
}
