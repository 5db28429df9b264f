package places_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/record"
	"lbs/internal/layout/verdict"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func twoSuppliers() []resource.Resource {
	return []resource.Resource{
		at("a:1", "Lotus Inn", 0), at("b:1", "The Lotus Inn", 12),
		at("a:2", "Harbour Books", 200), at("b:2", "Harbour Books", 215), at("x:2", "Harbour Books", 210),
		at("a:3", "Maple Dental", 400), at("b:3", "Quayside Gym", 405),
	}
}

func joinedStore(t *testing.T) store.Store {
	s := modeltest.Memory(t)
	setSources(t, s, "b", "a")
	modeltest.Import(t, s, twoSuppliers()...)
	return s
}

func decide(t *testing.T, s store.Store, same bool, a, b string) {
	t.Helper()
	must(t, verdict.Put(t.Context(), s, verdict.Verdict{IDs: [2]string{a, b}, Same: same, Micros: time.Now().UnixMicro()}))
	runRefresh(t, s, refresh.Options{})
}

func TestClearingTheSettingRestoresEveryRecord(t *testing.T) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, twoSuppliers()...)
	before := storedRecords(t, s)
	setSources(t, s, "b", "a", "typo")
	report := runRefresh(t, s, refresh.Options{})
	expectPlaces(t, s, "b:1+a:1", "b:2+a:2")
	want := []refresh.JoinedSource{{Source: "b", Records: 3, Joined: 2}, {Source: "a", Records: 3, Joined: 2}, {Source: "typo"}}
	if !slices.Equal(report.JoinedSources, want) || runRefresh(t, s, refresh.Options{}).Published {
		t.Errorf("the report has %v, or the next refresh found something to do", report.JoinedSources)
	}
	decide(t, s, true, "a:3", "b:3")
	setSources(t, s)
	runRefresh(t, s, refresh.Options{})
	if after := storedRecords(t, s); !reflect.DeepEqual(after, before) {
		t.Errorf("the records are\n%q\nand were\n%q", after, before)
	}
}

func TestVerdictsOutlastImportsRefreshesAndCopies(t *testing.T) {
	s := joinedStore(t)
	decide(t, s, false, "a:1", "b:1")
	decide(t, s, true, "a:3", "b:3")
	decide(t, s, true, "x:2", "a:2")
	want := []string{"b:2+a:2+x:2", "b:3+a:3"}
	expectPlaces(t, s, want...)

	other := refresh.Resources(slices.Values([]resource.Resource{at("a:9", "Other", 0)}))
	_, err := refresh.Import(t.Context(), s, other, refresh.ImportOptions{Replace: true, Force: true})
	must(t, err)
	expectPlaces(t, s)
	modeltest.Import(t, s, twoSuppliers()...)
	expectPlaces(t, s, want...)

	copied := modeltest.Memory(t)
	_, err = refresh.Copy(t.Context(), s, copied, refresh.CopyOptions{})
	must(t, err)
	runRefresh(t, copied, refresh.Options{Full: true})
	expectPlaces(t, copied, want...)
}

func TestTheLatestVerdictHolds(t *testing.T) {
	s := joinedStore(t)
	decide(t, s, true, "a:1", "a:2")
	decide(t, s, true, "a:2", "a:3")
	decide(t, s, false, "a:1", "a:3")
	expectPlaces(t, s, "b:1+a:1", "b:2+a:2+a:3")
	decide(t, s, true, "a:2", "a:1")
	expectPlaces(t, s, "b:1+a:1+a:2")
	decide(t, s, true, "a:3", "a:1")
	expectPlaces(t, s, "b:1+a:1+a:2+a:3")
}

func TestAPlaceHasALimitOfRecordsAndOfSpan(t *testing.T) {
	s := joinedStore(t)
	rows := []resource.Resource{at("x:far", "Far", 2*verdict.MaxSpanM)}
	for i := range 2 * record.MaxPlaceRecords {
		rows = append(rows, at(fmt.Sprint("x:", i+10), "Stall", 0))
	}
	for i, r := range rows {
		must(t, verdict.Put(t.Context(), s, verdict.Verdict{IDs: [2]string{"a:3", r.ID}, Same: true, Micros: int64(-i)}))
	}
	modeltest.Import(t, s, rows...)
	if records := storedRecords(t, s); records["a:3"].Place().Len() != record.MaxPlaceRecords || records["x:far"].Place() != nil {
		t.Errorf("the place is %s", placeOf(records["a:3"]))
	}
}

