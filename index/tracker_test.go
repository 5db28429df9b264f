package index_test

import (
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

func TestSetHoldsThroughoutTheSafeRadius(t *testing.T) {
	for _, shape := range modeltest.Shapes {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			s := modeltest.Memory(t)
			world := modeltest.NewWorld(shape, seed.Fresh(t))
			model := modeltest.Model{}
			resources := world.Resources(150)
			model.Put(resources...)
			modeltest.Import(t, s, resources...)
			tracker := modeltest.Open(t, s, index.Options{}).NewTracker()
			defer tracker.Close()
			roomy := 0
			for range 300 {
				q := world.Query(model)
				q.K = 1 + world.IntN(12)
				view, err := tracker.Look(t.Context(), q)
				modeltest.Must(t, err)
				var held []string
				for _, result := range view.Results {
					held = append(held, result.Resource().ID)
				}
				slices.Sort(held)
				if view.SafeRadiusM > 0 {
					roomy++
				}
				reading := model.Read(q)
				for centre, i := q.Position, 0; i < 8; i++ {
					if view.SafeRadiusM > 0 {
						q.Position = centre.Move(45*(float64(i)+world.Float64()), view.SafeRadiusM)
					}
					var want []string
					for _, match := range model.ScanAs(q, reading) {
						want = append(want, match.Resource.ID)
					}
					want = want[:min(q.K, len(want))]
					slices.Sort(want)
					if !slices.Equal(held, want) {
						t.Fatalf("%+v, %v m from %v: held %v, want %v", q, view.SafeRadiusM, centre, held, want)
					}
				}
			}
			if roomy < 100 {
				t.Errorf("only %d views had a radius", roomy)
			}
		})
	}
}

func TestSafeRadiusAllowsForRoundingAtTheAntipode(t *testing.T) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s,
		resource.Resource{ID: "a", Position: grid.MustPoint(59.9070169, 72.4328617)},
		resource.Resource{ID: "b", Position: grid.MustPoint(59.9070165, 72.4328641)})
	tracker := modeltest.Open(t, s, index.Options{}).NewTracker()
	defer tracker.Close()
	look := func(from grid.Point) (first string, safe float64) {
		view, err := tracker.Look(t.Context(), index.Query{Position: from, K: 1, Sort: index.Best})
		modeltest.Must(t, err)
		return view.Results[0].Resource().ID, view.SafeRadiusM
	}
	for bearing := 0.0; bearing < 360; bearing += 10 {
		here := grid.MustPoint(59.9070167, 72.4328629).Antipode().Move(bearing, 0.1)
		held, safe := look(here)
		for turn := 0.0; safe > 0 && turn < 360; turn += 30 {
			if want, _ := look(here.Move(turn, safe)); want != held {
				t.Fatalf("%s gives way to %s within %v m of %v", held, want, safe, here)
			}
		}
	}
}

func TestAPersonalListHearsOfABetterPlaceFartherOut(t *testing.T) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resource.Resource{ID: "poor", Position: square.Move(0, 100), Rating: new(1.0), RatingCount: 500})
	ix := modeltest.Open(t, s, index.Options{})
	tracker := ix.NewTracker()
	defer tracker.Close()
	q := index.Query{Position: square, K: 1, Sort: index.Personal}
	_, err := tracker.Look(t.Context(), q)
	must(t, err)
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "fine", Position: square.Move(0, 500), Rating: new(5.0), RatingCount: 500}))
	awaitChange(t, tracker)
	view, err := tracker.Look(t.Context(), q)
	must(t, err)
	if got := view.Results[0].Resource().ID; got != "fine" {
		t.Errorf("got %s", got)
	}
}

func TestAPersonalListHearsOfADistantFavouriteThatIsRestocked(t *testing.T) {
	ctx := t.Context()
	s := modeltest.Memory(t)
	modeltest.Import(t, s,
		resource.Resource{ID: "near", Position: square.Move(0, 100), Rating: new(5.0), RatingCount: 500},
		resource.Resource{ID: "favourite", Position: square.Move(0, 8000)})
	ix := modeltest.Open(t, s, index.Options{})
	noon := time.Date(2024, 6, 8, 12, 0, 0, 0, time.UTC)
	var visits []event.Event
	for day := range 30 {
		visits = append(visits, event.Event{Time: noon.AddDate(0, 0, -day-1), UserID: "ann", ResourceID: "favourite"})
	}
	_, err := ix.RecordEvents(ctx, visits)
	must(t, err)
	must(t, ix.SetAvailability(ctx, "favourite", false))

	// A second index has no earlier change left to signal.
	ix = modeltest.Open(t, s, index.Options{})
	tracker := ix.NewTracker()
	defer tracker.Close()
	expect := func(want string) {
		t.Helper()
		view, err := tracker.Look(ctx, index.Query{Position: square, K: 1, Sort: index.Personal, User: event.ID{Kind: event.User, Value: "ann"}, Time: noon, DistanceWeight: new(0.0)})
		must(t, err)
		if got := view.Results[0].Resource().ID; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	expect("near")
	must(t, ix.SetAvailability(ctx, "favourite", true))
	awaitChange(t, tracker)
	expect("favourite")
}

func awaitChange(t *testing.T, tracker *index.Tracker) {
	t.Helper()
	select {
	case <-tracker.Changed():
	case <-time.After(time.Minute):
		t.Fatal("the tracker was not woken")
	}
}
