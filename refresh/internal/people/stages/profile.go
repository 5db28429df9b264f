package stages

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uber/h3-go/v4"

	"lbs/grid"
	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

const (
	// areaResolution gives usual areas about 2.5 km across.
	areaResolution = 7
	// A profile keeps only the heaviest labels of these sorts.
	keptCategories, keptAreas = 32, 8

	categoryPrefix = "category:"
	botLabel       = "bot"
)

// profiler derives a person's labels from their entries, which come in time order.
type profiler struct {
	// day is that of the person's last event.
	day        uint32
	zone       *time.Location
	categories map[ranking.Category]string

	// The sums are as of that day's first moment.
	hours       [24]float64
	kinds       map[ranking.Category]float64
	bands       map[float64]float64
	areas       map[h3.Cell]float64
	spend       float64
	botDetector botDetector
	tags        map[tagName]tag
}

type tagName struct{ dimension, label string }

type tag struct {
	weight   float64
	day      uint32
	imported int64
}

// addTag keeps, for each label, the latest date, and for that the latest import.
func (p *profiler) addTag(e *journal.Entry) {
	name, next := tagName{string(e.Dimension), string(e.Label)}, tag{e.Amount, derived.DayOf(e.Micros), e.Imported}
	if old, known := p.tags[name]; !known || next.day > old.day || next.imported >= old.imported {
		if p.tags == nil {
			p.tags = map[tagName]tag{}
		}
		p.tags[name] = next
	}
}

// addEvent takes an event that stands, and its place if it has one. Only one that is trusted can mark a bot.
func (p *profiler) addEvent(e *journal.Entry, place *derived.PlaceSummary, trusted bool) {
	at := time.UnixMicro(e.Micros)
	fade := math.Exp2(float64(at.Sub(derived.Midnight(p.day))) / float64(derived.HalfLife))
	p.hours[at.In(p.zone).Hour()] += fade
	spot, located, cost := e.Spot, e.Located, e.Amount
	if place != nil {
		weight := fade * float64(e.Strength.Weight())
		add(&p.kinds, place.Category, weight)
		if place.Price >= 0 {
			add(&p.bands, bandOf(priceOf(place)), weight)
			if math.IsNaN(cost) {
				cost = priceOf(place)
			}
		}
		if !located && e.Strength == ranking.Visited {
			spot, located = place.Spot, true
		}
	}
	if cost > 0 && (e.Strength == ranking.Ordered || e.Amount > 0) {
		p.spend += fade * cost
	}
	if trusted {
		p.botDetector.pace(e.Micros)
	}
	if located {
		point := spot.Point()
		add(&p.areas, h3.NewLatLng(point.Lat(), point.Lon()).Cell(areaResolution), fade)
		if trusted {
			p.botDetector.move(e.Micros, point)
		}
	}
}

// bandOf returns the top of a price's band. Bands end at 1, 2, 5, 10, 20…, whatever the currency.
func bandOf(price float64) float64 {
	for decade := 1.0; ; decade *= 10 {
		for _, top := range []float64{decade, 2 * decade, 5 * decade} {
			if price < top || math.IsInf(top, 1) {
				return top
			}
		}
	}
}

func bandName(top float64) string {
	bottom := 0.0
	for next := 1.0; next < top; next = bandOf(next) {
		bottom = next
	}
	return "price:" + strconv.FormatFloat(bottom, 'f', -1, 64) + "-" + strconv.FormatFloat(top, 'f', -1, 64)
}

// heaviest returns the n heaviest of some sums as labels.
func heaviest[K cmp.Ordered](sums map[K]float64, n int, name func(K) string) (labels []derived.Label) {
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b K) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) })
	for _, key := range keys[:min(n, len(keys))] {
		labels = append(labels, derived.Label{Name: name(key), Weight: sums[key]})
	}
	return labels
}

var hourLabels = func() (names [24]string) {
	for hour := range names {
		names[hour] = fmt.Sprintf("hour:%02d", hour)
	}
	return names
}()

