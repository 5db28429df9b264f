package live

import (
	"bytes"
	"context"
	"slices"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/area"
	"lbs/internal/layout/record"
)

// areaBytesPerStep of work: a test skips most of an area.
const areaBytesPerStep = 1024

// AreasAround implements match.Areas for one query. In a city a thousand areas may
// cover a point, of which a list wants ten, so each is tested only when the search meets it.
type AreasAround struct {
	ctx      context.Context
	snapshot *Snapshot
	point    grid.Point
	meter    match.Charger
	runs     []area.Run
	// liveHomes are the cells of the overlay's resources that may cover the point, in order.
	liveHomes []grid.Cell
	// Err is the first failure of the store, which voids the search.
	Err error
}

// AreasAround reads what is entered under a point's prefixes.
func (s *Snapshot) AreasAround(ctx context.Context, p grid.Point, meter match.Charger) *AreasAround {
	a := &AreasAround{ctx: ctx, snapshot: s, point: p, meter: meter}
	a.runs, a.Err = s.Reader.AppendCovers(ctx, make([]area.Run, 0, usualRuns), p)
	// Each gets to the end only of a run with no candidate.
	a.runs = slices.DeleteFunc(a.runs, func(run area.Run) bool { return run.Each(grid.World, stop) })
	s.Overlay.EachAreaNear(p, func(item *overlay.Item, _ bool) { a.liveHomes = append(a.liveHomes, item.Spot.Cell()) })
	slices.Sort(a.liveHomes)
	meter.Charge(len(a.liveHomes))
	return a
}

func stop(area.Candidate) bool { return false }

// AnyFrom implements match.Areas.
func (a *AreasAround) AnyFrom(prefix grid.Prefix) bool {
	if i, _ := slices.BinarySearch(a.liveHomes, prefix.First()); i < len(a.liveHomes) && prefix.Contains(a.liveHomes[i]) {
		return true
	}
	return slices.ContainsFunc(a.runs, func(run area.Run) bool { return !run.Each(prefix, stop) })
}

// Has implements match.Areas.
func (a *AreasAround) Has(r record.Record) bool {
	id := r.ID()
	if item := overlay.Find(&a.snapshot.Overlay, id); item != nil {
		return a.isIn(item.Area)
	}
	home := a.snapshot.Overlay.Movers.Home(r)
	candidate, found := a.find(home, id)
	if !found || !candidate.HasPolygons || a.Err != nil {
		return false
	}
	// Its squares do not tell its polygons from its reach.
	if hasReach := r.ReachM() >= 0; candidate.Sure && !hasReach {
		return true
	}
	var stored shape.Area
	stored, a.Err = a.snapshot.Reader.Area(a.ctx, home, id)
	return a.isIn(stored)
}

func (a *AreasAround) find(home grid.Cell, id []byte) (candidate area.Candidate, found bool) {
	for i := 0; i < len(a.runs) && !found; i++ {
		a.runs[i].Each(home.Prefix(grid.CellBits), func(c area.Candidate) bool {
			candidate, found = c, bytes.Equal(c.ID, id)
			return !found
		})
	}
	return candidate, found
}

func (a *AreasAround) isIn(covered shape.Area) bool {
	a.meter.Charge(len(covered) / areaBytesPerStep)
	return covered.Polygons().Contains(a.point)
}
