package index_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestAnExportMeetsItsConditionsOnSaleOrNot(t *testing.T) {
	ix := modeltest.Open(t, emptyStore(t), index.Options{})
	var all []resource.Resource
	for i := range 600 {
		r := resource.Resource{ID: strconv.Itoa(i), Position: grid.MustPoint(1, 2), Price: new(float64(i)), Unavailable: i%2 == 0}
		if i%3 == 0 {
			r.ExpiresAt = time.Unix(1, 0)
		}
		all = append(all, r)
	}
	must(t, ix.Upsert(t.Context(), all...))
	night := resource.DateOf(time.Now()) + 2
	must(t, ix.SetCalendar(t.Context(), resource.Night{ID: "7", Date: night, Units: new(int32(1))}))
	snapshot, _ := ix.Snapshot(t.Context())
	for want, query := range map[int]index.Query{
		600: {Unplaced: true},
		400: {Unplaced: true, Filter: "price >= 200"},
		1:   {Unplaced: true, CheckIn: night.String(), CheckOut: (night + 1).String()},
		0:   {BBox: "10,10,11,11"},
	} {
		got := 0
		must(t, ix.EachMatching(t.Context(), snapshot, query, func(r resource.Resource) error {
			if i, _ := strconv.Atoi(r.ID); r.Unavailable != all[i].Unavailable || !r.ExpiresAt.Equal(all[i].ExpiresAt) {
				t.Errorf("%s has changed", r.ID)
			}
			got++
			return nil
		}))
		if got != want {
			t.Errorf("%+v exports %d; want %d", query, got, want)
		}
	}
}

func TestSoldOutIsWhatAScanFinds(t *testing.T) {
	s := emptyStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	all := make([]resource.Resource, 400)
	for i := range all {
		all[i] = resource.Resource{ID: strconv.Itoa(i), Position: grid.MustPoint(random.Float64(), random.Float64()), Unavailable: i%20 == 0}
	}
	modeltest.Import(t, s, all...)
	ix := modeltest.Open(t, s, index.Options{})
	for i := 0; i < len(all); i += 8 {
		all[i].Unavailable = !all[i].Unavailable
		must(t, ix.SetAvailability(t.Context(), all[i].ID, !all[i].Unavailable))
	}
	must(t, ix.Delete(t.Context(), "20", "8"))
	middle := grid.MustPoint(0.5, 0.25)
	want := slices.DeleteFunc(all, func(r resource.Resource) bool {
		return !r.Unavailable || r.Position.Lon() > 0.5 || r.ID == "20" || r.ID == "8"
	})
	slices.SortFunc(want, func(a, b resource.Resource) int {
		return cmp.Compare(grid.Distance(middle, a.Position), grid.Distance(middle, b.Position))
	})
	got, total, err := ix.SoldOut(t.Context(), index.Query{Unplaced: true, BBox: "0,0,0.5,1", K: 15})
	must(t, err)
	same := func(a, b resource.Resource) bool { return a.ID == b.ID && a.Unavailable }
	if total != len(want) || !slices.EqualFunc(got, want[:15], same) {
		t.Errorf("%d in all, and %v; want %d and %v", total, got, len(want), want[:15])
	}
	if _, _, err := ix.SoldOut(t.Context(), index.Query{Unplaced: true, K: index.MaxK + 1}); err == nil {
		t.Error("too large a k passes")
	}
}
