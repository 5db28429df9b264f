package evaluate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
)

func TestAStoreIsScoredOnItsLastDaysAndLeftAlone(t *testing.T) {
	db := faultstore.Wrap(modeltest.Memory(t))
	// The places stand in a row, each farther from the one before than that is from its own.
	var places []resource.Resource
	for i := range 30 {
		places = append(places, resource.Resource{ID: fmt.Sprint(i), Position: grid.MustPoint(10, 20).Move(90, float64(100*i+i*i)), Unavailable: i == 20})
	}
	modeltest.Import(t, db, places...)
	ix := modeltest.Open(t, db, index.Options{})
	// Each of five people goes between places 0 and 20 for ten days, and ends at place 1, which is new to them.
	var events []event.Event
	for person := range 5 {
		for step := range 20 {
			e := event.Event{Time: time.Date(2024, 1, 1, 12*step, 0, 0, 0, time.UTC), UserID: fmt.Sprint(person), ResourceID: fmt.Sprint(20 * (step % 2))}
			if step == 19 {
				e.ResourceID = "1"
			}
			events = append(events, e)
		}
	}
	_, err := ix.RecordEvents(t.Context(), events)
	modeltest.Must(t, err)
	db.SetHook(func(table store.Table, _ faultstore.Write) error { return fmt.Errorf("a write to %s", table) })

	catalogue, _ := ix.Snapshot(t.Context())
	result, err := Store(t.Context(), db, catalogue, 2)
	modeltest.Must(t, err)
	got := map[string]string{}
	for _, s := range result.Scores {
		got[s.Kind+", "+s.Ranker] = fmt.Sprint(s.Targets, " ", s.Acc10.Value)
	}
	for name, want := range map[string]string{
		"returns, personal": "15 1", "returns, own visits": "15 1", "returns, nearest": "15 0",
		"first visits, nearest": "5 1", "first visits, own visits": "5 0",
	} {
		if got[name] != want || result.Learned != 80 || result.Replayed != 20 {
			t.Errorf("%s: targets and Acc@10 are %q, want %q; learned %d and replayed %d", name, got[name], want, result.Learned, result.Replayed)
		}
	}
	if _, err := Store(t.Context(), db, catalogue, 10); err == nil {
		t.Error("all the events were held out, with no error")
	}
}

// A fifth of the people are always guessed, and the rest never.
func TestIntervalsCoverTheTruth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const rounds = 500
	covered := 0
	for range rounds {
		var trials []Trial
		for person := range 100 {
			trial := Trial{Asker: event.ID{Value: fmt.Sprint(person)}}
			if random.Float64() < 0.2 {
				trial.Rank = 1
			}
			trials = append(trials, trial, trial, trial, trial)
		}
		if e := estimate(trials, 1, hit); e.Low <= 0.2 && 0.2 <= e.High {
			covered++
		}
	}
	if share := float64(covered) / rounds; share < 0.92 || share > 0.98 {
		t.Errorf("the intervals cover the truth %.1f%% of the time", 100*share)
	}
}

func TestScores(t *testing.T) {
	trials := []Trial{{Kind: FirstVisits, Rank: 1}}
	for _, rank := range []int{1, 2, 5, 10, 100, 101, 0, 0} {
		trials = append(trials, Trial{Kind: Returns, Rank: rank})
	}
	got := Scores(trials, Returns)[0]
	if got.Acc1.Value != 1.0/8 || got.Acc5.Value != 3.0/8 || got.Acc10.Value != 4.0/8 || math.Abs(got.MRR.Value-1.81/8) > 1e-12 {
		t.Errorf("got %+v", got)
	}
}
