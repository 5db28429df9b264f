package match

import (
	"fmt"
	"math"
	"time"

	"lbs/grid"
	"lbs/index/internal/field"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Stay admits what has a room type for a stay. It makes the cheapest such
// type's mean the candidate's price, so it comes before whatever reads prices.
type Stay struct {
	calendar.Stay
	// Calendars is set for each search, to those of the snapshot that it reads.
	// It is nil if none of them can have the stay.
	Calendars Calendars
}

// Calendars returns a resource's stored calendar, and the settled live changes to it.
type Calendars func(record.Record) (stored calendar.Calendar, live []calendar.Night)

// AddStay adds a stay to the conditions.
func (m *Match) AddStay(stay *Stay) {
	m.Stay = stay
	m.Conditions = append(m.Conditions, stay)
}

// Admits implements Condition.
func (s *Stay) Admits(c *Candidate, _ time.Time) bool {
	if s.Calendars == nil {
		return false
	}
	stored, live := s.Calendars(c.Record)
	var (
		night    calendar.Night
		found    bool
		name     []byte
		cheapest float64 // in the calendar's own scale, where sums are exact
	)
	rooms, ownPrice := stored.Rooms(live), c.Record.Price()
	for count := 0; rooms.Next(); count++ {
		if count > 0 {
			c.Steps += 1 + s.stepsPerRoom()
		}
		total, obstacle := rooms.Quote(&s.Stay, ownPrice, &night)
		if obstacle == calendar.NoObstacle && (!found || isCheaper(total, cheapest)) {
			found, name, cheapest = true, rooms.Name, total
		}
	}
	if !found {
		return false
	}
	c.Room = string(name)
	c.StayPrice = cheapest / calendar.PriceScale
	c.Record = c.Record.WithPrice(cheapest / (calendar.PriceScale * float64(s.CheckOut-s.CheckIn)))
	return true
}

// parameterFailedBy names what is too much for a resource that lacks the stay: the guests, the units, or else the dates.
func (s *Stay) parameterFailedBy(r record.Record) string {
	smaller := *s
	smaller.Guests = 0
	if smaller.Admits(&Candidate{Record: r}, time.Time{}) {
		return "guests"
	}
	smaller.Units = 1
	if smaller.Admits(&Candidate{Record: r}, time.Time{}) {
		return "units"
	}
	return "check_in"
}

func (*Stay) edits(name string) bool { return name == field.Price }

// isCheaper takes any price as cheaper than none.
func isCheaper(a, b float64) bool { return a < b || math.IsNaN(b) && !math.IsNaN(a) }

// NightPrices returns a span that holds the mean of every stay in a resource's stored calendar.
func NightPrices(r record.Record, stored calendar.Calendar) tile.Span {
	span := tile.SpanOf(math.NaN())
	rooms := stored.Rooms(nil)
	for rooms.Next() {
		least, greatest, unpriced := rooms.Prices()
		if unpriced {
			span = span.Plus(tile.SpanOf(math.Round(r.Price()*calendar.PriceScale) / calendar.PriceScale))
		}
		if least != calendar.Unset {
			span = span.Plus(tile.SpanOf(float64(least) / calendar.PriceScale))
			span = span.Plus(tile.SpanOf(float64(greatest) / calendar.PriceScale))
		}
	}
	return span
}

// Covers implements Condition.
func (s *Stay) Covers(grid.Prefix) Coverage {
	if s.Calendars == nil {
		return None
	}
	return Some
}

// Steps implements Condition.
func (s *Stay) Steps() int {
	const lookupSteps = 8
	return lookupSteps + s.stepsPerRoom()
}

func (s *Stay) stepsPerRoom() int {
	const nightsPerStep = 4
	return int(s.CheckOut-s.CheckIn) / nightsPerStep
}

// Key implements Condition.
func (s *Stay) Key() string {
	return fmt.Sprint("check_in ", int(s.CheckIn), int(s.CheckOut), s.Units, s.Guests)
}
