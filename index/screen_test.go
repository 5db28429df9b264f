package index_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/paulmach/orb/planar"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

// Lists, counts and clusters under random combinations of every condition and
// order, between imports, live writes and refreshes.
func TestScreensMatchAScan(t *testing.T) {
	first := seed.Fresh(t)
	for i, worldShape := range modeltest.Shapes {
		t.Run(string(worldShape), func(t *testing.T) {
			t.Parallel()
			workload := modeltest.Workload{
				Shape: worldShape, Seed: first + uint64(i), Resources: 1200, Steps: 20, CacheBytes: int64(first+uint64(i)) % 2 * 8000,
				Ask: func(world *modeltest.World, model modeltest.Model, ix *index.Index) []string {
					s := drawScreen(t, world, model, model)
					s.checkCounts(ix)
					s.checkClusters(ix, world.IntN(20))
					return s.checkList(ix, world)
				},
			}
			workload.Run(t, emptyStore(t))
		})
	}
}

// screen is a query's conditions, and all that a scan finds under them.
type screen struct {
	t       *testing.T
	query   index.Query
	matches []found
}

type found struct {
	modeltest.Match
	along, off float64
}

func oneOf[T any](world *modeltest.World, choices ...T) T { return choices[world.IntN(len(choices))] }

func drawScreen(t *testing.T, world *modeltest.World, catalogue, model modeltest.Model) *screen {
	s := &screen{t: t, query: world.Query(model)}
	q := &s.query
	if world.IntN(2) == 0 {
		// Totals answer only for a category and a place.
		*q = index.Query{Position: q.Position, Categories: q.Categories, Time: q.Time, K: q.K, Sort: q.Sort, RadiusM: q.RadiusM}
	}
	q.Datum = oneOf(world, datum.WGS84, datum.WGS84, datum.GCJ02, datum.BD09)
	inBox, inPolygon := drawBox(world, q), drawPolygon(world, q)
	route := drawRoute(t, world, q)
	// A reading depends on the whole catalogue, even where the model holds only what is on sale.
	for _, match := range model.ScanAs(*q, catalogue.Read(*q)) {
		f, onRoute := found{Match: match}, true
		if route != nil {
			f.along, f.off, onRoute = route.Locate(match.Resource.Position, *q.RouteBufferM, new(int))
		}
		if seen := q.Datum.FromWGS84(match.Resource.Position); onRoute && inBox(seen) && inPolygon(seen) {
			s.matches = append(s.matches, f)
		}
	}
	return s
}

func anywhere(grid.Point) bool { return true }

func drawBox(world *modeltest.World, q *index.Query) func(grid.Point) bool {
	if world.IntN(2) == 0 {
		return anywhere
	}
	// A corner is often exactly at some resources.
	corner, size := q.Datum.FromWGS84(world.Position()), oneOf(world, 0, 0.01, 0.1, 3, 170)
	west, south := math.Remainder(corner.Lon()-size*float64(world.IntN(2)), 360), max(-90, corner.Lat()-size*float64(world.IntN(2)))
	east, north := math.Remainder(west+2*size, 360), min(90, south+2*size)
	q.BBox = fmt.Sprintf("%v,%v,%v,%v", west, south, east, north)
	holds := func(lon float64) bool {
		if west <= east {
			return west <= lon && lon <= east
		}
		return west <= lon || lon <= east
	}
	return func(p grid.Point) bool {
		return south <= p.Lat() && p.Lat() <= north && (holds(p.Lon()) || math.Abs(p.Lon()) == 180 && holds(-p.Lon()))
	}
}

func drawPolygon(world *modeltest.World, q *index.Query) func(grid.Point) bool {
	if world.IntN(3) > 0 {
		return anywhere
	}
	size := oneOf(world, 0.02, 0.3, 30)
	near := world.Position()
	centre := orb.Point{near.Lon() + size*world.Float64()/2, max(size-90, min(90-size, near.Lat()))}
	var polygon orb.Polygon
	for _, scale := range []float64{size, size / 4} {
		var ring orb.Ring
		for corner, corners := 0, 8+world.IntN(60); corner < corners; corner++ {
			sin, cos := math.Sincos(2 * math.Pi * float64(corner) / float64(corners))
			reach := scale * (0.5 + world.Float64()/2)
			ring = append(ring, orb.Point{centre.Lon() + reach*cos, centre.Lat() + reach*sin})
		}
		polygon = append(polygon, append(ring, ring[0]))
	}
	q.Polygon = wkt.MarshalString(polygon)
	return func(p grid.Point) bool {
		return slices.ContainsFunc([]float64{0, 360, -360}, func(turn float64) bool {
			return planar.PolygonContains(polygon, orb.Point{p.Lon() + turn, p.Lat()})
		})
	}
}

