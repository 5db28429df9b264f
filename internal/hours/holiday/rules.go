package holiday

import (
	"time"

	"github.com/rickar/cal/v2"
)

// daysByRules counts both a holiday and the weekday that is given in its place.
func daysByRules(rules []*cal.Holiday) func(year int) dates {
	return func(year int) dates {
		days := dates{}
		for _, rule := range rules {
			// The day in place of a holiday may lie across New Year.
			for _, of := range [...]int{year - 1, year, year + 1} {
				actual, observed := rule.Calc(of)
				if !actual.IsZero() {
					days[actual.Format(time.DateOnly)] = DayOff
					days[observed.Format(time.DateOnly)] = DayOff
				}
			}
		}
		return days
	}
}
