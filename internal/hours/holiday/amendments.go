package holiday

import (
	"slices"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/aa"
	"github.com/rickar/cal/v2/nz"
)

var orthodoxEaster = &cal.Holiday{Func: cal.CalcEasterOffset, Julian: true}

// missingIn has, by country, the holidays that the library lacks. Being for business
// calendars, it often leaves out those on a Sunday, when a restaurant is open.
var missingIn = map[string][]*cal.Holiday{
	"BG": {orthodoxEaster},
	"CH": {aa.Easter, aa.Pentecost},
	// Danish shops close by law on Christmas Eve.
	"DK": {aa.Easter, aa.Pentecost, on(time.December, 24)},
	"GR": {orthodoxEaster},
	"HU": {aa.Easter, aa.Pentecost},
	"IT": {aa.Easter},
	"LT": {aa.Easter},
	"NO": {aa.Easter, aa.Pentecost},
	"NZ": {nz.Matariki},
	"PL": {aa.Easter, aa.Pentecost},
	"RU": {on(time.January, 2), on(time.January, 3), on(time.January, 4), on(time.January, 5), on(time.January, 6), on(time.January, 8)},
}

// LacksLunarDays reports whether a country has holidays that follow the moon, which the built-in table lacks.
func LacksLunarDays(country string) bool {
	return slices.Contains([]string{"BJ", "ID", "KE", "MW", "TH"}, country)
}

// These take the place of the library's national lists. Its Swiss one has days
// that few cantons keep, and its Mexican one lacks the move to Mondays.
var (
	swissHolidays = []*cal.Holiday{
		aa.NewYear, aa.GoodFriday, aa.EasterMonday, aa.AscensionDay, aa.PentecostMonday, on(time.August, 1), aa.ChristmasDay, aa.ChristmasDay2,
	}
	mexicanHolidays = []*cal.Holiday{
		aa.NewYear, nthMonday(time.February, 1), nthMonday(time.March, 3), aa.WorkersDay, on(time.September, 16), nthMonday(time.November, 3), aa.ChristmasDay,
	}
)

func on(month time.Month, day int) *cal.Holiday {
	return &cal.Holiday{Func: cal.CalcDayOfMonth, Month: month, Day: day}
}

func nthMonday(month time.Month, nth int) *cal.Holiday {
	return &cal.Holiday{Func: cal.CalcWeekdayOffset, Month: month, Weekday: time.Monday, Offset: nth}
}
