package learn

import (
	"slices"
	"testing"

	"lbs/grid"
	"lbs/internal/people/ranking"
	"lbs/internal/testkit/seed"
)

func TestNothingLearnedRestsOnTooFewPeople(t *testing.T) {
	random := seed.Rand(t)
	const places, people, minPeople = 200, 60, 3
	var own []ranking.Place
	for i := range int32(places) {
		own = append(own, ranking.Place{Number: i, Spot: grid.MustPoint(10, 20).Spot(), Category: ranking.Category(i % 9)})
	}
	corpus := &Corpus{PlaceTable: NewPlaceTable(own), Last: grid.World.Last(), Newest: 1e9 + 15_000, MinPeople: minPeople}
	// stepped has who went from each place to each other one.
	stepped := map[[2]int32]map[int]bool{}
	for person := range people {
		var history []Choice
		for at := range uint32(25) {
			// Low numbers are popular, and high ones rare.
			place := random.Int32N(1 + random.Int32N(1+random.Int32N(places)))
			if at > 0 {
				step := [2]int32{history[at-1].Place, place}
				if stepped[step] == nil {
					stepped[step] = map[int]bool{}
				}
				stepped[step][person] = true
			}
			history = append(history, Choice{Time: 1e9 + 600*at, Place: place, Strength: ranking.Visited, Opens: at == 0})
		}
		corpus.Histories = append(corpus.Histories, history)
	}
	w := NewWorld(corpus, Forever, nil)
	var listed []ranking.Entry
	for tile := range w.Tiles {
		listed = append(listed, slices.Concat(w.TileLists(tile)[:]...)...)
	}
	for place := range int32(places) {
		listed = append(listed, w.Links(place).With...)
	}
	for person := range int32(people) {
		listed = append(listed, w.NewLister().List(person)...)
	}
	for _, entry := range listed {
		if w.Visitors[entry.Place] < minPeople {
			t.Fatalf("place %d is listed, with %d visitors", entry.Place, w.Visitors[entry.Place])
		}
	}
	rare := 0
	for i, place := range w.All {
		for _, next := range w.Links(int32(i)).Next {
			if count := len(stepped[[2]int32{int32(i), next.Place}]); count < minPeople {
				t.Errorf("%d people make a transition from %d to %d", count, i, next.Place)
			}
		}
		if w.Visitors[i] > 0 && w.Visitors[i] < minPeople {
			rare++
			if place.Loyalty|place.Recent|place.Trending|place.Newcomers != 0 || len(w.Links(int32(i)).With) > 0 {
				t.Errorf("place %d has %d visitors, and shows their habits: %+v", i, w.Visitors[i], place.Usage)
			}
		}
	}
	if rare == 0 || len(listed) == 0 {
		t.Errorf("%d rare places and %d entries prove nothing", rare, len(listed))
	}
}
