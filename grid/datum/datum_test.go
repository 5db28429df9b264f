package datum_test

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/csv"
	"strconv"
	"testing"

	"lbs/grid"
	"lbs/grid/datum"
)

//go:embed testdata/datums.csv
var knownPlaces []byte

func TestKnownPlacesBothWays(t *testing.T) {
	rows, err := csv.NewReader(bytes.NewReader(knownPlaces)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		in := func(d datum.Datum) grid.Point {
			// An empty cell is a place that the datum does not shift.
			lat, latErr := strconv.ParseFloat(cmp.Or(row[1+2*d], row[1]), 64)
			lon, lonErr := strconv.ParseFloat(cmp.Or(row[2+2*d], row[2]), 64)
			if err := cmp.Or(latErr, lonErr); err != nil {
				t.Fatal(err)
			}
			return grid.MustPoint(lat, lon)
		}
		for _, d := range []datum.Datum{datum.GCJ02, datum.BD09} {
			if off := grid.Distance(d.FromWGS84(in(datum.WGS84)), in(d)); off > 0.5 {
				t.Errorf("%s to %s is %.2f m off", row[0], d, off)
			}
			if off := grid.Distance(d.ToWGS84(in(d)), in(datum.WGS84)); off > 0.5 {
				t.Errorf("%s from %s is %.2f m off", row[0], d, off)
			}
			if off := grid.Distance(d.ToWGS84(d.FromWGS84(in(datum.WGS84))), in(datum.WGS84)); off > 1e-4 {
				t.Errorf("%s through %s and back is %g m off", row[0], d, off)
			}
		}
	}
}

func TestWhatIsShifted(t *testing.T) {
	for _, place := range []struct {
		name     string
		lat, lon float64
		shifted  bool
	}{
		{"Hong Kong", 22.28, 114.16, true}, {"Macao", 22.16, 113.56, true}, {"Weizhou Island", 21.04, 109.11, true},
		{"Dandong", 40.13, 124.38, true}, {"Taipei", 25.03, 121.56, false}, {"Hanoi", 21.03, 105.85, false},
		{"Ulaanbaatar", 47.92, 106.92, false}, {"Kathmandu", 27.72, 85.32, false}, {"the north pole", 90, 180, false},
	} {
		p := grid.MustPoint(place.lat, place.lon)
		if shifted := datum.GCJ02.FromWGS84(p) != p; shifted != place.shifted {
			t.Errorf("%s: shifted = %v", place.name, shifted)
		}
	}
}

func TestBaiduShiftsTaiwanToo(t *testing.T) {
	taipei101, onBaidu := grid.MustPoint(25.0340, 121.5646), grid.MustPoint(25.037, 121.575)
	if off := grid.Distance(datum.BD09.FromWGS84(taipei101), onBaidu); off > 50 {
		t.Errorf("Taipei 101 is %.0f m off", off)
	}
	for _, p := range []grid.Point{taipei101, grid.MustPoint(23.57, 119.58), grid.MustPoint(22.04, 121.55), grid.MustPoint(24.44, 118.32), grid.MustPoint(26.16, 119.95)} {
		if shifted := datum.BD09.FromWGS84(p); shifted == p || grid.Distance(datum.BD09.ToWGS84(shifted), p) > 1e-4 {
			t.Errorf("%v is shifted to %v, and back to %v", p, shifted, datum.BD09.ToWGS84(shifted))
		}
	}
	if yonaguni := grid.MustPoint(24.46, 123); datum.BD09.FromWGS84(yonaguni) != yonaguni {
		t.Error("Japan is shifted")
	}
}

func TestParse(t *testing.T) {
	if d, err := datum.Parse("GCJ-02"); d != datum.GCJ02 || err != nil {
		t.Errorf("GCJ-02 = %v, %v", d, err)
	}
	if _, err := datum.Parse("cgcs2000"); err == nil {
		t.Error("an unknown datum was accepted")
	}
}
