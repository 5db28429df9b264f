package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"lbs/grid"
	"lbs/grid/geometry"
	"lbs/index/resource"
	"lbs/refresh/exchange/input/internal/spelling"
)

var resourceFields = func() (all []field) {
	for _, s := range storedFields {
		all = append(all, s.field)
	}
	return append(all, fieldPosition, fieldHours, fieldClosed)
}()

var resources = &kind[resource.Resource]{
	fields: resourceFields, dialects: resourceDialects, keepsRest: true, build: buildResource,
	lacks: func(l *layout, options *Options) string {
		switch {
		case l.hasPosition(), l.has(fieldArea) && l.rivalPositions == "", options.Merge && l.has(fieldID):
			return ""
		case l.rivalPositions != "":
			return "there are several positions, " + l.rivalPositions + ": choose with Options.Map lat=COLUMN,lon=COLUMN"
		case options.Merge:
			return "there is no id: name its column with Options.Map id=COLUMN"
		}
		return noPosition
	},
}

const noPosition = "there is no position: name its columns with Options.Map lat=COLUMN Options.Map lon=COLUMN, or Options.Map position=COLUMN"

func buildResource(r *row) (res resource.Resource, err error) {
	if res.Area, err = r.area(); err != nil {
		return res, err
	}
	var placed bool
	res.Position, placed, err = r.ownPosition()
	switch {
	case err != nil:
		return res, err
	case !placed && r.options.Merge && r.text(fieldID) != "":
		r.notes.Unplaced = true
	case !placed && res.Area != nil:
		res.Position = r.centroid()
	case !placed && r.layout.hasOnlyArea():
		return res, fmt.Errorf("%s; the columns are %s", noPosition, listNames(r.layout.names))
	case !placed:
		return res, resource.Invalid("position", "the coordinates are empty: fill in lat and lon")
	case res.Position == (grid.Point{}):
		r.warn("the position 0, 0 is in the Atlantic, and often stands for none", "")
	}
	res.Name = r.name()
	if r.isTotal(&res) {
		return res, errors.New("the row is a total of those above it, and not a place: delete it")
	}
	if err := r.identify(&res); err != nil {
		return res, err
	}
	if !placed && res.Area != nil && !res.Area.Contains(res.Position) {
		res.Position = res.Area.PointInside()
	}
	r.readAttributes(&res)
	r.readCategory(&res)
	if err := cmp.Or(r.readPlainFields(&res), r.readReach(&res), r.readAvailability(&res)); err != nil {
		return res, err
	}
	if res.Rating != nil && *res.Rating > cmp.Or(r.options.RatingMax, defaultRatingMax) {
		r.warn("a rating is above the top of the scale that ranking assumes: give the top with Options.RatingMax", r.text(fieldRating))
	}
	r.readHours(&res)
	r.checkDatumByCategory(&res)
	return res, res.Validate()
}

const defaultRatingMax = 5

var totalWords = newWords("total totals grand_total sum 合计 总计 合計 총계 gesamt summe итого")

// isTotal spots the last row of a spreadsheet, whose sums can pass for a
// position. The word alone is not enough: Total also sells petrol.
func (r *row) isTotal(res *resource.Resource) bool {
	const tolerance = 0.01 // a sum may be rounded, or the rows shifted from their datum
	above := r.latitudes
	r.latitudes += res.Position.Lat()
	return above != 0 && math.Abs(res.Position.Lat()-above) < tolerance && r.report.Rows > 1 &&
		(totalWords.has(fold(res.Name)) || totalWords.has(fold(r.text(fieldID))))
}

// name is empty if a column such as "restaurant" only says whether there is one.
func (r *row) name() string {
	name := r.text(fieldName)
	if isHint(r.layout.ranks[fieldName]) {
		if _, yesOrNo := spelling.Bool(name); yesOrNo {
			return ""
		}
	}
	return name
}

// identify gives a resource its id, and notes what a store may know it by instead.
func (r *row) identify(res *resource.Resource) error {
	if !r.notes.Unplaced {
		r.notes.Former = r.former(res)
	}
	res.ID = r.text(fieldID)
	switch {
	case res.ID == "" && r.stream && r.notes.Former != nil:
		res.ID = resource.DeriveID(r.notes.Former.Name, r.notes.Former.Position)
	case res.ID == "":
		res.ID = resource.DeriveID(res.Name, res.Position)
		r.notes.MadeUpID = true
	}
	res.ID = SourceID(r.options.Source, res.ID)
	return r.checkNotRounded(fieldID)
}

func setAttribute(res *resource.Resource, name, value string) {
	if res.Attributes == nil {
		res.Attributes = map[string]string{}
	}
	res.Attributes[name] = value
}

