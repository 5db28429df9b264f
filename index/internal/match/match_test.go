package match

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index/internal/filter"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/seed"
)

type stepCount int

func (c *stepCount) Charge(steps int) { *c += stepCount(steps) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func everything() *Match {
	return &Match{Tilings: []string{generation.All}, Radius: math.Inf(1), Now: time.Unix(2e9, 0)}
}

func recordOf(r resource.Resource) record.Record {
	r.ID = "1"
	return record.Append(nil, &r)
}

// drawPlace returns a match that asks only about place, and what it means.
func drawPlace(random *rand.Rand, centre grid.Point) (*Match, func(grid.Point) bool) {
	m := everything()
	m.PlaceAt(centre)
	lat, lon := centre.Lat(), centre.Lon()
	switch random.IntN(3) {
	case 0:
		m.MinDistance, m.Radius = 1000, 5000
		return m, func(p grid.Point) bool { return grid.Distance(centre, p) >= 1000 && grid.Distance(centre, p) <= 5000 }
	case 1:
		d := datum.Datum(random.IntN(3))
		box := must(shape.ParseBox(fmt.Sprint(lon-0.05, ",", lat-0.04, ",", lon+0.05, ",", lat+0.04)))
		m.Conditions = []Condition{&Area{Region: box, Datum: d, Meter: new(stepCount)}}
		return m, func(p grid.Point) bool {
			seen := d.FromWGS84(p)
			return math.Abs(seen.Lat()-lat) <= 0.04 && math.Abs(math.Remainder(seen.Lon()-lon, 360)) <= 0.05
		}
	}
	route := must(shape.ParseRoute(fmt.Sprint(lon, ",", lat-0.03, ";", lon, ",", lat+0.03), 0, datum.WGS84))
	m.Conditions = []Condition{&Corridor{Route: route, BufferM: 2000, Meter: new(stepCount)}}
	return m, func(p grid.Point) bool {
		_, _, ok := route.Locate(p, 2000, new(int))
		return ok
	}
}

func TestWhatIsSaidOfAPrefixHoldsForItsResources(t *testing.T) {
	random, said := seed.Rand(t), map[Coverage]int{}
	for range 30 {
		centre := []grid.Point{grid.MustPoint(31.2, 121.4), grid.MustPoint(25, 121.5), grid.MustPoint(-17, 179.99), grid.MustPoint(80, 0)}[random.IntN(4)]
		m, holds := drawPlace(random, centre)
		for range 300 {
			p := centre.Move(360*random.Float64(), 9000*random.Float64())
			want := holds(p)
			if m.Admits(recordOf(resource.Resource{Position: p}), new(Candidate)) != want {
				t.Fatalf("%+v should admit %v: %t", m, p, want)
			}
			prefix := p.Cell().Prefix(18 + random.IntN(14))
			coverages := []Coverage{m.Covers(prefix, m.Origin.ToPrefix(prefix)), m.CoversSpot(p.Spot())}
			for _, coverage := range coverages {
				if coverage == All && !want || coverage == None && want {
					t.Fatalf("%+v admits %v: %t, yet around it the coverages are %v", m, p, want, coverages)
				}
			}
			said[coverages[0]]++
		}
	}
	if said[All] < 100 || said[None] < 100 {
		t.Errorf("few prefixes were settled: %v", said)
	}
}

func TestOnlyWhatIsOnSaleInTheCategoryIsAdmitted(t *testing.T) {
	m := everything()
	m.Tilings = []string{"hotel"}
	m.PlaceAt(grid.Point{})
	for i, c := range []struct {
		resource.Resource
		want bool
	}{
		{resource.Resource{Category: " Hotel"}, true},
		{resource.Resource{Category: "cafe"}, false},
		{resource.Resource{Category: "hotel", Unavailable: true}, false},
		{resource.Resource{Category: "hotel", ExpiresAt: m.Now}, false},
		{resource.Resource{Category: "hotel", ExpiresAt: m.Now.Add(1)}, true},
	} {
		if m.Admits(recordOf(c.Resource), new(Candidate)) != c.want {
			t.Errorf("case %d should be admitted: %t", i, c.want)
		}
	}
}

func TestAStaySetsThePriceThatAFilterSees(t *testing.T) {
	const day = 20_000
	stored := calendar.Encode([]calendar.Night{
		{Date: day, Units: 2, Price: 100 * calendar.PriceScale}, {Date: day + 1, Units: 1, Price: calendar.Unset},
	})
	soldOut := []calendar.Night{{Date: day + 1, Units: 0, Price: calendar.Unset}}
	for i, c := range []struct {
		nights    resource.Date
		units     int32
		live      []calendar.Night
		filter    string
		wantTotal float64 // or zero if it is not admitted
	}{
		{2, 1, nil, "price = 200", 400},
		{2, 1, nil, "price = 300", 0},
		{1, 2, soldOut, "price = 100", 100},
		{2, 2, nil, "price:*", 0},
		{2, 1, soldOut, "price:*", 0},
		{3, 1, nil, "price:*", 0},
	} {
		m, stay := everything(), calendar.Stay{CheckIn: day, CheckOut: day + c.nights, Units: c.units}
		m.AddStay(&Stay{Stay: stay, Calendars: func(record.Record) (calendar.Calendar, []calendar.Night) {
			return stored, c.live
		}})
		m.AddFilter(c.filter, new(must(filter.Compile(c.filter))))
		hotel := recordOf(resource.Resource{Price: new(300.0)})
		var candidate Candidate
		admitted := m.Admits(hotel, &candidate)
		if admitted != (c.wantTotal > 0) || admitted && candidate.StayPrice != c.wantTotal {
			t.Errorf("case %d: admitted %t at %v", i, admitted, candidate.StayPrice)
		}
	}
}

func TestEachConditionChangesTheKey(t *testing.T) {
	priced, err := filter.Compile("price:*")
	if err != nil {
		t.Fatal(err)
	}
	owners := map[string]int{}
	for i, change := range []func(*Match){
		func(*Match) {},
		func(m *Match) { m.Radius = 1 },
		func(m *Match) { m.MinDistance = 1 },
		func(m *Match) { m.PlaceAt(grid.MustPoint(1, 1)) },
		func(m *Match) { m.Tilings = []string{"hotel"} },
		func(m *Match) { m.AddFilter("price:*", &priced) },
		func(m *Match) { m.AddFilter("rating:*", &priced) },
		func(m *Match) { m.AddStay(&Stay{Stay: calendar.Stay{Units: 1}}) },
		func(m *Match) { m.AddStay(&Stay{Stay: calendar.Stay{Units: 2}}) },
		func(m *Match) { m.AddStay(&Stay{Stay: calendar.Stay{Units: 2, Guests: 2}}) },
		func(m *Match) { m.Conditions = []Condition{&Area{Text: "a"}} },
		func(m *Match) { m.Conditions = []Condition{&Area{Text: "a", Datum: datum.BD09}} },
		func(m *Match) { m.Conditions = []Condition{&Corridor{Text: "a", Decimals: 5}} },
		func(m *Match) { m.Conditions = []Condition{&Corridor{Text: "a", Decimals: 6}} },
	} {
		m := everything()
		change(m)
		key := string(m.AppendKey(nil))
		if earlier, taken := owners[key]; taken {
			t.Errorf("changes %d and %d give one key", earlier, i)
		}
		owners[key] = i
	}
}
