package match

import (
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
)

// Charger counts the work that a shape takes, which its size alone does not tell.
type Charger interface{ Charge(steps int) }

const (
	// shapeSteps is the least that one test of a shape costs.
	shapeSteps = 2
	// testsPerStep of edges and boxes are one step of work.
	testsPerStep = 4
	// shiftSteps is the work of moving a position into another datum.
	shiftSteps = 12

	// Degrees by which a prefix's box is widened: for rounding, and for the most that a datum shifts a place.
	roundingDegrees = 1e-9
	gcj02Degrees    = 0.01
	bd09Degrees     = 0.018
)

// Area admits what lies in a region, as a datum sees it.
type Area struct {
	Region shape.Region
	Datum  datum.Datum
	// Parameter and Text are how the query gave the region.
	Parameter, Text string
	Meter           Charger

	// tests counts those of the shape since the last charge. A local variable would be allocated for each.
	tests int
}

func (a *Area) charge() {
	a.Meter.Charge(a.tests / testsPerStep)
	a.tests = 0
}

// Admits implements Condition.
func (a *Area) Admits(c *Candidate, _ time.Time) bool {
	position := c.Record.Position()
	if a.Datum != datum.WGS84 {
		// Only near the edge does the shift matter.
		lat, lon := position.Lat(), position.Lon()
		if coverage := a.coversBox(grid.Box{South: lat, North: lat, West: lon, East: lon}); coverage != Some {
			return coverage == All
		}
		a.Meter.Charge(shiftSteps)
	}
	inside := shape.Contains(a.Region, a.Datum.FromWGS84(position), &a.tests)
	a.charge()
	return inside
}

// Covers implements Condition.
func (a *Area) Covers(prefix grid.Prefix) Coverage { return a.coversBox(prefix.Box()) }

func (a *Area) coversBox(box grid.Box) Coverage {
	margin := [...]float64{datum.WGS84: roundingDegrees, datum.GCJ02: gcj02Degrees, datum.BD09: bd09Degrees}[a.Datum]
	box.South, box.North = max(-90, box.South-margin), min(90, box.North+margin)
	box.West, box.East = max(-180, box.West-margin), min(180, box.East+margin)
	relation := shape.Relate(a.Region, box, &a.tests)
	a.charge()
	return coverageOf(relation)
}

// Steps implements Condition.
func (*Area) Steps() int { return shapeSteps }

// Key implements Condition.
func (a *Area) Key() string { return fmt.Sprintln(a.Parameter, a.Datum, xxhash.Sum64String(a.Text)) }

func coverageOf(relation shape.Relation) Coverage {
	return [...]Coverage{shape.Outside: None, shape.Partly: Some, shape.Inside: All}[relation]
}

// Corridor admits what lies within a buffer of a route, and notes where.
type Corridor struct {
	Route   *shape.Route
	BufferM float64
	// Text, Decimals and Datum are how the query gave the route.
	Text     string
	Decimals int
	Datum    datum.Datum
	Meter    Charger

	// A walk asks about each prefix twice: for its coverage, and for its cost.
	lastPrefix  grid.Prefix
	lastPassing shape.Passing
}

// Admits implements Condition.
func (r *Corridor) Admits(c *Candidate, _ time.Time) (ok bool) {
	tests := 0
	c.AlongRoute, c.OffRoute, ok = r.Route.Locate(c.Record.Position(), r.BufferM, &tests)
	r.Meter.Charge(tests / testsPerStep)
	return ok
}

// Pass says what holds for all of a prefix.
func (r *Corridor) Pass(prefix grid.Prefix) shape.Passing {
	if prefix != r.lastPrefix {
		centre := prefix.Centre()
		r.lastPrefix, r.lastPassing = prefix, r.passCircle(centre, halfDiagonal(prefix, centre))
	}
	return r.lastPassing
}

func (r *Corridor) passCircle(centre grid.Point, radiusM float64) shape.Passing {
	tests := 0
	passing := r.Route.Pass(centre, radiusM, r.BufferM, &tests)
	r.Meter.Charge(tests / testsPerStep)
	return passing
}

// Covers implements Condition.
func (r *Corridor) Covers(prefix grid.Prefix) Coverage { return coverageOf(r.Pass(prefix).Relation) }

// Steps implements Condition.
func (*Corridor) Steps() int { return shapeSteps }

// Key implements Condition.
func (r *Corridor) Key() string {
	return fmt.Sprint("route ", r.Datum, r.Decimals, r.BufferM, xxhash.Sum64String(r.Text))
}
