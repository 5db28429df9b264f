package learn

import (
	"github.com/uber/h3-go/v4"

	"lbs/internal/people/derived"
)

const resolutions = derived.FinestDemand - derived.CoarsestDemand + 1

// Counter makes the counts that must be exact. It sees each excerpt of a region once and keeps
// none, so it also serves a region that is too crowded for a world.
type Counter struct {
	places          *PlaceTable
	people          int32
	vouched, guests []vote
	areas           map[h3.Cell]*vote
	// ancestries has, for a finest area, itself and its ancestors. Finding each area from the position would cost more than all the rest of learning.
	ancestries map[h3.Cell]*[resolutions]*vote
}

// vote counts people, given that each one's votes come together.
type vote struct{ count, last int32 }

func (v *vote) cast(person int32) {
	if v.last != person {
		v.last = person
		v.count++
	}
}

// NewCounter returns a counter of excerpts whose choices have a place table's numbers.
func NewCounter(g *PlaceTable) *Counter {
	return &Counter{places: g, vouched: make([]vote, g.Own), guests: make([]vote, g.Own), areas: map[h3.Cell]*vote{}, ancestries: map[h3.Cell]*[resolutions]*vote{}}
}

// Add counts one person.
func (c *Counter) Add(excerpt *derived.Excerpt) {
	c.people++
	visitors := c.guests
	if excerpt.Vouched {
		visitors = c.vouched
	}
	for _, choice := range excerpt.Choices {
		if !choice.Counts() {
			continue
		}
		if int(choice.Place) < len(visitors) {
			visitors[choice.Place].cast(c.people)
		}
		if excerpt.Resident {
			for _, area := range c.ancestryOf(c.places.areaOf(choice.Place)) {
				area.cast(c.people)
			}
		}
	}
}

func (c *Counter) ancestryOf(finest h3.Cell) *[resolutions]*vote {
	if ancestry := c.ancestries[finest]; ancestry != nil {
		return ancestry
	}
	ancestry := new([resolutions]*vote)
	for i := range ancestry {
		cell := finest.Parent(derived.CoarsestDemand + i)
		if c.areas[cell] == nil {
			c.areas[cell] = new(vote)
		}
		ancestry[i] = c.areas[cell]
	}
	c.ancestries[finest] = ancestry
	return ancestry
}

// Visitors returns how many people and how many guests chose one of the region's own places.
func (c *Counter) Visitors(place int) (people, guests int32) {
	return c.vouched[place].count, c.guests[place].count
}

// Residents returns how many of the region's residents chose a place in each area of a resolution.
func (c *Counter) Residents(resolution int) map[h3.Cell]int32 {
	people := map[h3.Cell]int32{}
	for cell, area := range c.areas {
		if cell.Resolution() == resolution {
			people[cell] = area.count
		}
	}
	return people
}
