package places_test

import (
	"slices"
	"testing"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func TestAnImportOfANewSourceSaysWhatItLooksLike(t *testing.T) {
	const stored = 1000
	s, country := modeltest.Memory(t), synthetic.NewCountry(1)
	if report := modeltest.Import(t, s, slices.Collect(country.Listings(0, stored))...); report.Lookalikes != nil {
		t.Errorf("the first source looks like %+v", report.Lookalikes)
	}
	survey := func(supplier, rows int, move func(grid.Point) grid.Point) *refresh.Lookalikes {
		listed := slices.Collect(country.Listings(supplier, rows))
		for i := range listed {
			listed[i].Position = move(listed[i].Position)
		}
		report, err := refresh.Import(t.Context(), s, refresh.Resources(slices.Values(listed)), refresh.ImportOptions{DryRun: true})
		must(t, err)
		return report.Lookalikes
	}
	right := datum.WGS84.FromWGS84

	// Seven in ten are of stored places.
	if got, want := survey(1, 100, right), (refresh.Lookalikes{Source: "second", Like: "first", Rows: 70}); got == nil || *got != want {
		t.Errorf("a small import gives %+v", got)
	}
	if got := survey(1, stored, right); got == nil || !got.Sampled || got.Rows < 630 || got.Rows > 770 || got.OffsetM != 0 {
		t.Errorf("a large import gives %+v", got)
	}
	for name, move := range map[string]func(grid.Point) grid.Point{
		"GCJ-02": datum.GCJ02.FromWGS84, "BD-09": datum.BD09.FromWGS84, "a fixed shift": func(p grid.Point) grid.Point { return p.Move(100, 500) },
	} {
		if got := survey(1, 300, move); got == nil || got.OffsetM < 300 || got.OffsetM > 1400 {
			t.Errorf("%s gives %+v", name, got)
		}
	}
	if got := survey(0, 100, right); got != nil {
		t.Errorf("a known source gives %+v", got)
	}
	setSources(t, s, "first", "second")
	if got := survey(1, 100, right); got == nil || !got.Joined {
		t.Errorf("a listed source gives %+v", got)
	}
}
