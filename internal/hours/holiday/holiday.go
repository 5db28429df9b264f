// Package holiday knows the public holidays of countries and their regions,
// and the weekend days on which China works to make up for a long holiday.
//
//	calendar := holiday.BuiltIn().Of("DE", "BY")
//	closed := calendar.On(date) == holiday.DayOff
//
// Everything here is safe for concurrent use.
package holiday

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lbs/index/resource"
)

// Kind is what a date is to those who work.
type Kind string

// The kinds of date.
const (
	Ordinary Kind = "ordinary"
	DayOff   Kind = "holiday"
	// Working is a day of work, even at the weekend.
	Working Kind = "workday"
)

// Correction says what a date is, whatever the built-in table says.
type Correction struct {
	// Place is a country or a region of ISO 3166, such as "KR" or "DE-BY".
	Place string `json:"place"`
	// Date is such as "2027-02-06".
	Date string `json:"date"`
	Kind Kind   `json:"kind"`
}

var placeCode = regexp.MustCompile(`^[A-Z]{2}(-[A-Z0-9]{1,3})?$`)

// Validate returns a *resource.FieldError for the first fault.
func (c Correction) Validate() error {
	if !placeCode.MatchString(c.Place) {
		return resource.Invalid("place", "%.40q is not a code of ISO 3166, such as KR or DE-BY", c.Place)
	}
	if _, err := time.Parse(time.DateOnly, c.Date); err != nil {
		return resource.Invalid("date", "%.40q is not a date such as 2027-02-06", c.Date)
	}
	if !slices.Contains([]Kind{DayOff, Working, Ordinary}, c.Kind) {
		return resource.Invalid("kind", "%.40q is not %s, %s or %s", c.Kind, DayOff, Working, Ordinary)
	}
	return nil
}

// Table is the calendars of all countries and regions.
type Table struct {
	// Corrections are those that it was made with.
	Corrections []Correction
	calendars   map[place]*Calendar
}

type place struct{ country, region string }

func placeOf(code string) place {
	country, region, _ := strings.Cut(code, "-")
	return place{country, region}
}

// BuiltIn returns the table with no corrections.
var BuiltIn = sync.OnceValue(func() *Table { return NewTable(nil) })

// NewTable returns the built-in calendars with corrections. A country's
// corrections hold in its regions too, unless they have their own for the date.
func NewTable(corrections []Correction) *Table {
	t := &Table{Corrections: corrections, calendars: map[place]*Calendar{{country: china}: {days: chineseDays}}}
	for code, rules := range rulesOf {
		p := placeOf(code)
		t.calendars[p] = &Calendar{days: daysByRules(slices.Concat(rules, missingIn[p.country]))}
	}
	corrected := map[place][]Correction{}
	for _, c := range corrections {
		p := placeOf(c.Place)
		corrected[p] = append(corrected[p], c)
		if t.calendars[p] == nil {
			t.calendars[p] = &Calendar{days: t.Of(p.country, "").days}
		}
	}
	for p, calendar := range t.calendars {
		calendar.corrections = append(calendar.corrections, corrected[place{country: p.country}]...)
		if p.region != "" {
			calendar.corrections = append(calendar.corrections, corrected[p]...)
		}
	}
	return t
}

// unknown is the calendar of a country that the table lacks.
var unknown = &Calendar{days: daysByRules(nil)}

// Of returns a region's calendar, or else its country's, or else one with no holidays.
func (t *Table) Of(country, region string) *Calendar {
	if calendar := t.calendars[place{country, region}]; calendar != nil {
		return calendar
	}
	if calendar := t.calendars[place{country: country}]; calendar != nil {
		return calendar
	}
	return unknown
}

// Knows reports whether the table has a country's holidays, or with a region, that region's own.
func (t *Table) Knows(country, region string) bool { return t.calendars[place{country, region}] != nil }

// HasRegions reports whether the table's holidays differ within a country.
func (t *Table) HasRegions(country string) bool {
	for p := range t.calendars {
		if p.country == country && p.region != "" {
			return true
		}
	}
	return false
}

// Calendar is the holidays of one country or region.
type Calendar struct {
	days        func(year int) dates
	corrections []Correction
	// recent holds a few years, each at its number modulo their count.
	recent [4]atomic.Pointer[year]
}

// dates holds those that are not ordinary, as time.DateOnly writes them.
type dates map[string]Kind

type year struct {
	number int
	dates  dates
}

// On returns the kind of a date.
func (c *Calendar) On(date time.Time) Kind {
	if kind, listed := c.in(date.Year())[date.Format(time.DateOnly)]; listed {
		return kind
	}
	return Ordinary
}

func (c *Calendar) in(number int) dates {
	slot := &c.recent[uint(number)%uint(len(c.recent))]
	known := slot.Load()
	if known == nil || known.number != number {
		known = &year{number, c.days(number)}
		for _, correction := range c.corrections {
			known.dates[correction.Date] = correction.Kind
		}
		slot.Store(known)
	}
	return known.dates
}
