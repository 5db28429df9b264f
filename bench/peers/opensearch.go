package peers

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/geometry"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid"
)

// mostInStretch is how many resources OpenSearch and Tile38 may list along one stretch of a route.
const mostInStretch = 10_000

// OpenSearch keeps the catalogue in the index lbs-bench.
type OpenSearch struct {
	*system.Endpoint
	catalogue *catalogue.Catalogue
	version   string
}

// OpenOpenSearch connects to HOST:PORT or a URL.
func OpenOpenSearch(ctx context.Context, address string, c *catalogue.Catalogue, connections int) (system.Peer, error) {
	o := &OpenSearch{Endpoint: system.NewEndpoint(address, connections), catalogue: c}
	var about struct{ Version struct{ Number string } }
	err := o.Call(ctx, http.MethodGet, "/", "", &about)
	o.version = about.Version.Number
	return o, err
}

// Traits implements System. OpenSearch rounds positions, and takes short cuts in its distances.
func (o *OpenSearch) Traits() system.Traits {
	return system.Traits{
		Name: "OpenSearch", Version: o.version, Connections: o.Connections, BestRadiusM: bestRadiusM, ToleranceM: 0.5,
		Kinds: []workload.Kind{
			workload.Nearest, workload.Filtered, workload.Attribute, workload.Best, workload.Text, workload.TextMiss, workload.Cheapest,
			workload.Counts, workload.CityClusters, workload.CountryClusters, workload.District, workload.Route,
		},
	}
}

// Ask implements System.
func (o *OpenSearch) Ask(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	switch {
	case q.Form == workload.Totals:
		return o.count(ctx, q, keep)
	case q.Form == workload.Clusters:
		return o.cluster(ctx, q, keep)
	case q.Text != "":
		return system.Listed(o.find(ctx, q))
	case q.Order == workload.AlongRoute:
		return alongRoute(groupOf(o.catalogue, q), q, func(corridor geometry.Polygon) ([]verify.Hit, error) {
			return o.list(ctx, q, mostInStretch, true, `"sort":"_doc","query":`+allOf(append(conditions(q), inPolygon(corridor))))
		})
	case q.Order == workload.ByPrice:
		return system.Listed(o.list(ctx, q, q.K, keep, fmt.Sprintf(`"query":%s,"sort":["price",%s]`, allOf(conditions(q)), byDistance(q))))
	case q.Order == workload.ByQuality:
		return system.Listed(o.list(ctx, q, q.K, keep, fmt.Sprintf(`"query":{"function_score":{"query":%s,"boost_mode":"replace","functions":[`+
			`{"field_value_factor":{"field":"quality"}},{"exp":{"place":{"origin":%s,"scale":"%vm","decay":%v}}}]}}`,
			allOf(conditions(q)), lonLat(q.Position), o.catalogue.Quality.Scale, 1/math.E)))
	case q.Kind == workload.Attribute:
		return system.Listed(o.nearest(ctx, q, keep, conditions(q)))
	}
	return system.Listed(o.widen(ctx, q))
}

func lonLat(p grid.Point) string { return fmt.Sprintf("[%v,%v]", p.Lon(), p.Lat()) }

func allOf(filters []string) string {
	return `{"bool":{"filter":[` + strings.Join(filters, ",") + `]}}`
}

func term(field, value string) string { return `{"term":{"` + field + `":` + jsonOf(value) + `}}` }

func byDistance(q *workload.Query) string {
	return `{"_geo_distance":{"place":` + lonLat(q.Position) + `}}`
}

func inPolygon(polygon geometry.Polygon) string {
	return `{"geo_shape":{"place":{"shape":{"type":"polygon","coordinates":` + jsonOf(polygon.Orb()) + `}}}}`
}

func inCircle(centre grid.Point, radiusM float64) string {
	return fmt.Sprintf(`{"geo_distance":{"distance":"%.2fm","place":%s}}`, radiusM, lonLat(centre))
}

// conditions returns a filter for each of a query's, but its text and route.
func conditions(q *workload.Query) (filters []string) {
	if q.Category != "" {
		filters = append(filters, term("category", q.Category))
	}
	if q.RadiusM > 0 {
		filters = append(filters, inCircle(q.Position, q.RadiusM))
	}
	if box := q.Box; box != nil {
		filters = append(filters, fmt.Sprintf(`{"geo_bounding_box":{"place":{"top":%v,"bottom":%v,"left":%v,"right":%v}}}`, box.North, box.South, box.West, box.East))
	}
	if q.Polygon != nil {
		filters = append(filters, inPolygon(q.Polygon))
	}
	switch f := q.Filter; {
	case f == nil:
	case f.Attribute != "":
		filters = append(filters, term("value", f.Value))
	default:
		filters = append(filters, fmt.Sprintf(`{"range":{"price":{"lte":%v}}}`, f.MaxPrice))
		if f.Tag != "" {
			filters = append(filters, term("tags", f.Tag))
		}
	}
	return filters
}

// nearest sorts all that pass some filters, which is the quickest way when they are few.
func (o *OpenSearch) nearest(ctx context.Context, q *workload.Query, keep bool, filters []string) ([]verify.Hit, error) {
	return o.list(ctx, q, q.K, keep, `"query":`+allOf(filters)+`,"sort":`+byDistance(q))
}

