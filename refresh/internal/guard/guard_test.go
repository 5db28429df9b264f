package guard

import (
	"strings"
	"testing"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

func hotel(change func(*resource.Resource)) record.Record {
	r := resource.Resource{
		ID: "h1", Name: "Peace", Category: "hotel", Position: grid.MustPoint(31.2, 121.4), Price: new(300.0), Rating: new(4.5),
		RatingCount: 9, Tags: []string{"wifi", "pool"}, Attributes: map[string]string{"phone": "1", "stars": "5"},
	}
	change(&r)
	return record.Append(nil, &r)
}

var stored = hotel(func(*resource.Resource) {})

func TestOrdinaryWorkWrecksNothing(t *testing.T) {
	for name, change := range map[string]func(*resource.Resource){
		"a new price":              func(r *resource.Resource) { r.Price = new(3.0) },
		"a new name":               func(r *resource.Resource) { r.Name = "和平" },
		"a sell-out with no price": func(r *resource.Resource) { r.Unavailable, r.Price = true, nil },
		"a small move":             func(r *resource.Resource) { r.Position = grid.MustPoint(31.202, 121.4) },
		"another spelling":         func(r *resource.Resource) { r.Category = "Hotel" },
		"other tags":               func(r *resource.Resource) { r.Tags = []string{"gym"} },
		"more attributes": func(r *resource.Resource) {
			r.Attributes["a"], r.Attributes["rooms"], r.Attributes["stars"] = "1", "2", "3"
		},
	} {
		var tally Tally
		if tally.Note(stored, hotel(change)) || tally.Touched != 1 || tally.String() != "" {
			t.Errorf("%s: %+v", name, tally)
		}
	}
}

// An earlier release kept these columns as attributes, and put the resource at the centroid.
func TestAttributesThatBecomeAnAreaOrAReachAreNotLost(t *testing.T) {
	const outline = "POLYGON((121 31,122 31,122 32,121 32,121 31))"
	area, err := shape.ParseArea(outline, datum.WGS84)
	if err != nil {
		t.Fatal(err)
	}
	before := hotel(func(r *resource.Resource) {
		r.Attributes = map[string]string{"Lat": "31.6", "lng": "121.6", "reach_m": "3,000", "wkt": outline, "zip": "1"}
	})
	for want, kept := range map[string]map[string]string{"": {"zip": "1"}, `its attribute "zip"`: nil} {
		var tally Tally
		wrecked := tally.Note(before, hotel(func(r *resource.Resource) {
			r.Position, r.Area, r.ReachM, r.Attributes = grid.MustPoint(31.6, 121.6), area, new(3000.0), kept
		}))
		if wrecked != (want != "") || !strings.Contains(tally.String(), want) {
			t.Errorf("got %q, want %q", &tally, want)
		}
	}
}

func TestEachHarmIsNamed(t *testing.T) {
	for want, after := range map[string]record.Record{
		`1 removed ("h1")`:        nil,
		`"h1" by 0.6 km`:          hotel(func(r *resource.Resource) { r.Position = grid.MustPoint(31.205, 121.4) }),
		`from "hotel" to "diner"`: hotel(func(r *resource.Resource) { r.Category = "diner" }),
		"its name":                hotel(func(r *resource.Resource) { r.Name = "" }),
		"its category":            hotel(func(r *resource.Resource) { r.Category = "" }),
		"its price":               hotel(func(r *resource.Resource) { r.Price = nil }),
		"its rating":              hotel(func(r *resource.Resource) { r.Rating = nil }),
		"its count of ratings":    hotel(func(r *resource.Resource) { r.RatingCount = 0 }),
		"its tags":                hotel(func(r *resource.Resource) { r.Tags = nil }),
		`its attribute "phone"`:   hotel(func(r *resource.Resource) { delete(r.Attributes, "phone") }),
		`its attribute "stars"`:   hotel(func(r *resource.Resource) { delete(r.Attributes, "stars") }),
	} {
		var tally Tally
		if !tally.Note(stored, after) || tally.Wrecked != 1 || !strings.Contains(tally.String(), want) {
			t.Errorf("got %q, want %q in it", &tally, want)
		}
	}
}

func TestTooManyIsOverAFifthAndMoreThanAFew(t *testing.T) {
	nameless := hotel(func(r *resource.Resource) { r.Name = "" })
	for _, c := range []struct {
		touched, wrecked int
		after            record.Record
		want             bool
	}{
		{0, 0, nameless, false}, {5, 5, nameless, false}, {6, 6, nameless, true}, {100, 20, nameless, false}, {100, 21, nameless, true},
		{4, 2, nil, false}, {4, 3, nil, true},
	} {
		whole := Tally{Touched: c.touched - c.wrecked}
		for range c.wrecked {
			var part Tally
			part.Note(stored, c.after)
			whole.Include(&part)
		}
		if whole.TooMany() != c.want {
			t.Errorf("%d of %d: too many is %v", c.wrecked, c.touched, !c.want)
		}
	}
}
