package fence_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

// BenchmarkJudging is the fences' part of a position's cost, for couriers who go 20 m between fixes among 20,000 zones.
func BenchmarkJudging(b *testing.B) {
	const zones, couriers = 20_000, 50_000
	for _, radiusM := range []float64{500, synthetic.DeliveryRadiusM} {
		b.Run(fmt.Sprint("zones of ", radiusM, " m"), func(b *testing.B) {
			country := synthetic.NewCountry(1)
			random := rand.New(rand.NewPCG(1, 1))
			resources := slices.Collect(country.Zones(zones, radiusM))
			positions := make([]index.Position, couriers)
			for i := range positions {
				positions[i] = index.Position{ID: fmt.Sprint("c", i), Point: country.Position(random)}
				resources = append(resources, resource.Resource{ID: positions[i].ID, Category: "courier", Position: positions[i].Point})
			}
			s := modeltest.Memory(b)
			modeltest.Import(b, s, resources...)
			must(b, fence.Upsert(b.Context(), s, fence.Fence{ID: "f", AreaCategory: synthetic.ZoneCategory, MoverCategory: "courier"}))
			ix := modeltest.Open(b, s, index.Options{})
			monitor := fence.NewMonitor(s, ix, fence.Timing{})
			ride := func() {
				for i := range positions {
					positions[i].Point = positions[i].Point.Move(float64(i), 20)
				}
				for batch := range slices.Chunk(positions, 100) {
					_, err := ix.Move(b.Context(), batch...)
					must(b, err)
				}
			}
			ride()
			must(b, monitor.Settle(b.Context()))
			monitor.Crossings.Store(0)
			for b.Loop() {
				b.StopTimer()
				ride()
				b.StartTimer()
				must(b, monitor.Settle(b.Context()))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*couriers), "ns/position")
			b.ReportMetric(float64(monitor.Crossings.Load())/float64(b.N*couriers), "crossings/position")
		})
	}
}