// widen sorts only what is in a circle, and widens that until it holds k. On a million
// resources this costs under a third of what a distance_feature query does.
func (o *OpenSearch) widen(ctx context.Context, q *workload.Query) ([]verify.Hit, error) {
	// A request is dear beside the resources that it reads, so circles are wider than Redis's, and wider still with a filter.
	const wider, widerWithFilter, growth, widestM = 5, 50, 5, 200_000
	radiusM := wider * firstRadius(groupOf(o.catalogue, q), q.K)
	if q.Filter != nil {
		radiusM *= widerWithFilter / wider
	}
	for ; radiusM < widestM; radiusM *= growth {
		hits, err := o.nearest(ctx, q, true, append(conditions(q), inCircle(q.Position, radiusM)))
		if err != nil || len(hits) == q.K {
			return hits, err
		}
	}
	return o.nearest(ctx, q, true, conditions(q))
}

// find takes each typed word as the start of one. Only if that finds nothing does it allow typos.
func (o *OpenSearch) find(ctx context.Context, q *workload.Query) ([]verify.Hit, error) {
	typed := cut(q.Text)
	var filters []string
	for _, word := range typed {
		filters = append(filters, term("starts", word))
	}
	hits, err := o.nearest(ctx, q, true, filters)
	if err != nil || len(hits) > 0 || !mayHoldTypo(typed) {
		return hits, err
	}
	loose := `{"match":{"words":{"query":` + jsonOf(strings.Join(typed, " ")) + `,"operator":"and","fuzziness":"AUTO:5,9","prefix_length":1}}}`
	return o.nearest(ctx, q, true, []string{loose})
}

// search leaves reply as it is unless it is to be kept.
func (o *OpenSearch) search(ctx context.Context, body string, keep bool, reply any) error {
	if !keep {
		reply = nil
	}
	return o.Call(ctx, http.MethodPost, openSearchIndex+"/_search", body, reply)
}

// list sends the members of a request that choose and order, and leaves the distances to the client.
func (o *OpenSearch) list(ctx context.Context, q *workload.Query, size int, keep bool, members string) ([]verify.Hit, error) {
	var reply struct {
		Hits struct {
			Hits []struct{ Fields struct{ Body [1]string } }
		}
	}
	body := fmt.Sprintf(`{"size":%d,"track_total_hits":false,"stored_fields":"_none_","docvalue_fields":["body"],%s}`, size, members)
	if err := o.search(ctx, body, keep, &reply); err != nil {
		return nil, err
	}
	bodies := make([]string, len(reply.Hits.Hits))
	for i, hit := range reply.Hits.Hits {
		bodies[i] = hit.Fields.Body[0]
	}
	return hitsFromBase64(q, bodies)
}

type termCounts struct {
	Others  int `json:"sum_other_doc_count"`
	Buckets []struct {
		Key   string
		Count int `json:"doc_count"`
	}
}

func (t termCounts) facet() verify.Facet {
	facet := verify.Facet{Counts: map[string]int{}, Partial: t.Others > 0}
	for _, bucket := range t.Buckets {
		facet.Counts[bucket.Key] = bucket.Count
	}
	return facet
}

func (o *OpenSearch) count(ctx context.Context, q *workload.Query, keep bool) (verify.Answer, error) {
	var reply struct {
		Hits         struct{ Total struct{ Value int } }
		Aggregations struct{ Categories, Tags termCounts }
	}
	err := o.search(ctx, `{"size":0,"track_total_hits":true,"query":`+allOf(conditions(q))+
		`,"aggs":{"categories":{"terms":{"field":"category","size":100}},"tags":{"terms":{"field":"tags","size":100}}}}`, keep, &reply)
	return verify.Answer{Total: reply.Hits.Total.Value, Categories: reply.Aggregations.Categories.facet(), Tags: reply.Aggregations.Tags.facet()}, err
}

// cluster groups by the stored cell, since OpenSearch's own grids have other sizes.
func (o *OpenSearch) cluster(ctx context.Context, q *workload.Query, keep bool) (answer verify.Answer, err error) {
	var reply struct {
		Aggregations struct {
			Cells struct {
				Buckets []struct {
					Count int `json:"doc_count"`
					Mean  struct{ Location struct{ Lat, Lon float64 } }
				}
			}
		}
	}
	err = o.search(ctx, fmt.Sprintf(`{"size":0,"track_total_hits":false,"query":%s,"aggs":{"cells":{`+
		`"histogram":{"field":"cell","interval":%d,"min_doc_count":1},"aggs":{"mean":{"geo_centroid":{"field":"place"}}}}}}`,
		allOf(conditions(q)), 1<<(grid.CellBits-q.CellBits())), keep, &reply)
	for _, bucket := range reply.Aggregations.Cells.Buckets {
		mean, invalid := grid.NewPoint(bucket.Mean.Location.Lat, bucket.Mean.Location.Lon)
		err = errors.Join(err, invalid)
		answer.Clusters = append(answer.Clusters, verify.Cluster{Position: mean, Count: bucket.Count})
	}
	return answer, err
}