func (r *row) readAttributes(res *resource.Resource) {
	for _, other := range r.layout.others {
		if text := r.tidy(r.values[other.column].Text); text != "" && (other.mapped || !r.isOfArea(other.column)) {
			setAttribute(res, other.name, text)
		}
	}
	// Many a column of that name holds square metres, or the name of a district.
	if text := r.text(fieldArea); text != "" && !r.isOfArea(r.layout.columns[fieldArea]) {
		setAttribute(res, r.column(fieldArea), text)
	}
	if address, _ := cutAddress(r.text(fieldPosition)); address != "" && !geometry.IsWKT(r.text(fieldPosition)) {
		setAttribute(res, r.column(fieldPosition), address)
	}
	text := r.text(fieldAttributes)
	if text == "" {
		return
	}
	var members map[string]json.RawMessage
	if json.Unmarshal([]byte(text), &members) != nil {
		setAttribute(res, r.column(fieldAttributes), text)
		return
	}
	for name, member := range members {
		if value, ok := jsonText(member); ok {
			setAttribute(res, name, value)
		}
	}
}

// jsonText returns a string's text, and any other value but null as JSON.
func jsonText(value json.RawMessage) (text string, ok bool) {
	// Most strings have nothing to decode, and decoding them would be a tenth of the time to read a file.
	if bytes.HasPrefix(value, []byte(`"`)) && !bytes.Contains(value, []byte(`\`)) && utf8.Valid(value) {
		return string(value[1 : len(value)-1]), true
	}
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	return text, string(value) != "null"
}

func readTags(text string) (tags []string) {
	var items []json.RawMessage
	if !strings.HasPrefix(text, "[") || json.Unmarshal([]byte(text), &items) != nil {
		return spelling.List(text)
	}
	for _, item := range items {
		if tag, ok := jsonText(item); ok {
			tags = append(tags, tag)
		}
	}
	return tags
}

// readPlainFields reads by their types the fields that have no rules of their own.
func (r *row) readPlainFields(res *resource.Resource) (err error) {
	for _, s := range storedFields {
		if s.field == fieldID || s.field == fieldName || s.field == fieldCategory || s.field == fieldReach || r.text(s.field) == "" {
			continue
		}
		switch value := s.In(res).(type) {
		case *string:
			*value = r.text(s.field)
		case *[]string:
			*value = readTags(r.text(s.field))
		case **float64:
			*value, err = r.amount(s.field, res)
		case *int32:
			*value, err = r.count(s.field, res)
		case *time.Time:
			*value, err = r.optionalTime(s.field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// amount keeps text that is no amount as an attribute.
func (r *row) amount(f field, res *resource.Resource) (*float64, error) {
	number, err := r.number(f)
	// A column that is only guessed at must not stop the import.
	unfit := number != nil && isHint(r.layout.ranks[f]) && (*number < 0 || f == fieldRatingCount && !isCount(*number))
	if unfit || errors.Is(err, errNotNumber) {
		r.warn("a "+f.String()+" that is not a number is kept as an attribute", r.text(f))
		setAttribute(res, r.column(f), r.text(f))
		return nil, nil
	}
	return number, err
}

func (r *row) count(f field, res *resource.Resource) (int32, error) {
	number, err := r.amount(f, res)
	switch {
	case number == nil || err != nil:
		return 0, err
	case !isCount(*number):
		return 0, r.invalid(f, "%.60q is not a whole number from 0 to %d", r.text(f), math.MaxInt32)
	}
	if f == fieldRatingCount {
		r.notes.StatesRatingCount = true
	}
	return int32(*number), nil
}

func isCount(number float64) bool {
	return number == math.Trunc(number) && 0 <= number && number <= math.MaxInt32
}

// optionalTime takes 0 for none, as databases often do.
func (r *row) optionalTime(f field) (time.Time, error) {
	if r.text(f) == "0" {
		return time.Time{}, nil
	}
	t, err := r.moment(f, r.value(f))
	return t.UTC(), err
}

// available reports whether the row says yes or no at all, as stated.
func (r *row) available() (available, stated bool, err error) {
	text := r.text(fieldAvailable)
	if text == "" {
		return false, false, nil
	}
	available, stated = spelling.Bool(text)
	if !stated && !spelling.IsNothing(text) {
		err = r.invalid(fieldAvailable, "%.60q is neither true nor false", text)
	}
	return available, stated, err
}

func (r *row) readAvailability(res *resource.Resource) error {
	available, stated, err := r.available()
	if err != nil {
		return err
	}
	res.Unavailable = stated && !available
	// An empty cell means available, except to a merge, where it changes nothing.
	r.notes.StatesAvailability = stated || r.layout.has(fieldAvailable) && !r.options.Merge
	if r.hasClosed() {
		res.Unavailable = true
		r.warn("a place that has closed is kept, but is not on sale", res.Name)
	}
	return nil
}

// closure is a date, even one that no calendar has, or a status such as Google's CLOSED_PERMANENTLY.
var closure = regexp.MustCompile(`(?i)closed|^\d+[-/.]\d+[-/.]\d|^\d{5}`)

func (r *row) hasClosed() bool {
	text := r.text(fieldClosed)
	if spelling.IsNothing(text) {
		return false
	}
	if yes, stated := spelling.Bool(text); stated {
		return yes
	}
	_, err := r.calendar.Time(text)
	return err == nil || closure.MatchString(text)
}
