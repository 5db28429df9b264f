package index_test

import (
	"fmt"
	"slices"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

// enoughAsks of one query are more than it takes to have its districts summarised.
const enoughAsks = 8

// openFloors opens 3,000 resources, numbered outward from the square. Prices fall with the number, and floors run from 0 to 99.
func openFloors(t *testing.T, options index.Options) (store.Store, *index.Index) {
	resources := make([]resource.Resource, 3000)
	for i := range resources {
		resources[i] = resource.Resource{
			ID: fmt.Sprint(i), Category: "hotel", Position: square.Move(float64(137*i), float64(3*i)),
			Price: new(float64(5000 - i)), Attributes: map[string]string{"floor": fmt.Sprint(i % 100)},
		}
	}
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resources...)
	return s, modeltest.Open(t, s, options)
}

func askTimes(t *testing.T, ix *index.Index, q index.Query, times int) (answer index.Answer) {
	for range times {
		var err error
		answer, err = ix.Nearby(t.Context(), q)
		must(t, err)
	}
	return answer
}

func TestSummariesSpareRecordsAndOutliveARefresh(t *testing.T) {
	s, ix := openFloors(t, index.Options{})
	q := index.Query{Position: square, Categories: []string{"hotel"}, Filter: "attributes.floor > 98", K: 3}
	check := func(when string, times int, summarised bool, want ...string) {
		t.Helper()
		if answer := askTimes(t, ix, q, times); !slices.Equal(idsOf(answer), want) || (answer.Stats.Examined < 20) != summarised {
			t.Errorf("%s: %v with %+v", when, idsOf(answer), answer.Stats)
		}
	}
	refreshAfter := func(r resource.Resource, options refresh.Options) {
		must(t, ix.Upsert(t.Context(), r))
		_, err := refresh.Run(t.Context(), s, options)
		must(t, err)
		must(t, ix.Sync(t.Context()))
	}
	check("at first", 1, false, "99", "199", "299")
	check("once asked often", enoughAsks, true, "99", "199", "299")
	refreshAfter(resource.Resource{ID: "far", Category: "hotel", Position: grid.MustPoint(-40, 0)}, refresh.Options{})
	check("after a change elsewhere", 1, true, "99", "199", "299")

	penthouse := resource.Resource{ID: "0", Category: "hotel", Position: square, Attributes: map[string]string{"floor": "100"}}
	refreshAfter(penthouse, refresh.Options{Prepare: ix.Prepare})
	check("after a change that was prepared for", 1, true, "0", "99", "199")
	penthouse.Attributes = nil
	refreshAfter(penthouse, refresh.Options{})
	check("after one that was not", enoughAsks, true, "99", "199", "299")
}

func TestSummariesKeepWithinTheCache(t *testing.T) {
	const budget = 150_000
	_, ix := openFloors(t, index.Options{CacheBytes: budget})
	for i := range 2 * enoughAsks {
		counts, err := ix.Count(t.Context(), index.Query{Unplaced: true}, index.Facets{By: []string{fmt.Sprint("price:", 2001+i), "attributes.floor"}})
		if held := ix.Status().CachedBytes; err != nil || counts.Facets[0].Values[0].Count != i || held > budget {
			t.Fatalf("%+v with %d bytes cached: %v", counts.Facets[0], held, err)
		}
	}
}

func TestASummaryShowsNoPrivateAttribute(t *testing.T) {
	_, ix := openFloors(t, index.Options{})
	_, err := ix.UpdateSettings(t.Context(), index.Settings{PrivateAttributes: []string{"floor"}})
	must(t, err)
	q := index.Query{Position: square, RadiusM: new(1e5), OrderBy: "attributes.floor desc", K: 2}
	for _, want := range []struct {
		hidden bool
		ids    []string
		floors int
	}{{false, []string{"99", "199"}, 100}, {true, []string{"0", "1"}, 0}} {
		q.HidePrivate = want.hidden
		for range enoughAsks {
			counts, err := ix.Count(t.Context(), q, index.Facets{By: []string{"attributes.floor"}})
			must(t, err)
			if ids := idsOf(askTimes(t, ix, q, 1)); !slices.Equal(ids, want.ids) || len(counts.Facets[0].Values) != want.floors {
				t.Fatalf("hidden: %t: %v, and %d floors", want.hidden, ids, len(counts.Facets[0].Values))
			}
		}
	}
}

func TestTheCheapestStayFollowsItsCalendar(t *testing.T) {
	s, ix := openFloors(t, index.Options{})
	var nights []resource.Night
	for i := range 1000 {
		nights = append(nights, night(fmt.Sprint(i), 0, float64(100+10*i), 1))
	}
	modeltest.ImportNights(t, s, nights...)
	q := stay(0, 1)
	q.Position, q.RadiusM, q.OrderBy, q.K = square, new(1e5), "price", 3
	check := func(times, mostExamined int, want ...string) {
		t.Helper()
		must(t, ix.Sync(t.Context()))
		if answer := askTimes(t, ix, q, times); !slices.Equal(idsOf(answer), want) || answer.Stats.Examined > mostExamined {
			t.Errorf("%v with %+v, want %v", idsOf(answer), answer.Stats, want)
		}
	}
	check(enoughAsks, 20, "0", "1", "2")
	// An import of nights rewrites no tile.
	modeltest.ImportNights(t, s, night("900", 0, 50, 1))
	check(1, 3000, "900", "0", "1")
	check(enoughAsks, 20, "900", "0", "1")
	must(t, ix.SetCalendar(t.Context(), night("800", 0, 40, 1), night("2000", 0, 30, 1)))
	check(1, 20, "2000", "800", "900")
}

func TestASummarySpellsATagAsTheRecordsDo(t *testing.T) {
	resources := make([]resource.Resource, 200)
	for i := range resources {
		resources[i] = resource.Resource{ID: fmt.Sprint(i), Position: square.Move(0, float64(i)), Tags: []string{"WiFi", "wifi", "WIFI"}}
	}
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resources...)
	ix := modeltest.Open(t, s, index.Options{})
	for range enoughAsks {
		counts, err := ix.Count(t.Context(), index.Query{Unplaced: true}, index.Facets{By: []string{"tags"}})
		must(t, err)
		if values := counts.Facets[0].Values; len(values) != 1 || values[0].Value != "wifi" || values[0].Count != len(resources) {
			t.Fatalf("got %+v", values)
		}
	}
}
