// Package hours says whether a place is open, from its attributes.
// docs/hours.md describes the syntax.
//
//	place, err := hours.Of(&attributes, position, holiday.BuiltIn())
//	if err == nil && place.IsOpen(now) { … }
//
// A search asks this of every resource that it examines, so parsed texts,
// their days and the zones of cells are all remembered. Everything here is
// safe for concurrent use.
package hours

import (
	"errors"
	"time"

	"lbs/grid"
	"lbs/internal/hours/holiday"
)

// Horizon is how far ahead NextChange looks.
const Horizon = 7 * 24 * time.Hour

const (
	minutesADay = 24 * 60
	secondsADay = 60 * minutesADay
)

var (
	// ErrAbsent is the error for a place that gives no hours.
	ErrAbsent = errors.New("there are no opening hours")
	errNoZone = errors.New("the position is in no time zone")
)

// Place is a schedule and the clock by which it runs.
type Place struct {
	schedule *schedule
	// zone is nil for a place that never closes.
	zone *zone
}

var schedules memo[*schedule]

// Of returns a place's hours, or an error if they are absent or not understood.
// What the attributes do not say of its zone and country comes from the position.
func Of(a *Attributes, position grid.Point, holidays *holiday.Table) (place Place, err error) {
	if len(a.Text) == 0 {
		return place, ErrAbsent
	}
	place.schedule, err = schedules.get(a.Text, parse)
	if err != nil || place.schedule.neverCloses {
		return place, err
	}
	if place.schedule.followsHolidays {
		place.schedule = place.schedule.under(holidays.Of(a.jurisdiction(position)))
	}
	if len(a.Zone) > 0 {
		place.zone, err = namedZones.get(a.Zone, loadZone)
	} else {
		place.zone, err = zoneAt(position)
	}
	return place, err
}

// Location returns the place's time zone, or UTC if its hours need none.
func (p Place) Location() *time.Location {
	if p.zone == nil {
		return time.UTC
	}
	return p.zone.location
}

// IsOpen reports whether the place is open at a moment.
func (p Place) IsOpen(at time.Time) bool {
	if p.zone == nil {
		return true
	}
	now := at.Unix()
	return p.schedule.isOpen(now + p.zone.periodAt(now).offset)
}

// NextChange returns when the place next closes, or if it is closed, opens.
// stated is false if that is not what its hours say: it is then the Horizon,
// or the midnight at which an open end such as "18:00+" stops counting.
func (p Place) NextChange(at time.Time) (change time.Time, stated bool) {
	horizon := at.Add(Horizon)
	if p.zone == nil {
		return horizon, false
	}
	open := p.IsOpen(at)
	// Hours follow the wall clock, which runs evenly only within one period of the zone.
	for now := at.Unix(); now < horizon.Unix(); {
		period := p.zone.periodAt(now)
		end := min(period.end, horizon.Unix())
		wall, stated := p.schedule.firstNot(open, now+period.offset, end+period.offset)
		if wall < end+period.offset {
			return time.Unix(wall-period.offset, 0), stated
		}
		now = end
	}
	return horizon, false
}
