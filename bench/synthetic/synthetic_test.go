package synthetic

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"lbs/internal/hours"
	"lbs/internal/hours/holiday"
)

func TestNamesAndAttributesVaryAsRealOnesDo(t *testing.T) {
	const size = 10_000
	names := map[string]int{}
	having := map[string]float64{}
	for r := range NewCountry(1).Resources(size) {
		names[r.Name]++
		for attribute := range r.Attributes {
			having[attribute] += 1.0 / size
		}
		if r.Attributes["style"] == "quiet-garden" {
			having["one style"] += 1.0 / size
		}
	}
	for _, count := range names {
		if count == 1 {
			having["a unique name"] += 1.0 / size
		}
	}
	for what, want := range map[string][2]float64{
		"a unique name": {0.75, 0.95}, "brand": {0.2, 0.3}, "name_en": {0.1, 0.3}, "opening_hours": {0.75, 0.9}, "one style": {0.007, 0.013},
	} {
		if share := having[what]; share < want[0] || share > want[1] {
			t.Errorf("%.3f of the resources have %s, want %v", share, what, want)
		}
	}
}

func TestMostPlacesAreOpenAtNoonAndATenthAtNight(t *testing.T) {
	const size = 5000
	noon := time.Date(2027, 2, 3, 12, 0, 0, 0, time.FixedZone("", 8*60*60))
	var atNoon, atNight float64
	for r := range NewCountry(1).Resources(size) {
		text := r.Attributes[hours.Attribute]
		if text == "" || slices.Contains(unreadableForms, text) {
			continue
		}
		place, err := hours.Of(&hours.Attributes{Text: []byte(text), Zone: []byte("Asia/Shanghai")}, r.Position, holiday.BuiltIn())
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if place.IsOpen(noon) {
			atNoon += 1.0 / size
		}
		if place.IsOpen(noon.Add(-8 * time.Hour)) {
			atNight += 1.0 / size
		}
	}
	if atNoon < 0.7 || atNoon > 0.85 || atNight < 0.08 || atNight > 0.12 {
		t.Errorf("%.3f are open at noon, and %.3f at 4 in the morning", atNoon, atNight)
	}
}

func TestEveryKindOfSearchIsTypedToItsEnd(t *testing.T) {
	country := NewCountry(1)
	random := rand.New(rand.NewPCG(1, 1))
	kinds := map[string]bool{}
	for range 200 {
		search := country.Search(random, 5000)
		kinds[search.Kind] = true
		if typed := slices.Collect(search.Keystrokes()); typed[len(typed)-1] != search.Text {
			t.Errorf("%q is typed as %q", search.Text, typed)
		}
	}
	if len(kinds) != len(typists) {
		t.Errorf("only these kinds were drawn: %v", kinds)
	}
}

func TestCalendarsHaveEveryNightAndSomeAreSoldOut(t *testing.T) {
	first := time.Date(2027, 2, 1, 15, 0, 0, 0, time.UTC)
	nights := slices.Collect(NewCountry(1).Nights(Season{Resources: 1000, Hotels: 50, First: first, Nights: 20}))
	if len(nights) != 1000 || nights[19].Date.Format(time.DateTime) != "2027-02-20 00:00:00" || nights[19].ID == nights[20].ID {
		t.Fatalf("%d nights, the twentieth %v", len(nights), nights[19])
	}
	if onSale := len(slices.DeleteFunc(nights, func(n Night) bool { return n.Units == 0 })); onSale < 700 || onSale > 900 {
		t.Errorf("%d nights are on sale", onSale)
	}
}
