package index_test

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var benchPeople = flag.Int("people", 10_000, "how many synthetic people BenchmarkPersonal learns from, with 50 events each")

// The cache admits what is asked for repeatedly.
const warmingPasses = 3

func openWithPeople(b *testing.B) (*index.Index, *synthetic.Country, synthetic.Population) {
	s, err := pebblestore.Open(cmp.Or(*benchStore, b.TempDir()))
	must(b, err)
	b.Cleanup(func() { must(b, s.Close()) })
	country, ix := synthetic.NewCountry(1), modeltest.Open(b, s, index.Options{})
	if ix.Status().Resources != *benchResources {
		_, err = refresh.Import(b.Context(), s, refresh.Resources(country.Resources(*benchResources)), refresh.ImportOptions{})
		must(b, err)
	}
	population := synthetic.Population{Resources: *benchResources, People: *benchPeople, Events: 50 * *benchPeople, End: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}
	if version, err := ix.Registry().Version(b.Context()); version == 0 && err == nil {
		staged, err := ix.Registry().NewImport()
		must(b, err)
		for e := range country.Events(population) {
			must(b, staged.AddEvent(&e))
		}
		must(b, cmp.Or(staged.Commit(b.Context()), staged.Close()))
	}
	_, err = refresh.Run(b.Context(), s, refresh.Options{})
	must(b, cmp.Or(err, ix.Sync(b.Context())))
	view, err := ix.Census(b.Context())
	must(b, err)
	if !view.Model().Fitted {
		b.Fatal("the store has no fitted model, and the default one is cheaper")
	}
	return ix, country, population
}

// BenchmarkPersonal asks for 3,000 people near their homes, with k = 10.
func BenchmarkPersonal(b *testing.B) {
	ix, country, population := openWithPeople(b)
	for _, name := range []string{"one category", "all categories"} {
		b.Run(name, func(b *testing.B) {
			random, queries := rand.New(rand.NewPCG(2, 2)), make([]index.Query, 3000)
			for i := range queries {
				person := random.IntN(population.People)
				queries[i] = index.Query{
					Position: country.Home(person).Move(360*random.Float64(), 1000*random.Float64()), Sort: index.Personal,
					User: event.ID{Value: synthetic.UserID(person)}, Time: population.End,
				}
				if name == "one category" {
					queries[i].Categories = synthetic.Tastes[person%len(synthetic.Tastes)].Categories[:1]
				}
			}
			began := time.Now()
			for i := range warmingPasses * len(queries) {
				_, err := ix.Nearby(b.Context(), queries[i%len(queries)])
				must(b, err)
				if i == len(queries)-1 {
					b.Logf("the first pass took %v a query", time.Since(began)/time.Duration(len(queries)))
				}
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if _, err := ix.Nearby(b.Context(), queries[i%len(queries)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkCollection times the garbage collector with the people's cache empty, and after everyone has asked.
func BenchmarkCollection(b *testing.B) {
	ix, country, population := openWithPeople(b)
	for _, sort := range []index.Sort{index.Best, index.Personal} {
		for person := range population.People {
			_, err := ix.Nearby(b.Context(), index.Query{
				Position: country.Home(person), Sort: sort, User: event.ID{Value: synthetic.UserID(person)}, Time: population.End,
			})
			must(b, err)
		}
		b.Run(map[index.Sort]string{index.Best: "no people", index.Personal: "all people"}[sort], func(b *testing.B) {
			for b.Loop() {
				runtime.GC()
			}
		})
	}
}
