package peers

import (
	"cmp"
	"slices"

	"lbs/bench/internal/catalogue"
	"lbs/bench/internal/geometry"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
)

const (
	// The first stretch has firstStretchM for twenty results from 100,000 resources, and is longer for fewer.
	firstStretchM, shortestStretchM = 2000, 1000
	// Each further stretch is this many times as long as the one before.
	stretchGrowth = 3
)

// alongRoute answers a route query for a peer that can only list what is in a
// polygon. It asks for one stretch after another until it has enough, so that
// the peer never reads the whole route for the first few. The client, whose
// work is not charged to the peer, trims and orders them.
func alongRoute(g *catalogue.Group, q *workload.Query, within func(geometry.Polygon) ([]verify.Hit, error)) (verify.Answer, error) {
	var hits []verify.Hit
	stretchM := max(shortestStretchM, firstStretchM*float64(q.K)/20*1e5/float64(g.Len()))
	for fromM := 0.0; fromM <= q.Route.LengthM() && len(hits) < q.K; stretchM *= stretchGrowth {
		toM := fromM + stretchM
		found, err := within(q.Route.Corridor(fromM, toM, workload.RouteBufferM))
		if err != nil {
			return verify.Answer{}, err
		}
		for _, hit := range found {
			place := q.Route.Locate(hit.Resource.Position, 0)
			hit.AlongM = place.FirstAlongM
			if place.OffM <= workload.RouteBufferM && hit.AlongM >= fromM && hit.AlongM < toM {
				hits = append(hits, hit)
			}
		}
		fromM = toM
	}
	slices.SortFunc(hits, func(a, b verify.Hit) int { return cmp.Compare(a.AlongM, b.AlongM) })
	return verify.Answer{Hits: hits[:min(q.K, len(hits))]}, nil
}