// drawRoute returns nil for none. The tests of package shape hold a route's own geometry to an oracle.
func drawRoute(t *testing.T, world *modeltest.World, q *index.Query) *shape.Route {
	if world.IntN(3) > 0 {
		return nil
	}
	var line orb.LineString
	at, leg := world.Position(), oneOf(world, 100.0, 3000, 500_000)
	if grid.Distance(at, q.Position) > 50_000 {
		// A route that is far from the caller would be refused.
		at = q.Position.Move(360*world.Float64(), 50_000*world.Float64())
	}
	for range 2 + world.IntN(40) {
		line = append(line, orb.Point{at.Lon(), at.Lat()})
		at = at.Move(360*world.Float64(), leg*world.Float64())
	}
	q.Route, q.RouteBufferM = wkt.MarshalString(line), new(oneOf(world, 0.0, 500, 3000, index.MaxRouteBufferM))
	route, err := shape.ParseRoute(q.Route, 5, q.Datum)
	must(t, err)
	return route
}

// valueOf returns a field of a resource as text, which is empty if it is absent.
func valueOf(r *resource.Resource, field string) string {
	amount := map[string]*float64{"price": r.Price, "rating": r.Rating}[field]
	if amount != nil {
		return fmt.Sprint(*amount)
	}
	return map[string]string{"category": strings.ToLower(r.Category), "id": r.ID, "attributes.stars": r.Attributes["stars"]}[field]
}

func (s *screen) order(q *index.Query) []found {
	field, descending := strings.CutSuffix(q.OrderBy, " desc")
	byField := func(a, b *resource.Resource) int {
		x, y := valueOf(a, field), valueOf(b, field)
		if x == "" || y == "" {
			return cmp.Compare(y, x)
		}
		order := cmp.Compare(x, y)
		if field != "category" && field != "id" {
			first, _ := strconv.ParseFloat(x, 64)
			second, _ := strconv.ParseFloat(y, 64)
			order = cmp.Compare(first, second)
		}
		if descending {
			return -order
		}
		return order
	}
	cost := func(f *found) float64 {
		switch {
		case q.OrderBy != "":
			return f.Distance
		case q.Sort == index.AlongRoute:
			return f.along
		case q.Route != "":
			return f.off + f.Penalty + f.Looseness
		}
		return f.Cost
	}
	places := onePerPlace(s.matches, func(a, b found) int {
		if q.OrderBy != "" {
			return byField(&a.Resource, &b.Resource)
		}
		return cmp.Compare(cost(&a), cost(&b))
	})
	ordered := slices.SortedFunc(slices.Values(places), func(a, b found) int {
		return cmp.Or(byField(&a.Resource, &b.Resource), cmp.Compare(cost(&a), cost(&b)), cmp.Compare(a.Resource.ID, b.Resource.ID))
	})
	shown := map[string]int{}
	return slices.DeleteFunc(ordered, func(f found) bool {
		group := valueOf(&f.Resource, q.GroupBy)
		shown[group]++
		return group != "" && shown[group] > max(1, q.GroupLimit)
	})
}

