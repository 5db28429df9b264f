package spelling

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// The conventions for dates.
const (
	DayFirst = iota
	MonthFirst
	YearFirst
)

// ErrNoDate is returned for a time of day that stands alone.
var ErrNoDate = errors.New("has no date")

var (
	errNotTime = errors.New("is not a time: write it as 2024-01-31 18:30:00, as RFC 3339, or as Unix seconds")
	errNoDay   = errors.New("is not a day of the calendar")
	errNight   = errors.New("is past midnight, so its day is in doubt: write it on the 24-hour clock, with the day it fell on")
	errZone    = errors.New("names a zone that could be several: say which with Options.Timezone, such as Asia/Shanghai")
)

// Calendar says how to read times that do not say everything themselves.
type Calendar struct {
	Zone      *time.Location
	Epoch1904 bool // of a spreadsheet's day numbers
}

// Moment is what the text of a time can mean.
type Moment struct {
	Readings[time.Time]
	Zoneless bool // the text has a time of day and no zone
	Serial   bool // the text is a spreadsheet's count of days
	HourLike bool // the text is Unix seconds, and could be a date and an hour
}

func certain(t time.Time) Moment {
	return Moment{Readings: Readings[time.Time]{Possible: 0b111, Under: [3]time.Time{t, t, t}}}
}

// Time reads a date, with or without a time of day.
func (c Calendar) Time(text string) (Moment, error) {
	if len(text) >= 20 && text[10] == 'T' {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return certain(t), nil
		}
	}
	if t, ok := c.sqlTime(text); ok {
		moment := certain(t)
		moment.Zoneless = true
		return moment, nil
	}
	if len(text) > 100 {
		return Moment{}, errNotTime
	}
	text = narrow(text)
	if n := leadingDigits(text); n > 0 && n == len(text) {
		return c.fromNumber(text, "")
	} else if n >= 5 && (text[n] == '.' || text[n] == ',') && allDigits(text[n+1:]) {
		return c.fromNumber(text[:n], text[n+1:])
	}
	var parts timeParts
	if !parts.scan(text) {
		return Moment{}, errNotTime
	}
	return c.fromParts(&parts)
}

// sqlTime is a short cut for 2014-04-16 05:55:00, which fills the largest files.
func (c Calendar) sqlTime(text string) (time.Time, bool) {
	const pattern = "9999-19-39 29:59:59" // the highest digit at each place
	if len(text) != len(pattern) {
		return time.Time{}, false
	}
	for i := range len(pattern) {
		if c, most := text[i], pattern[i]; c != most && (!isDigit(most) || c < '0' || c > most) {
			return time.Time{}, false
		}
	}
	year, month, day, hour := atoi(text[:4]), atoi(text[5:7]), atoi(text[8:10]), atoi(text[11:13])
	if year == 0 || !isDay(year, month, day) || hour > 23 {
		return time.Time{}, false
	}
	return onDay(year, time.Month(month), day, hour, atoi(text[14:16]), atoi(text[17:]), 0, c.Zone), true
}

// onDay is time.Date, but stays on the day where summer time skips its first hour, as in Chile.
func onDay(year int, month time.Month, day, hour, minute, second, nanosecond int, zone *time.Location) time.Time {
	t := time.Date(year, month, day, hour, minute, second, nanosecond, zone)
	if hour == 0 && t.Day() != day {
		return t.Add(time.Hour)
	}
	return t
}

func isDay(year, month, day int) bool {
	return 1 <= month && month <= 12 && 1 <= day &&
		(day <= 28 || day <= time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
}

// fromNumber tells the kinds of number apart by their length, which leaves no
// doubt from 1973 to 2286.
func (c Calendar) fromNumber(whole, fraction string) (Moment, error) {
	count, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return Moment{}, errNotTime
	}
	calendar := strings.HasPrefix(whole, "19") || strings.HasPrefix(whole, "20")
	switch digits := len(whole); {
	case digits == 5:
		epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
		if c.Epoch1904 {
			epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		part, _ := Plain("0." + fraction)
		t := epoch.AddDate(0, 0, int(count)).Add(time.Duration(math.Round(part*86400e3)) * time.Millisecond)
		moment := certain(onDay(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), c.Zone))
		moment.Zoneless, moment.Serial = part != 0, true
		return moment, nil
	case digits == 8, calendar && (digits == 12 || digits == 14 || digits == 17):
		var parts timeParts
		if !parts.scan(whole[:8] + " " + whole[8:min(digits, 14)]) {
			return Moment{}, errNotTime
		}
		parts.nanosecond = nanoseconds(whole[min(digits, 14):] + fraction)
		return c.fromParts(&parts)
	case digits == 9 || digits == 10:
		moment := certain(time.Unix(count, int64(nanoseconds(fraction))).In(c.Zone))
		moment.HourLike = calendar && digits == 10 && isDay(atoi(whole[:4]), atoi(whole[4:6]), atoi(whole[6:8])) && atoi(whole[8:]) < 24
		return moment, nil
	case digits == 12 || digits == 13:
		return certain(time.UnixMilli(count).In(c.Zone)), nil
	case digits == 16:
		return certain(time.UnixMicro(count).In(c.Zone)), nil
	case digits == 19:
		return certain(time.Unix(0, count).In(c.Zone)), nil
	}
	return Moment{}, errNotTime
}

func nanoseconds(fraction string) int {
	nanos := 0
	for i := range 9 {
		nanos *= 10
		if i < len(fraction) {
			nanos += int(fraction[i] - '0')
		}
	}
	return nanos
}

func (c Calendar) fromParts(p *timeParts) (moment Moment, err error) {
	if p.night && p.hour < 17 {
		return moment, errNight
	}
	zone := c.Zone
	if p.hasOffset {
		zone = time.FixedZone("", p.offset)
	}
	at := func(year, month, day datePart) (time.Time, bool) {
		y := year.value
		if year.digits == 2 { // as spreadsheets and POSIX have it
			y = 1969 + (y+31)%100
		}
		valid := (year.digits == 2 || year.digits == 4) && y > 0 && month.digits <= 2 && day.digits <= 2
		if !valid || !isDay(y, month.value, day.value) {
			return time.Time{}, false
		}
		return onDay(y, time.Month(month.value), day.value, p.hour, p.minute, p.second, p.nanosecond, zone), true
	}
	first, second, third := p.date[0], p.date[1], p.date[2]
	var t time.Time
	var ok bool
	switch {
	case p.dateParts == 0 && p.hasClock:
		return moment, ErrNoDate
	case p.dateParts == 2 && p.month.value != 0 && first.digits == 4:
		t, ok = at(first, p.month, second)
	case p.dateParts == 2 && p.month.value != 0:
		t, ok = at(second, p.month, first)
	case p.dateParts != 3 || p.month.value != 0:
		return moment, errNotTime
	case first.digits == 4 || p.yearFirst:
		t, ok = at(first, second, third)
	default:
		for convention, order := range [...][3]datePart{
			DayFirst: {third, second, first}, MonthFirst: {third, first, second}, YearFirst: {first, second, third},
		} {
			if reading, valid := at(order[0], order[1], order[2]); valid {
				t = reading
				moment.Add(convention, reading)
			}
		}
	}
	if ok {
		moment = certain(t)
	}
	if moment.Possible == 0 {
		return moment, errNoDay
	}
	if name, _ := t.Zone(); p.zoneName != "" && !p.hasOffset && name != p.zoneName {
		return moment, errZone
	}
	moment.Zoneless = p.hasClock && !p.hasOffset
	return moment, nil
}
