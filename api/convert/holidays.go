package convert

import (
	"lbs/api/lbsv1"
	"lbs/internal/hours/holiday"
)

// Holidays returns the message of an operator's days.
func Holidays(days []holiday.Correction) *lbsv1.Holidays {
	list := new(lbsv1.Holidays)
	for _, day := range days {
		list.Days = append(list.Days, &lbsv1.Holiday{Place: day.Place, Date: day.Date, Kind: string(day.Kind)})
	}
	return list
}
