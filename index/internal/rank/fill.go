package rank

import (
	"context"
	"encoding/binary"

	"lbs/index/internal/search"
	"lbs/internal/layout/record"
	"lbs/internal/people/ranking"
)

// bestReason is given for a result that no knowledge of the person chose.
const bestReason = "best nearby"

// placeInPool returns a candidate's place in the pool's order: by falling odds, and then by key.
func placeInPool(c *ranking.Ranked) (cost float64, tie [8]byte) {
	binary.BigEndian.PutUint64(tie[:], c.Place.Key)
	return -c.Odds, tie
}

// fillFromPool offers the page the candidates that still match. Only those that may be shown are looked up.
func (l *list) fillFromPool(ctx context.Context) error {
	waiting := l.order
	for len(waiting) > 0 {
		if cost, tie := placeInPool(&waiting[0]); l.page.Needs(cost, tie[:]) {
			break
		}
		waiting = waiting[1:]
	}
	// Batches double, so a filter that few pass takes few rounds.
	for looked := 0; len(waiting) > 0 && l.page.Room() > 0; {
		batch := waiting[:min(len(waiting), max(l.page.Room(), looked))]
		records, err := l.current(ctx, batch)
		if err != nil {
			return err
		}
		for i := 0; i < len(batch) && l.page.Room() > 0; i++ {
			l.offer(&batch[i], records[i])
			if err := l.request.Meter.Check(ctx); err != nil {
				return err
			}
		}
		waiting = waiting[len(batch):]
		looked += len(batch)
	}
	return nil
}

// offer offers the page a candidate with that result of current, if it belongs in the list.
func (l *list) offer(c *ranking.Ranked, found record.Record) {
	admitted := l.admit(c.Candidate, found)
	if admitted == nil && l.request.PassedOver != nil {
		at := c.Place.Spot.Point()
		if found != nil {
			at = found.Position()
		}
		l.request.PassedOver(c.Place.ID, at)
	}
	if admitted == nil || l.isUnwanted(admitted.Record) {
		return
	}
	// It was learned before its place was joined, which is listed under a key of its own.
	if l.snapshot.Reader.HasJoins() && keyOf(admitted.Record) != c.Place.Key {
		return
	}
	cost, tie := placeInPool(c)
	if item := l.page.Offer(&search.Hit{Candidate: *admitted, Cost: cost}, tie[:]); item != nil {
		item.Score = c.Odds / l.totalOdds
		item.Reason = l.pool.Reason(c.Candidate)
	}
}

// fillFromTail completes the page with the matches that are not in the pool.
func (l *list) fillFromTail(ctx context.Context) error {
	if l.page.Room() == 0 {
		return nil
	}
	request := l.request
	request.Best = true
	reason := bestReason
	if l.query.SimilarTo != "" && l.narrowToOriginal(&request) {
		reason = ranking.SameCategoryReason
	}
	// Scores go on falling from the pool's last.
	ceiling := 1.0
	pooled := make(map[uint64]bool, len(l.order))
	for _, candidate := range l.order {
		pooled[candidate.Place.Key] = true
		ceiling = candidate.Odds / l.totalOdds
	}
	fromPool := len(l.page.Items())
	l.page.Spare = len(pooled)
	err := l.page.FillFromSearch(ctx, l.snapshot, request, func(found record.Record) bool {
		return pooled[keyOf(found)] || l.isUnwanted(found) || found.IsOfPlace(l.query.SimilarTo)
	})
	tail := l.page.Items()[fromPool:]
	for i := range tail {
		tail[i].Score = ceiling * l.snapshot.Reader.Quality.Score(tail[i].Cost)
		tail[i].Reason = reason
	}
	return err
}

// keyOf returns the key that all records of a place share.
func keyOf(r record.Record) uint64 { return ranking.KeyOf(r.PlaceID()) }

// isUnwanted reports whether a place is disliked, or is a visit that the query leaves out.
// That may have been learned under any of its records, before they were joined.
func (l *list) isUnwanted(r record.Record) bool {
	isUnwantedID := func(id []byte) bool {
		key := ranking.KeyOf(id)
		return l.person.Dislikes(key) || l.isExcludedVisit(key)
	}
	for link := range r.Place().Others() {
		if isUnwantedID(link.ID) {
			return true
		}
	}
	return isUnwantedID(r.ID())
}

func (l *list) hasVisited(place record.Record) bool {
	return l.person.HasVisited(keyOf(place))
}

func (l *list) isExcludedVisit(key uint64) bool {
	return l.query.excludesVisited() && l.person.HasVisited(key)
}
