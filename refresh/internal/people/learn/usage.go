package learn

import (
	"iter"
	"maps"
	"math"
	"slices"

	"lbs/internal/people/ranking"
	"lbs/refresh/internal/people/lists"
)

const (
	day = 24 * 3600
	// At these ages, in seconds, a visitor counts 1/e as recent, as a trend and as a newcomer.
	recentSpan, trendSpan, newcomerSpan = 30 * day, 7 * day, 60 * day
	// hourPrior is how many people's worth of its category's hours a place starts with,
	// and categoryPrior how many of everyone's a category does.
	hourPrior, categoryPrior = 4, 20
)

// timePattern sums choices by solar hour, and those at weekends.
type timePattern struct {
	hours          [24]float64
	weekend, total float64
}

func (r *timePattern) add(solar int64, weight float64) {
	hour := ranking.HourOf(solar)
	r.hours[(hour+23)%24] += weight / 4
	r.hours[hour] += weight / 2
	r.hours[(hour+1)%24] += weight / 4
	r.total += weight
	if ranking.IsWeekend(solar) {
		r.weekend += weight
	}
}

// blend adds another time pattern, scaled to a weight.
func (r *timePattern) blend(prior *timePattern, weight float64) {
	for hour, sum := range prior.hours {
		r.hours[hour] += weight * sum / prior.total
	}
	r.weekend += weight * prior.weekend / prior.total
	r.total += weight
}

// byVisitor yields each person's visits to a place.
func (w *World) byVisitor(place int32) iter.Seq[[]visit] {
	return lists.Runs(w.visits.Of(place), func(v visit) int32 { return v.person })
}

func (w *World) timeOf(v visit) int64 { return int64(w.histories[v.person][v.at].Time) }

// timePatternOf weighs each person by the root of their visits, so that no regular drowns the rest.
func (w *World) timePatternOf(place int32, into *timePattern) {
	for visits := range w.byVisitor(place) {
		weight := 1 / math.Sqrt(float64(len(visits)))
		for _, v := range visits {
			into.add(ranking.SolarTime(w.timeOf(v), w.All[place].Spot), weight)
		}
	}
}

// levels returns how much likelier than in a common time pattern each hour is in r, and the weekend.
func (r *timePattern) levels(common *timePattern) (hours [24]ranking.Level, weekend ranking.Level) {
	for hour := range hours {
		hours[hour] = ranking.LevelOf(r.hours[hour] / r.total / (common.hours[hour] / common.total))
	}
	return hours, ranking.LevelOf(r.weekend / r.total / (common.weekend / common.total))
}

// evenTimePattern is a faint week of even use, which keeps every share above zero.
func evenTimePattern() *timePattern {
	r := new(timePattern)
	for hour := range int64(7 * 24) {
		r.add(hour*3600, 0.1)
	}
	return r
}

// categoryUse sums the use of a category's places.
type categoryUse struct {
	visits, firstVisits timePattern
	places              float64
	// people are distinct, and no more than it takes to know that there are enough.
	people map[int32]bool
}

// useByCategory also returns the time patterns of all visits and of all first visits.
// A category that too few people chose takes those as its own.
func (w *World) useByCategory() (uses map[ranking.Category]*categoryUse, visits, firstVisits *timePattern) {
	uses = map[ranking.Category]*categoryUse{}
	for i := range int32(len(w.All)) {
		if w.Visitors[i] == 0 {
			continue
		}
		place := &w.All[i]
		if uses[place.Category] == nil {
			uses[place.Category] = &categoryUse{people: map[int32]bool{}}
		}
		use := uses[place.Category]
		use.places++
		w.timePatternOf(i, &use.visits)
		for visits := range w.byVisitor(i) {
			use.firstVisits.add(ranking.SolarTime(w.timeOf(visits[0]), place.Spot), 1)
			if float32(len(use.people)) < w.minPeople {
				use.people[visits[0].person] = true
			}
		}
	}
	visits, firstVisits = evenTimePattern(), evenTimePattern()
	// In order, since a sum of floats depends on it.
	for _, category := range slices.Sorted(maps.Keys(uses)) {
		use := uses[category]
		if float32(len(use.people)) < w.minPeople {
			*use = categoryUse{}
			continue
		}
		visits.blend(&use.visits, use.visits.total)
		firstVisits.blend(&use.firstVisits, use.firstVisits.total)
	}
	return uses, visits, firstVisits
}

// findFirstVisits returns what useByCategory does of all visits, with everyone's time pattern blended into each category's.
func (w *World) findFirstVisits() (map[ranking.Category]*categoryUse, *timePattern) {
	uses, everyone, everyoneFirst := w.useByCategory()
	w.stats.FirstVisits = map[ranking.Category]*ranking.FirstVisitStats{}
	for category, use := range uses {
		use.visits.blend(everyone, categoryPrior)
		if use.places > 0 {
			draw := &ranking.FirstVisitStats{Visitors: ranking.LogLevel(use.firstVisits.total / use.places)}
			use.firstVisits.blend(everyoneFirst, categoryPrior)
			draw.Hours, draw.Weekend = use.firstVisits.levels(everyoneFirst)
			w.stats.FirstVisits[category] = draw
		}
	}
	return uses, everyone
}

func (w *World) findUsage() {
	uses, everyone := w.findFirstVisits()
	for i := range int32(len(w.All)) {
		if w.Visitors[i] == 0 {
			continue
		}
		place := &w.All[i]
		place.Visitors = ranking.LogLevel(float64(w.Visitors[i]))
		var own timePattern
		if float32(w.Visitors[i]) >= w.minPeople {
			w.findTraffic(i)
			w.timePatternOf(i, &own)
		}
		own.blend(&uses[place.Category].visits, hourPrior)
		place.Hours, place.Weekend = own.levels(everyone)
	}
}

// findTraffic sets how often and how lately people come to a place.
func (w *World) findTraffic(number int32) {
	var recent, trending, newcomers float64
	for visits := range w.byVisitor(number) {
		sinceFirst := float64(w.newest - w.timeOf(visits[0]))
		sinceLast := float64(w.newest - w.timeOf(visits[len(visits)-1]))
		recent += math.Exp(-sinceLast / recentSpan)
		trending += math.Exp(-sinceLast / trendSpan)
		newcomers += math.Exp(-sinceFirst / newcomerSpan)
	}
	place := &w.All[number]
	place.Recent = ranking.LogLevel(recent)
	place.Trending = ranking.LogLevel(trending)
	place.Newcomers = ranking.LogLevel(newcomers)
	place.Loyalty = ranking.LogLevel(float64(len(w.visits.Of(number)))/float64(w.Visitors[number]) - 1)
}
