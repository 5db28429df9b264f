package verify

import (
	"math"
	"time"

	"lbs/bench/internal/workload"
	"lbs/bench/oracle"
	"lbs/internal/hours"
	"lbs/internal/hours/holiday"
	"lbs/internal/layout/record"
)

// clockSlack is how far the server's clock may be from ours, for expiry.
const clockSlack = time.Second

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

// oracleFor returns the oracle of the query, with all that is in doubt decided one way.
func (t *trial) oracleFor(d doubt) (*oracle.Oracle, error) {
	q := &t.Query
	asked := oracle.Query{
		Position: q.Position, Time: t.End.Add(clockSlack), Text: q.Text, Passes: q.Filter.Passes,
		Box: q.Box, Polygon: q.Polygon, Route: q.Route, RouteBufferM: workload.RouteBufferM, Covering: q.Covering,
		ShapeMarginM: float64(d) * (t.ToleranceM + oracle.ShapeErrorM),
	}
	if !q.OpenAt.IsZero() {
		asked.Time = q.OpenAt
		asked.IsOpen = func(r record.Record) bool { return isOpen(r, q.OpenAt) }
	} else if d == may {
		asked.Time = t.Start.Add(-clockSlack)
	}
	if q.Category != "" {
		asked.Categories = []string{q.Category}
	}
	if q.RadiusM > 0 {
		asked.RadiusM = new(q.RadiusM + float64(d)*t.ToleranceM)
	}
	if q.Order == workload.ByQuality {
		asked.Quality = &t.Catalogue.Quality
	}
	return oracle.New(asked)
}

// admit says whether a state of a resource meets the query, and where it stands.
func (t *trial) admit(r record.Record, d doubt) (s standing, ok bool) {
	if r == nil {
		return s, false
	}
	match, ok := t.oracles[d].Match(r)
	s = standing{leastM: match.Cost, mostM: match.Cost}
	switch q := &t.Query; {
	case !ok:
	case q.Nights > 0:
		offer, free := t.Catalogue.Calendar.Cheapest(r.ID(), q.CheckIn, q.Nights)
		s.price, ok = offer.Price, free
	case q.Route != nil:
		s.leastM = match.OnRoute.FirstAlongM - oracle.ShapeErrorM
		s.mostM = match.OnRoute.LastAlongM + oracle.ShapeErrorM
	case q.Order == workload.ByPrice && math.IsNaN(r.Price()):
		s.price = math.Inf(1)
	case q.Order == workload.ByPrice:
		s.price = r.Price()
	}
	return s, ok
}

func isOpen(r record.Record, at time.Time) bool {
	attributes := r.Resource().Attributes
	place, err := hours.Of(hours.AttributesOf(attributes), r.Position(), holiday.BuiltIn())
	return err == nil && place.IsOpen(at)
}
