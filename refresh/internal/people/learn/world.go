package learn

import (
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/people/ranking"
	"lbs/refresh/internal/people/lists"
)

// World is what a corpus shows up to some time. It is a ranking.World.
// It works out links and lists as they are asked for, so it is not safe for concurrent use.
type World struct {
	// All are the corpus's places, with their usage.
	All []ranking.Place
	// Visitors is how many distinct people chose each place.
	Visitors []int32
	// Tiles cover the region in order, and are smaller where demand is greater.
	Tiles []grid.Prefix

	histories [][]Choice
	own       int
	newest    int64
	people    float64
	minPeople float32
	stats     ranking.CategoryStats
	segments  []uint8
	// visitorsOf lists each place's people in order, and placesOf each person's places, latest first.
	visitorsOf, placesOf lists.ByNumber[int32]
	// visits lists where in whose history each place comes.
	visits lists.ByNumber[visit]

	links []*ranking.Links
	// tileStarts has the first place of each tile, and then the end of the last.
	tileStarts []int32
	tileLists  []*ranking.TileLists
	// These are working space.
	counts, inSession, strength *tally
}

type visit struct{ person, at int32 }

// Forever is later than every choice.
const Forever = math.MaxUint32

// NewWorld learns from the choices made before a time. It takes category statistics as given or, if they are nil, finds its own.
func NewWorld(corpus *Corpus, until uint32, stats *ranking.CategoryStats) *World {
	places := len(corpus.Places)
	w := &World{
		All: slices.Clone(corpus.Places), own: corpus.Own, histories: make([][]Choice, len(corpus.Histories)),
		newest: int64(min(until, corpus.Newest)), minPeople: float32(corpus.MinPeople),
		links: make([]*ranking.Links, places), counts: newTally(places), inSession: newTally(places), strength: newTally(places),
	}
	for person, history := range corpus.Histories {
		w.histories[person] = before(history, until)
	}
	w.index()
	w.findUsage()
	w.findDemand(corpus.PlaceTable)
	w.findTiles(grid.World, corpus.First, corpus.Last)
	favourites := w.favourites()
	if stats == nil {
		w.findSteps()
		w.findLeading(favourites)
	} else {
		w.stats = *stats
	}
	w.segments = make([]uint8, len(favourites))
	for person, favourite := range favourites {
		w.segments[person] = uint8(w.stats.Segment(favourite))
	}
	return w
}

func (w *World) index() {
	seen := newTally(len(w.All))
	for _, history := range w.histories {
		for _, choice := range slices.Backward(history) {
			if choice.Counts() {
				seen.add(choice.Place, 1)
			}
		}
		w.placesOf.Push(seen.touched)
		if len(seen.touched) > 0 {
			w.people++
		}
		seen.reset()
	}
	w.visitorsOf = lists.Group(len(w.All), func(yield func(int32, int32)) {
		for person := range int32(len(w.histories)) {
			for _, place := range w.placesOf.Of(person) {
				yield(place, person)
			}
		}
	})
	w.visits = lists.Group(len(w.All), func(yield func(int32, visit)) {
		for person, history := range w.histories {
			for at, choice := range history {
				if choice.Counts() {
					yield(choice.Place, visit{int32(person), int32(at)})
				}
			}
		}
	})
	w.Visitors = make([]int32, len(w.All))
	for place := range w.Visitors {
		w.Visitors[place] = int32(len(w.visitorsOf.Of(int32(place))))
	}
}

// isStep reports whether the choice after history[at] follows from it.
func isStep(history []Choice, at int32) bool {
	return int(at)+1 < len(history) && history[at+1].Counts() && history[at+1].Time-history[at].Time <= ranking.Outing
}

func (w *World) entry(place int32, first, second ranking.Level) ranking.Entry {
	return ranking.Entry{Place: place, Category: uint16(w.All[place].Category), First: first, Second: second}
}

// CategoryStats returns what the choices say of categories.
func (w *World) CategoryStats() *ranking.CategoryStats { return &w.stats }

// Places appends the places with these numbers.
func (w *World) Places(dst []*ranking.Place, numbers []int32) []*ranking.Place {
	for _, number := range numbers {
		dst = append(dst, &w.All[number])
	}
	return dst
}

// Links returns where people go from a place.
func (w *World) Links(place int32) ranking.Links {
	if w.links[place] == nil {
		w.links[place] = &ranking.Links{Next: w.transitions(place), With: w.rules(place)}
	}
	return *w.links[place]
}
