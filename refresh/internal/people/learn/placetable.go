package learn

import (
	"fmt"

	"github.com/uber/h3-go/v4"

	"lbs/internal/base/wire"
	"lbs/internal/people/derived"
	"lbs/internal/people/ranking"
)

// PlaceTable numbers from 0 the places that some excerpts name, so that slices can be indexed by them.
type PlaceTable struct {
	// Places have their index for their Number. The first Own are the region's, and the rest only summarised.
	Places []ranking.Place
	Own    int
	// Stored has the number that each has in the store.
	Stored []int32
	local  map[int32]int32
	// areas has the finest area of each place that has been asked for one.
	areas []h3.Cell
}

// NewPlaceTable starts with a region's places, which must be in order of cell.
func NewPlaceTable(own []ranking.Place) *PlaceTable {
	g := &PlaceTable{Own: len(own), Places: make([]ranking.Place, 0, len(own)), local: make(map[int32]int32, len(own))}
	for _, place := range own {
		g.add(place)
	}
	return g
}

func (g *PlaceTable) add(place ranking.Place) {
	g.local[place.Number] = int32(len(g.Places))
	g.Stored = append(g.Stored, place.Number)
	place.Number = int32(len(g.Places))
	g.Places = append(g.Places, place)
}

// Renumber gives an excerpt's choices the place table's numbers.
func (g *PlaceTable) Renumber(excerpt *derived.Excerpt) error {
	for _, s := range excerpt.Foreign {
		if _, known := g.local[s.Number]; !known {
			// Any key will do that no other place has.
			g.add(ranking.Place{Key: uint64(s.Number), Spot: s.Spot, Number: s.Number, Category: s.Category, Price: s.Price})
		}
	}
	for i, choice := range excerpt.Choices {
		number, known := g.local[choice.Place]
		if !known {
			return fmt.Errorf("an excerpt names place %d, which its region lacks: %w", choice.Place, wire.ErrCorrupt)
		}
		excerpt.Choices[i].Place = number
	}
	return nil
}

// areaOf returns a place's finest area.
func (g *PlaceTable) areaOf(place int32) h3.Cell {
	g.areas = append(g.areas, make([]h3.Cell, len(g.Places)-len(g.areas))...)
	if g.areas[place] == 0 {
		point := g.Places[place].Spot.Point()
		g.areas[place] = h3.NewLatLng(point.Lat(), point.Lon()).Cell(derived.FinestDemand)
	}
	return g.areas[place]
}

// Restore returns a copy of a list with the store's numbers.
func (g *PlaceTable) Restore(list []ranking.Entry) []ranking.Entry {
	restored := make([]ranking.Entry, len(list))
	for i, entry := range list {
		entry.Place = g.Stored[entry.Place]
		restored[i] = entry
	}
	return restored
}
