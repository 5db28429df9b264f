package hours

import (
	"cmp"
	"slices"
	"sync/atomic"

	"lbs/internal/hours/holiday"
)

// Times in this file are those of the wall clock: seconds since 1970 began there.

// schedule is rules, of which later ones override earlier ones.
type schedule struct {
	rules []rule
	// weekly is set if every week is the same.
	weekly      bool
	neverCloses bool
	// A schedule that follows holidays is asked only through a copy with a calendar: see under.
	followsHolidays, followsSchools bool
	calendar                        *holiday.Calendar
	copies                          atomic.Pointer[[]*schedule]
	// recent holds the last day that was worked out for each day of the week.
	recent [7]atomic.Pointer[timetable]
}

func newSchedule(rules []rule) *schedule {
	s := &schedule{rules: rules, weekly: true}
	for i := range rules {
		days := &rules[i].days
		s.weekly = s.weekly && days.isWeekly()
		s.followsHolidays = s.followsHolidays || days.followsHolidays()
		s.followsSchools = s.followsSchools || slices.ContainsFunc(days.holidays, func(h holidayClass) bool { return h.class == schoolHolidays })
	}
	const week = 7 * secondsADay
	if s.weekly {
		closes, _ := s.firstNot(true, 0, week)
		s.neverCloses = closes >= week
	}
	return s
}

// maxCopies is more calendars than share a text, but for those of replaced settings.
const maxCopies = 128

// under returns the schedule as it runs by a calendar, which remembers days of its own.
func (s *schedule) under(calendar *holiday.Calendar) *schedule {
	var copies []*schedule
	if known := s.copies.Load(); known != nil && len(*known) < maxCopies {
		copies = *known
	}
	for _, other := range copies {
		if other.calendar == calendar {
			return other
		}
	}
	fresh := &schedule{rules: s.rules, calendar: calendar}
	s.copies.Store(new(append(slices.Clip(copies), fresh)))
	return fresh
}

// rule gives a state to some spans of some days.
type rule struct {
	days selector
	// With no spans, the state is that of the whole day.
	spans []span
	state state
	join  join
}

type state int

const (
	// unstated is open, with no word that says so.
	unstated state = iota
	statedOpen
	closed
	// unknown is not open, yet it replaces earlier hours as an open rule does.
	unknown
)

func (r *rule) opens() bool { return r.state == unstated || r.state == statedOpen }

func (r *rule) spansOrWholeDay() []span {
	if len(r.spans) == 0 {
		return []span{wholeDay}
	}
	return r.spans
}

// join is what a rule does to those before it, on its days. A closed one only takes its own spans from them.
type join int

const (
	replaces join = iota
	adds
	// fillsIn applies only at the times that are closed so far.
	fillsIn
)

// span is minutes after a day's midnight, from one up to another. It may end on the next day.
type span struct {
	from, to int16
	// openEnded is set if the hours do not say that it ends there.
	openEnded bool
}

var wholeDay = span{to: minutesADay}

// timetable is the open spans of one day, in order, apart and within the day.
type timetable struct {
	day   day
	spans []span
}

func dayOf(wall int64) day {
	if wall < 0 {
		wall -= secondsADay - 1
	}
	return day(wall / secondsADay)
}

func (s *schedule) isOpen(wall int64) bool {
	d := dayOf(wall)
	minute := int16((wall - d.start()) / 60)
	for _, next := range s.spansOf(d) {
		if minute < next.to {
			return minute >= next.from
		}
	}
	return false
}

// firstNot returns the first time from wall on at which isOpen is not open. It
// may give up with any time past limit. stated is false at an open end.
func (s *schedule) firstNot(open bool, wall, limit int64) (_ int64, stated bool) {
	stated = true
	for d := dayOf(wall); d.start() < limit; d++ {
		for _, next := range s.spansOf(d) {
			from := d.start() + 60*int64(next.from)
			to := d.start() + 60*int64(next.to)
			switch {
			case to <= wall:
			case !open:
				return max(wall, from), true
			case from > wall:
				return wall, stated
			default:
				wall = to
				stated = !next.openEnded
			}
		}
		if open && wall < (d+1).start() {
			return wall, stated
		}
	}
	return limit, false
}

func (s *schedule) spansOf(d day) []span {
	slot := &s.recent[d.weekday()]
	known := slot.Load()
	if known == nil || known.day != d && !s.weekly {
		known = &timetable{day: d, spans: s.workOut(d)}
		slot.Store(known)
	}
	return known.spans
}

// workOut joins a day's own spans to the night before. A night belongs to the day on which
// it begins, so the rules for the next day leave it alone, unless they close those very hours.
func (s *schedule) workOut(d day) []span {
	var night []span
	for _, late := range without(s.begunOn(d-1, nil), wholeDay) {
		late.from -= minutesADay
		late.to -= minutesADay
		night = append(night, late)
	}
	spans := without(s.begunOn(d, night), span{from: minutesADay, to: 2 * minutesADay})
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var merged []span
	for _, next := range spans {
		last := len(merged) - 1
		if last < 0 || next.from > merged[last].to {
			merged = append(merged, next)
		} else if next.to > merged[last].to {
			next.from = merged[last].from
			merged[last] = next
		}
	}
	return merged
}

// begunOn returns the spans that the rules for a day leave open, with what they leave of the night before.
func (s *schedule) begunOn(d day, night []span) []span {
	var open, unsure []span
	for i := range s.rules {
		r := &s.rules[i]
		if !r.days.includes(d, s.calendar) {
			continue
		}
		spans := r.spansOrWholeDay()
		switch {
		case r.join == fillsIn:
			spans = without(spans, slices.Concat(open, unsure)...)
		case r.state == closed && len(r.spans) > 0:
			open, unsure, night = without(open, spans...), without(unsure, spans...), without(night, spans...)
		case r.state != closed && r.join == adds:
			open, unsure = without(open, spans...), without(unsure, spans...)
		default:
			open, unsure = nil, nil
		}
		if r.opens() {
			open = append(open, spans...)
		} else if r.state == unknown {
			unsure = append(unsure, spans...)
		}
	}
	return append(open, night...)
}

// without returns the parts of some spans that lie outside others.
func without(spans []span, gaps ...span) []span {
	for _, gap := range gaps {
		var left []span
		for _, whole := range spans {
			before, after := whole, whole
			before.to = min(whole.to, gap.from)
			before.openEnded = whole.openEnded && before.to == whole.to
			after.from = max(whole.from, gap.to)
			for _, part := range [...]span{before, after} {
				if part.from < part.to {
					left = append(left, part)
				}
			}
		}
		spans = left
	}
	return spans
}
