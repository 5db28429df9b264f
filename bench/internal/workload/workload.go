package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"lbs/bench/internal/catalogue"
	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// Place is where a caller stands, what they look for, and who they are.
type Place struct {
	Position grid.Point
	Category string
	User     string
}

// strayM is the mean distance of a made-up caller from a resource.
const strayM = 300

// PlacesNear makes up callers who are spread as the resources are, and ask
// for each category as often as it has resources.
func PlacesNear(c *catalogue.Catalogue, count int, seed uint64) []Place {
	random, size := rand.New(rand.NewPCG(seed, 4)), c.Len()
	places := make([]Place, count)
	for i := range places {
		_, near := c.At(random.IntN(size))
		group, _ := c.At(random.IntN(size))
		places[i] = Place{Position: near.Position().Move(360*random.Float64(), strayM*random.ExpFloat64()), Category: group.Name}
	}
	return places
}

// Options shape the queries.
type Options struct {
	Mix         Mix
	K           int
	FilterShare float64
	Typed       []Typed
	// Movers are the categories whose resources move, in lower case.
	Movers []string
	Seed   uint64
}

// Workload is an endless, numbered list of queries, safe for concurrent use.
type Workload struct {
	options     Options
	catalogue   *catalogue.Catalogue
	places      []Place
	definitions map[Kind]definition
	now         time.Time

	// The rest is what the kinds in the mix have prepared.
	priceFilters     map[string][]*Filter // by category
	attributeFilters []*Filter
	searches         []Typed
	extent           grid.Box
	firstCheckIn     resource.Date
	checkIns         int
	movers           []record.Record
}

// New returns the workload that asks from each place in turn.
func New(c *catalogue.Catalogue, places []Place, o Options) (*Workload, error) {
	w := &Workload{options: o, catalogue: c, places: slices.Clone(places), definitions: map[Kind]definition{}, now: time.Now()}
	for i, place := range places {
		w.places[i].Category = strings.ToLower(place.Category)
	}
	for _, d := range definitions {
		w.definitions[d.kind] = d
		if d.prepare == nil || !o.Mix.Has(d.kind) {
			continue
		}
		if err := d.prepare(w); err != nil {
			return nil, fmt.Errorf("%s queries %w", d.kind, err)
		}
	}
	return w, nil
}

// Mix returns the kinds that w asks for.
func (w *Workload) Mix() Mix { return w.options.Mix }

// Len returns how many queries pass before the places repeat.
func (w *Workload) Len() int { return len(w.places) }

// Place returns the place of the query with a number.
func (w *Workload) Place(number int) Place { return w.places[number%len(w.places)] }

// Query returns the query with a number.
func (w *Workload) Query(number int) Query { return w.QueryAt(number, w.Place(number)) }

// QueryAt is Query from another of the workload's places, or from near one.
func (w *Workload) QueryAt(number int, place Place) Query {
	random := rand.New(rand.NewPCG(w.options.Seed, uint64(number)*0x9e3779b97f4a7c15))
	q := Query{Kind: w.options.Mix.pick(random.Float64()), Position: place.Position, Category: place.Category, K: w.options.K, number: number}
	w.definitions[q.Kind].draw(w, random, &q)
	if q.Order == ByTaste {
		q.User = place.User
	}
	return q
}
