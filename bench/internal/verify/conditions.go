package verify

import (
	"math"
	"time"

	"lbs/bench/internal/geometry"
	"lbs/bench/internal/workload"
	"lbs/internal/hours"
	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

const (
	// clockSlack is how far the server's clock may be from ours, for expiry.
	clockSlack = time.Second
	// shapeSlackM is how exactly the harness itself measures against a polygon or a route.
	shapeSlackM = 0.05
)

// doubt says which way to decide what a clock or rounding leaves open.
type doubt float64

const (
	may  doubt = 1  // It is right for an answer to hold the resource.
	must doubt = -1 // It is wrong for an answer to lack it.
)

// standing is where a resource comes in a list: by price, then by cost, then by id.
type standing struct {
	// price is 0 unless the order is by price. That of a stay is its sum.
	price float64
	// The cost in metres lies between these.
	leastM, mostM float64
}

// admit is the one place that says who meets a query, and where they stand.
func (t *trial) admit(r record.Record, d doubt) (s standing, ok bool) {
	q := &t.Query
	if r == nil || !r.Available() || t.expired(r, d) || !q.InCategory(r) || !q.Filter.Passes(r) {
		return s, false
	}
	p := r.Position()
	cost := t.origin.Distance(p)
	shapeMarginM := float64(d) * (t.ToleranceM + shapeSlackM)
	switch {
	case q.RadiusM > 0 && cost > q.RadiusM+float64(d)*t.ToleranceM,
		q.Box != nil && !geometry.InBox(q.Box, p),
		q.Polygon != nil && q.Polygon.DepthM(p) < -shapeMarginM,
		!q.OpenAt.IsZero() && !isOpen(r, q.OpenAt):
		return s, false
	}
	if t.text != nil {
		looseness, matches := t.text.Match(r, &words.Attributes{})
		if !matches {
			return s, false
		}
		cost += looseness
	}
	switch q.Order {
	case workload.ByQuality:
		cost += float64(t.Catalogue.Quality.Penalty(r))
	case workload.ByPrice:
		s.price = r.Price()
		if math.IsNaN(s.price) {
			s.price = math.Inf(1)
		}
	}
	s.leastM, s.mostM = cost, cost
	switch {
	case q.Nights > 0:
		s.price, ok = t.Catalogue.Calendar.StayPrice(r.ID(), q.CheckIn, q.Nights)
		return s, ok
	case q.Route != nil:
		place := q.Route.Locate(p, shapeSlackM)
		return standing{leastM: place.FirstAlongM - shapeSlackM, mostM: place.LastAlongM + shapeSlackM}, place.OffM <= workload.RouteBufferM+shapeMarginM
	}
	return s, true
}

func isOpen(r record.Record, at time.Time) bool {
	attributes := r.Resource().Attributes
	place, err := hours.Of([]byte(attributes[hours.Attribute]), []byte(attributes[hours.ZoneAttribute]), r.Position())
	return err == nil && place.IsOpen(at)
}

func (t *trial) expired(r record.Record, d doubt) bool {
	if !r.Expires() {
		return false
	}
	at := t.End.Add(clockSlack)
	if !t.Query.OpenAt.IsZero() {
		at = t.Query.OpenAt
	} else if d == may {
		at = t.Start.Add(-clockSlack)
	}
	return !r.ExpiresAt().After(at)
}
