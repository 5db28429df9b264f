// Package field names the parts of a resource that a query can filter, order,
// group and count by, and says when two of their values are the same.
package field

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lbs/internal/base/fold"
	"lbs/internal/layout/record"
)

// Kind is what a field holds.
type Kind int8

// The kinds of field.
const (
	Number Kind = iota
	// Text is compared without regard to case, and ID exactly.
	Text
	ID
	// Attribute is text that is a number if it reads as one.
	Attribute
	Tags
)

// Field is a part of every resource.
type Field struct {
	Name string
	Kind Kind

	number func(record.Record) float64
	text   func(record.Record) []byte
}

// The fields that the search knows by name.
const (
	Price    = "price"
	Rating   = "rating"
	Category = "category"
)

// AttributePrefix starts the name of an attribute's field.
const AttributePrefix = "attributes."

// fromTable reports false for a field that queries cannot use, such as a time.
func fromTable(stored *record.Field) (Field, bool) {
	f := Field{Name: stored.Name, number: stored.Number(), text: stored.Text()}
	switch {
	case f.Name == "id":
		f.Kind = ID
	case f.Name == "tags":
		f.Kind = Tags
	case f.text != nil:
		f.Kind = Text
	}
	return f, f.Kind != Number || f.number != nil
}

// Parse returns the field with a name.
func Parse(name string) (Field, error) {
	if stored := record.Named(name); stored != nil {
		if f, usable := fromTable(stored); usable {
			return f, nil
		}
	}
	if attribute, ok := strings.CutPrefix(name, AttributePrefix); ok {
		if strings.HasPrefix(attribute, `"`) && strings.HasSuffix(attribute, `"`) {
			return Field{}, fmt.Errorf("%.60s has quotes, which only a filter needs; leave them out", name)
		}
		read := func(r record.Record) []byte { return r.Attribute(attribute) }
		return Field{Name: name, Kind: Attribute, text: read}, nil
	}
	switch name {
	case "lat", "lon", "lng", "latitude", "longitude":
		return Field{}, fmt.Errorf("there is no field %s; choose an area with bbox or polygon", name)
	case "distance", "distance_m":
		return Field{}, fmt.Errorf("there is no field %s; limit the distance with radius_m and min_distance_m, or sort by NEAREST", name)
	}
	usable := record.Names(func(stored *record.Field) bool {
		_, usable := fromTable(stored)
		return usable
	})
	return Field{}, fmt.Errorf("there is no field %.60s; use %s or attributes.%.60[1]s", name, usable)
}

// Text returns the value of a field that holds one text, or nil if it is absent.
func (f *Field) Text(r record.Record) []byte {
	if f.text == nil {
		return nil
	}
	return f.text(r)
}

// Number returns the field's value, or NaN if it is absent or not a number.
func (f *Field) Number(r record.Record) float64 {
	switch f.Kind {
	case Number:
		return f.number(r)
	case Attribute:
		return record.ParseNumber(f.text(r))
	}
	return math.NaN()
}

// AppendValue appends the value of a field that holds one, as text. An absent value is empty.
func (f *Field) AppendValue(dst []byte, r record.Record) []byte {
	if f.Kind != Number {
		return append(dst, f.text(r)...)
	}
	if number := f.number(r); !math.IsNaN(number) {
		return appendNumber(dst, number)
	}
	return dst
}

// AppendKey appends bytes that are the same just for the values that = finds equal. It adds its work to steps.
func (f *Field) AppendKey(dst, value []byte, steps *int) []byte {
	switch f.Kind {
	case Number, ID:
		return append(dst, value...)
	case Attribute:
		if number := record.ParseNumber(value); !math.IsNaN(number) {
			return appendExactly(dst, number, value)
		}
	}
	return fold.AppendCounting(dst, value, steps)
}

// CompareSpellings of one value puts the shortest first, and of those the one in lower case.
func CompareSpellings(a, b []byte) int { return cmp.Or(len(a)-len(b), bytes.Compare(b, a)) }

func appendNumber(dst []byte, number float64) []byte {
	// Adding zero turns -0 into 0.
	return strconv.AppendFloat(dst, number+0, 'f', -1, 64)
}

// appendExactly appends a number, with all the digits of an integer that is too long for a float.
func appendExactly(dst []byte, number float64, text []byte) []byte {
	const exactFloats = 1 << 53
	if math.Abs(number) < exactFloats || bytes.ContainsAny(text, ".eE") {
		return appendNumber(dst, number)
	}
	if number < 0 {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(text, "+-0")...)
}
