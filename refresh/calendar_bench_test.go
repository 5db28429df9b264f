package refresh_test

import (
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store/pebblestore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var (
	benchHotels = flag.Int("hotels", 10_000, "how many hotels BenchmarkCalendars gives a year of nights")
	benchRooms  = flag.Int("rooms", 1, "how many room types each of them has")
)

// BenchmarkCalendars imports synthetic calendars to disk, asks for the cheapest
// stays, and changes nights while the store refreshes itself.
func BenchmarkCalendars(b *testing.B) {
	const resourcesPerHotel, year, nightsPerCall = 10, 365, 1000
	ctx, country := b.Context(), synthetic.NewCountry(1)
	s, err := pebblestore.Open(b.TempDir())
	modeltest.Must(b, err)
	b.Cleanup(func() { modeltest.Must(b, s.Close()) })
	var hotels []resource.Resource
	season := synthetic.Season{Resources: resourcesPerHotel * *benchHotels, Hotels: *benchHotels, First: time.Now(), Nights: year, Rooms: *benchRooms}
	for r := range country.Resources(season.Resources) {
		if r.Category == "hotel" && len(hotels) < season.Hotels {
			hotels = append(hotels, r)
		}
	}
	modeltest.Import(b, s, hotels...)

	b.Run("import", func(b *testing.B) {
		source := func(add func(refresh.NightRow) error) error {
			for n := range country.Nights(season) {
				if err := add(refresh.NightRow{Night: n.Stored()}); err != nil {
					return err
				}
			}
			return nil
		}
		nights := 0
		for b.Loop() {
			report, err := refresh.ImportCalendar(ctx, s, source, refresh.ImportOptions{})
			modeltest.Must(b, err)
			nights += report.Nights
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(nights)/b.Elapsed().Seconds(), "nights/s")
		b.ReportMetric(float64(memory.Sys>>20), "MiB-of-Go-memory")
	})

	ix := modeltest.Open(b, s, index.Options{})
	today := resource.DateOf(season.First)
	b.Run("ten cheapest for three nights within 5 km", func(b *testing.B) {
		examined := 0
		for b.Loop() {
			checkIn := today + resource.Date(rand.IntN(year-3))
			answer, err := ix.Nearby(ctx, index.Query{
				Position: hotels[rand.IntN(len(hotels))].Position, RadiusM: new(5000.0), OrderBy: "price",
				CheckIn: checkIn.String(), CheckOut: (checkIn + 3).String(),
			})
			modeltest.Must(b, err)
			examined += answer.Stats.Examined
		}
		b.ReportMetric(float64(examined)/float64(b.N), "examined/op")
	})

	b.Run("changes", func(b *testing.B) {
		var maintaining sync.WaitGroup
		defer maintaining.Wait()
		running, stop := context.WithCancel(ctx)
		defer stop()
		maintaining.Go(func() { refresh.Maintain(running, s, ix, refresh.Schedule{}) })
		nights := make([]resource.Night, nightsPerCall)
		for b.Loop() {
			for i := range nights {
				nights[i] = resource.Night{ID: hotels[rand.IntN(len(hotels))].ID, Date: today + resource.Date(rand.IntN(year)), Units: new(rand.Int32N(5))}
			}
			err := ix.SetCalendar(ctx, nights...)
			for errors.Is(err, index.ErrBacklog) {
				time.Sleep(10 * time.Millisecond)
				err = ix.SetCalendar(ctx, nights...)
			}
			modeltest.Must(b, err)
		}
		b.ReportMetric(float64(b.N*nightsPerCall)/b.Elapsed().Seconds(), "nights/s")
	})
}
