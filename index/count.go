package index

import (
	"context"

	"lbs/index/internal/collect"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/text/meaning"
)

// Limits on a count.
const (
	MaxFacets          = 16
	DefaultFacetValues = 100
	MaxFacetValues     = 1000
)

// Facets says what to count by.
type Facets struct {
	// By names fields. Numbers are counted by ranges, whose edges may follow the name, as in "price:100:300".
	By []string
	// MaxValues is how many of each field's commonest values to return. Zero is DefaultFacetValues.
	MaxValues int
}

// Counts is how many resources match a query.
type Counts struct {
	Total  int
	Facets []Facet
	// Understood is as in an Answer.
	Understood *Understood
	Stale      bool
	Stats      Stats
}

// Facet is the counts by one field: all its ranges in order, or else its values, the commonest first.
type Facet struct {
	Field  string
	Values []FacetValue
	// More is true if rarer values were left out.
	More bool
}

// FacetValue is how many resources have a value, or lie in a range.
type FacetValue struct {
	Value string
	Count int
	// A range holds Min and what is above it, but not Max. An end that is open, and any of a value, is nil.
	Min, Max *float64
}

// Count counts exactly what a query's conditions admit. Its order and paging play no part.
// Without an area or a radius, it needs no position.
func (ix *Index) Count(ctx context.Context, q Query, facets Facets) (counts Counts, err error) {
	switch {
	case len(facets.By) > MaxFacets:
		return counts, resource.Invalid("by", "has %d fields; the limit is %d", len(facets.By), MaxFacets)
	case facets.MaxValues < 0 || facets.MaxValues > MaxFacetValues:
		return counts, resource.Invalid("max_values", "%d is outside 1 to %d", facets.MaxValues, MaxFacetValues)
	case facets.MaxValues == 0:
		facets.MaxValues = DefaultFacetValues
	}
	var counter *collect.Counts
	gathered, err := ix.gather(ctx, &q, func() (collect.Summer, error) {
		counter = &collect.Counts{}
		for _, text := range facets.By {
			facet, err := collect.ParseFacet(text)
			if err != nil {
				return nil, resource.Invalid("by", "%v", err)
			}
			counter.Facets = append(counter.Facets, facet)
		}
		return counter, nil
	})
	if err != nil {
		return Counts{}, err
	}
	counts = Counts{Total: counter.Total, Understood: gathered.understood, Stale: gathered.stale, Stats: gathered.stats}
	for _, counted := range counter.Facets {
		values, more := counted.Result(facets.MaxValues)
		facet := Facet{Field: counted.Field(), Values: make([]FacetValue, len(values)), More: more}
		for i, value := range values {
			facet.Values[i] = FacetValue(value)
		}
		counts.Facets = append(counts.Facets, facet)
	}
	return counts, nil
}

// gathering is what is known of an answer beside what its collector holds.
type gathering struct {
	understood *Understood
	stats      Stats
	stale      bool
}

// gather gives every match of a query to a collector. It asks for a new one if it has to start again.
func (ix *Index) gather(ctx context.Context, q *Query, newCollector func() (collect.Summer, error)) (g gathering, err error) {
	request := search.Request{Meter: ix.newMeter()}
	defer request.Meter.Close()
	reading, asking, err := ix.matchAll(ctx, q, &request)
	if err != nil {
		return g, err
	}
	g.understood = ix.understood(q, reading)
	g.stale, err = ix.readMatching(ctx, &request.Match, func(s *Snapshot) error {
		collector, err := newCollector()
		if err != nil {
			return err
		}
		stats, err := search.Gather(ctx, s.Reader, &s.Overlay, &request, collector)
		g.stats = search.Sum(asking, stats)
		return err
	})
	return g, err
}

// matchAll gives a request all the conditions of a query that is not for a list, its text too.
func (ix *Index) matchAll(ctx context.Context, q *Query, request *search.Request) (*meaning.Reading, Stats, error) {
	if err := ix.match(ctx, q, request); err != nil {
		return nil, Stats{}, err
	}
	reading, stats, err := ix.understand(ctx, q, request)
	if err == nil && q.Unplaced && reading.Anchor == nil && (q.RadiusM != nil || q.MinDistanceM > 0) {
		err = resource.Invalid("lat", "is required with a radius")
	}
	return reading, stats, err
}
