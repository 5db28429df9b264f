package catalogue

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"lbs/bench/oracle"
	"lbs/index/resource"
)

const (
	// maxNights bounds the days from a resource's first night to its last.
	maxNights = 1000
	notOnSale = -1
)

// Calendar holds the price of each night for which a room type has a unit left. The zero value is empty.
type Calendar struct {
	// First and Last are the earliest and the latest night of any resource.
	First, Last resource.Date
	// MostRooms is how many types the resource with the most has.
	MostRooms int
	byID      map[string][]*Room
}

// Room is one room type of a resource.
type Room struct {
	Name  string
	first resource.Date
	cents []int32
}

// Add takes the nights of one room type in order of date.
func (c *Calendar) Add(id, room string, night resource.Date, price float64, units int) error {
	if c.byID == nil {
		*c = Calendar{First: night, Last: night, byID: map[string][]*Room{}}
	}
	rooms := c.byID[id]
	if len(rooms) == 0 || rooms[len(rooms)-1].Name != room {
		if slices.ContainsFunc(rooms, func(r *Room) bool { return r.Name == room }) {
			return fmt.Errorf("the nights of each room type of %q must be together", id)
		}
		rooms = append(rooms, &Room{Name: strings.Clone(room), first: night})
		c.byID[strings.Clone(id)] = rooms
	}
	r := rooms[len(rooms)-1]
	at := int(night - r.first)
	cents := math.Round(100 * price)
	switch {
	case at < len(r.cents) || at >= maxNights:
		return fmt.Errorf("the nights of %q must be in order of date, and span at most %d days", id, maxNights)
	case !(cents >= 0 && cents <= math.MaxInt32):
		return fmt.Errorf("%v is not a price", price)
	}
	for len(r.cents) <= at {
		r.cents = append(r.cents, notOnSale)
	}
	if units > 0 {
		r.cents[at] = int32(cents)
	}
	c.First = min(c.First, night)
	c.Last = max(c.Last, night)
	c.MostRooms = max(c.MostRooms, len(rooms))
	return nil
}

// Has reports whether a resource has any night, even a sold-out one.
func (c *Calendar) Has(id []byte) bool { return c.byID[string(id)] != nil }

// Rooms returns a resource's room types.
func (c *Calendar) Rooms(id []byte) []*Room { return c.byID[string(id)] }

// Cheapest returns what the oracle makes of a stay of some nights in one unit.
func (c *Calendar) Cheapest(id []byte, checkIn resource.Date, length int) (oracle.Offer, bool) {
	stay := oracle.Stay{CheckIn: checkIn, CheckOut: checkIn + resource.Date(length), Units: 1}
	return stay.Cheapest(func(yield func(string, func(resource.Date) oracle.Night) bool) {
		for _, r := range c.Rooms(id) {
			if !yield(r.Name, r.night) {
				return
			}
		}
	})
}

func (r *Room) night(date resource.Date) oracle.Night {
	at := int(date - r.first)
	if at < 0 || at >= len(r.cents) || r.cents[at] == notOnSale {
		return oracle.Night{}
	}
	return oracle.Night{Price: float64(r.cents[at]) / 100, Units: 1}
}

// OnSale yields the nights that are on sale, with their prices in cents.
func (r *Room) OnSale() iter.Seq2[resource.Date, int32] {
	return func(yield func(resource.Date, int32) bool) {
		for i, cents := range r.cents {
			if cents != notOnSale && !yield(r.first+resource.Date(i), cents) {
				return
			}
		}
	}
}