func TestACrowdAtOnePointIsJoinedByItsNames(t *testing.T) {
	const crowd = 1000
	s := modeltest.Memory(t)
	setSources(t, s, "a", "b")
	var rows []resource.Resource
	for i := range 2 * crowd {
		rows = append(rows, at(fmt.Sprint([]string{"a:", "b:"}[i%2], i/2), fmt.Sprint("Noodle House ", 10000+i/2), 0))
	}
	modeltest.Import(t, s, rows...)
	for id, r := range storedRecords(t, s) {
		if want := fmt.Sprintf("a:%s+b:%[1]s", id[2:]); placeOf(r) != want {
			t.Fatalf("%s is in %q", id, placeOf(r))
		}
	}
}

func TestEventsOnAnyRecordCountForThePlace(t *testing.T) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, twoSuppliers()...)
	ix := modeltest.Open(t, s, index.Options{})
	visit := func(who, where string) {
		e := event.Event{Time: time.Date(2024, 5, 6, 12, 0, 0, 0, time.UTC), ResourceID: where, UserID: who}
		_, err := ix.RecordEvents(t.Context(), []event.Event{e})
		must(t, err)
	}
	expect := func(when string, ofA, ofB int32) {
		t.Helper()
		runRefresh(t, s, refresh.Options{})
		records := storedRecords(t, s)
		if a, b := records["a:1"].Popularity(), records["b:1"].Popularity(); a != ofA || b != ofB {
			t.Errorf("%s, the records have %d and %d people, not %d and %d", when, a, b, ofA, ofB)
		}
	}
	visit("ann", "a:1")
	visit("bob", "a:1")
	visit("bob", "b:1")
	visit("cy", "b:1")
	visit("di", "a:1")
	expect("apart", 3, 2)
	setSources(t, s, "b", "a")
	expect("joined", 4, 4)
	visit("ed", "a:1")
	expect("after another visit", 5, 5)

	must(t, ix.Sync(t.Context()))
	visit("flo", "a:1")
	// Ed's visit has been learned, and Flo's is live.
	for _, who := range []string{"ed", "flo"} {
		answer, err := ix.Nearby(t.Context(), index.Query{Position: square, Sort: index.Personal, User: event.ID{Kind: event.User, Value: who}, ExcludeVisited: true})
		must(t, err)
		visited := func(r index.Result) bool { return r.Resource().ID[1:] == ":1" }
		if len(answer.Results) == 0 || slices.ContainsFunc(answer.Results, visited) {
			t.Errorf("%s gets %d results, or one that they have visited", who, len(answer.Results))
		}
	}

	must(t, ix.Delete(t.Context(), "b:1"))
	runRefresh(t, s, refresh.Options{})
	if left := storedRecords(t, s)["a:1"].Popularity(); left != 5 {
		t.Errorf("the record that is left has %d people", left)
	}
	modeltest.Import(t, s, twoSuppliers()...)
	expect("joined again", 6, 6)
	setSources(t, s)
	expect("apart again", 5, 2)
}

