package index_test

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/internal/testkit/modeltest"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkJoins asks the same records the same questions, joined and apart by turns, and reports the CPU time of each.
// It leaves out the cost of a call, which is the same for both.
func BenchmarkJoins(b *testing.B) {
	country := synthetic.NewCountry(1)
	records := slices.Collect(country.Listings(0, *benchResources/2))
	records = slices.AppendSeq(records, country.Listings(1, *benchResources/2))
	var indexes [2]*index.Index
	for i, joined := range [][]string{{}, synthetic.Suppliers} {
		s := modeltest.Memory(b)
		indexes[i] = modeltest.Open(b, s, index.Options{})
		_, err := indexes[i].UpdateSettings(b.Context(), index.Settings{JoinSources: joined})
		must(b, err)
		modeltest.Import(b, s, records...)
		must(b, indexes[i].Sync(b.Context()))
	}
	places, err := indexes[1].Count(b.Context(), index.Query{}, index.Facets{})
	must(b, err)
	list := func(ix *index.Index, q index.Query) error {
		_, err := ix.Nearby(b.Context(), q)
		return err
	}
	count := func(by ...string) func(*index.Index, index.Query) error {
		return func(ix *index.Index, q index.Query) error {
			_, err := ix.Count(b.Context(), q, index.Facets{By: by})
			return err
		}
	}
	pins := func(zoom int) func(*index.Index, index.Query) error {
		return func(ix *index.Index, q index.Query) error {
			if q.BBox == "" {
				q.BBox = viewAround(q.Position)
			}
			_, err := ix.Clusters(b.Context(), q, zoom)
			return err
		}
	}
	within := new(3000.0)
	for _, c := range []struct {
		name          string
		query         index.Query
		allCategories bool
		ask           func(*index.Index, index.Query) error
	}{
		{"nearest", index.Query{}, false, list},
		{"best", index.Query{Sort: index.Best}, false, list},
		{"filter", index.Query{Filter: "tags:terrace AND rating >= 4.7"}, false, list},
		{"cheapest", index.Query{RadiusM: within, OrderBy: "price"}, false, list},
		{"counts", index.Query{RadiusM: within}, true, count("category", "tags")},
		{"total", index.Query{RadiusM: within}, true, count()},
		{"filtered total", index.Query{RadiusM: within, Filter: "rating >= 4"}, false, count()},
		{"pins of a city", index.Query{}, false, pins(11)},
		{"pins of the country", index.Query{BBox: "73,18,135,54"}, false, pins(4)},
	} {
		b.Run(c.name, func(b *testing.B) {
			const perTurn = 100
			random, queries := rand.New(rand.NewPCG(2, 2)), slices.Repeat([]index.Query{c.query}, 20*perTurn)
			for i := range queries {
				queries[i].Position = country.Position(random)
				if !c.allCategories {
					queries[i].Categories = []string{country.Category(random).Name}
				}
			}
			var spent [2]time.Duration
			pass := func() {
				for turn := range slices.Chunk(queries, perTurn) {
					for i, ix := range indexes {
						start := cpuTime(b)
						for _, q := range turn {
							if err := c.ask(ix, q); err != nil {
								b.Fatal(err)
							}
						}
						spent[i] += cpuTime(b) - start
					}
				}
			}
			for range warmingPasses {
				pass()
			}
			clear(spent[:])
			for b.Loop() {
				pass()
			}
			asked := float64(b.N * len(queries))
			b.ReportMetric(float64(spent[0].Microseconds())/asked, "µs-apart")
			b.ReportMetric(float64(spent[1].Microseconds())/asked, "µs-joined")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
			b.ReportMetric(float64(len(records))/float64(places.Total), "records/place")
		})
	}
}
