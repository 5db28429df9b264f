package index_test

import (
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
