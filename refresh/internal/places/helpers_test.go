package places_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var must = modeltest.Must

var square = grid.MustPoint(30.25, 120.16)

// at returns a resource some metres east of the square.
func at(id, name string, metres float64) resource.Resource {
	return resource.Resource{ID: id, Name: name, Position: square.Move(90, metres)}
}

func setSources(t *testing.T, s store.Store, sources ...string) {
	t.Helper()
	_, err := modeltest.Open(t, s, index.Options{}).UpdateSettings(t.Context(), index.Settings{
		JoinSources: append([]string{}, sources...), PrivateCategories: []string{"courier"},
	})
	must(t, err)
}

func runRefresh(t *testing.T, s store.Store, options refresh.Options) refresh.Report {
	t.Helper()
	report, err := refresh.Run(t.Context(), s, options)
	must(t, err)
	return report
}

// elsewhere runs each task in a worker of its own, twice, as Spark may.
func elsewhere(s store.Store) refresh.Executor {
	return func(ctx context.Context, stage refresh.Stage) error {
		for task := range 2 * stage.Tasks {
			if err := refresh.NewWorker(s, stage.Run).Do(ctx, stage.Name, task/2); err != nil {
				return err
			}
		}
		return nil
	}
}

// storedRecords returns the records of the current generation by id. It fails
// unless both copies of each agree, and each link describes its record as that is.
func storedRecords(t *testing.T, s store.Store) map[string]record.Record {
	t.Helper()
	h, err := head.Load(t.Context(), s)
	must(t, err)
	manifest, err := generation.Load(t.Context(), s, h.Current.ID)
	must(t, err)
	records := map[string]record.Record{}
	for _, tiling := range manifest.Tilings {
		err := generation.NewReader(s, manifest, 0, 0).EachTile(t.Context(), tiling, tiling.Span(0, grid.World.Last()), func(_ int, members tile.Members) error {
			for i := range members.Len() {
				r := members.Record(i)
				if other := records[string(r.ID())]; other != nil && !bytes.Equal(r, other) {
					t.Errorf("%s differs between its tilings", r.ID())
				}
				records[string(r.ID())] = r
			}
			return nil
		})
		must(t, err)
	}
	for id, r := range records {
		for link := range r.Place().Others() {
			other := records[string(link.ID)]
			if other == nil || placeOf(other) != placeOf(r) {
				t.Fatalf("%s is in %s, and %s is not", id, placeOf(r), link.ID)
			}
			if link.Spot != other.Position().Spot() || link.Until != other.OnSaleUntil() || string(link.Tiling) != idpage.TilingOf(string(other.Category())) {
				t.Fatalf("%s has an outdated link to %s", id, link.ID)
			}
		}
	}
	return records
}

// placeOf returns the ids of a record's place, with + between them. It is empty for one that is alone.
func placeOf(r record.Record) string {
	if r.Place() == nil {
		return ""
	}
	var ids []string
	for link := range r.Place().Others() {
		ids = append(ids, string(link.ID))
	}
	return strings.Join(slices.Insert(ids, r.Place().Rank(), string(r.ID())), "+")
}

// storedPlaces returns those of several records, in order.
func storedPlaces(t *testing.T, s store.Store, withScores bool) []string {
	t.Helper()
	places := map[string]bool{}
	for _, r := range storedRecords(t, s) {
		switch {
		case r.Place() == nil:
		case withScores:
			places[fmt.Sprint(placeOf(r), " ", r.Place().Score())] = true
		default:
			places[placeOf(r)] = true
		}
	}
	return slices.Sorted(maps.Keys(places))
}

func expectPlaces(t *testing.T, s store.Store, want ...string) {
	t.Helper()
	if got := storedPlaces(t, s, false); !slices.Equal(got, want) {
		t.Errorf("the places are %v, not %v", got, want)
	}
}
