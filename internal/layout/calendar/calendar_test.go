package calendar

import (
	"math"
	"slices"
	"testing"

	"lbs/index/resource"
)

func TestNightsAreStoredAndLoggedExactly(t *testing.T) {
	for _, nights := range [][]Night{
		{{20000, 0, 0}},
		{{20000, 254, 254_000}, {20001, 255, 255_000}, {20700, 1, Unset}},
		{{20000, math.MaxInt32, resource.MaxNightPrice * PriceScale}, {20002, 0, 1}},
	} {
		if got := Encode(nights).Decode(nil); !slices.Equal(got, nights) {
			t.Errorf("%v was stored as %v", nights, got)
		}
		var changes Changes
		for _, n := range nights {
			changes = changes.With(n)
		}
		if got, err := changes.Decode(nil); err != nil || !slices.Equal(got, nights) {
			t.Errorf("%v was logged as %v: %v", nights, got, err)
		}
	}
}

func TestSettlingKeepsWhatAChangeLeavesOutAndDropsThePast(t *testing.T) {
	got := Settle([]Night{{12, 3, 500}, {9, 1, 100}, {10, 2, 200}, {12, 0, Unset}, {10, Unset, 250}}, 10)
	if want := []Night{{10, 2, 250}, {12, 0, 500}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A page that passes Check can be read.
func FuzzPage(f *testing.F) {
	id := []byte("h1")
	f.Add([]byte(EncodePage([]Entry{{KeyOf(Waiting, id), id, Encode([]Night{{20000, 2, 300_000}, {20003, 0, Unset}})}})))
	f.Fuzz(func(t *testing.T, stored []byte) {
		page := Page(stored)
		if page.Check() != nil {
			return
		}
		for i := range page.Len() {
			entry := page.Entry(i)
			page.Find(entry.Key, entry.ID)
			nights := entry.Calendar.Decode(nil)
			impossible := func(n Night) bool { return n.Date < 0 || n.Units < 0 || n.Price < Unset }
			if slices.ContainsFunc(nights, impossible) {
				continue
			}
			if again := Encode(nights).Decode(nil); !slices.Equal(again, nights) {
				t.Fatalf("%v is stored again as %v", nights, again)
			}
		}
	})
}
