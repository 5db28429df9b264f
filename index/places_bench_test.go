package index_test

import (
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

// twoSuppliers returns about that many records. The second supplier has half of the first's places, some 30 m off and at other prices.
func twoSuppliers(country *synthetic.Country, count int) (records []resource.Resource) {
	random := rand.New(rand.NewPCG(3, 3))
	for r := range country.Resources(count * 2 / 3) {
		other := r
		r.ID, other.ID = sources[0]+":"+r.ID, sources[1]+":"+r.ID
		other.Position = r.Position.Move(360*random.Float64(), 30*random.ExpFloat64())
		if r.Price != nil {
			other.Price = new(*r.Price + float64(random.IntN(21)))
		}
		records = append(records, r)
		if random.IntN(2) == 0 {
			records = append(records, other)
		}
	}
	return records
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkJoins asks the same records the same questions, joined and apart by turns, and reports the CPU time of each.
// It leaves out the cost of a call, which is the same for both.
func BenchmarkJoins(b *testing.B) {
	country := synthetic.NewCountry(1)
	records := twoSuppliers(country, *benchResources)
	var indexes [2]*index.Index
	for i, joined := range [][]string{{}, sources} {
		s := modeltest.Memory(b)
		indexes[i] = modeltest.Open(b, s, index.Options{})
		_, err := indexes[i].UpdateSettings(b.Context(), index.Settings{JoinSources: joined})
		must(b, err)
		modeltest.Import(b, s, records...)
		must(b, indexes[i].Sync(b.Context()))
		counts, err := indexes[i].Count(b.Context(), index.Query{}, index.Facets{})
		must(b, err)
		b.Logf("%d records are %d places with the sources %v", len(records), counts.Total, joined)
	}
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
							must(b, c.ask(ix, q))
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
		})
	}
}
