package synthetic

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"lbs/grid"
	"lbs/index/event"
)

// Taste is a kind of synthetic person. The first of each kind has its name for a user id.
type Taste struct {
	Name string
	// Categories are what they go out for, the likeliest first.
	Categories []string
	// Spend is what they like to pay, as a multiple of a category's median price.
	Spend float64
	// Hour is when they usually set out, in China.
	Hour float64
}

// Tastes are shared out evenly among the people.
var Tastes = []Taste{
	{"foodie", []string{"restaurant", "bakery", "market"}, 2, 11.5},
	{"scholar", []string{"museum", "bookshop", "teahouse"}, 1, 14},
	{"nightowl", []string{"bar", "karaoke", "cinema"}, 1.3, 20},
	{"wellness", []string{"gym", "spa", "park"}, 1.6, 7},
	{"backpacker", []string{"hostel", "sight", "temple"}, 0.5, 9},
}

// Population says whose behaviour to make up.
type Population struct {
	// Resources is the size of the catalogue that they choose from.
	Resources      int
	People, Events int
	// The events fall in the 90 days before End.
	End time.Time
}

// UserID returns the user id of the person with a number.
func UserID(number int) string {
	if number < len(Tastes) {
		return Tastes[number].Name
	}
	return "u" + strconv.Itoa(number)
}

// Home returns where the person with a number lives. Every fourth is in the
// largest city, and the first of each taste at its centre.
func (c *Country) Home(number int) grid.Point {
	random, centre := c.randomFor(number, 1), grid.MustPoint(Cities[0].Lat, Cities[0].Lon)
	switch {
	case number < len(Tastes):
		return centre
	case number%4 == 0:
		return scatter(random, centre, Cities[0].spread()/2)
	}
	return c.Position(random)
}

func (c *Country) randomFor(person int, purpose uint64) *rand.Rand {
	return rand.New(rand.NewPCG(c.seed+uint64(person)*goldenRatio, purpose<<1|1))
}

// offer is a resource as a person weighs it.
type offer struct {
	cell          grid.Cell
	number        int32
	at            grid.Point
	price, rating float64
}

// Events yields the population's events, a person at a time. People go out on
// short trips near home, and return to what they liked. Each signs in on one
// device, often after browsing as a guest.
func (c *Country) Events(a Population) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		offers := map[string][]offer{}
		for number := range a.Resources {
			r := c.outline(number)
			rating := 3.5
			if r.Rating != nil {
				rating = *r.Rating
			}
			offers[r.Category] = append(offers[r.Category], offer{r.Position.Cell(), int32(number), r.Position, *r.Price, rating})
		}
		for _, list := range offers {
			slices.SortStableFunc(list, func(a, b offer) int { return int(a.cell) - int(b.cell) })
		}
		for number := range a.People {
			p := person{number: number, taste: Tastes[number%len(Tastes)], random: c.randomFor(number, 2), home: c.Home(number), offers: offers}
			if !p.live(c, a.End, (number+1)*a.Events/a.People-number*a.Events/a.People, yield) {
				return
			}
		}
	}
}

type person struct {
	number int
	taste  Taste
	random *rand.Rand
	home   grid.Point
	offers map[string][]offer
	liked  []offer
}

func (p *person) live(c *Country, end time.Time, events int, yield func(event.Event) bool) bool {
	const days, chinaOffset = 90, 8 * time.Hour
	firstMidnight := end.Add(chinaOffset).Truncate(24*time.Hour).Add(-chinaOffset).AddDate(0, 0, -days-1)
	device := "d" + strconv.Itoa(p.number)
	for trip, made := 0, 0; made < events; trip++ {
		hours := 24*float64(days*made/events) + p.taste.Hour + p.random.NormFloat64()
		e := event.Event{
			Time: firstMidnight.Add(time.Duration(hours*3600) * time.Second), DeviceID: device, SessionID: device + "-" + strconv.Itoa(trip),
		}
		at := p.home
		for stop := range min(events-made, 2+p.random.IntN(4)) {
			if guest := stop == 0 && p.random.Float64() < 0.3; !guest {
				e.UserID = UserID(p.number)
			}
			e.Page, e.ResourceID, e.Type, e.Amount = "/", "", event.View, nil
			if chosen, found := p.choose(c, at); found {
				e.Page, e.ResourceID, at = "", "r"+strconv.Itoa(int(chosen.number)), chosen.at
				e.Type = event.Visit
				if e.UserID == "" {
					e.Type = event.Click
				} else if p.random.Float64() < 0.25 {
					e.Type, e.Amount = event.Order, &chosen.price
				}
			}
			made++
			if !yield(e) {
				return false
			}
			e.Time = e.Time.Add(time.Duration(3+p.random.IntN(15)) * time.Minute)
		}
	}
	return true
}

// choose picks by distance, rating and price among the resources that follow and precede a position in geohash order.
func (p *person) choose(c *Country, from grid.Point) (chosen offer, found bool) {
	if len(p.liked) > 0 && p.random.Float64() < 0.35 {
		return p.liked[p.random.IntN(len(p.liked))], true
	}
	category := c.Category(p.random)
	if p.random.Float64() < 0.85 {
		name := p.taste.Categories[min(p.random.IntN(3), p.random.IntN(3))]
		category = Categories[slices.IndexFunc(Categories, func(c Category) bool { return c.Name == name })]
	}
	const considered, farthest = 12, 30_000
	list, origin, best := p.offers[category.Name], grid.NewOrigin(from), math.Inf(-1)
	middle, _ := slices.BinarySearchFunc(list, from.Cell(), func(o offer, cell grid.Cell) int { return int(o.cell) - int(cell) })
	for _, o := range list[max(0, middle-considered):min(len(list), middle+considered)] {
		metres := origin.Distance(o.at)
		gumbel := -math.Log(p.random.ExpFloat64())
		appeal := gumbel + 1.5*o.rating - 1.5*math.Log1p(metres/300) - 2*math.Abs(math.Log((1+o.price)/(category.MedianPrice*p.taste.Spend)))
		if metres < farthest && appeal > best {
			chosen, found, best = o, true, appeal
		}
	}
	if found {
		p.liked = append(p.liked, chosen)
	}
	return chosen, found
}
