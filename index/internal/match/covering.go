package match

import (
	"time"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/internal/layout/record"
)

// Covering admits the resources whose area or reach covers the caller. It is the
// one condition that depends on the position, so a tracker has no safe radius with it.
type Covering struct {
	// Caller stays where it is when a text names a place to be near.
	Caller grid.Point
	Meter  Charger
	// Areas is set for each search, to those of the snapshot that it reads.
	Areas Areas
}

// Areas knows the areas around one point.
type Areas interface {
	// Has reports whether a resource's polygons have the point.
	Has(record.Record) bool
	// AnyFrom reports whether a resource that the catalogue has in a prefix may cover it, in either way.
	AnyFrom(grid.Prefix) bool
}

// Covering returns that condition, or nil.
func (m *Match) Covering() *Covering {
	for _, condition := range m.Conditions {
		if covering, ok := condition.(*Covering); ok {
			return covering
		}
	}
	return nil
}

// Admits implements Condition.
func (v *Covering) Admits(c *Candidate, _ time.Time) bool {
	return v.isReachedBy(c.Record) || v.Areas.Has(c.Record)
}

// AdmitsWith is Admits for a resource whose area is at hand. Its record is nil if it is gone.
func (v *Covering) AdmitsWith(r record.Record, area shape.Area) bool {
	return r != nil && (v.isReachedBy(r) || area.Polygons().Contains(v.Caller))
}

// isReachedBy goes by the record, which has a mover's newest position.
func (v *Covering) isReachedBy(r record.Record) bool {
	reach := r.ReachM()
	return reach >= 0 && grid.Distance(v.Caller, r.Position()) <= reach
}

// Covers implements Condition.
func (v *Covering) Covers(prefix grid.Prefix) Coverage {
	if v.Areas.AnyFrom(prefix) {
		return Some
	}
	return None
}

// Steps implements Condition.
func (*Covering) Steps() int {
	const lookupSteps = 8
	return lookupSteps
}

// Key implements Condition.
func (v *Covering) Key() string { return "covering " + v.Caller.String() }
