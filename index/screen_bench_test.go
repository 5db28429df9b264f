package index_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/encoding/wkt"
	"github.com/twpayne/go-polyline"

	"lbs/grid"
	"lbs/index"
)

// BenchmarkScreen asks a warm synthetic country the other questions of an app's screen.
func BenchmarkScreen(b *testing.B) {
	country, ix := benchCountry(b)
	ctx := b.Context()
	list := func(q index.Query) (index.Stats, error) {
		answer, err := ix.Nearby(ctx, q)
		return answer.Stats, err
	}
	count := func(q index.Query) (index.Stats, error) {
		counts, err := ix.Count(ctx, q, index.Facets{By: []string{"category", "tags"}})
		return counts.Stats, err
	}
	clusters := func(zoom int) func(index.Query) (index.Stats, error) {
		return func(q index.Query) (index.Stats, error) {
			answer, err := ix.Clusters(ctx, q, zoom)
			return answer.Stats, err
		}
	}
	for _, c := range []struct {
		name  string
		shape func(q *index.Query, random *rand.Rand)
		ask   func(index.Query) (index.Stats, error)
	}{
		{"cheapest within 3 km", func(q *index.Query, _ *rand.Rand) { q.RadiusM, q.OrderBy = new(3000.0), "price" }, list},
		{"counts within 3 km", func(q *index.Query, _ *rand.Rand) { q.RadiusM, q.Categories = new(3000.0), nil }, count},
		{"clusters of a city", func(q *index.Query, _ *rand.Rand) { q.BBox = viewAround(q.Position) }, clusters(11)},
		{"clusters of the country", func(q *index.Query, _ *rand.Rand) { q.BBox = "73,18,135,54" }, clusters(4)},
		{"best in a district", func(q *index.Query, random *rand.Rand) {
			q.Polygon, q.Sort = outlineAround(q.Position, random), index.Best
		}, list},
		{"along 100 km", func(q *index.Query, random *rand.Rand) {
			q.Route, q.Sort, q.K = roadFrom(q.Position, random), index.AlongRoute, 20
		}, list},
		{"one of each brand", func(q *index.Query, _ *rand.Rand) { q.GroupBy = "attributes.brand" }, list},
	} {
		b.Run(c.name, func(b *testing.B) {
			random, queries := rand.New(rand.NewPCG(2, 2)), make([]index.Query, 3000)
			for i := range queries {
				queries[i] = index.Query{Position: country.Position(random), Categories: []string{country.Category(random).Name}}
				c.shape(&queries[i], random)
			}
			// A district is summarised once it has been asked about a few times.
			for i := range warmingPasses * len(queries) {
				_, err := c.ask(queries[i%len(queries)])
				must(b, err)
			}
			examined := 0
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				stats, err := c.ask(queries[i%len(queries)])
				if err != nil {
					b.Fatal(err)
				}
				examined += stats.Examined
			}
			b.ReportMetric(float64(examined)/float64(b.N), "examined/op")
		})
	}
}

// viewAround returns the box of a desktop's map at zoom 11.
func viewAround(p grid.Point) string {
	return fmt.Sprintf("%v,%v,%v,%v", p.Lon()-0.35, p.Lat()-0.22, p.Lon()+0.35, p.Lat()+0.22)
}

// outlineAround returns a ragged polygon of about 50 km².
func outlineAround(centre grid.Point, random *rand.Rand) string {
	const vertices = 64
	ring := make(orb.Ring, vertices)
	for i := range ring {
		corner := centre.Move(360*float64(i)/vertices, 3500+1000*random.Float64())
		ring[i] = orb.Point{corner.Lon(), corner.Lat()}
	}
	return wkt.MarshalString(orb.Polygon{append(ring, ring[0])})
}

// roadFrom returns a winding road of 500 legs, each 200 m long.
func roadFrom(at grid.Point, random *rand.Rand) string {
	var coordinates [][]float64
	for bearing := 360 * random.Float64(); len(coordinates) <= 500; bearing += 5 * random.NormFloat64() {
		coordinates = append(coordinates, []float64{at.Lat(), at.Lon()})
		at = at.Move(bearing, 200)
	}
	return string(polyline.EncodeCoords(coordinates))
}