func TestADislikeFollowsItsRecord(t *testing.T) {
	s := joinedStore(t)
	ix := modeltest.Open(t, s, index.Options{})
	_, err := ix.RecordEvents(t.Context(), []event.Event{{Time: time.Now(), ResourceID: "a:3", UserID: "ann", Type: event.Dislike}})
	must(t, err)
	runRefresh(t, s, refresh.Options{})
	expect := func(when string, want ...string) {
		t.Helper()
		must(t, ix.Sync(t.Context()))
		answer, err := ix.Nearby(t.Context(), index.Query{Position: square, MinDistanceM: 300, Sort: index.Personal, User: event.ID{Kind: event.User, Value: "ann"}})
		must(t, err)
		var got []string
		for _, result := range answer.Results {
			got = append(got, result.Resource().ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s, she gets %v", when, got)
		}
	}
	decide(t, s, true, "a:3", "b:3")
	expect("joined")
	runRefresh(t, s, refresh.Options{Full: true})
	decide(t, s, false, "a:3", "b:3")
	expect("parted", "b:3")
}

func TestMovingAChosenRecordRelearnsNothing(t *testing.T) {
	s := joinedStore(t)
	ix := modeltest.Open(t, s, index.Options{})
	_, err := ix.RecordEvents(t.Context(), []event.Event{{Time: time.Now(), ResourceID: "a:1", UserID: "ann"}})
	must(t, err)
	runRefresh(t, s, refresh.Options{})
	must(t, ix.Upsert(t.Context(), at("a:1", "Lotus Inn", 2)))
	if report := runRefresh(t, s, refresh.Options{}); report.People != nil {
		t.Errorf("it learned again: %+v", report.People)
	}
	expectPlaces(t, s, "b:1+a:1", "b:2+a:2")
}

func TestAnUndoBringsBackNoPlaceOnceJoiningIsOff(t *testing.T) {
	s := joinedStore(t)
	_, err := refresh.Import(t.Context(), s, refresh.Resources(slices.Values(twoSuppliers()[1:])), refresh.ImportOptions{Replace: true})
	must(t, err)
	setSources(t, s)
	runRefresh(t, s, refresh.Options{})
	_, _, err = refresh.Undo(t.Context(), s, 0, refresh.Options{})
	must(t, err)
	if restored := storedRecords(t, s)["a:1"]; restored == nil || restored.Place() != nil {
		t.Errorf("the record is %q", restored)
	}
}

// Learning has pages of 64 places, and must not lay them out by the records that were chosen.
func TestPersonalResultsWhenEveryRecordOfManyPlacesIsChosen(t *testing.T) {
	s := modeltest.Memory(t)
	setSources(t, s, "a", "b")
	var (
		rows   []resource.Resource
		events []event.Event
	)
	for i := range 300 {
		r := at(fmt.Sprint([]string{"a:", "b:"}[i%2], i/2), fmt.Sprint("Inn ", 10000+i/2), float64(20*(i/2)))
		rows = append(rows, r)
		events = append(events, event.Event{Time: time.Date(2024, 5, 6, 12, i, 0, 0, time.UTC), ResourceID: r.ID, UserID: fmt.Sprint("u", i%7)})
	}
	modeltest.Import(t, s, rows...)
	ix := modeltest.Open(t, s, index.Options{})
	_, err := ix.RecordEvents(t.Context(), events)
	must(t, err)
	runRefresh(t, s, refresh.Options{})
	must(t, ix.Sync(t.Context()))
	for _, from := range []resource.Resource{rows[0], rows[len(rows)-1]} {
		answer, err := ix.Nearby(t.Context(), index.Query{Position: from.Position, Sort: index.Personal, User: event.ID{Kind: event.User, Value: "u1"}})
		if err != nil || len(answer.Results) != index.DefaultK || answer.Results[0].Resource().Popularity != 2 {
			t.Errorf("from %s there are %d results: %v", from.ID, len(answer.Results), err)
		}
	}
}

func TestACheckReadsTheVerdicts(t *testing.T) {
	s := joinedStore(t)
	decide(t, s, false, "a:1", "b:1")
	for damaged := range 2 {
		report, err := refresh.Check(t.Context(), s)
		if err != nil || len(report.Problems) != damaged {
			t.Errorf("the check finds %q: %v", report.Problems, err)
		}
		must(t, s.Put(t.Context(), store.Meta, store.Row{Key: "verdict/a:1\x00b:1", Columns: []store.Column{{Name: "v", Value: []byte{1}}}}))
	}
}

func TestAPrivateCategoryIsNeitherJoinedNorSurveyed(t *testing.T) {
	s := modeltest.Memory(t)
	setSources(t, s, "b", "a")
	rows := twoSuppliers()
	rows[0].Category = "Depot"
	modeltest.Import(t, s, rows...)
	expectPlaces(t, s, "b:1+a:1", "b:2+a:2")
	_, err := modeltest.Open(t, s, index.Options{}).UpdateSettings(t.Context(), index.Settings{PrivateCategories: []string{"depot"}})
	must(t, err)
	decide(t, s, true, "a:1", "b:1")
	expectPlaces(t, s, "b:2+a:2")
	must(t, modeltest.Open(t, s, index.Options{}).Delete(t.Context(), "b:1"))
	runRefresh(t, s, refresh.Options{})
	if report := modeltest.Import(t, s, at("c:1", "Lotus Inn", 0)); report.Lookalikes != nil {
		t.Errorf("an importer learns %+v", report.Lookalikes)
	}
}
