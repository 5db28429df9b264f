package holiday

import (
	"fmt"
	"time"

	"github.com/6tail/lunar-go/HolidayUtil"
)

const china = "CN"

// chineseDays is from a list, since the State Council fixes each year's days late in the year before.
func chineseDays(year int) dates {
	days := dates{}
	for item := HolidayUtil.GetHolidaysByYear(year).Front(); item != nil; item = item.Next() {
		listed := item.Value.(*HolidayUtil.Holiday)
		days[listed.GetDay()] = DayOff
		if listed.IsWork() {
			days[listed.GetDay()] = Working
		}
	}
	return days
}

// notice is how long before China's list ends that Warnings speaks. The next year's days are out by then.
const notice = 45 * 24 * time.Hour

// Warnings is empty unless China's days, which follow no rule, are about to run out or have done so.
func (t *Table) Warnings(now time.Time) []string {
	year := now.Add(notice).Year()
	nationalDay := time.Date(year, time.October, 1, 0, 0, 0, 0, time.UTC)
	if t.Of(china, "").On(nationalDay) == DayOff {
		return nil
	}
	return []string{fmt.Sprintf("China's public holidays of %d are not known: add them with lbs settings --holidays, or upgrade lbs", year)}
}
