package learn

import (
	"math"

	"lbs/internal/people/ranking"
)

const (
	maxNext  = 32
	maxRules = 16
	// A rule must beat chance by this factor.
	minLift = 1.5
	// Rules look at no more than these, so that neither a famous place nor a
	// restless person makes the work quadratic.
	visitorsSampled = 200
	placesSampled   = 64
	sessionSpan     = 8
)

// sample calls do with at most n of the people, evenly spread from an offset,
// and returns how many.
func sample(people []int32, n int, offset int32, do func(person int32)) int {
	n = min(n, len(people))
	for i := range n {
		do(people[(i*len(people)/n+int(offset))%len(people)])
	}
	return n
}

func (w *World) recentPlaces(person int32) []int32 {
	places := w.placesOf.Of(person)
	return places[:min(placesSampled, len(places))]
}

// transitions counts the distinct people who went from a place to each other one.
func (w *World) transitions(place int32) []ranking.Entry {
	counts := w.counts
	defer counts.reset()
	for _, v := range w.visits.Of(place) {
		if history := w.histories[v.person]; isStep(history, v.at) {
			counts.vote(history[v.at+1].Place, v.person)
		}
	}
	return w.shares(counts, maxNext)
}

// shares returns the top of a tally of people, with each one's share of it. It leaves out what too few chose.
func (w *World) shares(counts *tally, n int) (entries []ranking.Entry) {
	total := 2.0
	for _, place := range counts.touched {
		total += float64(counts.sums[place])
	}
	counts.dropBelow(w.minPeople)
	for _, place := range counts.top(n) {
		people := float64(counts.sums[place])
		entries = append(entries, w.entry(place, ranking.LogLevel(people), ranking.LevelOf(3*math.Sqrt(people/total))))
	}
	return entries
}

// minSupport is the people that a rule needs. One alone is never a pattern.
func (w *World) minSupport() float32 { return max(2, w.minPeople) }

// rules finds "who chose this place also chose that one". The basket is a
// person or, where that gives more confidence, a session, which counts double.
func (w *World) rules(place int32) (entries []ranking.Entry) {
	if float32(w.Visitors[place]) < w.minSupport() {
		return nil
	}
	together, inSession, strength := w.counts, w.inSession, w.strength
	defer together.reset()
	defer inSession.reset()
	defer strength.reset()
	sampled := sample(w.visitorsOf.Of(place), visitorsSampled, 0, func(person int32) {
		for _, other := range w.recentPlaces(person) {
			together.add(other, 1)
		}
	})
	for _, v := range w.visits.Of(place) {
		history := w.histories[v.person]
		for at := int(v.at) + 1; at < len(history) && at <= int(v.at)+sessionSpan && !history[at].Opens; at++ {
			inSession.vote(history[at].Place, v.person)
		}
		for at := int(v.at); at > 0 && at > int(v.at)-sessionSpan && !history[at].Opens; at-- {
			inSession.vote(history[at-1].Place, v.person)
		}
	}
	measure := func(other int32) (confidence, lift float64) {
		// The added baskets keep two people from making a certainty.
		if together.sums[other] >= w.minSupport() {
			confidence = float64(together.sums[other]) / float64(sampled+3)
		}
		if inSession.sums[other] >= w.minSupport() {
			confidence = max(confidence, 2*float64(inSession.sums[other])/float64(w.Visitors[place]+3))
		}
		return min(1, confidence), confidence * w.people / float64(w.Visitors[other])
	}
	for _, basket := range []*tally{together, inSession} {
		for _, other := range basket.touched {
			if other == place || basket.sums[other] < w.minSupport() || strength.sums[other] > 0 || w.Visitors[other] == 0 {
				continue
			}
			if confidence, lift := measure(other); lift >= minLift {
				strength.add(other, float32(confidence*math.Log(lift)))
			}
		}
	}
	for _, other := range strength.top(maxRules) {
		confidence, lift := measure(other)
		entries = append(entries, w.entry(other, ranking.LevelOf(2*confidence), ranking.LevelOf(math.Log(lift)/2)))
	}
	return entries
}