// labels returns the derived labels, and the imported ones as of their dates.
func (p *profiler) labels() (groups []derived.Labels) {
	type groupName struct {
		dimension string
		day       uint32
		derived   bool
	}
	at := map[groupName]int{}
	include := func(name groupName, labels ...derived.Label) {
		i, known := at[name]
		if !known && len(labels) > 0 {
			at[name] = len(groups)
			groups = append(groups, derived.Labels{Dimension: name.dimension, Day: name.day, Derived: name.derived, Labels: labels})
		} else if known {
			groups[i].Labels = append(groups[i].Labels, labels...)
		}
	}
	delete(p.kinds, ranking.CategoryOf(""))
	behaviour := heaviest(p.kinds, keptCategories, func(c ranking.Category) string { return categoryPrefix + p.categories[c] })
	behaviour = append(behaviour, heaviest(p.areas, keptAreas, func(area h3.Cell) string { return "area:" + area.String() })...)
	for hour, weight := range p.hours {
		if weight > 0 {
			behaviour = append(behaviour, derived.Label{Name: hourLabels[hour], Weight: weight})
		}
	}
	include(groupName{event.Behaviour, p.day, true}, behaviour...)
	include(groupName{event.Consumption, p.day, true}, heaviest(p.bands, len(p.bands), bandName)...)
	if p.spend > 0 {
		include(groupName{event.Consumption, p.day, true}, derived.Label{Name: "spend", Weight: p.spend})
	}
	if p.botDetector.suspects() {
		include(groupName{dimension: event.Risk}, derived.Label{Name: botLabel, Weight: 1})
	}
	for _, name := range p.tagNames() {
		include(groupName{dimension: name.dimension, day: p.tags[name].day}, derived.Label{Name: name.label, Weight: p.tags[name].weight})
	}
	return groups
}

func (p *profiler) tagNames() []tagName {
	return slices.SortedFunc(maps.Keys(p.tags), func(a, b tagName) int {
		return cmp.Or(cmp.Compare(a.dimension, b.dimension), cmp.Compare(a.label, b.label))
	})
}

// likings returns the imported labels that name a category, which the ranker heeds.
func (p *profiler) likings() (likings []derived.Liking) {
	for _, name := range p.tagNames() {
		if category, ok := strings.CutPrefix(name.label, categoryPrefix); ok && len(likings) < keptCategories {
			liking := derived.Liking{Liking: ranking.Liking{Category: ranking.CategoryOf(category), Weight: float32(p.tags[name].weight)}}
			if name.dimension != event.Attributes {
				liking.Day = p.tags[name].day
			}
			likings = append(likings, liking)
		}
	}
	return likings
}

func (p *profiler) isBot() bool {
	return p.botDetector.suspects() || p.tags[tagName{event.Risk, botLabel}].weight >= 0.5
}

// A bot has more events in an hour than a person could, or mostly moves faster than an aeroplane.
const (
	botEventsPerHour = 1000
	botSpeed         = 400 // metres a second
	botLeap          = 100_000
	botLeaps         = 10
)

type botDetector struct {
	hour, inHour, busiest int64
	at                    grid.Point
	since                 int64
	fixes, leaps          int
}

func (w *botDetector) pace(micros int64) {
	if hour := micros / time.Hour.Microseconds(); hour != w.hour {
		w.hour, w.inHour = hour, 0
	}
	w.inHour++
	w.busiest = max(w.busiest, w.inHour)
}

func (w *botDetector) move(micros int64, to grid.Point) {
	if metres := grid.Distance(w.at, to); w.fixes > 0 && metres > botLeap && metres > botSpeed*float64(micros-w.since)/1e6 {
		w.leaps++
	}
	w.at, w.since, w.fixes = to, micros, w.fixes+1
}

func (w *botDetector) suspects() bool {
	return w.busiest > botEventsPerHour || w.leaps >= botLeaps && 2*w.leaps > w.fixes
}
