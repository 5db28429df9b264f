package hours

import (
	"errors"
	"slices"
)

// clause is a rule as it was written. People set days and their times apart,
// by a line break, a comma or brackets, so it may be half of one.
type clause struct {
	rule
	// mark is what stood before it.
	mark kind
	// timesFirst is set if its days came after its times.
	timesFirst bool
	// twelveHours is set if it begins with a time such as 1pm, which OpenStreetMap's syntax lacks.
	twelveHours bool
}

func (c *clause) hasHours() bool { return len(c.spans) > 0 || c.state != unstated }

// withBreaksApart cuts "09:00-18:00, 12:00-13:00 off" in two, since nobody closes hours within hours that are closed.
func (c *clause) withBreaksApart() []clause {
	for i, next := range c.spans {
		holdsNext := func(s span) bool { return s.from < next.from && next.to < s.to }
		if c.state == closed && slices.ContainsFunc(c.spans[:i], holdsNext) {
			open := *c
			open.spans = c.spans[:i]
			open.state = unstated
			breaks := rule{days: c.days, spans: c.spans[i:], state: closed}
			return []clause{open, {rule: breaks, mark: kindComma}}
		}
	}
	return []clause{*c}
}

var (
	errNoHours    = errors.New("it states no hours")
	errWhichDays  = errors.New("some times do not say which days they are for")
	errWhichTimes = errors.New("some days have no times")
)

// rulesOf makes whole rules of clauses, and says how each joins those before it.
func rulesOf(clauses []clause, chinese bool) ([]rule, error) {
	clauses = pairDaysWithTimes(clauses)
	if !slices.ContainsFunc(clauses, func(c clause) bool { return c.state != unknown }) {
		return nil, errNoHours
	}
	// Days alone are open all day in OpenStreetMap's syntax. Beside other days' times, theirs are more likely lost.
	timed := chinese || slices.ContainsFunc(clauses, func(c clause) bool { return len(c.spans) > 0 })
	rules := make([]rule, len(clauses))
	for i := range clauses {
		c := &clauses[i]
		var err error
		switch {
		case !c.hasHours() && (timed || !standsApart(clauses, i)):
			err = errWhichTimes
		case i == 0 && c.mark == kindFallback:
			err = errNoHours
		case i == 0:
		case clauses[i-1].timesFirst && c.days.isEmpty() && c.opens():
			err = errWhichDays
		case chinese, c.mark <= kindBreak, c.twelveHours && c.days.isEmpty() && c.mark != kindFallback:
			err = c.joinInformally(&clauses[i-1])
		default:
			c.joinAsOpenStreetMap(&clauses[i-1])
		}
		if err != nil {
			return nil, err
		}
		rules[i] = c.rule
	}
	return rules, nil
}

// standsApart reports whether a clause has a rule's own marks on both sides.
func standsApart(clauses []clause, i int) bool {
	return (i == 0 || clauses[i].mark >= kindSemicolon) && (i+1 == len(clauses) || clauses[i+1].mark >= kindSemicolon)
}

// pairDaysWithTimes joins each clause of days alone to a neighbour of hours
// alone: the one before, as in "09:00-18:00 (Mo-Fr)", or else the one after.
func pairDaysWithTimes(clauses []clause) (paired []clause) {
	for _, c := range clauses {
		if len(paired) == 0 {
			paired = append(paired, c)
			continue
		}
		previous := &paired[len(paired)-1]
		switch {
		case c.mark == kindFallback:
			paired = append(paired, c)
		case !previous.hasHours() && c.days.isEmpty():
			previous.spans, previous.state = c.spans, c.state
		case !c.hasHours() && c.mark != kindSemicolon && awaitsDays(paired):
			previous.days = c.days
			previous.timesFirst = true
		default:
			paired = append(paired, c)
		}
	}
	return paired
}

// awaitsDays reports whether the last clause is times that cannot be more hours of the days before it.
func awaitsDays(clauses []clause) bool {
	last := len(clauses) - 1
	begins := last == 0 || clauses[last].mark == kindSemicolon || clauses[last-1].timesFirst
	return begins && clauses[last].days.isEmpty() && clauses[last].opens()
}

// joinAsOpenStreetMap follows the reference implementation, opening_hours.js.
func (c *clause) joinAsOpenStreetMap(previous *clause) {
	switch {
	case c.mark == kindFallback:
		c.join = fillsIn
	case c.mark == kindComma, c.days.isEmpty() && (!previous.days.isEmpty() || c.state == unknown):
		c.join = adds
	}
}

// joinInformally is for rules as people write them, to whom punctuation means
// little. More times for the same days add to them, and other days get hours of their own.
func (c *clause) joinInformally(previous *clause) error {
	switch {
	case c.mark == kindSpace && (c.days.isEmpty() || c.opens() && previous.days.isEmpty()):
		// In "09:00-18:00 Mo-Fr 10:00-14:00", the days could go with either.
		return errWhichDays
	case !c.opens():
		if c.days.isEmpty() && len(c.spans) > 0 {
			// A break, in the hours just given.
			c.days = previous.days
		}
	case c.days.isEmpty() && !previous.opens():
		return errWhichDays
	case c.days.isEmpty(), c.days.equal(&previous.days):
		c.days = previous.days
		c.join = adds
	}
	return nil
}
