package catalogue

import (
	"maps"
	"math"
	"slices"
	"testing"

	"lbs/bench/oracle"
	"lbs/index/resource"
	"lbs/internal/layout/quality"
)

const friday resource.Date = 20000

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(resources ...resource.Resource) (*Catalogue, error) {
	return Read(func(add func(*resource.Resource) error) error {
		for i := range resources {
			if err := add(&resources[i]); err != nil {
				return err
			}
		}
		return nil
	}, quality.Defaults(), "city")
}

func town(t *testing.T) *Catalogue {
	c, err := read(
		resource.Resource{ID: "inn", Category: "Hotel", Tags: []string{"WiFi", "pool"}, Attributes: map[string]string{"city": "Suzhou"}},
		resource.Resource{ID: "noodles", Category: "Food;Noodles", Tags: []string{"wifi"}, Attributes: map[string]string{"city": "Beijing"}},
		resource.Resource{ID: "lodge", Category: "HOTEL", Attributes: map[string]string{"street": "Bund"}},
		resource.Resource{ID: "stall", Category: "Food", Tags: []string{"cash"}},
	)
	must(t, err)
	return c
}

func TestNoResourcesIsAnError(t *testing.T) {
	if _, err := read(); err == nil {
		t.Error("an empty catalogue was read")
	}
}

func TestCategoryFindsItsGroupsAndThoseBelowIt(t *testing.T) {
	c := town(t)
	for category, want := range map[string][]string{
		"":        {"stall", "noodles", "inn", "lodge"},
		"food":    {"stall", "noodles"},
		"noodles": {"noodles"},
		"hotel":   {"inn", "lodge"},
		"hot":     nil,
	} {
		var got []string
		for _, g := range c.Within(category) {
			for r := range g.All() {
				got = append(got, string(r.ID()))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", category, got, want)
		}
	}
}

func TestTagsAndValuesAreNumberedWithoutCase(t *testing.T) {
	c := town(t)
	if !slices.Equal(c.CommonTags, []string{"wifi", "cash", "pool"}) {
		t.Errorf("the common tags are %q", c.CommonTags)
	}
	type numbers struct{ tags, value int }
	got := map[string]numbers{}
	for i := range c.Len() {
		_, r := c.At(i)
		got[string(r.ID())] = numbers{c.TagBits(r), c.ValueNumber(Value(r, "city"))}
	}
	if want := map[string]numbers{"inn": {0b101, 2}, "noodles": {0b001, 1}, "lodge": {}, "stall": {0b010, 0}}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHotelsAreTheGroupWithMostCalendars(t *testing.T) {
	c := town(t)
	var calendar Calendar
	for _, id := range []string{"stall", "inn", "lodge"} {
		must(t, calendar.Add(id, "", friday, 100, 0))
	}
	c.SetCalendar(calendar)
	if hotels := c.Hotels(); hotels == nil || hotels.Name != "hotel" {
		t.Errorf("the hotels are %+v", hotels)
	}
}

func TestCheapestStayNeedsEveryNightInOneRoom(t *testing.T) {
	var c Calendar
	must(t, c.Add("inn", "single", friday, 50.25, 1))
	must(t, c.Add("inn", "single", friday+1, 50, 0))
	must(t, c.Add("inn", "single", friday+3, 50, 1))
	must(t, c.Add("inn", "double", friday, 80, 2))
	must(t, c.Add("inn", "double", friday+1, 90, 2))
	for _, stay := range []struct {
		checkIn resource.Date
		nights  int
		want    oracle.Offer
	}{
		{friday, 1, oracle.Offer{Room: "single", Price: 50.25}},
		{friday, 2, oracle.Offer{Room: "double", Price: 170}},
		{checkIn: friday - 1, nights: 2},
		{checkIn: friday + 2, nights: 1},
		{checkIn: friday + 3, nights: 2},
	} {
		got, found := c.Cheapest([]byte("inn"), stay.checkIn, stay.nights)
		if got != stay.want || found != (stay.want.Room != "") {
			t.Errorf("%+v: got %+v, %v", stay, got, found)
		}
	}
	if got := maps.Collect(c.Rooms([]byte("inn"))[0].OnSale()); !maps.Equal(got, map[resource.Date]int32{friday: 5025, friday + 3: 5000}) {
		t.Errorf("on sale: %v", got)
	}
}

func TestCalendarRefusesWhatItCannotHold(t *testing.T) {
	var c Calendar
	must(t, c.Add("inn", "single", friday, 50, 1))
	must(t, c.Add("inn", "double", friday, 80, 1))
	for name, err := range map[string]error{
		"a room taken up again": c.Add("inn", "single", friday+1, 50, 1),
		"a night twice":         c.Add("inn", "double", friday, 80, 1),
		"an earlier night":      c.Add("inn", "double", friday-1, 80, 1),
		"too long a span":       c.Add("inn", "double", friday+maxNights, 80, 1),
		"a negative price":      c.Add("inn", "double", friday+1, -1, 1),
		"no price":              c.Add("inn", "double", friday+1, math.NaN(), 1),
	} {
		if err == nil {
			t.Errorf("%s was taken", name)
		}
	}
}
