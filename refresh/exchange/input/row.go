package input

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/format"
	"lbs/refresh/exchange/input/internal/spelling"
)

// row reads the fields of the current record.
type row struct {
	line   int
	values []format.Value
	layout *layout

	options     Options
	calendar    spelling.Calendar
	conventions *conventions
	eventTypes  map[string]event.Type // given by the options
	report      *Report
	latitudes   float64 // the sum of the rows' so far: see isTotal
	notes       Notes
	areaColumn  int // the one that gave the row its area, or -1

	lookAhead func(settled func() bool) // nil if there is no file to look in
	stream    bool                      // no store can be asked which id a record has had
	scouting  bool                      // this is the look ahead
}

func (r *row) value(f field) format.Value {
	if !r.layout.has(f) {
		return format.Value{}
	}
	return r.values[r.layout.columns[f]]
}

func (r *row) text(f field) string { return r.tidy(r.value(f).Text) }

// tidy trims text, except in a record with attributes of its own: that is the
// shape of an export, which must come back exactly.
func (r *row) tidy(text string) string {
	if text == "" || r.layout.has(fieldAttributes) {
		return text
	}
	return strings.TrimSpace(text)
}

func (r *row) column(f field) string { return r.layout.names[r.layout.columns[f]] }

// invalid names the field, and the column if that is called something else.
func (r *row) invalid(f field, reason string, args ...any) error {
	if r.layout.has(f) && fold(r.column(f)) != fold(f.String()) {
		return resource.Invalid(f.String(), "in column %.40q, "+reason, append([]any{r.column(f)}, args...)...)
	}
	return resource.Invalid(f.String(), reason, args...)
}

func (r *row) warn(message, example string) { r.report.warn(r.line, message, example) }

const bothMarks = 1<<spelling.DecimalPoint | 1<<spelling.DecimalComma

var errNotNumber = errors.New("not a number")

// number returns nil for an empty field, and errNotNumber for text such as $$$.
func (r *row) number(f field) (*float64, error) {
	value := r.value(f)
	if spelling.IsNothing(value.Text) {
		return nil, nil
	}
	if value.Kind == format.Number {
		if number, ok := spelling.Plain(value.Text); ok {
			return &number, nil
		}
	}
	readings := spelling.Number(spelling.WithoutUnit(value.Text))
	if readings.Possible == 0 {
		return nil, errNotNumber
	}
	if (f == fieldRatingCount || f == fieldUnits) && readings.Possible == bothMarks {
		point, comma := readings.Under[spelling.DecimalPoint], readings.Under[spelling.DecimalComma]
		if small := min(point, comma); small > 0 && small != math.Trunc(small) { // nobody has 1.234 reviews or rooms
			return new(max(point, comma)), nil
		}
	}
	number, err := choose(r, f, value.Text, &readings)
	return &number, err
}

// moment reads the text of a field as a time. It is zero if the field is empty.
func (r *row) moment(f field, value format.Value) (time.Time, error) {
	text := value.Text
	if spelling.IsNothing(text) {
		return time.Time{}, nil
	}
	if value.Kind == format.Number && strings.ContainsAny(text, "eE") {
		number, _ := spelling.Plain(text)
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	moment, err := r.calendar.Time(text)
	if err != nil {
		return time.Time{}, r.invalid(f, "%.60q %v", text, err)
	}
	if moment.Zoneless && r.options.Timezone == "" {
		r.warn("times without a zone are read as UTC: give Options.Timezone if they are local", text)
	}
	if moment.Serial && value.Kind != format.Number {
		r.warn("a time of five digits is read as a spreadsheet's count of days", text)
	}
	if moment.HourLike {
		r.warn("a time of ten digits is read as Unix seconds: if it is a date and an hour, add the minutes", text)
	}
	return choose(r, f, text, &moment.Readings)
}

var scientific = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d\d$`)

// checkNotRounded refuses what a spreadsheet makes of a long id, 1.23457E+17, which many ids may share.
func (r *row) checkNotRounded(f field) error {
	id := r.value(f)
	if text := id.Text; id.Rounded || len(text) > 4 && text[len(text)-3] == '+' && scientific.MatchString(text) {
		return r.invalid(f, "%q has lost its last digits, as a spreadsheet has rounded it: export the file again with that column formatted as text", text)
	}
	return nil
}

// checkCells refuses a row in which a field's cell was never calculated, or a cell that is kept is not UTF-8.
func (r *row) checkCells(keepsRest bool) error {
	const advice = "holds a formula with no stored value: open the workbook in a spreadsheet program, and save it again"
	for column, value := range r.values {
		if value.Kind != format.Formula && value.Kind != format.Garbled {
			continue
		}
		f := slices.Index(r.layout.columns[:], column)
		switch {
		case value.Kind == format.Formula && f >= 0:
			return r.invalid(field(f), advice)
		case value.Kind == format.Formula:
			r.warn("a cell is left out, since it "+advice, r.layout.names[column])
		case f >= 0:
			return r.invalid(field(f), "is not UTF-8")
		case keepsRest:
			return resource.Invalid("attributes", "the column %.40q is not UTF-8", r.layout.names[column])
		}
	}
	return nil
}