func (s *screen) checkList(ix *index.Index, world *modeltest.World) (ids []string) {
	q := s.query
	bounded := q.RadiusM != nil || q.BBox != "" || q.Polygon != "" || q.Route != ""
	if q.Route != "" && world.IntN(2) == 0 {
		q.Sort = index.AlongRoute
	} else if bounded && world.IntN(2) == 0 {
		q.Sort = index.Nearest
		q.OrderBy = oneOf(world, "price", "price", "rating", "attributes.stars", "category", "id") + oneOf(world, "", " desc")
	}
	if world.IntN(3) == 0 {
		q.GroupBy, q.GroupLimit = oneOf(world, "attributes.stars", "category", "rating"), oneOf(world, 0, 2, 30)
	}
	want := s.order(&q)
	for range 3 {
		answer, err := ix.Nearby(s.t.Context(), q)
		must(s.t, err)
		matches := make([]modeltest.Match, len(want))
		for i := range want {
			matches[i] = want[i].Match
		}
		must(s.t, modeltest.Compare(q, answer, matches))
		for i, result := range answer.Results {
			if q.Route != "" && *result.OnRoute != (index.RoutePlace{AlongM: want[i].along, OffM: want[i].off}) {
				s.t.Fatalf("%+v: result %d is at %+v, want %+v", q, i, result.OnRoute, want[i])
			}
		}
		ids, want = append(ids, idsOf(answer)...), want[len(answer.Results):]
		if q.PageToken = answer.NextPageToken; q.PageToken == "" {
			break
		}
	}
	return ids
}

// counted returns the matches that counts and clusters go by.
func (s *screen) counted() []found { return onePerPlace(s.matches, func(_, _ found) int { return 0 }) }

func (s *screen) checkCounts(ix *index.Index) {
	counted := s.counted()
	got, want := map[string]int{}, map[string]int{"price ..100": 0, "price 100..300": 0, "price 300..": 0}
	// Totals answer the first, records the second, and columns the third.
	for _, by := range [][]string{nil, {"attributes.stars", "price:100:300"}, {"category", "tags"}} {
		counts, err := ix.Count(s.t.Context(), s.query, index.Facets{By: by})
		must(s.t, err)
		if counts.Total != len(counted) {
			s.t.Fatalf("%+v by %v: a total of %d, want %d", s.query, by, counts.Total, len(counted))
		}
		for _, facet := range counts.Facets {
			for _, value := range facet.Values {
				got[facet.Field+" "+strings.ToLower(value.Value)] = value.Count
			}
		}
	}
	for _, match := range counted {
		r := &match.Resource
		for _, field := range []string{"category", "attributes.stars"} {
			if value := valueOf(r, field); value != "" {
				want[field+" "+value]++
			}
		}
		for _, tag := range r.Tags {
			want["tags "+tag]++
		}
		if r.Price != nil {
			want[[]string{"price ..100", "price 100..300", "price 100..300", "price 300.."}[min(3, int(*r.Price/100))]]++
		}
	}
	if !maps.Equal(got, want) {
		s.t.Fatalf("%+v: counted\n%v, want\n%v", s.query, got, want)
	}
}

func (s *screen) checkClusters(ix *index.Index, zoom int) {
	answer, err := ix.Clusters(s.t.Context(), s.query, zoom)
	must(s.t, err)
	side := 360 / math.Exp2(float64(zoom+3))
	cells := map[[2]int][]resource.Resource{}
	for _, match := range s.counted() {
		// A spot settles which side of a border a position within rounding of it is on.
		corner := match.Resource.Position.Spot().Point()
		cell := [2]int{int((corner.Lon() + 180) / side), int((corner.Lat() + 90) / side)}
		cells[cell] = append(cells[cell], match.Resource)
	}
	if len(answer.Clusters) != len(cells) {
		s.t.Fatalf("%+v at zoom %d: %d clusters, want %d", s.query, zoom, len(answer.Clusters), len(cells))
	}
	for i, cell := range slices.SortedFunc(maps.Keys(cells), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		got, want := answer.Clusters[i], cells[cell]
		var lat, lon float64
		for _, r := range want {
			lat += r.Position.Lat() / float64(len(want))
			lon += r.Position.Lon() / float64(len(want))
		}
		wrongLone := (got.Lone != nil) != (len(want) == 1) || got.Lone != nil && !reflect.DeepEqual(got.Lone.Resource(), want[0])
		if got.Count != len(want) || wrongLone || math.Abs(got.Position.Lat()-lat)+math.Abs(got.Position.Lon()-lon) > 1e-6 {
			s.t.Fatalf("%+v at zoom %d: cluster %d is %+v, want %d at %v, %v", s.query, zoom, i, got, len(want), lat, lon)
		}
	}
}
