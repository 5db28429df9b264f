package refresh_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

// BenchmarkRefreshOfACrowd learns from 500 events among 50,000 resources, spread out or all at one point.
func BenchmarkRefreshOfACrowd(b *testing.B) {
	for _, crowded := range []bool{false, true} {
		b.Run(fmt.Sprint("crowded=", crowded), func(b *testing.B) {
			all := slices.Collect(synthetic.NewCountry(1).Resources(50_000))
			for i := 0; crowded && i < len(all); i++ {
				all[i].Position = grid.MustPoint(31.2, 121.4)
			}
			events := make([]event.Event, 500)
			for i := range events {
				events[i] = event.Event{UserID: fmt.Sprint("u", i%50), ResourceID: all[i*97].ID, Time: time.Now().Add(-time.Duration(i) * 7 * time.Minute)}
			}
			for b.Loop() {
				b.StopTimer()
				s := modeltest.Memory(b)
				modeltest.Import(b, s, all...)
				_, err := modeltest.Open(b, s, index.Options{}).RecordEvents(b.Context(), events)
				modeltest.Must(b, err)
				b.StartTimer()
				_, err = refresh.Run(b.Context(), s, refresh.Options{})
				modeltest.Must(b, err)
			}
		})
	}
}
