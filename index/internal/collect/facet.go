package collect

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"lbs/index/internal/field"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
)

// Facet counts resources by the values of one field, or by the ranges that its numbers fall in.
type Facet struct {
	field field.Field
	// edges, if there are any, ascend. Range i holds the numbers from edge i-1 up to but not including edge i.
	edges  []float64
	ranges []int
	values valueTable
	// source is that of its column, if it has one. With edges, its keys are the numbers of the ranges.
	source *summary.Source
}

const (
	maxEdges = 50
	// bytesPerStep of a record are passed over in one step of work.
	bytesPerStep = 512
)

var defaultEdges = map[string][]float64{
	field.Price:    {50, 100, 200, 500, 1000},
	field.Rating:   {3, 3.5, 4, 4.5},
	"rating_count": {1, 10, 100, 1000},
	"popularity":   {1, 10, 100, 1000},
}

// ParseFacet reads a field's name, and after it any edges of ranges, as in price:100:300.
func ParseFacet(text string) (*Facet, error) {
	name, edges := strings.TrimSpace(text), []float64(nil)
	// An attribute's name may have colons too, as addr:street has.
	for colon := strings.LastIndexByte(name, ':'); colon >= 0 && len(edges) <= maxEdges; colon = strings.LastIndexByte(name, ':') {
		edge := record.ParseNumber([]byte(name[colon+1:]))
		if math.IsNaN(edge) {
			break
		}
		edges = slices.Insert(edges, 0, edge)
		name = name[:colon]
	}
	if len(edges) > maxEdges {
		return nil, fmt.Errorf("%.40q has more than the limit of %d edges", text, maxEdges)
	}
	f, err := field.Parse(name)
	switch {
	case err != nil:
		return nil, err
	case edges == nil && f.Kind == field.Number && defaultEdges[name] == nil:
		return nil, fmt.Errorf("%s is a number, so give the edges of its ranges, as in %[1]s:1000:5000", name)
	case edges == nil:
		edges = defaultEdges[name]
	case f.Kind != field.Number && f.Kind != field.Attribute:
		return nil, fmt.Errorf("%s is not a number, so it has no ranges", name)
	case !slices.IsSorted(edges) || len(slices.Compact(slices.Clone(edges))) < len(edges):
		return nil, fmt.Errorf("the edges of %.40q must rise, as in price:100:300", text)
	}
	if edges == nil {
		return &Facet{field: f, source: f.Source()}, nil
	}
	source := summary.NewSource("ranges of "+text, name, func(row *summary.Row) {
		if number := f.Number(row.Record); !math.IsNaN(number) {
			row.Add(uint32(rangeOf(number, edges)), nil)
		}
	})
	return &Facet{field: f, edges: edges, ranges: make([]int, len(edges)+1), source: source}, nil
}

func rangeOf(number float64, edges []float64) int {
	return sort.Search(len(edges), func(i int) bool { return edges[i] > number })
}

// Field returns the name of the field.
func (f *Facet) Field() string { return f.field.Name }

// take counts the resource with a serial number, and adds its work to steps.
func (f *Facet) take(r record.Record, serial int, steps *int) {
	// Finding a value takes longer in a large record.
	*steps += 1 + len(r)/bytesPerStep
	switch {
	case f.edges != nil:
		if number := f.field.Number(r); !math.IsNaN(number) {
			f.ranges[rangeOf(number, f.edges)]++
		}
	case f.field.Kind == field.Tags:
		r.AnyTag(func(tag []byte) bool {
			f.values.count(&f.field, tag, serial, steps)
			*steps++
			return false
		})
	default:
		f.values.count(&f.field, f.field.Text(r), serial, steps)
	}
}

// takeMembers counts some members of a summary by the facet's column, and adds its work to steps.
func (f *Facet) takeMembers(column *summary.Column, members *summary.Set, steps *int) {
	*steps += column.Len()
	for value := range column.Len() {
		count, text := members.CountOf(column.Members(value)), column.Text(value)
		if f.edges != nil {
			f.ranges[column.Key(value)] += count
		} else if count > 0 && len(text) > 0 {
			f.values.entry(&f.field, text, steps).count += int32(count)
		}
	}
}

// Value is how many resources have a value, or lie in a range.
type Value struct {
	Value string
	Count int
	// A range holds Min and what is above it, but not Max. An end that is open, and any of a value, is nil.
	Min, Max *float64
}

// Result returns every range in order, or else up to most values, the commonest first, and whether there are more.
func (f *Facet) Result(most int) (values []Value, more bool) {
	if f.edges == nil {
		return f.values.commonest(most)
	}
	values = make([]Value, len(f.ranges))
	for i, edge := range f.edges {
		text := strconv.FormatFloat(edge, 'f', -1, 64)
		below, above := &values[i], &values[i+1]
		below.Max, below.Value = &edge, below.Value+".."+text
		above.Min, above.Value = &edge, text
	}
	values[len(f.edges)].Value += ".."
	for i, count := range f.ranges {
		values[i].Count = count
	}
	return values, false
}
