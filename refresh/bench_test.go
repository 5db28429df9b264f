package refresh_test

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
)

var benchResources = flag.Int("resources", 1_000_000, "size of the benchmarks' catalogue")

// BenchmarkRefreshAfter100Changes sets it beside a full refresh of the same
// store. Each change moves a resource and gives it new reviews and a new
// category, which is the dearest kind. Both include their collection.
func BenchmarkRefreshAfter100Changes(b *testing.B) {
	s, err := pebblestore.Open(b.TempDir())
	must(b, err)
	b.Cleanup(func() { must(b, s.Close()) })
	ctx, country := b.Context(), synthetic.NewCountry(1)
	began := time.Now()
	_, err = refresh.Import(ctx, s, refresh.Resources(country.Resources(*benchResources)), refresh.ImportOptions{})
	must(b, err)
	imported := time.Now()
	_, err = refresh.Run(ctx, s, refresh.Options{Full: true, Grace: -1})
	must(b, err)
	full := time.Since(imported)

	random, other := rand.New(rand.NewPCG(3, 3)), synthetic.NewCountry(2)
	for b.Loop() {
		b.StopTimer()
		ix, err := index.Open(ctx, s, index.Options{})
		must(b, err)
		for range 100 {
			must(b, ix.Upsert(ctx, other.Resource(random.IntN(*benchResources))))
		}
		ix.Close()
		b.StartTimer()
		_, err = refresh.Run(ctx, s, noGrace)
		must(b, err)
	}
	b.ReportMetric(imported.Sub(began).Seconds(), "import-s")
	b.ReportMetric(full.Seconds(), "full-s")
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/full.Seconds(), "%of-full")
}
