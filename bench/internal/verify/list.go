package verify

import (
	"fmt"
	"math"

	"lbs/bench/internal/workload"
	"lbs/bench/oracle"
	"lbs/internal/layout/record"
)

const (
	// distanceSlackM allows for rounding in a reported distance.
	distanceSlackM = 0.001
	// priceSlack allows for rounding in the sum of a stay.
	priceSlack = 0.005
)

// listTrial is the check of a list of results.
type listTrial struct {
	*trial
	ranks map[string]int
	// standings are the hits' true ones. Nil is a hit that no resource has matched yet.
	standings []*standing
}

func (t *trial) judgeList() error {
	if len(t.Hits) > t.Query.K {
		return fmt.Errorf("there are %d results", len(t.Hits))
	}
	l := listTrial{trial: t, ranks: map[string]int{}, standings: make([]*standing, len(t.Hits))}
	reach := 0.0
	for rank, hit := range t.Hits {
		id := hit.Resource.ID
		if _, seen := l.ranks[id]; seen {
			return fmt.Errorf("%q is there twice", id)
		}
		distance := t.origin.Distance(hit.Resource.Position)
		if !(math.Abs(hit.DistanceM-distance) <= t.ToleranceM+distanceSlackM+1e-8*distance) {
			return fmt.Errorf("%q is %.3f m away, not %.3f m", id, distance, hit.DistanceM)
		}
		l.ranks[id] = rank
		reach = max(reach, distance)
	}
	t.scan(reach, l.matchHit)
	for rank := range t.Hits {
		if err := l.judgeHit(rank); err != nil {
			return err
		}
	}
	return l.findMissing()
}

func (l *listTrial) matchHit(states []record.Record) {
	for _, r := range states {
		if r == nil {
			continue
		}
		rank, returned := l.ranks[string(r.ID())]
		if !returned {
			continue
		}
		stored := r.Resource()
		if l.Query.Nights > 0 {
			stored.Price = l.Hits[rank].Resource.Price // It is the stay's mean, which judgeHit checks.
		}
		if s, ok := l.admit(r, may); ok && sameFields(stored, l.Hits[rank].Resource) {
			l.standings[rank] = &s
		}
	}
}

func (l *listTrial) judgeHit(rank int) error {
	hit, s := l.Hits[rank], l.standings[rank]
	id := hit.Resource.ID
	switch {
	case s == nil:
		return fmt.Errorf("%q does not exist as it was returned, or does not match", id)
	case l.Query.Nights > 0 && !(math.Abs(hit.StayPrice-s.price) <= priceSlack):
		return fmt.Errorf("the stay at %q costs %v, not %v", id, s.price, hit.StayPrice)
	case l.Query.Nights > 0 && (hit.Resource.Price == nil || math.Abs(*hit.Resource.Price-s.price/float64(l.Query.Nights)) > priceSlack):
		return fmt.Errorf("the price of %q is not the stay's mean", id)
	case l.Query.Route != nil && !(hit.AlongM >= s.leastM && hit.AlongM <= s.mostM):
		return fmt.Errorf("%q is %.2f m along the route, not %.2f m", id, s.leastM+oracle.ShapeErrorM, hit.AlongM)
	case l.Query.Order != workload.ByTaste && rank > 0 && l.beats(*s, id, rank-1):
		return fmt.Errorf("%q belongs before %q", id, l.Hits[rank-1].Resource.ID)
	}
	return nil
}

// beats reports whether a resource must come before the hit of a rank.
func (l *listTrial) beats(s standing, id string, rank int) bool {
	other := *l.standings[rank]
	if s.price != other.price {
		return s.price < other.price
	}
	exactTie := l.ToleranceM == 0 && s == other && s.leastM == s.mostM
	return s.mostM < other.leastM-l.ToleranceM || exactTie && id < l.Hits[rank].Resource.ID
}

// findMissing looks for a resource that, in every possible state, belongs in the answer and is not there.
func (l *listTrial) findMissing() (err error) {
	full := len(l.Hits) == l.Query.K
	last := len(l.Hits) - 1
	reach := l.reachM
	switch {
	case !full || l.Query.Order == workload.ByPrice:
	case l.Query.Order == workload.ByTaste:
		return nil // Only the model knows which are the right ones.
	case l.Query.Order == workload.AlongRoute:
		reach -= l.Query.Route.LengthM() - l.standings[last].mostM
	default:
		reach = l.standings[last].mostM // A cost is at least the distance.
	}
	l.scan(reach, func(states []record.Record) {
		if err != nil {
			return
		}
		for _, r := range states {
			s, ok := l.admit(r, must)
			if !ok || full && !l.beats(s, string(r.ID()), last) {
				return
			}
		}
		id := string(states[0].ID())
		if _, returned := l.ranks[id]; !returned {
			err = fmt.Errorf("%q, %.1f m away, is missing", id, l.origin.Distance(states[0].Position()))
		}
	})
	return err
}
