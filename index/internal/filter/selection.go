package filter

import (
	"math"
	"slices"

	"lbs/index/internal/field"
	"lbs/internal/layout/summary"
)

// Selection finds, by a summary's columns, the members that may match an
// expression. Its zero value is that of one about which columns say nothing.
type Selection struct {
	// Sources are those of the columns, and may repeat.
	Sources []*summary.Source
	Select  func(*summary.View) summary.Set
}

func (a Selection) and(b Selection) Selection {
	switch {
	case a.Select == nil:
		return b
	case b.Select == nil:
		return a
	}
	return a.joined(b, func(left, right summary.Set) summary.Set {
		left.Intersect(&right)
		return left
	})
}

func (a Selection) or(b Selection) Selection {
	if a.Select == nil || b.Select == nil {
		return Selection{}
	}
	return a.joined(b, func(left, right summary.Set) summary.Set {
		left.Unite(&right)
		return left
	})
}

func (a Selection) joined(b Selection, join func(left, right summary.Set) summary.Set) Selection {
	left, right := a.Select, b.Select
	return Selection{slices.Concat(a.Sources, b.Sources), func(v *summary.View) summary.Set { return join(left(v), right(v)) }}
}

// maxSelectionSteps in one district are a millisecond or two. The rest of a dear
// filter is left to the records, between which a search can pause or be stopped.
const maxSelectionSteps = 64 << 10

// selectionOf returns that of a comparison. test is what it asks of a text, if the field holds one.
func selectionOf(f *field.Field, operator string, value literal, test predicate) Selection {
	source := f.Source()
	if source == nil {
		return Selection{}
	}
	low, high, byKey := keysOf(f, operator, value)
	return Selection{[]*summary.Source{source}, func(v *summary.View) summary.Set {
		column := v.Column(source)
		switch {
		case column == nil || v.Steps > maxSelectionSteps:
			return v.OnSale
		case byKey:
			return column.Between(low, high)
		}
		v.Steps += column.Len()
		return column.Where(func(value int) bool { return test(column.Text(value), &v.Steps) })
	}}
}

// keysOf returns the keys of the values that can pass a comparison, or false if only their texts can tell.
func keysOf(f *field.Field, operator string, value literal) (low, high uint32, ok bool) {
	switch {
	case value.anything || value.isWildcard(operator):
		return 0, math.MaxUint32, true
	case f.Kind == field.Number || f.Kind == field.Attribute && value.isNumber && operator != has:
		low = field.NumberKey(value.number.value)
		high = low
		if operators[operator]&below != 0 {
			low = 0
		}
		if operators[operator]&above != 0 {
			high = field.NumberKey(math.Inf(1))
		}
		return low, high, true
	case f.Kind == field.Tags || operator == "=":
		key := f.TextKey(value.text, new(int))
		return key, key, true
	}
	return 0, 0, false
}
