package calendar

import (
	"math"

	"lbs/index/resource"
)

// Stay is what a guest asks of one room type. Searches and reservations both judge it by Quote.
type Stay struct {
	// The night of CheckOut is not part of it.
	CheckIn, CheckOut resource.Date
	// Guests is for each of the Units, and 0 if it is not known.
	Units, Guests int32
}

// Obstacle is why a room type cannot have a stay.
type Obstacle int

// The obstacles.
const (
	NoObstacle Obstacle = iota
	TooFewUnits
	TooManyGuests
	TooFewNights
)

// Quote returns the sum of a stay's nights in the current room type, in
// thousandths. A night with no price costs ownPrice, which may be NaN.
// If there is an obstacle, n is left as the night that has it.
func (r *Rooms) Quote(s *Stay, ownPrice float64, n *Night) (total float64, obstacle Obstacle) {
	live := r.live
	for len(live) > 0 && live[0].Date < s.CheckIn {
		live = live[1:]
	}
	for date := s.CheckIn; date < s.CheckOut; date++ {
		r.readNight(n, date)
		if len(live) > 0 && live[0].Date == date {
			n.Apply(&live[0])
			live = live[1:]
		}
		switch {
		case n.UnitsLeft() < s.Units:
			return 0, TooFewUnits
		case n.MaxGuests > 0 && n.MaxGuests < s.Guests:
			return 0, TooManyGuests
		case date == s.CheckIn && n.MinNights > int32(s.CheckOut-s.CheckIn):
			return 0, TooFewNights
		case n.Price == Unset:
			total += math.Round(ownPrice * PriceScale)
		default:
			total += float64(n.Price)
		}
	}
	return total, NoObstacle
}
