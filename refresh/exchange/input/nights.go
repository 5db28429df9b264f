package input

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/spelling"
)

// A table's own id is often its row's, so a column that refers to a resource comes first.
var nightFields = []field{fieldResourceID, fieldID, fieldDate, fieldPrice, fieldUnits, fieldAvailable, fieldRoom, fieldMaxGuests, fieldMinNights}

var nights = &kind[resource.Night]{
	fields: nightFields, build: buildNight,
	dialects: []dialect{{
		signs: signs(""), // what these mean in any calendar
		fills: map[field]words{
			fieldResourceID: newWords("property_id"),
			fieldDate:       newWords("night stay_date calendar_date night_date check_in check_in_date 入住日期 售卖日期 房态日期"),
			fieldPrice:      newWords("nightly_price price_per_night room_price rate room_rate adjusted_price 房价 售价 卖价 每晚价格"),
			fieldAvailable:  newWords("availability bookable 可订 是否可订 可售 是否可售 房态"),
		},
	}},
	lacks: func(l *layout, _ *Options) string {
		switch {
		case !l.has(fieldResourceID) && !l.has(fieldID):
			return "nothing says whose night it is: name a column with Options.Map id=COLUMN"
		case !l.has(fieldDate):
			return "there is no date: name its column with Options.Map date=COLUMN"
		case !l.has(fieldPrice) && !l.has(fieldUnits) && !l.has(fieldAvailable) && !l.has(fieldMaxGuests) && !l.has(fieldMinNights):
			return "there is nothing to set: name a column with Options.Map price=COLUMN (or units, available)"
		}
		return l.lacksSingleDays()
	},
}

var rangeEnds = newWords("end end_date date_end to_date date_to until last_night last_day 结束日期 截止日期")

// lacksSingleDays says why a table of ranges cannot be read: each would set its first day alone.
func (l *layout) lacksSingleDays() string {
	end := slices.IndexFunc(l.others, func(o other) bool { return rangeEnds.has(fold(o.name)) })
	if end < 0 || l.ranks[fieldDate] <= rankMapped {
		return ""
	}
	return fmt.Sprintf("the column %.40q seems to end a range of dates: write a row for each day; if it does not, rename it, or give Options.Map date=COLUMN", l.others[end].name)
}

// Nights reads the nights of calendars, each of them valid.
func Nights(paths []string, options Options) *Reader[resource.Night] {
	return &Reader[resource.Night]{kind: nights, paths: paths, options: options}
}

// NewNightMapper returns a Mapper whose nights are valid.
func NewNightMapper(options Options) (*Mapper[resource.Night], error) {
	return newMapper(nights, options)
}

// chooseOwner keeps one of the two fields that can say whose night it is.
func (l *layout) chooseOwner() {
	if l.has(fieldID) && l.ranks[fieldID] <= rankMapped {
		l.columns[fieldResourceID] = -1
	} else if l.has(fieldResourceID) {
		l.columns[fieldID] = -1
	}
	// A room that is let by itself is the resource, and no type of it.
	if room := l.columns[fieldRoom]; room == l.columns[fieldID] || room == l.columns[fieldResourceID] {
		l.columns[fieldRoom] = -1
	}
}

// owner returns the one that it kept.
func (l *layout) owner() field {
	if l.has(fieldResourceID) {
		return fieldResourceID
	}
	return fieldID
}

func buildNight(r *row) (night resource.Night, err error) {
	owner := r.layout.owner()
	if err := cmp.Or(r.checkNotRounded(owner), r.checkNotRounded(fieldRoom)); err != nil {
		return night, err
	}
	night.ID = SourceID(r.options.Source, r.text(owner))
	night.Room = r.text(fieldRoom)
	var dateErr, priceErr, unitsErr, guestsErr, minimumErr error
	night.Date, dateErr = r.night()
	night.Price, priceErr = r.strictNumber(fieldPrice)
	night.Units, unitsErr = r.units()
	night.MaxGuests, guestsErr = r.wholeNumber(fieldMaxGuests)
	night.MinNights, minimumErr = r.wholeNumber(fieldMinNights)
	if err := cmp.Or(dateErr, priceErr, unitsErr, guestsErr, minimumErr); err != nil {
		return night, err
	}
	// No room holds nobody, so this is a table's way to leave it blank.
	if night.MaxGuests != nil && *night.MaxGuests == 0 {
		night.MaxGuests = nil
	}
	return night, night.Validate()
}

// night reads the day on which a night begins.
func (r *row) night() (date resource.Date, err error) {
	value := r.value(fieldDate)
	if day, err := time.Parse(time.DateOnly, value.Text); err == nil {
		return resource.DateOf(day), nil
	}
	if spelling.IsNothing(value.Text) {
		return date, r.invalid(fieldDate, "is empty: fill it in")
	}
	moment, err := r.calendar.Time(value.Text)
	if err != nil {
		return date, r.invalid(fieldDate, "%.60q %v", value.Text, err)
	}
	t, err := choose(r, fieldDate, value.Text, &moment.Readings)
	if err != nil {
		return date, err
	}
	// Midnight in Beijing is often exported as 16:00 UTC of the day before.
	if hour, minute, _ := t.Clock(); !moment.Zoneless && hour+minute > 0 {
		if r.options.Timezone == "" {
			return date, &doubt{r.invalid(fieldDate, "%.60q is a moment, whose day depends on the place: give Options.Timezone", value.Text)}
		}
		t = t.In(r.calendar.Zone)
	}
	return resource.DateOf(t), nil
}

// units is nil if the row says neither how many are left nor whether any are.
func (r *row) units() (*int32, error) {
	available, stated, err := r.available()
	if err != nil {
		return nil, err
	}
	count, err := r.wholeNumber(fieldUnits)
	switch {
	case err != nil:
		return nil, err
	case stated && !available:
		return new(int32(0)), nil
	case count == nil && stated:
		return new(int32(1)), nil
	}
	return count, nil
}

// wholeNumber is nil for an empty cell.
func (r *row) wholeNumber(f field) (*int32, error) {
	count, err := r.strictNumber(f)
	switch {
	case err != nil || count == nil:
		return nil, err
	case !isCount(*count):
		return nil, r.invalid(f, "%.60q is not a whole number of 0 or more", r.text(f))
	}
	return new(int32(*count)), nil
}
