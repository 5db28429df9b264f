package learn

import (
	"math"

	"lbs/internal/people/ranking"
)

const (
	// MaxList is the longest list that a person gets.
	MaxList = 1000
	// listPerPlace shortens the list of someone with few places, whose tail would be noise.
	listPerPlace = 25
	// A person's neighbours are sought among so many visitors of each of their places.
	neighboursSampled = 48
	neighbours        = 40
)

// Lister makes people's lists. It is not safe for concurrent use.
type Lister struct {
	world                   *World
	overlap, alike          *tally
	byPeople, byRules, both *tally
	// backers counts the neighbours who chose each place.
	backers *tally
}

// NewLister returns a lister with its own working space.
func (w *World) NewLister() *Lister {
	people, places := len(w.histories), len(w.All)
	return &Lister{w, newTally(people), newTally(people), newTally(places), newTally(places), newTally(places), newTally(places)}
}

// List ranks places for a person by user-based collaborative filtering, which
// is each entry's first strength, and by the rules of their places, its second.
func (l *Lister) List(person int32) []ranking.Entry {
	w := l.world
	for _, t := range []*tally{l.overlap, l.alike, l.byPeople, l.byRules, l.both, l.backers} {
		t.reset()
	}
	mine := w.recentPlaces(person)
	for _, place := range mine {
		// Sharing a rare place says more than sharing a famous one.
		rarity := float32(1 / math.Log(2+float64(w.Visitors[place])))
		sample(w.visitorsOf.Of(place), neighboursSampled, person, func(other int32) {
			if other != person {
				l.overlap.add(other, rarity)
			}
		})
		for _, rule := range w.Links(place).With {
			l.byRules.add(rule.Place, float32(1+rule.First)/64)
		}
	}
	for _, other := range l.overlap.touched {
		l.alike.add(other, l.overlap.sums[other]/float32(math.Sqrt(float64(len(mine)*len(w.recentPlaces(other))))))
	}
	closest := l.alike.top(neighbours)
	for _, other := range closest {
		for _, place := range w.recentPlaces(other) {
			l.backers.add(place, 1)
		}
	}
	for _, other := range closest {
		for _, place := range w.recentPlaces(other) {
			if l.backers.sums[place] >= w.minPeople {
				l.byPeople.add(place, l.alike.sums[other])
			}
		}
	}
	byPeople := func(place int32) float64 { return 1.5 * math.Sqrt(float64(l.byPeople.sums[place])) }
	byRules := func(place int32) float64 {
		return math.Sqrt(float64(l.byRules.sums[place]) / math.Sqrt(float64(len(mine))))
	}
	for _, place := range l.byPeople.touched {
		l.both.add(place, float32(byPeople(place)))
	}
	for _, place := range l.byRules.touched {
		l.both.add(place, float32(byRules(place)))
	}
	// Their own places are candidates anyway.
	for _, place := range w.placesOf.Of(person) {
		if l.both.sums[place] > 0 {
			l.both.sums[place] = -1
		}
	}
	top := l.both.top(min(MaxList, listPerPlace*len(mine)))
	list := make([]ranking.Entry, len(top))
	for rank, place := range top {
		list[rank] = w.entry(place, ranking.LevelOf(byPeople(place)), ranking.LevelOf(byRules(place)))
	}
	return list
}
