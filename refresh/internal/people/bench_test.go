package people_test

import (
	"cmp"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index/event"
	"lbs/index/store/pebblestore"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

// BenchmarkHyperactiveUser refreshes a store in which one user has nearly all
// the events, and a new session id for every other one. Their pace is just
// short of a bot's, so they are trained on too.
func BenchmarkHyperactiveUser(b *testing.B) {
	const resources, ordinaryEvents = 10_000, 5000
	country := synthetic.NewCountry(1)
	for _, events := range []int{250_000, 500_000, 1_000_000} {
		b.Run(strconv.Itoa(events), func(b *testing.B) {
			s, err := pebblestore.Open(b.TempDir())
			must(b, err)
			b.Cleanup(func() { must(b, s.Close()) })
			_, err = refresh.Import(b.Context(), s, refresh.Resources(country.Resources(resources)), refresh.ImportOptions{})
			must(b, err)
			staged, err := journal.New(s).NewImport()
			must(b, err)
			for e := range country.Events(synthetic.Population{Resources: resources, People: 250, Events: ordinaryEvents, End: monday}) {
				must(b, staged.AddEvent(&e))
			}
			random := rand.New(rand.NewPCG(1, 1))
			for i := range events {
				must(b, staged.AddEvent(&event.Event{
					Time: monday.Add(time.Duration(-4*i) * time.Second), UserID: "restless", SessionID: strconv.Itoa(i / 2),
					ResourceID: "r" + strconv.Itoa(random.IntN(resources)), Position: &home,
				}))
			}
			must(b, cmp.Or(staged.Commit(b.Context()), staged.Close()))
			for b.Loop() {
				report, err := refresh.Run(b.Context(), s, refresh.Options{Full: true})
				must(b, err)
				if report.People.Events != events+ordinaryEvents || report.People.Bots != 0 {
					b.Fatalf("%+v", report.People)
				}
			}
		})
	}
}
