package oracle

import (
	"iter"
	"math"

	"lbs/index/resource"
)

// Stay is the dates of a query, with how many units it needs, and how many guests each must hold.
type Stay struct {
	CheckIn, CheckOut resource.Date
	Units, Guests     int32
}

// Night is what one room type has on one date. The zero value is not on sale.
type Night struct {
	// Price is NaN if neither the night nor its resource has one.
	Price float64
	// MaxGuests and MinNights are 0 for no limit.
	Units, MaxGuests, MinNights int32
}

// Rooms yields the name and the nights of each of a resource's room types.
type Rooms = iter.Seq2[string, func(resource.Date) Night]

// Offer is a stay in one room type. Price is the sum of its nights, or NaN.
type Offer struct {
	Room  string
	Price float64
}

// Cheapest returns the cheapest type that has the stay. One with no price comes last, and ties go by name.
func (s Stay) Cheapest(rooms Rooms) (best Offer, found bool) {
	cost := func(price float64) float64 {
		if math.IsNaN(price) {
			return math.Inf(1)
		}
		return price
	}
	for room, on := range rooms {
		price, free := s.price(on)
		if free && (!found || cost(price) < cost(best.Price) || cost(price) == cost(best.Price) && room < best.Room) {
			best, found = Offer{room, price}, true
		}
	}
	return best, found
}

func (s Stay) price(on func(resource.Date) Night) (price float64, free bool) {
	// Prices are kept to three decimals, and whole numbers add up exactly.
	const thousand = 1000
	free = on(s.CheckIn).MinNights <= int32(s.CheckOut-s.CheckIn)
	for date := s.CheckIn; date < s.CheckOut; date++ {
		n := on(date)
		free = free && n.Units >= s.Units && (n.MaxGuests == 0 || n.MaxGuests >= s.Guests)
		price += math.Round(n.Price * thousand)
	}
	return price / thousand, free
}
