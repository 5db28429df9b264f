package track

import (
	"context"
	"math"
	"slices"

	"lbs/grid"
	"lbs/index/internal/collect"
	"lbs/index/internal/live"
	"lbs/index/internal/search"
)

const (
	// MaxSafeRadius bounds how much of the map one tracker watches.
	MaxSafeRadius = 20_000
	// rivals is how many resources past the k-th are weighed one by one.
	rivals = 8
	// radiusMargin, in metres, covers rounding here and in the caller.
	radiusMargin = 0.01
	// Distances to the far side of the earth round to some decimetres, and need a wider margin.
	farSide       = 19_000_000
	farSideMargin = 1
)

// Look returns a request's results, and how far the caller can go before another set is the answer.
//
// A step of d metres changes every distance, and so every cost, by at most d.
// The set holds until a rival overtakes a listed resource, or some resource
// crosses the query's least or greatest distance.
func Look(ctx context.Context, s *live.Snapshot, request search.Request) (listed []search.Hit, safeRadius float64, stats search.Stats, err error) {
	k := request.K
	request.K += rivals
	hits, stats, err := hitsOf(ctx, s, &request)
	if err != nil {
		return nil, 0, stats, err
	}
	listed = hits[:min(k, len(hits))]
	safe, worst := float64(MaxSafeRadius), math.Inf(1)
	if len(listed) == k {
		worst = listed[k-1].Cost
	}
	if len(hits) == request.K {
		safe = min(safe, (hits[len(hits)-1].Cost-worst)/2)
	}
	for _, hit := range listed {
		safe = min(safe, request.Radius-hit.Distance)
		if request.MinDistance > 0 {
			safe = min(safe, hit.Distance-request.MinDistance)
		}
		for _, rival := range hits[len(listed):] {
			if (rival.Cost-hit.Cost)/2 < safe {
				safe = min(safe, untilOvertaken(&request, hit, rival))
			}
		}
	}
	if safe, err = untilEntryFromBeyond(ctx, s, request, worst, safe); err == nil {
		safe, err = untilEntryFromWithin(ctx, s, request, safe)
	}
	return listed, max(0, safe-marginFor(hits)), stats, err
}

func marginFor(hits []search.Hit) float64 {
	if slices.ContainsFunc(hits, func(hit search.Hit) bool { return hit.Distance > farSide }) {
		return farSideMargin
	}
	return radiusMargin
}

func hitsOf(ctx context.Context, s *live.Snapshot, request *search.Request) (hits []search.Hit, stats search.Stats, err error) {
	stats, err = s.Search(ctx, request, func(found []search.Hit) { hits = slices.Clone(found) })
	return hits, stats, err
}

// untilOvertaken returns how far the caller can go with a rival still behind a listed resource.
func untilOvertaken(request *search.Request, listed, rival search.Hit) float64 {
	a, b := listed.Record.Position(), rival.Record.Position()
	halfGap := (rival.Cost - listed.Cost) / 2
	switch {
	case rival.Record.Place() != nil:
		// Another record of its place may come from any side.
		return halfGap
	case a == b:
		return math.Inf(1)
	case request.Best || request.MaxLooseness > 0:
		return halfGap
	}
	// Half the gap is the worst case, of the two on opposite sides. Nearest has
	// the exact answer: the distance to the great circle that bisects them.
	p, u, v := unit(request.Position), unit(a), unit(b)
	var along, length float64
	for i := range p {
		along, length = along+p[i]*(u[i]-v[i]), length+(u[i]-v[i])*(u[i]-v[i])
	}
	const rounding = 1e-14
	return max(halfGap, grid.EarthRadius*math.Asin(max(0, min(1, (along-rounding)/math.Sqrt(length)))))
}

func unit(p grid.Point) [3]float64 {
	sinLat, cosLat := math.Sincos(p.Lat() * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p.Lon() * math.Pi / 180)
	return [3]float64{cosLat * cosLon, cosLat * sinLon, sinLat}
}

// untilEntryFromBeyond shrinks safe so that nothing outside the query's radius
// can both come inside it and beat the worst listed cost.
func untilEntryFromBeyond(ctx context.Context, s *live.Snapshot, request search.Request, worst, safe float64) (float64, error) {
	radius := request.Radius
	if request.FavoursFame() {
		worst = math.Inf(1) // Its distance does not bound a famous place's cost.
	}
	if math.IsInf(radius, 1) || (radius-worst)/2 >= safe {
		return safe, nil
	}
	distance, found, err := nearestBetween(ctx, s, request, math.Nextafter(radius, math.Inf(1)), radius+safe)
	if found {
		safe = min(safe, max(distance-radius, (distance-worst)/2))
	}
	return safe, err
}

// untilEntryFromWithin shrinks safe until nothing lies that close inside the
// query's least distance. A search finds the innermost, so it halves the band.
func untilEntryFromWithin(ctx context.Context, s *live.Snapshot, request search.Request, safe float64) (float64, error) {
	least := request.MinDistance
	for least > 0 && safe > radiusMargin {
		distance, found, err := nearestBetween(ctx, s, request, max(0, least-safe), math.Nextafter(least, 0))
		if !found {
			return safe, err
		}
		safe = (least - distance) / 2
	}
	return safe, nil
}

// nearestBetween returns the distance of the nearest match in a ring around the caller.
func nearestBetween(ctx context.Context, s *live.Snapshot, request search.Request, inner, outer float64) (distance float64, found bool, err error) {
	request.MinDistance, request.Radius = inner, outer
	request.K = 1
	request.Order = collect.Order{Strict: true}
	hits, _, err := hitsOf(ctx, s, &request)
	if len(hits) == 0 {
		return 0, false, err
	}
	return hits[0].Distance, true, nil
}
