package input

import (
	"strings"

	"lbs/internal/hours/holiday"
)

var holidayFields = []field{fieldCountry, fieldRegion, fieldDate, fieldType}

var holidays = &kind[holiday.Correction]{
	fields: holidayFields, build: buildHoliday,
	dialects: []dialect{{signs: signs(""), fills: map[field]words{fieldType: newWords("kind day_type")}}},
	lacks: func(l *layout, _ *Options) string {
		if l.has(fieldCountry) && l.has(fieldDate) {
			return l.lacksSingleDays()
		}
		return "a holiday needs the columns country and date"
	},
}

// Holidays reads additions and corrections to the public holidays, each of them valid.
func Holidays(paths []string, options Options) *Reader[holiday.Correction] {
	return &Reader[holiday.Correction]{kind: holidays, paths: paths, options: options}
}

// kindsOfDay is by folded word.
var kindsOfDay = map[string]holiday.Kind{
	"holiday": holiday.DayOff, "off": holiday.DayOff, "休": holiday.DayOff, "放假": holiday.DayOff, "节假日": holiday.DayOff,
	"workday": holiday.Working, "workingday": holiday.Working, "班": holiday.Working, "上班": holiday.Working, "补班": holiday.Working, "工作日": holiday.Working,
	"ordinary": holiday.Ordinary,
}

func buildHoliday(r *row) (day holiday.Correction, err error) {
	date, err := r.night()
	if err != nil {
		return day, err
	}
	day = holiday.Correction{Place: holiday.Country(r.text(fieldCountry)), Date: date.String(), Kind: holiday.DayOff}
	if day.Place == "" {
		return day, r.invalid(fieldCountry, "%.60q is not a code of ISO 3166, such as CN", r.text(fieldCountry))
	}
	if region := strings.ToUpper(r.text(fieldRegion)); region != "" {
		day.Place += "-" + strings.TrimPrefix(region, day.Place+"-")
	}
	if word := r.text(fieldType); word != "" {
		day.Kind = kindsOfDay[fold(word)]
	}
	if day.Kind == "" {
		return day, r.invalid(fieldType, "%.60q is not holiday, workday or ordinary", r.text(fieldType))
	}
	for _, unused := range r.layout.others {
		if said := kindsOfDay[fold(r.values[unused.column].Text)]; said != "" && said != day.Kind {
			return day, r.invalid(fieldType, "seems to be in the column %.40q: name that column type", unused.name)
		}
	}
	return day, day.Validate()
}
