package learn

import (
	"cmp"
	"maps"
	"slices"

	"github.com/uber/h3-go/v4"

	"lbs/internal/people/derived"
	"lbs/internal/people/ranking"
)

// Demand returns, in order, the areas that enough people chose, and those next to them.
func Demand(people map[h3.Cell]int32, minPeople int) []derived.Area {
	return slices.SortedFunc(maps.Values(smooth(people, minPeople)), func(a, b derived.Area) int { return cmp.Compare(a.Cell, b.Cell) })
}

func smooth(people map[h3.Cell]int32, minPeople int) map[h3.Cell]derived.Area {
	areas := make(map[h3.Cell]derived.Area, len(people))
	// In order, since a sum of floats depends on it.
	for _, cell := range slices.Sorted(maps.Keys(people)) {
		count := people[cell]
		if int(count) < minPeople {
			continue
		}
		for _, near := range cell.GridDisk(1) {
			// A pentagon's missing neighbour comes as zero.
			if near == 0 {
				continue
			}
			area := areas[near]
			area.Cell = near
			if near == cell {
				area.People = count
				area.Smoothed += float32(count) / 2
			} else {
				area.Smoothed += float32(count) / 12
			}
			areas[near] = area
		}
	}
	return areas
}

// findDemand gives each place that has visitors the demand in its finest area.
func (w *World) findDemand(g *PlaceTable) {
	cells := make([]h3.Cell, len(w.All))
	numbers := make([]int32, len(w.All))
	numberOf := map[h3.Cell]int32{}
	for i := range w.All {
		if w.Visitors[i] == 0 {
			continue
		}
		cells[i] = g.areaOf(int32(i))
		if _, known := numberOf[cells[i]]; !known {
			numberOf[cells[i]] = int32(len(numberOf))
		}
		numbers[i] = numberOf[cells[i]]
	}
	votes := make([]vote, len(numberOf))
	for person := range int32(len(w.histories)) {
		for _, place := range w.placesOf.Of(person) {
			votes[numbers[place]].cast(person + 1)
		}
	}
	people := make(map[h3.Cell]int32, len(numberOf))
	for cell, number := range numberOf {
		people[cell] = votes[number].count
	}
	areas := smooth(people, int(w.minPeople))
	for i, cell := range cells {
		w.All[i].Demand = ranking.LogLevel(float64(areas[cell].Smoothed))
	}
}
