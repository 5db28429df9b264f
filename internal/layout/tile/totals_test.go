package tile_test

import (
	"math"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

func TestTotalsLeaveOutARepeatOnlyWhileItsPreferredRecordIsCounted(t *testing.T) {
	here := grid.MustPoint(31, 121)
	for _, c := range []struct {
		tiling                string
		until                 uint32
		count                 int64
		current, joinsTilings bool
	}{
		{tiling: "", until: math.MaxUint32, current: true},
		{tiling: "hotel", until: 2000, current: true},
		{tiling: "hotel", until: 1000},
		{tiling: "hotel", until: 0, count: 1, current: true},
		{tiling: "inn", until: math.MaxUint32, count: 1, current: true, joinsTilings: true},
	} {
		links := []record.Link{{ID: []byte("a"), Tiling: []byte("hotel"), Spot: here.Move(0, 100).Spot(), Until: c.until}, {}}
		r := record.Append(nil, &resource.Resource{ID: "b", Position: here}).In(record.NewPlace(links, 1, 1))
		made := tile.TotalsOf(c.tiling, []tile.Member{{Spot: here.Spot(), Record: r}})
		totals := tile.ReadTotals(new(wire.NewReader(made.Append(nil))))
		tally, current := totals.Tally(time.Unix(1000, 0))
		if totals != made || totals.Available() != 1 || tally.Count != c.count || current != c.current ||
			totals.JoinsTilings != c.joinsTilings || (totals.SpreadM > 100) != (c.count == 0) {
			t.Errorf("%+v: made %+v, and read %+v", c, made, totals)
		}
	}
}
