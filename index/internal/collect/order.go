package collect

import (
	"bytes"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
	"lbs/internal/text/traits"
)

// Order gives each resource a cost, and results go lowest cost first. The zero
// Order is by distance from the caller. No cost is negative.
type Order struct {
	// Measure, if set, takes the place of that distance.
	Measure Measure
	// Best adds each resource's quality penalty.
	Best bool
	// Strict leaves out the looseness of an inexact match, and the reach of a famous one.
	Strict bool
}

// Measure is a cost that does not depend on where the caller is.
type Measure interface {
	Of(c *match.Candidate) float64
	// LeastIn bounds the measure of everything in a prefix. totals is nil if they are not known.
	LeastIn(prefix grid.Prefix, totals *tile.Totals) float64
	// Source returns that of a column whose keys bound the measures of its members, or nil.
	Source() *summary.Source
	// AppendTie appends bytes that order the candidates of one cost. They end with its id.
	AppendTie(dst []byte, c *match.Candidate) []byte
}

// Cost returns that of a candidate with a quality penalty.
func (o *Order) Cost(c *match.Candidate, penalty float32) float64 {
	measure := c.Distance
	if o.Measure != nil {
		measure = o.Measure.Of(c)
	} else if !o.Strict {
		measure = traits.Shortened(measure, c.Reach)
	}
	cost := o.Least(measure, penalty)
	if o.Strict {
		return cost
	}
	return cost + c.Looseness
}

// Parts returns what adds up to Cost.
func (o *Order) Parts(c *match.Candidate, penalty float32) (measure, fame, quality, looseness float64) {
	measure = c.Distance
	if o.Measure != nil {
		measure = o.Measure.Of(c)
	} else if !o.Strict {
		fame = traits.Shortened(measure, c.Reach) - measure
	}
	if !o.Strict {
		looseness = c.Looseness
	}
	return measure, fame, o.Least(0, penalty), looseness
}

// Least returns the lowest cost of anything that measures at least that, with at least that penalty.
func (o *Order) Least(measure float64, penalty float32) float64 {
	if o.Best {
		return measure + float64(penalty)
	}
	return measure
}

// Tie returns the bytes that order the candidates of one cost. It may use a buffer's memory.
func (o *Order) Tie(buffer *[]byte, c *match.Candidate) []byte {
	if o.Measure == nil {
		return c.Record.ID()
	}
	*buffer = o.Measure.AppendTie((*buffer)[:0], c)
	return *buffer
}

// CompareValues orders two candidates of one cost by their field's exact value alone. In any other order they are equal.
func (o *Order) CompareValues(a, b *match.Candidate) int {
	byField, ok := o.Measure.(*ByField)
	if !ok {
		return 0
	}
	var first, second [2 * maxTieTextBytes]byte
	return bytes.Compare(byField.appendValue(first[:0], a), byField.appendValue(second[:0], b))
}

// ByRoute measures how far off a route a resource is, or else how far along it.
type ByRoute struct {
	Corridor *match.Corridor
	Along    bool
}

// Of implements Measure.
func (m *ByRoute) Of(c *match.Candidate) float64 {
	if m.Along {
		return c.AlongRoute
	}
	return c.OffRoute
}

// LeastIn implements Measure.
func (m *ByRoute) LeastIn(prefix grid.Prefix, _ *tile.Totals) float64 {
	passing := m.Corridor.Pass(prefix)
	if m.Along {
		return passing.LeastAlongM
	}
	return passing.LeastOffM
}

// Source implements Measure.
func (*ByRoute) Source() *summary.Source { return nil }

// AppendTie implements Measure.
func (*ByRoute) AppendTie(dst []byte, c *match.Candidate) []byte {
	return append(dst, c.Record.ID()...)
}
