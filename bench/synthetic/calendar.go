package synthetic

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"time"

	"lbs/index/resource"
)

// Night is what a hotel has on sale for one night.
type Night struct {
	ID, Room string
	Date     time.Time // at midnight, UTC
	Price    float64   // a whole number
	Units    int       // 0 when it is sold out
}

// Stored returns n as lbs takes it.
func (n Night) Stored() resource.Night {
	return resource.Night{ID: n.ID, Room: n.Room, Date: resource.DateOf(n.Date), Price: &n.Price, Units: new(int32(n.Units))}
}

// Season says which calendars to make up.
type Season struct {
	// Resources is the size of the catalogue. Its first Hotels hotels have calendars.
	Resources, Hotels int
	// Each calendar has so many Nights from the date of First.
	First  time.Time
	Nights int
	// Rooms is how many types each hotel has. A lone one has no name.
	Rooms int
}

const (
	// A hotel's nights are sold out in a share between these two.
	leastSoldOut, mostSoldOut = 0.02, 0.35
	mostUnits                 = 12
	weekendMarkup             = 1.25
	// seasonalSwing and nightlySwing are shares of a hotel's usual price.
	seasonalSwing, nightlySwing = 0.15, 0.1
	// roomMarkup is the share of that price which each further type adds.
	roomMarkup = 0.15
)

// Nights yields calendars, by hotel, room type and date. Prices follow the
// hotel's own, the season and the weekend, and about one night in five is sold out.
func (c *Country) Nights(s Season) iter.Seq[Night] {
	year, month, day := s.First.Date()
	first := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	roomNames := make([]string, max(s.Rooms, 1))
	if s.Rooms > 1 {
		for i := range roomNames {
			roomNames[i] = fmt.Sprint("type ", i+1)
		}
	}
	return func(yield func(Night) bool) {
		hotels := 0
		for number := 0; number < s.Resources && hotels < s.Hotels; number++ {
			hotel := c.outline(number)
			if hotel.Category != "hotel" {
				continue
			}
			hotels++
			soldOut := leastSoldOut + (mostSoldOut-leastSoldOut)*hotel.details.Float64()
			for room, name := range roomNames {
				usualPrice := *hotel.Price * (1 + roomMarkup*float64(room))
				for i := range s.Nights {
					night := drawNight(hotel.details, hotel.ID, first.Add(time.Duration(i)*24*time.Hour), usualPrice, soldOut)
					night.Room = name
					if !yield(night) {
						return
					}
				}
			}
		}
	}
}

func drawNight(random *rand.Rand, id string, date time.Time, usualPrice, soldOut float64) Night {
	season := -math.Cos(2 * math.Pi * float64(date.YearDay()) / 365) // dearest in summer
	price := usualPrice * (1 + seasonalSwing*season + nightlySwing*(2*random.Float64()-1))
	if weekday := date.Weekday(); weekday == time.Friday || weekday == time.Saturday {
		price *= weekendMarkup
	}
	night := Night{ID: id, Date: date, Price: math.Ceil(price)}
	if random.Float64() >= soldOut {
		night.Units = 1 + random.IntN(mostUnits)
	}
	return night
}
