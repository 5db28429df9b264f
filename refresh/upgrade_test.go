package refresh_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"lbs/grid"
	"lbs/index"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/head"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

// The first release wrote testdata/format1. Resource number i has the id pNNN,
// and the category and the tag that i picks from these, round and round. Those
// from 116 on are live changes, as are the deletion of 5, the sell-out of 13,
// and a sell-out and restock of 2.
var (
	oldCategories = []string{"Café", "Cafe\u0301", " café ", "ΚΑΦΈΣ", "καφές", "hotel", "Straße", " "}
	oldTags       = []string{"crème", "cre\u0300me", " CRÈME", "pool", "wifi"}
	oldCaller     = grid.MustPoint(31.25, 121.45)
)

// oldIDs returns the available resources of the old store that pass a test.
func oldIDs(wanted func(category, tag int) bool) (ids []string) {
	for i := range 123 {
		if !slices.Contains([]int{5, 13, 120, 121}, i) && wanted(i%len(oldCategories), i%len(oldTags)) {
			ids = append(ids, fmt.Sprintf("p%03d", i))
		}
	}
	return ids
}

func oldStore(t *testing.T) store.Store {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format1")))
	s, err := pebblestore.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func idsOf(t *testing.T, ix *index.Index, q index.Query) (ids []string) {
	t.Helper()
	q.Position = oldCaller
	answer, err := ix.Nearby(t.Context(), q)
	must(t, err)
	for _, result := range answer.Results {
		ids = append(ids, result.Resource().ID)
	}
	return ids
}

// expectOldAnswers holds in either format.
func expectOldAnswers(t *testing.T, ix *index.Index) {
	t.Helper()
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
		got := idsOf(t, ix, index.Query{Categories: []string{c.category}, Filter: c.filter, K: index.MaxK})
		slices.Sort(got)
		if want := oldIDs(c.wanted); !slices.Equal(got, want) {
			t.Errorf("category %q, filter %q: got %v, want %v", c.category, c.filter, got, want)
		}
	}
}

func TestAnUpgradeRespellsOldCategoriesAndTags(t *testing.T) {
	s, ctx := oldStore(t), t.Context()
	_, err := refresh.Run(ctx, s, noGrace)
	must(t, err)
	ix := modeltest.Open(t, s, index.Options{})
	if status := ix.Status(); status.Format != head.Format || status.Categories != 4 {
		t.Errorf("%+v", status)
	}
	expectOldAnswers(t, ix)
	expectNoGarbage(t, s)
	for _, id := range []string{"p002", "p122"} {
		if r, err := ix.Get(ctx, id); err != nil || r.Category != "café" || r.Tags[0] != "CRÈME" {
			t.Errorf("%+v: %v", r, err)
		}
	}
}

func TestAnUpgradeMayBeKilledAtAnyWrite(t *testing.T) {
	original := oldStore(t)
	for last, finished := int32(0), false; !finished; last++ {
		s := modeltest.Memory(t)
		_, err := refresh.Copy(t.Context(), original, s, refresh.CopyOptions{})
		must(t, err)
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
		finished = writes.Load() <= last
		_, err = refresh.Run(t.Context(), s, refresh.Options{Grace: -1, Executor: apart(s)})
		must(t, err)
		ix := modeltest.Open(t, s, index.Options{})
		expectOldAnswers(t, ix)
		expectNoGarbage(t, s)
		ix.Close()
	}
}
