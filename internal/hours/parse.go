package hours

import (
	"errors"
	"regexp"
	"slices"
)

// parser reads clauses from tokens:
//
//	clause = {dates | weeks | weekdays} [":"] [spans] ["open" | "off" | "unknown"] [comment]
//
// After a fault it sees only the end, so its methods return no errors.
type parser struct {
	*lexer
	next  int
	fault error
}

func parse(text string) (*schedule, error) {
	p := parser{lexer: newLexer(text)}
	if err := p.run(); err != nil {
		return nil, err
	}
	var clauses []clause
	for mark := p.separator(); !p.sees(kindEnd); mark = p.separator() {
		clauses = p.appendClause(clauses, mark)
	}
	if p.fault != nil {
		return nil, p.fault
	}
	rules, err := rulesOf(clauses, p.chinese)
	if err != nil {
		return nil, err
	}
	return newSchedule(rules), nil
}

func (p *parser) peek(ahead int) kind {
	if p.fault != nil || p.next+ahead >= len(p.tokens) {
		return kindEnd
	}
	return p.tokens[p.next+ahead].kind
}

func (p *parser) sees(kinds ...kind) bool { return slices.Contains(kinds, p.peek(0)) }

// take passes the next token if it is of a kind.
func (p *parser) take(k kind) bool {
	if p.peek(0) != k {
		return false
	}
	p.next++
	return true
}

// value takes a token that must be of a kind, with a value from least to most.
func (p *parser) value(k kind, least, most int) int {
	value := p.tokens[p.next].value
	if value < least || value > most || !p.take(k) {
		p.failAt(p.next)
		return least
	}
	return value
}

func (p *parser) failAt(token int) {
	if p.fault == nil {
		p.fault = p.faultAt(p.tokens[token].at)
	}
}

// listContinues takes a comma if one of some kinds follows it.
func (p *parser) listContinues(kinds ...kind) bool {
	return slices.Contains(kinds, p.peek(1)) && p.take(kindComma)
}

// separator takes what stands between two clauses, and returns the strongest mark in it.
func (p *parser) separator() (mark kind) {
	mark = kindSpace
	for p.sees(kindBreak, kindComma, kindSemicolon, kindFallback) {
		mark = max(mark, p.peek(0))
		p.next++
	}
	return mark
}

// appendClause reads one clause, or a remark on those before it.
func (p *parser) appendClause(clauses []clause, mark kind) []clause {
	start := p.next
	if len(clauses) > 0 && p.sees(kindExceptHolidays, kindHolidaysAsUsual) {
		previous := &clauses[len(clauses)-1]
		// Hours that go on as usual on holidays make an exception only of a day off.
		previous.days.exceptHolidays = p.sees(kindExceptHolidays) || previous.state == closed
		p.next++
		return clauses
	}
	c := clause{mark: mark, twelveHours: p.sees(kindDayPart)}
	if p.sees(kindOff) && slices.Contains([]kind{kindWeekday, kindHoliday}, p.peek(1)) {
		// "Closed Mondays"
		p.next++
		c.state = closed
		c.days = p.selector()
		return append(clauses, c)
	}
	c.days = p.selector()
	c.spans = p.spans()
	if len(c.spans) == 0 && p.take(kindOpen) {
		// "Open 24 hours"
		c.state = statedOpen
		c.spans = p.spans()
	}
	switch {
	case c.state == statedOpen:
	case p.take(kindOpen):
		c.state = statedOpen
	case p.take(kindOff):
		c.state = closed
	case p.take(kindUnknown):
		c.state = unknown
	}
	if p.take(kindComment) && !c.hasHours() {
		if c.days.isEmpty() {
			// A remark on the whole.
			return clauses
		}
		c.state = unknown
	}
	if p.next == start {
		p.failAt(start)
	}
	return append(clauses, c.withBreaksApart()...)
}

// spans reads a list of times, with commas or only spaces between them.
func (p *parser) spans() (spans []span) {
	starts := []kind{kindClock, kindDayPart, kindAllDay}
	for p.sees(starts...) || len(spans) > 0 && p.listContinues(starts...) {
		start := p.next
		next := p.span()
		if p.lacksPM(start, next, spans) {
			p.fault = errAMOrPM
		}
		if last := len(spans) - 1; last >= 0 && spans[last].openEnded && next.from > spans[last].from {
			// "07:00+,12:00-16:00" has its end after all.
			spans[last].to = min(spans[last].to, next.from)
		}
		spans = append(spans, next)
	}
	return spans
}

func (p *parser) span() span {
	if p.take(kindAllDay) {
		return wholeDay
	}
	start := p.next
	from, hasPart := p.clock(minutesADay)
	if p.take(kindPlus) {
		return span{from: int16(from), to: minutesADay, openEnded: true}
	}
	p.value(kindDash, 0, 0)
	nextDay := p.take(kindNextDay)
	to, endHasPart := p.clock(2 * minutesADay)
	nextDay = p.take(kindEndedNextDay) || nextDay
	if hasPart && !endHasPart && !nextDay && to <= from && to+halfADay > from {
		// 下午2点-6点 ends that evening, or else the next morning.
		p.failAt(start)
	}
	if to <= from || nextDay && to <= minutesADay {
		to += minutesADay
	}
	return span{from: int16(from), to: int16(to), openEnded: p.take(kindPlus)}
}

var (
	errAMOrPM = errors.New("it seems to be on a clock of twelve hours, without AM or PM")
	// shortHour is a time as a clock of twelve hours has it, with no zero in front.
	shortHour = regexp.MustCompile(`^[1-9](?:[:.]\d\d|[点时])`)
)

const (
	// A span with a short hour is in doubt if it begins before earliestOpening or lasts over longestOpening.
	earliestOpening = 4 * 60
	longestOpening  = 16 * 60
)

// lacksPM reports whether the span just read, from the token start, makes sense only
// with a PM that nobody wrote, as do "9:00-5:00" and the second of "8:30-12:00,1:30-5:30".
func (p *parser) lacksPM(start int, s span, before []span) bool {
	const plainSpanTokens = 3 // a time, a dash and a time
	showsTwentyFour := func(t token) bool { return t.kind == kindClock && t.value >= halfADay+60 }
	if p.fault != nil || p.next-start != plainSpanTokens || slices.ContainsFunc(p.tokens, showsTwentyFour) {
		return false
	}
	isShort := func(t token) bool { return shortHour.MatchString(p.text[t.at:]) }
	goesBack := len(before) > 0 && s.from < before[len(before)-1].from
	if isShort(p.tokens[start]) && (goesBack || s.from < earliestOpening) {
		return true
	}
	return isShort(p.tokens[p.next-1]) && s.to-s.from > longestOpening
}

const halfADay = minutesADay / 2

// clock reads a time of day, as minutes after midnight. After a part of the
// day, such as 下午, it may be on a clock of twelve hours.
func (p *parser) clock(latest int) (minute int, hasPart bool) {
	if !p.sees(kindDayPart) {
		return p.value(kindClock, 0, latest), false
	}
	earliest := p.value(kindDayPart, 0, minutesADay)
	minute = p.value(kindClock, 0, minutesADay) % halfADay
	for minute < earliest {
		minute += halfADay
	}
	return minute % minutesADay, true
}
