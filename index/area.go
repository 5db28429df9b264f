package index

import (
	"cmp"
	"context"

	"github.com/maypok86/otter/v2"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/index/resource"
)

const (
	// shapeCacheBytes holds the districts and routes that callers keep asking about, or paging through.
	shapeCacheBytes = 32 << 20
	bytesPerVertex  = 100
	// Reading a shape takes a step of work for each byte, and this many more for a vertex that a datum shifts.
	stepsPerShiftedVertex = 32

	defaultRoutePrecision = 5
	maxRoutePrecision     = 7
	// farFromRouteM is less than a polyline on any land is moved by reading six decimals as five.
	farFromRouteM = 3_000_000
)

// shapeKey is a shape as a query gave it.
type shapeKey struct {
	field, text string
	datum       datum.Datum
	decimals    int
}

type sized interface{ Vertices() int }

func newShapeCache() *otter.Cache[shapeKey, sized] {
	return otter.Must(&otter.Options[shapeKey, sized]{
		MaximumWeight: shapeCacheBytes,
		Weigher:       func(key shapeKey, s sized) uint32 { return uint32(len(key.text) + bytesPerVertex*s.Vertices()) },
	})
}

// parsed returns a shape from the cache, or else parses it, as part of a query's work.
func parsed[Shape sized](ctx context.Context, ix *Index, meter *search.Meter, key shapeKey, parse func(string) (Shape, error)) (s Shape, err error) {
	if cached, ok := ix.shapes.GetIfPresent(key); ok {
		return cached.(Shape), nil
	}
	meter.Charge(min(len(key.text), shape.MaxBytes))
	if key.datum != datum.WGS84 {
		// A vertex takes at least two bytes.
		meter.Charge(min(len(key.text)/2, shape.MaxVertices) * stepsPerShiftedVertex)
	}
	if err := meter.Check(ctx); err != nil {
		return s, err
	}
	if s, err = parse(key.text); err != nil {
		return s, resource.Invalid(key.field, "%v", err)
	}
	ix.shapes.Set(key, s)
	return s, nil
}

// addAreas adds a query's covering, box, polygon and route. The last of them places a query that has no position.
func (ix *Index) addAreas(ctx context.Context, q *Query, r *search.Request) error {
	if q.Datum < datum.WGS84 || q.Datum > datum.BD09 {
		return resource.Invalid("datum", "%d is not a datum", int(q.Datum))
	}
	if q.Covering {
		if q.Unplaced {
			return resource.Invalid("lat", "is required with covering")
		}
		r.Conditions = append(r.Conditions, &match.Covering{Caller: q.Position, Meter: r.Meter})
	}
	unplaced := q.Unplaced
	standIn := func(position grid.Point) {
		if unplaced {
			q.Position, q.Unplaced = position, false
		}
	}
	addRegion := func(region shape.Region, parameter, text string) {
		r.Conditions = append(r.Conditions, &match.Area{Region: region, Datum: q.Datum, Parameter: parameter, Text: text, Meter: r.Meter})
		standIn(q.Datum.ToWGS84(region.Centre()))
	}
	if q.BBox != "" {
		box, err := shape.ParseBox(q.BBox)
		if err != nil {
			return resource.Invalid("bbox", "%v", err)
		}
		addRegion(box, "bbox", q.BBox)
	}
	if q.Polygon != "" {
		polygon, err := parsed(ctx, ix, r.Meter, shapeKey{field: "polygon", text: q.Polygon}, shape.ParsePolygon)
		if err != nil {
			return err
		}
		addRegion(polygon, "polygon", q.Polygon)
	}
	if q.Route == "" && q.RouteBufferM == nil && q.RoutePrecision == 0 {
		return nil
	}
	corridor, err := ix.corridor(ctx, q, r.Meter)
	if err != nil {
		return err
	}
	if !unplaced && isAstray(corridor.Route, q.Position) {
		start := corridor.Route.Start()
		return resource.Invalid("route", "starts %.0f km from the position, at %v; give a polyline's route_precision, put each longitude first, "+
			"or, if the route is right, leave out lat and lon", grid.Distance(start, q.Position)/1000, q.Datum.FromWGS84(start))
	}
	r.Conditions = append(r.Conditions, corridor)
	standIn(corridor.Route.Start())
	return nil
}

func (ix *Index) corridor(ctx context.Context, q *Query, meter *search.Meter) (*match.Corridor, error) {
	buffer := *cmp.Or(q.RouteBufferM, new(float64(DefaultRouteBufferM)))
	switch {
	case q.Route == "" && q.RouteBufferM != nil:
		return nil, resource.Invalid("route_buffer_m", "needs a route")
	case q.Route == "":
		return nil, resource.Invalid("route_precision", "needs a route")
	case q.RoutePrecision < 0 || q.RoutePrecision > maxRoutePrecision:
		return nil, resource.Invalid("route_precision", "%d is outside 1 to %d", q.RoutePrecision, maxRoutePrecision)
	case !(buffer >= 0 && buffer <= MaxRouteBufferM):
		return nil, resource.Invalid("route_buffer_m", "%v is outside 0 to %d", buffer, MaxRouteBufferM)
	}
	key := shapeKey{"route", q.Route, q.Datum, cmp.Or(int(q.RoutePrecision), defaultRoutePrecision)}
	route, err := parsed(ctx, ix, meter, key, func(text string) (*shape.Route, error) { return shape.ParseRoute(text, key.decimals, key.datum) })
	if err != nil {
		return nil, err
	}
	return &match.Corridor{Route: route, BufferM: buffer, Text: q.Route, Decimals: key.decimals, Datum: key.datum, Meter: meter}, nil
}

// isAstray reports whether a route is so far from the caller that it must have been misread.
func isAstray(route *shape.Route, position grid.Point) bool {
	passes := func(p grid.Point, withinM float64) bool {
		_, _, ok := route.Locate(p, withinM, new(int))
		return ok
	}
	if grid.Distance(route.Start(), position) <= MaxRouteBufferM || passes(position, MaxRouteBufferM) {
		return false
	}
	// One decimal too many shrinks every coordinate tenfold, which near the equator is not far.
	shrunk := grid.MustPoint(position.Lat()/10, position.Lon()/10)
	return passes(shrunk, MaxRouteBufferM) || !passes(position, farFromRouteM)
}

// lendingAreas returns use, made to lend a snapshot's areas to the match's covering while it runs.
func lendingAreas(ctx context.Context, covering *match.Covering, use func(*Snapshot) error) func(*Snapshot) error {
	return func(s *Snapshot) error {
		areas := s.AreasAround(ctx, covering.Caller, covering.Meter)
		covering.Areas = areas
		// A tracker keeps its match for long, which must not hold the snapshot in memory.
		defer func() { covering.Areas = nil }()
		searchErr := use(s)
		return cmp.Or(areas.Err, searchErr)
	}
}

// attachAreas gives some results their areas.
func (ix *Index) attachAreas(ctx context.Context, results []Result) error {
	meter := ix.newMeter()
	defer meter.Close()
	_, err := ix.catalogue.Read(ctx, func(s *Snapshot) error {
		for i := range results {
			r := &results[i]
			area, err := s.AreaOf(ctx, string(r.record.ID()))
			meter.Charge(len(area)) // It is written as text.
			if err := cmp.Or(err, meter.Check(ctx)); err != nil {
				return err
			}
			r.record = r.record.WithArea(area)
		}
		return nil
	})
	return err
}
