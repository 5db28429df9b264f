package calendar

import (
	"math"
	"slices"
	"testing"

	"lbs/index/resource"
	"lbs/internal/layout/keyed"
)

func TestNightsAreStoredAndLoggedExactly(t *testing.T) {
	for _, nights := range [][]Night{
		{{Date: 20000, Units: 0, Price: 0}},
		{{Date: 20000, Units: 254, Price: 254_000}, {Date: 20001, Units: 255, Price: 255_000}, {Date: 20700, Units: 1, Price: Unset}},
		{{Date: 20000, Units: math.MaxInt32, Price: resource.MaxNightPrice * PriceScale}, {Date: 20002, Units: 0, Price: 1}},
		{{Date: 20000, Units: 1, Price: 5}, {Room: "twin", Date: 19000, Units: 9, Price: 7, Reserved: 3}, {Room: "twin", Date: 19002, Units: Unset, Price: Unset, MinNights: 1125}},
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
	got := Settle([]Night{{Date: 12, Units: 3, Price: 500}, {Date: 9, Units: 1, Price: 100}, {Date: 10, Units: 2, Price: 200}, {Date: 12, Units: 0, Price: Unset}, {Date: 10, Units: Unset, Price: 250}}, 10)
	if want := []Night{{Date: 10, Units: 2, Price: 250}, {Date: 12, Units: 0, Price: 500}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestACalendarWhoseRoomsRepeatOrAreOutOfOrderIsCorrupt(t *testing.T) {
	for _, c := range []struct {
		first, second string
		corrupt       bool
	}{{"", "twin", false}, {"", "", true}, {"twin", "twin", true}, {"twin", "suite", true}} {
		stored := appendRoom(nil, []Night{{Room: c.first, Date: 20000, Units: 1}}, false)
		stored = appendRoom(stored, []Night{{Room: c.second, Date: 19000, Units: 1}}, false)
		if err := Calendar(stored).check(); (err != nil) != c.corrupt {
			t.Errorf("%q and then %q: %v", c.first, c.second, err)
		}
	}
}

// A page that passes Check can be read.
func FuzzPage(f *testing.F) {
	id := []byte("h1")
	f.Add([]byte(keyed.EncodePage([]keyed.Entry{{Key: KeyOf(Waiting, id), ID: id, Value: Encode([]Night{{Date: 20000, Units: 2, Price: 300_000}, {Date: 20003, Units: 0, Price: Unset}})}})))
	f.Add([]byte(keyed.EncodePage([]keyed.Entry{{Key: KeyOf(Waiting, id), ID: id, Value: Encode([]Night{{Date: 20000, MaxGuests: 2}, {Room: "twin", Date: 20003}})}})))
	f.Fuzz(func(t *testing.T, stored []byte) {
		page := keyed.Page(stored)
		if Page(page).Check() != nil {
			return
		}
		for i := range page.Len() {
			entry := page.Entry(i)
			page.Find(entry.Key, entry.ID)
			nights := Calendar(entry.Value).Decode(nil)
			impossible := func(n Night) bool { return n.Date <= 0 || n.Units < 0 || n.Price < Unset }
			if slices.ContainsFunc(nights, impossible) {
				continue
			}
			if again := Encode(nights).Decode(nil); !slices.Equal(again, nights) {
				t.Fatalf("%v is stored again as %v", nights, again)
			}
		}
	})
}
