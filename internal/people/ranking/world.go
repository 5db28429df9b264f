// Package ranking gathers and scores the candidates of a personal query.
// Training and serving both run this code, so they cannot drift apart.
package ranking

import (
	"cmp"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/internal/base/fold"
)

// Category is a hash of a category's name.
type Category uint32

// CategoryOf hashes a name without regard to case.
func CategoryOf(name string) Category { return Category(xxhash.Sum64String(fold.Key(name))) }

// KeyOf hashes a resource's id.
func KeyOf[T string | []byte](id T) uint64 { return xxhash.Sum64([]byte(id)) }

// Unnumbered is the number of a place that nobody had chosen by the last refresh.
const Unnumbered = -1

// Place is a resource as the ranker sees it.
type Place struct {
	ID       string
	Key      uint64
	Spot     grid.Spot
	Number   int32
	Category Category
	// Price is the logarithm of 1 + the price, or negative if there is none.
	Price float32
	// Quality is the rating's distance from that of an unrated place, in shares of the scale.
	Quality float32
	Traits
	Usage
}

// Usage is what everyone's logs say of a place. All is zero if nobody chose it.
// If too few people did, only Visitors is its own.
type Usage struct {
	Visitors  Level // log of distinct people
	Loyalty   Level // log of visits per person
	Recent    Level // log of visitors, with the earlier ones faded
	Trending  Level // the same, faded within days
	Newcomers Level // log of visitors, faded from their first visit
	Demand    Level // log of distinct people in its H3 area, smoothed over rings
	// Hours is how many times likelier than chance it is chosen in each solar hour.
	Hours [24]Level
	// Weekend is the same for Saturday and Sunday.
	Weekend Level
}

// Level is a number from 0 to 4 in one byte.
type Level uint8

// LevelOf rounds x, and clamps it to the range.
func LevelOf(x float64) Level { return Level(max(0, min(255, math.Round(x*64)))) }

// LogLevel is the level of a count, up to some millions.
func LogLevel(count float64) Level { return LevelOf(math.Log1p(count) / 4) }

func (l Level) value() float32 { return float32(l) / 64 }

// Entry is a place on a ranked list, with two measures of its strength.
type Entry struct {
	Place int32
	// Category is the low bits of the place's, so that most entries can be
	// passed over without reading the place.
	Category      uint16
	First, Second Level
}

// Links are where people go from one place.
type Links struct {
	// Next are its transitions: the log of the people who made each, and their share.
	Next []Entry
	// With are its association rules: the confidence and the log of the lift.
	With []Entry
}

// Segments is how many groups of people a tile keeps lists for. Segment 0 is everyone.
const Segments = 8

// TileLists are what each segment chooses in and from a tile: the log of the
// people who did, and their share.
type TileLists [Segments][]Entry

// Step is a move from one category to another.
type Step struct{ From, To Category }

// Compare orders steps.
func (s Step) Compare(other Step) int {
	return cmp.Or(cmp.Compare(s.From, other.From), cmp.Compare(s.To, other.To))
}

// CategoryStats is what the logs say of categories.
type CategoryStats struct {
	// Steps is the root of how many times likelier than chance a step is.
	Steps map[Step]Level
	// Leading are the favourite categories of segments 1 and up.
	Leading []Category
	// FirstVisits says how places of each category attract people who are new to them.
	FirstVisits map[Category]*FirstVisitStats
}

// Segment returns the group that someone with this favourite category is in.
func (c *CategoryStats) Segment(favourite Category) int {
	return 1 + slices.Index(c.Leading, favourite)
}

// FirstVisitStats is what the first visits to a category's places show.
type FirstVisitStats struct {
	// Visitors is the log of the people that one of its places has.
	Visitors Level
	// Hours and Weekend are as in Usage.
	Hours   [24]Level
	Weekend Level
}

// World is what a refresh learned from everyone. Its values are read-only.
// A world that fails to read returns what it has, and keeps the error.
type World interface {
	CategoryStats() *CategoryStats
	// Places appends the places with these numbers.
	Places(dst []*Place, numbers []int32) []*Place
	Links(place int32) Links
	Tile(cell grid.Cell) *TileLists
}

const (
	hour = 3600
	day  = 24 * hour
)

// SolarTime shifts a Unix time to the sun's at a spot, so that lunch is at
// noon in every city and no time zone need be known.
func SolarTime(seconds int64, at grid.Spot) int64 {
	return max(0, seconds+int64(at>>32)*day>>32-day/2)
}

// HourOf returns the hour of a solar time.
func HourOf(solar int64) int { return int(solar % day / hour) }

// IsWeekend reports whether a solar time is on a Saturday or a Sunday, with
// the small hours counted to the evening before.
func IsWeekend(solar int64) bool { return (solar+3*day-4*hour)/day%7 >= 5 }

// log1p is within 0.005 of the true value, and several times faster.
func log1p(x float32) float32 {
	bits := math.Float32bits(1 + x)
	fraction := math.Float32frombits(bits&0x7fffff|127<<23) - 1
	return (float32(int32(bits>>23)-127) + fraction*(1.3466-0.3466*fraction)) * math.Ln2
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}
