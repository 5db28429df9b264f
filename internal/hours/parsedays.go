package hours

import (
	"slices"
	"time"
)

const (
	firstYear   = 1900
	lastYear    = 9999
	lastWeek    = 53
	maxNth      = 5
	maxDayShift = 180
)

// selector reads dates, weeks and weekdays, each at most once and in any order.
func (p *parser) selector() (s selector) {
	dateStarts := []kind{kindNumber, kindMonth, kindEaster}
	for {
		switch {
		case len(s.dates) == 0 && p.sees(dateStarts...):
			for more := true; more; more = p.listContinues(dateStarts...) {
				s.dates = append(s.dates, p.dateRange(s.dates))
			}
		case len(s.weeks) == 0 && p.take(kindWeek):
			for more := true; more; more = p.listContinues(kindNumber) {
				s.weeks = append(s.weeks, p.weekRange())
			}
		case len(s.weekdays)+len(s.holidays) == 0 && p.sees(kindWeekday, kindHoliday):
			p.weekdays(&s)
		default:
			return s
		}
		p.take(kindColon)
	}
}

func (p *parser) seesYear() bool { return p.sees(kindNumber) && p.tokens[p.next].value >= firstYear }

// dateRange reads a year, a month or a date, or a range of them. In "Dec 24,31"
// the second takes its month from the one before.
func (p *parser) dateRange(before []dateRange) dateRange {
	start := p.next
	var context date
	if len(before) > 0 {
		context = before[len(before)-1].last
	}
	r := p.date(context)
	if p.take(kindDash) {
		sameMonth := p.sees(kindNumber) && !p.seesYear()
		fromDay := r.first == r.last
		end := p.date(r.last)
		r.last = end.last
		backwards := sameMonth && r.last.day < r.first.day || r.last.year != 0 && r.last.year < r.first.year
		if backwards || r.first.year == 0 && r.last.year != 0 || fromDay && end.first != end.last {
			p.failAt(start)
		}
	}
	return r
}

// date reads one end of a range, and returns all the days that it names.
func (p *parser) date(context date) dateRange {
	var d date
	if p.seesYear() {
		d.year = p.value(kindNumber, firstYear, lastYear)
	}
	switch {
	case p.take(kindEaster):
		d.offset = p.dayShift()
		return dateRange{d, d}
	case p.sees(kindMonth):
		d.month = time.Month(p.value(kindMonth, 1, int(time.December)))
		if !p.sees(kindNumber) {
			return dateRange{date{year: d.year, month: d.month, day: 1}, date{year: d.year, month: d.month, day: lastOfMonth}}
		}
	case d.year != 0:
		return dateRange{date{year: d.year, month: time.January, day: 1}, date{year: d.year, month: time.December, day: lastOfMonth}}
	case context.month == 0 || context.day == lastOfMonth:
		// A day needs an earlier day to give it a month, as "Dec-24" lacks.
		p.failAt(p.next)
	default:
		d.year = context.year
		d.month = context.month
	}
	d.day = p.value(kindNumber, 1, lastOfMonth)
	d.offset = p.dayShift()
	return dateRange{d, d}
}

// dayShift reads such as "-3 days", if it is there.
func (p *parser) dayShift() day {
	if !p.sees(kindPlus, kindDash) || p.peek(1) != kindNumber || p.peek(2) != kindDays {
		return 0
	}
	earlier := p.take(kindDash)
	p.take(kindPlus)
	days := day(p.value(kindNumber, 0, maxDayShift))
	p.take(kindDays)
	if earlier {
		return -days
	}
	return days
}

func (p *parser) weekRange() weekRange {
	r := weekRange{first: p.value(kindNumber, 1, lastWeek), step: 1}
	r.last = r.first
	if p.take(kindDash) {
		r.last = p.value(kindNumber, 1, lastWeek)
	}
	if r.last > r.first && p.take(kindSlash) {
		r.step = p.value(kindNumber, 1, lastWeek)
	}
	return r
}

func (p *parser) weekdays(s *selector) {
	for more := true; more; more = p.listContinues(kindWeekday, kindHoliday) || p.spaceContinues(s) {
		if p.sees(kindHoliday) {
			class := p.value(kindHoliday, publicHolidays, restDays)
			s.holidays = append(s.holidays, holidayClass{class, p.dayShift()})
		} else {
			s.weekdays = append(s.weekdays, p.weekdayRange()...)
		}
	}
}

// spaceContinues reports whether a list of days goes on with no comma.
func (p *parser) spaceContinues(s *selector) bool {
	switch {
	case p.chinese:
	case p.sees(kindWeekday) && len(s.weekdays) == 0:
		// "PH Mo-Fr" is the weekdays within the holidays.
		s.withinHolidays = true
	case p.sees(kindHoliday) && slices.ContainsFunc(s.weekdays, func(w weekday) bool { return !isWeekend(w.Weekday) }):
		// "Su PH" is plainly a list, but "Mo-Fr PH" may be either.
		p.failAt(p.next)
	}
	return p.sees(kindWeekday, kindHoliday)
}

// weekdayRange reads such as "Mo", "Fr-Mo" or "Su[1,-1]".
func (p *parser) weekdayRange() (days []weekday) {
	read := func() time.Weekday { return time.Weekday(p.value(kindWeekday, 0, int(time.Saturday))) }
	first := read()
	if p.take(kindLeft) {
		for more := true; more; more = p.take(kindComma) {
			for _, nth := range p.nths() {
				days = append(days, weekday{first, nth})
			}
		}
		p.value(kindRight, 0, 0)
		return days
	}
	last := first
	if p.take(kindDash) {
		last = read()
	}
	for d := first; d != last; d = (d + 1) % 7 {
		days = append(days, weekday{Weekday: d})
	}
	return append(days, weekday{Weekday: last})
}

// nths reads "2", "1-3" or "-1".
func (p *parser) nths() (all []int) {
	if p.take(kindDash) {
		return []int{-p.value(kindNumber, 1, maxNth)}
	}
	first := p.value(kindNumber, 1, maxNth)
	last := first
	if p.take(kindDash) {
		last = p.value(kindNumber, first, maxNth)
	}
	for nth := first; nth <= last; nth++ {
		all = append(all, nth)
	}
	return all
}
