package hours

import (
	"reflect"
	"slices"
	"time"

	"lbs/internal/hours/holiday"
)

// day is a date, as the days since 1 January 1970.
type day int64

func dateDay(year int, month time.Month, dayOfMonth int) day {
	return dayOf(time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC).Unix())
}

func (d day) start() int64 { return int64(d) * secondsADay }

func (d day) date() time.Time { return time.Unix(d.start(), 0).UTC() }

func (d day) weekday() time.Weekday { return time.Weekday((d%7 + 7 + day(time.Thursday)) % 7) }

func isWeekend(d time.Weekday) bool { return d == time.Saturday || d == time.Sunday }

// selector picks the days that are in each of its lists. An empty list leaves none out.
type selector struct {
	dates    []dateRange
	weeks    []weekRange
	weekdays []weekday
	// holidays and weekdays are one list, unless withinHolidays is set.
	holidays       []holidayClass
	withinHolidays bool
	exceptHolidays bool
}

func (s *selector) isEmpty() bool { return s.isWeekly() && len(s.weekdays) == 0 }

func (s *selector) isWeekly() bool {
	return len(s.dates)+len(s.weeks) == 0 && !s.followsHolidays() && !slices.ContainsFunc(s.weekdays, func(w weekday) bool { return w.nth != 0 })
}

func (s *selector) followsHolidays() bool { return len(s.holidays) > 0 || s.exceptHolidays }

func (s *selector) equal(other *selector) bool { return reflect.DeepEqual(s, other) }

func (s *selector) includes(d day, calendar *holiday.Calendar) bool {
	if !allows(s.weeks, d) || !allows(s.dates, d) || s.exceptHolidays && calendar.On(d.date()) == holiday.DayOff {
		return false
	}
	if len(s.holidays) == 0 {
		return allows(s.weekdays, d)
	}
	inClass := slices.ContainsFunc(s.holidays, func(h holidayClass) bool { return h.includes(d, calendar) })
	if s.withinHolidays || len(s.weekdays) == 0 {
		return inClass && allows(s.weekdays, d)
	}
	return inClass || allows(s.weekdays, d)
}

// holidayClass is days that only a calendar of holidays can tell, or with a shift, those so many days after them.
type holidayClass struct {
	class int
	shift day
}

// The classes.
const (
	publicHolidays = iota
	// schoolHolidays are not known, and name no day.
	schoolHolidays
	workingDays
	restDays
)

func (h holidayClass) includes(d day, calendar *holiday.Calendar) bool {
	d -= h.shift
	kind := calendar.On(d.date())
	working := kind == holiday.Working || kind == holiday.Ordinary && !isWeekend(d.weekday())
	switch h.class {
	case publicHolidays:
		return kind == holiday.DayOff
	case workingDays:
		return working
	case restDays:
		return !working
	}
	return false
}

func allows[T interface{ includes(day) bool }](list []T, d day) bool {
	return len(list) == 0 || slices.ContainsFunc(list, func(item T) bool { return item.includes(d) })
}

// weekday is every such day, or with nth the first or second in its month, and with -1 the last.
type weekday struct {
	time.Weekday
	nth int
}

func (w weekday) includes(d day) bool {
	switch {
	case w.Weekday != d.weekday():
		return false
	case w.nth > 0:
		return (d.date().Day()+6)/7 == w.nth
	case w.nth < 0:
		year, month, _ := d.date().Date()
		return int(dateDay(year, month+1, 1)-d+6)/7 == -w.nth
	}
	return true
}

// weekRange is every step-th ISO week from first to last, which may be in the next year.
type weekRange struct{ first, last, step int }

func (r weekRange) includes(d day) bool {
	_, week := d.date().ISOWeek()
	if r.first > r.last {
		return week >= r.first || week <= r.last
	}
	return week >= r.first && week <= r.last && (week-r.first)%r.step == 0
}

// date is a day of every year, or of one. With no month, it is Easter Sunday.
type date struct {
	year   int
	month  time.Month
	day    int
	offset day
}

// lastOfMonth is a date's day that every month ends at or before.
const lastOfMonth = 31

// in returns the date's day in a year. If the month is too short for it, a range
// that it begins starts in the next month, and one that it ends stops before.
func (d date) in(year int, ends bool) day {
	if d.month == 0 {
		return dayOf(holiday.Easter(year).Unix()) + d.offset
	}
	latest := dateDay(year, d.month+1, 1)
	if ends {
		latest--
	}
	return min(dateDay(year, d.month, d.day), latest) + d.offset
}

// dateRange includes both its ends.
type dateRange struct{ first, last date }

func (r dateRange) includes(d day) bool {
	if r.first.year != 0 {
		return r.includesFrom(r.first.year, d)
	}
	year := d.date().Year()
	return r.includesFrom(year-1, d) || r.includesFrom(year, d) || r.includesFrom(year+1, d)
}

// includesFrom is includes for the range that begins in a year.
func (r dateRange) includesFrom(year int, d day) bool {
	lastYear := r.last.year
	if lastYear == 0 {
		lastYear = year
		if r.crossesNewYear(year) {
			lastYear++
		}
	}
	return r.first.in(year, false) <= d && d <= r.last.in(lastYear, true)
}

// easterMoves is how many days lie between the earliest Easter and the latest.
const easterMoves = 34

func (r dateRange) crossesNewYear(year int) bool {
	if r.first.month == 0 || r.last.month == 0 {
		// In a year when Easter passes the other end, the range is empty.
		return r.last.in(year, true)+easterMoves < r.first.in(year, false)
	}
	return r.last.month < r.first.month || r.last.month == r.first.month && r.last.day < r.first.day
}
