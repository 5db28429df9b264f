package index_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index"
	"lbs/internal/testkit/modeltest"
)

// benchZones asks from the same places over and over, once the cache is warm, and reports the CPU time and how much was found.
func benchZones(b *testing.B, ask func(grid.Point) (found int)) {
	country, random := synthetic.NewCountry(1), rand.New(rand.NewPCG(1, 1))
	places := make([]grid.Point, 20_000)
	for i := range places {
		places[i] = country.Position(random)
		ask(places[i])
	}
	found, start := 0, cpuTime(b)
	for i := 0; b.Loop(); i++ {
		found += ask(places[i%len(places)])
	}
	b.ReportMetric(float64(cpuTime(b)-start)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(found)/float64(b.N), "found/op")
}

func openZones(b *testing.B, count int, radiusM float64) *index.Index {
	s := modeltest.Memory(b)
	modeltest.Import(b, s, slices.Collect(synthetic.NewCountry(1).Zones(count, radiusM))...)
	return modeltest.Open(b, s, index.Options{CacheBytes: 512 << 20})
}

// BenchmarkCovering leaves out the cost of a call.
func BenchmarkCovering(b *testing.B) {
	ix := openZones(b, 100_000, synthetic.DeliveryRadiusM)
	for name, covering := range map[string]bool{"nearest": false, "covering": true} {
		b.Run(name, func(b *testing.B) {
			benchZones(b, func(p grid.Point) int {
				answer, err := ix.Nearby(b.Context(), index.Query{Position: p, Categories: []string{synthetic.ZoneCategory}, Covering: covering})
				must(b, err)
				return len(answer.Results)
			})
		})
	}
}

// BenchmarkAreasAt measures what a fence asks for each position.
func BenchmarkAreasAt(b *testing.B) {
	for name, radiusM := range map[string]float64{"sites": 300, "zones": synthetic.DeliveryRadiusM} {
		b.Run(name, func(b *testing.B) {
			snapshot, _ := openZones(b, 20_000, radiusM).Snapshot(b.Context())
			benchZones(b, func(p grid.Point) (found int) {
				must(b, snapshot.EachAreaAt(b.Context(), synthetic.ZoneCategory, p, nil, func([]byte) { found++ }))
				return found
			})
		})
	}
}
