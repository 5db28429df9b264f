package workload

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"lbs/index/resource"
)

// Kind is a kind of query.
//
// To add one, define it below in the terms of Query. lbs is asked, and every
// answer is checked, by those terms alone. A peer lists the kinds that it can be asked.
type Kind string

// The kinds.
const (
	Nearest         Kind = "nearest"
	Filtered        Kind = "filtered"
	Attribute       Kind = "attribute"
	Best            Kind = "best"
	Personal        Kind = "personal"
	Text            Kind = "text"
	TextMiss        Kind = "text-miss"
	Cheapest        Kind = "cheapest"
	Counts          Kind = "counts"
	CityClusters    Kind = "city-clusters"
	CountryClusters Kind = "country-clusters"
	District        Kind = "district"
	Route           Kind = "route"
	OpenAtNoon      Kind = "open-noon"
	OpenAtNight     Kind = "open-night"
	Stay            Kind = "stay"
	Covering        Kind = "covering"
	Move            Kind = "move"
	Fence           Kind = "fence"
)

const (
	walkRadiusM = 3000
	stayRadiusM = 5000
	stayNights  = 3
	cityZoom    = 11
)

// definition is how to make one kind of query.
type definition struct {
	kind Kind
	// prepare, if set, studies the catalogue once, or says why the kind cannot be asked.
	prepare func(w *Workload) error
	// draw changes a query for the nearest of a category from some place.
	draw func(w *Workload, random *rand.Rand, q *Query)
}

var definitions = []definition{
	{Nearest, nil, func(*Workload, *rand.Rand, *Query) {}},
	{Filtered, (*Workload).preparePriceFilters, func(w *Workload, random *rand.Rand, q *Query) {
		q.Filter = pick(random, w.priceFilters[q.Category])
	}},
	{Attribute, (*Workload).prepareAttributeFilters, func(w *Workload, random *rand.Rand, q *Query) {
		q.Filter = pick(random, w.attributeFilters)
	}},
	{Best, nil, func(_ *Workload, _ *rand.Rand, q *Query) {
		q.Order = ByQuality
	}},
	{Personal, (*Workload).needUsers, func(_ *Workload, _ *rand.Rand, q *Query) {
		q.Order = ByTaste
	}},
	{Text, (*Workload).prepareSearches, func(w *Workload, random *rand.Rand, q *Query) {
		*q = w.Typing(pick(random, w.options.Typed))
	}},
	{TextMiss, (*Workload).prepareSearches, func(w *Workload, random *rand.Rand, q *Query) {
		q.Category = ""
		q.Text = drawMiss(random, w.searches)
	}},
	{Cheapest, nil, func(_ *Workload, _ *rand.Rand, q *Query) {
		q.Order = ByPrice
		q.RadiusM = walkRadiusM
	}},
	{Counts, nil, func(_ *Workload, _ *rand.Rand, q *Query) {
		q.Form = Totals
		q.Category = ""
		q.RadiusM = walkRadiusM
	}},
	{CityClusters, nil, func(_ *Workload, _ *rand.Rand, q *Query) {
		q.Form = Clusters
		q.Zoom = cityZoom
		q.Box = viewAround(q.Position, cityZoom)
	}},
	{CountryClusters, (*Workload).prepareExtent, func(w *Workload, random *rand.Rand, q *Query) {
		q.Form = Clusters
		q.Box, q.Zoom = drawViewOf(random, w.extent)
	}},
	{District, nil, func(_ *Workload, random *rand.Rand, q *Query) {
		q.Order = ByQuality
		q.Polygon = drawDistrict(random, q.Position)
	}},
	{Route, nil, func(_ *Workload, random *rand.Rand, q *Query) {
		q.Order = AlongRoute
		q.K *= 2
		q.Route = drawRoute(random, q.Position)
	}},
	{OpenAtNoon, nil, func(w *Workload, random *rand.Rand, q *Query) {
		q.OpenAt = w.drawTime(random, 12)
	}},
	{OpenAtNight, nil, func(w *Workload, random *rand.Rand, q *Query) {
		q.OpenAt = w.drawTime(random, 4)
	}},
	{Stay, (*Workload).prepareStays, func(w *Workload, random *rand.Rand, q *Query) {
		q.Order = ByPrice
		q.Category = w.catalogue.Hotels().Name
		q.RadiusM = stayRadiusM
		q.CheckIn = w.firstCheckIn + resource.Date(random.IntN(w.checkIns))
		q.Nights = stayNights
	}},
	{Covering, (*Workload).needZones, func(w *Workload, _ *rand.Rand, q *Query) {
		q.Category = w.catalogue.Zones().Name
		q.Covering = true
	}},
	{Move, (*Workload).prepareMovers, (*Workload).drawMove},
	{Fence, (*Workload).prepareRides, (*Workload).drawRide},
}

// Kinds lists every kind.
func Kinds() (all []Kind) {
	for _, d := range definitions {
		all = append(all, d.kind)
	}
	return all
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

var beijingTime = time.FixedZone("", 8*60*60)

// drawTime returns an hour of Beijing's clock, on a day of the coming week.
func (w *Workload) drawTime(random *rand.Rand, hour int) time.Time {
	year, month, day := w.now.In(beijingTime).Date()
	return time.Date(year, month, day+1+random.IntN(7), hour, 0, 0, 0, beijingTime)
}

func (w *Workload) needUsers() error {
	if !slices.ContainsFunc(w.places, func(p Place) bool { return p.User != "" }) {
		return errors.New("need --queries, with a user_id column such as lbs bench gen --people writes")
	}
	return nil
}

func (w *Workload) needZones() error {
	if w.catalogue.Zones() == nil {
		return errors.New("need resources with areas, such as lbs bench gen --zones writes")
	}
	return nil
}

func (w *Workload) prepareStays() error {
	calendar := &w.catalogue.Calendar
	if w.catalogue.Hotels() == nil {
		return errors.New("need --calendar, with nights of the server's resources, such as lbs bench gen writes")
	}
	// Tomorrow has not passed in any time zone.
	w.firstCheckIn = max(calendar.First, resource.DateOf(w.now.UTC())+1)
	w.checkIns = int(calendar.Last-w.firstCheckIn) + 2 - stayNights
	if w.checkIns < 1 {
		return fmt.Errorf("need %d nights after today, and --calendar ends on %v", stayNights, calendar.Last)
	}
	return nil
}
