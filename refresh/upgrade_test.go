package refresh_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lbs/api/analytics/querylog"
	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/people/derived"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
	"lbs/refresh/exchange/watermark"
)

// oldStores are the folders of testdata, each written by the released program of
// its format, with what must hold once it is upgraded.
var oldStores = map[string]func(*testing.T, store.Store, *index.Index){
	"format1":           expectFormat1,
	"format1-spellings": expectOneSpelling,
	"format2":           expectFormat2,
}

var (
	ann = event.ID{Kind: event.User, Value: "ann"}
	// annAsks is soon after the old stores' events.
	annAsks = time.Date(2024, 6, 9, 22, 0, 0, 0, time.UTC)
	// format2Written is the day on which that store was made.
	format2Written = time.Date(2026, 12, 31, 12, 0, 0, 0, time.UTC)
)

func oldStore(t *testing.T, name string) store.Store {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))))
	s, err := pebblestore.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// fill copies every row, in whatever format.
func fill(t *testing.T, to, from store.Store) store.Store {
	dump := func(visit func(refresh.Batch) error) error { return refresh.Dump(t.Context(), from, visit) }
	_, err := refresh.Restore(t.Context(), to, dump, refresh.CopyOptions{})
	must(t, err)
	return to
}

func idsOf(t *testing.T, ix *index.Index, q index.Query) (ids []string) {
	t.Helper()
	answer, err := ix.Nearby(t.Context(), q)
	must(t, err)
	for _, result := range answer.Results {
		ids = append(ids, result.Resource().ID)
	}
	return ids
}

