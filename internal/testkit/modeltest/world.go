package modeltest

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
)

// Shape is a way that resources lie.
type Shape string

// The shapes.
const (
	Clustered Shape = "clustered"
	Sparse    Shape = "sparse"
	CoLocated Shape = "co-located"
	Polar     Shape = "polar" // and along the antimeridian
)

// Shapes lists every shape.
var Shapes = []Shape{Clustered, Sparse, CoLocated, Polar}

// World draws resources and queries of one shape from a seed.
type World struct {
	*rand.Rand
	// Calendars are those that a Workload has written.
	Calendars Calendars
	shape     Shape
	centres   []grid.Point
	made      int
}

// epoch is near the times of resources and queries, far from the real clock.
var epoch = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)

var categories = []string{"hotel", "hotel", "hotel", "Hotel", "景点", "景点", "rare", "", "景点 公园", "Stay > Hotel > Inn", "stay;rare"}

// NewWorld returns the world of a shape and a seed.
func NewWorld(shape Shape, seed uint64) *World {
	w := &World{Rand: rand.New(rand.NewPCG(seed, 0)), shape: shape, Calendars: Calendars{}}
	switch shape {
	case Polar:
		w.centres = []grid.Point{grid.MustPoint(90, 0), grid.MustPoint(-90, 180), grid.MustPoint(89.99, -180), grid.MustPoint(0, 180)}
	default:
		city := w.anywhere()
		w.centres = []grid.Point{city, city.Move(70, 900), city.Move(200, 6000), grid.MustPoint(0, 0)}
	}
	return w
}

func pick[T any](w *World, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *World) anywhere() grid.Point {
	return grid.MustPoint(math.Asin(2*w.Float64()-1)*180/math.Pi, 360*w.Float64()-180)
}

// Position returns where a resource might be.
func (w *World) Position() grid.Point {
	centre := pick(w, w.centres...)
	switch {
	case w.shape == Sparse || w.IntN(50) == 0:
		return w.anywhere()
	case w.shape == CoLocated && w.IntN(5) > 0, w.IntN(50) == 0:
		return centre
	case w.shape == CoLocated:
		return centre.Move(360*w.Float64(), pick(w, 0.001, 0.01, 1, 100)*w.Float64())
	}
	return centre.Move(360*w.Float64(), pick(w, 100.0, 1000, 1000, 20_000)*w.ExpFloat64())
}

// Resource returns a resource with an id.
func (w *World) Resource(id string) resource.Resource {
	r := resource.Resource{
		ID: id, Name: w.name(), Category: pick(w, categories...), Position: w.Position(), Unavailable: w.IntN(12) == 0,
		Tags:       pick(w, nil, []string{"wifi"}, []string{"pool", "wifi"}, []string{"pool"}),
		Attributes: pick(w, nil, nil, map[string]string{"stars": fmt.Sprint(1 + w.IntN(5)), "": ""}, map[string]string{"brand": w.name()}),
	}
	w.addHours(&r)
	if w.IntN(4) > 0 {
		r.Rating, r.RatingCount = new(float64(w.IntN(11))/2), pick[int32](w, 0, 2, 2000)
	}
	if w.IntN(4) > 0 {
		r.Price = new(float64(w.IntN(600)))
	}
	if w.IntN(12) == 0 {
		r.ExpiresAt = pick(w, epoch, epoch.Add(time.Nanosecond), epoch.AddDate(-200, 0, 0))
	}
	return r
}

// Resources returns resources with new ids.
func (w *World) Resources(count int) []resource.Resource {
	resources := make([]resource.Resource, count)
	for i := range resources {
		w.made++
		resources[i] = w.Resource(fmt.Sprint(w.made))
	}
	return resources
}

// ID returns an id that Resources has given out.
func (w *World) ID() string { return fmt.Sprint(1 + w.IntN(max(w.made, 1))) }

// Query returns a query about a model.
func (w *World) Query(m Model) index.Query {
	q := index.Query{
		Position: pick(w, w.Position(), w.Position(), w.Position().Move(360*w.Float64(), 300), w.anywhere(), w.Position().Antipode()),
		K:        pick(w, 0, 0, 1, 3, 40, 150),
		Sort:     pick(w, index.Nearest, index.Best),
		Categories: pick(w, nil, nil, []string{"hotel"}, []string{"HOTEL"}, []string{"rare"}, []string{"景点", "rare", "unknown"},
			[]string{"stay"}, []string{"公园"}, []string{"stay > hotel", "inn", "stay;rare"}),
		Time: pick(w, time.Time{}, epoch),
	}
	if w.IntN(3) == 0 {
		q.Filter = pick(w, slices.Sorted(maps.Keys(filters))...)
	}
	if w.IntN(3) == 0 {
		q.Text = w.Text(m)
		// To read a text, the model scans several times.
		q.Literal = w.IntN(4) > 0
	}
	if w.IntN(5) == 0 {
		q.OpenNow = true
		q.Time = w.moment()
	}
	// A limit is often exactly some resource's distance.
	limit := func() float64 { return pick(w, 0, 300, 5000, 3e6, grid.Distance(q.Position, m[w.ID()].Position)) }
	if w.IntN(3) == 0 {
		q.RadiusM = new(limit())
	}
	if least := limit(); w.IntN(5) == 0 && (q.RadiusM == nil || least <= *q.RadiusM) {
		q.MinDistanceM = least
	}
	return q
}
