package verify

import (
	"testing"
	"time"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/geometry"
	"lbs/bench/internal/workload"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

// asked is answer for a query that is changed first.
func asked(change func(q *workload.Query), resources ...resource.Resource) Sample {
	s := answer(time.Now(), resources...)
	change(&s.Query)
	return s
}

func TestTheCheapestGoByPriceThenDistance(t *testing.T) {
	near, cheap, asCheap, unpriced, outside := hotel("near", 100), hotel("cheap", 300), hotel("as cheap", 400), hotel("unpriced", 50), hotel("outside", 900)
	cheap.Price, asCheap.Price, unpriced.Price, outside.Price = new(10.0), new(10.0), nil, new(1.0)
	c := checker(t, near, cheap, asCheap, unpriced, outside)
	cheapest := func(q *workload.Query) {
		q.Order = workload.ByPrice
		q.RadiusM = 500
	}
	expect(t, c, asked(cheapest, cheap, asCheap), "")
	expect(t, c, asked(cheapest, asCheap, cheap), "belongs before")
	expect(t, c, asked(cheapest, unpriced, cheap), "belongs before")
	expect(t, c, asked(cheapest, cheap, near), `"as cheap", 400.0 m away, is missing`)
	expect(t, c, asked(cheapest, outside, cheap), "does not match")
}

func TestAStayNeedsEveryNightAndCostsTheirSum(t *testing.T) {
	dear, cheap, full := hotel("dear", 100), hotel("cheap", 200), hotel("full", 300)
	c := checker(t, dear, cheap, full)
	var calendar catalogue.Calendar
	for night := range resource.Date(2) {
		modeltest.Must(t, calendar.Add(dear.ID, "", night, 90, 1))
		modeltest.Must(t, calendar.Add(cheap.ID, "", night, 40, 1))
		modeltest.Must(t, calendar.Add(full.ID, "", night, 10, int(night)))
	}
	// No one type has both nights.
	modeltest.Must(t, calendar.Add(full.ID, "suite", 0, 10, 1))
	c.Catalogue.SetCalendar(calendar)
	stay := func(first resource.Resource, firstPrice float64) Sample {
		s := asked(func(q *workload.Query) {
			q.Order = workload.ByPrice
			q.Nights = 2
		}, first, dear)
		for i, price := range []float64{firstPrice, 180} {
			s.Hits[i].StayPrice = price
			s.Hits[i].Resource.Price = new(price / 2)
		}
		return s
	}
	expect(t, c, stay(cheap, 80), "")
	expect(t, c, stay(cheap, 40), "costs 80")
	expect(t, c, stay(full, 20), "does not match")
}

func TestARouteOrdersByHowFarAlongIt(t *testing.T) {
	first, second, aside := hotel("first", 100), hotel("second", 200), hotel("aside", 50)
	first.Position = first.Position.Move(0, 400)
	aside.Position = aside.Position.Move(0, 600)
	c := checker(t, first, second, aside)
	along := func(a resource.Resource, aM float64, b resource.Resource, bM float64) Sample {
		s := asked(func(q *workload.Query) {
			q.Order = workload.AlongRoute
			q.Route = geometry.NewRoute([]grid.Point{here, here.Move(90, 150), here.Move(90, 300)})
		}, a, b)
		s.Hits[0].AlongM, s.Hits[1].AlongM = aM, bM
		return s
	}
	expect(t, c, along(first, 100, second, 200), "")
	expect(t, c, along(second, 200, first, 100), "belongs before")
	expect(t, c, along(first, 412, second, 200), "along the route")
	expect(t, c, along(aside, 50, first, 100), "does not match")
}

func TestAPolygonTextAndHoursAdmitOnlyWhatTheyMatch(t *testing.T) {
	outside, inside := hotel("outside", 100), hotel("inside", 300)
	outside.Name, inside.Name = "Harbour Inn", "Riverside"
	outside.Attributes = map[string]string{"opening_hours": "09:00-18:00"}
	inside.Attributes = map[string]string{"opening_hours": "22:00-06:00"}
	c := checker(t, outside, inside)
	for _, change := range []func(q *workload.Query){
		func(q *workload.Query) {
			q.Polygon = geometry.Polygon{here.Move(90, 200), here.Move(100, 900), here.Move(80, 900)}
		},
		func(q *workload.Query) { q.Text = "river" },
		func(q *workload.Query) { q.OpenAt = time.Date(2027, 2, 1, 20, 0, 0, 0, time.UTC) },
	} {
		expect(t, c, asked(change, inside), "")
		expect(t, c, asked(change), "is missing")
		expect(t, c, asked(change, outside, inside), "does not match")
	}
}

func TestEveryCountIsChecked(t *testing.T) {
	tagged := hotel("tagged", 100)
	tagged.Tags = []string{"WiFi"}
	c := checker(t, tagged, hotel("plain", 200), hotel("outside", 900))
	counted := func(total int, categories, tags map[string]int) Sample {
		return Sample{
			Query:  workload.Query{Form: workload.Totals, Position: here, RadiusM: 500},
			Answer: Answer{Total: total, Categories: Facet{Counts: categories}, Tags: Facet{Counts: tags}},
		}
	}
	hotels, wifi := map[string]int{"hotel": 2}, map[string]int{"wifi": 1}
	expect(t, c, counted(2, hotels, wifi), "")
	expect(t, c, counted(3, hotels, wifi), "the total is 2, not 3")
	expect(t, c, counted(2, map[string]int{"hotel": 2, "bar": 1}, wifi), `category "bar" is 0, not 1`)
	expect(t, c, counted(2, hotels, nil), `tag "wifi" is 1, not 0`)
}

func TestEveryClusterIsChecked(t *testing.T) {
	lone := hotel("lone", 20_000)
	c := checker(t, hotel("a", 10), hotel("b", 30), lone, hotel("outside", 90_000))
	clustered := func(clusters ...Cluster) Sample {
		view := &grid.Box{South: 31, North: 32, West: 121, East: 122}
		return Sample{Query: workload.Query{Form: workload.Clusters, Position: here, Box: view, Zoom: 11}, Answer: Answer{Clusters: clusters}}
	}
	pair, single := Cluster{Position: here.Move(90, 20), Count: 2}, Cluster{Position: lone.Position, Count: 1, Lone: &lone}
	expect(t, c, clustered(single, pair), "")
	expect(t, c, clustered(pair), "is missing")
	expect(t, c, clustered(single, pair, pair), "no cell has")
	expect(t, c, clustered(single, Cluster{Position: pair.Position, Count: 3}), "that one holds 2")
	expect(t, c, clustered(single, Cluster{Position: here.Move(90, 25), Count: 2}), "no cell has")
	expect(t, c, clustered(pair, Cluster{Position: lone.Position, Count: 1, Lone: new(hotel("other", 20_000))}), "no cell has")
}