func expectText(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

// expectPeople also checks that they are in this format, and that ann has kept her person's id.
func expectPeople(t *testing.T, ix *index.Index, want string) {
	t.Helper()
	census, err := ix.Census(t.Context())
	must(t, err)
	summary := census.Summary()
	expectText(t, "the people's format", summary.Format, fmt.Sprint(head.Format))
	expectText(t, "people", fmt.Sprintf("%d events, %d tags, %d people", summary.Events, summary.Tags, summary.People), want)
	identity, err := census.Identity(t.Context(), ann)
	must(t, err)
	expectText(t, "ann", identity.Person, "b527dade435a5909")
}

func loggedRequests(t *testing.T, s store.Store) (requests []string) {
	log, err := querylog.Open(t.Context(), s, 0)
	must(t, err)
	must(t, log.Each(t.Context(), format2Written.AddDate(0, 0, -7), format2Written, func(r querylog.Request) error {
		requests = append(requests, fmt.Sprintf("%s/%s/%v/%v", r.Category, r.Typed, r.Clicked, r.Revenue))
		return nil
	}))
	return requests
}

// cmd/lbs/testdata/script/format1.txtar looks at this store more closely.
func expectFormat1(t *testing.T, s store.Store, ix *index.Index) {
	here := grid.MustPoint(31.2304, 121.4737)
	expectText(t, "resources", ix.Status().Resources, "55")
	expectText(t, "nearest", idsOf(t, ix, index.Query{Position: here, K: 3}), "[007 new 009]")
	expectText(t, "typed", idsOf(t, ix, index.Query{Position: here, K: 1, Text: "城门"}), "[009]")
	expectText(t, "personal", idsOf(t, ix, index.Query{Position: here, K: 1, Sort: index.Personal, User: ann, Time: annAsks}), "[009]")
	expectPeople(t, ix, "5 events, 1 tags, 4 people")
	expectText(t, "the query log", loggedRequests(t, s), "[hotel//true/0]")
}

// Resource number i has the id pNNN, and the category and the tag that i picks
// from two lists, round and round. Those from 116 on are live changes, as are
// the deletion of 5, the sell-out of 13, and a sell-out and restock of 2.
func expectOneSpelling(t *testing.T, _ store.Store, ix *index.Index) {
	categories := []string{"Café", "Cafe\u0301", " café ", "ΚΑΦΈΣ", "καφές", "hotel", "Straße", " "}
	tags := []string{"crème", "cre\u0300me", " CRÈME", "pool", "wifi"}
	for _, c := range []struct {
		category, filter string
		wanted           func(category, tag int) bool
	}{
		{"", "", func(int, int) bool { return true }},
		{"CAFÉ", "", func(category, _ int) bool { return category <= 2 }},
		{"καφές", "", func(category, _ int) bool { return category == 3 || category == 4 }},
		{"strasse", "", func(category, _ int) bool { return category == 6 }},
		{"", "tags:crème", func(_, tag int) bool { return tag <= 2 }},
		{"café", "tags:pool", func(category, tag int) bool { return category <= 2 && tag == 3 }},
	} {
		var want []string
		for i := range 123 {
			if !slices.Contains([]int{5, 13, 120, 121}, i) && c.wanted(i%len(categories), i%len(tags)) {
				want = append(want, fmt.Sprintf("p%03d", i))
			}
		}
		got := idsOf(t, ix, index.Query{Position: grid.MustPoint(31.25, 121.45), Categories: []string{c.category}, Filter: c.filter, K: index.MaxK})
		slices.Sort(got)
		expectText(t, c.category+" "+c.filter, got, fmt.Sprint(want))
	}
	for _, id := range []string{"p002", "p122"} {
		if r, err := ix.Get(t.Context(), id); err != nil || r.Category != "café" || r.Tags[0] != "CRÈME" {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

// The store has the hotels h10 to h39 from south to north, and a teahouse. A
// stream's version 7 added "fed" and deleted h38. Still in the change log, "new"
// was added, h11 moved to Beijing, h39 deleted, h12 sold out and h13 given a
// night. Bob and cy were cut apart, eve was erased, and dee's order is still live.
func expectFormat2(t *testing.T, s store.Store, ix *index.Index) {
	ctx, here := t.Context(), grid.MustPoint(31.21, 121.47)
	expectText(t, "resources", ix.Status().Resources, "31")
	expectText(t, "nearest", idsOf(t, ix, index.Query{Position: here, K: 3}), "[h10 new h13]")
	expectText(t, "typed", idsOf(t, ix, index.Query{Position: here, K: 1, Text: "湖心亭"}), "[tea]")
	expectText(t, "a searched attribute", idsOf(t, ix, index.Query{Position: here, K: 2, Text: "lake"}), "[h10 h13]")
	expectText(t, "personal", idsOf(t, ix, index.Query{Position: here, K: 1, Sort: index.Personal, User: ann, Time: annAsks}), "[h30]")
	expectPeople(t, ix, "6 events, 1 tags, 4 people")
	expectText(t, "the query log", loggedRequests(t, s), "[/hotel 11/false/0 hotel//false/250]")

	h, err := head.Load(ctx, s)
	must(t, err)
	expectText(t, "private attributes", h.Settings.PrivateAttributes, "[cost]")
	settings, err := ix.Registry().Settings(ctx)
	must(t, err)
	expectText(t, "people's settings", []any{settings.SessionGap, settings.MinPeople}, "[10m0s 2]")
	mark, err := watermark.Load(ctx, s, "hotels")
	must(t, err)
	expectText(t, "the watermark", mark, "42")

	for _, id := range []string{"fed", "h38"} {
		must(t, ix.Update(ctx, index.Edit{ID: id, SourceVersion: "6", Apply: func(*resource.Resource) (*resource.Resource, error) {
			return nil, errors.New("an earlier version was applied")
		}}))
	}
	_, err = ix.RecordEvents(ctx, []event.Event{{Time: annAsks, UserID: "eve", ResourceID: "h10"}})
	must(t, err)
	if _, known, err := ix.Whereabouts(ctx, event.ID{Kind: event.User, Value: "eve"}); known || err != nil {
		t.Errorf("an erased person came back: %v", err)
	}
}

func expectUpgraded(t *testing.T, name string, s store.Store) {
	t.Helper()
	ix := modeltest.Open(t, s, index.Options{})
	defer ix.Close()
	oldStores[name](t, s, ix)
	if report, err := refresh.Check(t.Context(), s); err != nil || len(report.Problems) > 0 {
		t.Errorf("%+v: %v", report, err)
	}
}

func TestARefreshUpgradesAnEmbeddedStoreWhole(t *testing.T) {
	for name := range oldStores {
		t.Run(name, func(t *testing.T) {
			s := oldStore(t, name)
			if _, err := index.Open(t.Context(), s, index.Options{}); !errors.Is(err, index.ErrNeedsUpgrade) {
				t.Errorf("opening it gave %v", err)
			}
			_, err := refresh.Run(t.Context(), s, noGrace)
			must(t, err)
			expectNoGarbage(t, s)
			expectUpgraded(t, name, s)
		})
	}
}

// A night is at most two years ahead when it is written, so this test sets the clock.
func TestAnUpgradeKeepsCalendars(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(format2Written))
		s := oldStore(t, "format2")
		_, err := refresh.Upgrade(t.Context(), s, noGrace)
		must(t, err)
		ix := modeltest.Open(t, s, index.Options{})
		var got []string
		for _, id := range []string{"h10", "h11", "h13"} {
			nights, err := ix.Calendar(t.Context(), id)
			must(t, err)
			for _, night := range nights {
				got = append(got, fmt.Sprint(id, " ", night.Date, *night.Price, *night.Units))
			}
		}
		expectText(t, "nights", strings.Join(got, ", "), "h10 2027-06-01 111 2, h10 2027-06-02 112 0, h11 2027-06-01 121 1, h13 2027-06-01 131 3")
	})
}

// upgradeUntil runs an upgrade that dies after so many writes. It returns how many it tried.
func upgradeUntil(t *testing.T, s store.Store, last int32) int32 {
	var writes atomic.Int32
	dying := faultstore.Wrap(s)
	dying.SetHook(func(_ store.Table, write faultstore.Write) error {
		if writes.Add(1) > last {
			return faultstore.ErrInjected
		}
		return write()
	})
	if _, err := refresh.Upgrade(t.Context(), dying, noGrace); !errors.Is(err, faultstore.ErrInjected) {
		must(t, err)
	}
	return writes.Load()
}

func TestAnUpgradeMayBeKilledAtAnyWrite(t *testing.T) {
	const kills = 12
	for name := range oldStores {
		t.Run(name, func(t *testing.T) {
			original := oldStore(t, name)
			writes := upgradeUntil(t, fill(t, modeltest.Memory(t), original), math.MaxInt32)
			// Each run of the test tries other writes.
			stride := writes/kills + 1
			for last := int32(seed.Fresh(t) % uint64(stride)); last < writes; last += stride {
				s := fill(t, modeltest.Memory(t), original)
				upgradeUntil(t, s, last)
				_, err := refresh.Upgrade(t.Context(), s, refresh.Options{Grace: -1, Executor: apart(s)})
				must(t, err)
				expectUpgraded(t, name, s)
				_, err = refresh.Run(t.Context(), s, noGrace)
				must(t, err)
				expectNoGarbage(t, s)
			}
		})
	}
}

// sharedStore is an embedded store that claims to have other users.
type sharedStore struct{ store.Store }

func (sharedStore) Shared() bool { return true }

func TestASharedStoreIsUpgradedOnlyWhenAskedAndKeepsWhatOldServersNeed(t *testing.T) {
	s, ctx := sharedStore{oldStore(t, "format2")}, t.Context()
	_, refreshErr := refresh.Run(ctx, s, noGrace)
	_, importErr := refresh.Import(ctx, s, refresh.Resources(slices.Values([]resource.Resource{{ID: "x"}})), refresh.ImportOptions{})
	if !errors.Is(refreshErr, index.ErrNeedsUpgrade) || !errors.Is(importErr, index.ErrNeedsUpgrade) {
		t.Errorf("got %v and %v", refreshErr, importErr)
	}
	old, err := head.Load(ctx, s)
	must(t, err)
	manifest, err := generation.Load(ctx, s, old.Current.ID)
	must(t, err)
	oldPeople, err := derived.ParseSummary(manifest.People)
	must(t, err)

	// An old server deletes a hotel as each stage begins.
	deleted := 0
	options := noGrace
	options.Watch = func(refresh.Stage) func() {
		entries, err := changelog.Read(ctx, s, old.Current.Absorbed)
		must(t, err)
		change := changelog.Change{Kind: changelog.Delete, ID: fmt.Sprint("h", 10+deleted)}
		_, err = changelog.Append(ctx, s, changelog.Entry{Number: entries[len(entries)-1].Number + 1, Changes: []changelog.Change{change}})
		must(t, err)
		deleted++
		return func() {}
	}
	_, err = refresh.Upgrade(ctx, s, options)
	must(t, err)
	expectText(t, "resources", modeltest.Open(t, s, index.Options{}).Status().Resources, fmt.Sprint(31-min(deleted, 28)))

	_, err = derived.NewReader(s, oldPeople).SharedIDs(ctx) // Collection takes this row first.
	must(t, err)
	kept := keysOf(t, s, store.Tiles)
	for key := range manifest.Superseded(generation.Empty()) {
		if !slices.Contains(kept, key) {
			t.Fatalf("the old servers' row %x has gone", key)
		}
	}
}
