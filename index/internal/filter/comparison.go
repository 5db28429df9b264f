package filter

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	expr "google.golang.org/genproto/googleapis/api/expr/v1alpha1"

	"lbs/index/internal/field"
	"lbs/internal/base/fold"
	"lbs/internal/layout/record"
)

// outcomes is the results of a comparison that an operator accepts. A value
// that is absent has no result, so it fails every comparison.
type outcomes uint8

const (
	below outcomes = 1 << iota
	equal
	above
)

const has = ":"

var operators = map[string]outcomes{
	"<": below, "<=": below | equal, "=": equal, has: equal, "!=": below | above, ">=": equal | above, ">": above,
}

// outcomeOf compares two numbers. It is 0 if either is NaN.
func outcomeOf(a, b float64) outcomes {
	switch {
	case a < b:
		return below
	case a > b:
		return above
	case a == b:
		return equal
	}
	return 0
}

func (o outcomes) numbers(a, b float64) bool { return o&outcomeOf(a, b) != 0 }

// literal is the right side of a comparison.
type literal struct {
	text     []byte
	number   number
	isNumber bool
	// anything matches every value, even an empty one.
	anything bool
}

func (s source) parseLiteral(e *expr.Expr) (literal, error) {
	if e.GetCallExpr() != nil {
		return literal{}, errors.New("the right side of a comparison must be one number or one text")
	}
	switch constant := e.GetConstExpr().GetConstantKind().(type) {
	case *expr.Constant_Int64Value:
		digits := wholeDigits(strconv.FormatInt(constant.Int64Value, 10))
		return literal{text: s.spelling(e), number: number{float64(constant.Int64Value), digits}, isNumber: true}, nil
	case *expr.Constant_DoubleValue:
		return literal{text: s.spelling(e), number: number{value: constant.DoubleValue}, isNumber: true}, nil
	}
	text, _ := path(e)
	return literal{text: []byte(text)}, nil
}

func (l literal) isWildcard(operator string) bool { return operator == has && string(l.text) == "*" }

// restriction compiles a field, an operator, and a value or a list of values.
func (s source) restriction(operator string, left, right *expr.Expr) (Compiled, error) {
	name, isName := path(left)
	if !isName {
		return Compiled{}, errors.New("the left side of a comparison must be a field, such as price")
	}
	if list := right.GetCallExpr(); list.GetFunction() == listFunction {
		return s.inList(name, operator, list.GetArgs())
	}
	value, err := s.parseLiteral(right)
	if err != nil {
		return Compiled{}, err
	}
	if name == "attributes" && operator == has {
		name, value = field.AttributePrefix+string(value.text), literal{anything: true}
	}
	f, err := field.Parse(name)
	if err != nil {
		return Compiled{}, err
	}
	if other, isName := path(right); isName && f.Kind != field.Number && meansField(operator, other) {
		return Compiled{}, fmt.Errorf("%s cannot be compared with the field %.60s, only with a value; if that word is the value, put it in quotes", name, other)
	}
	return comparison(&f, operator, value)
}

// meansField tells a field on the right of a comparison from a word of text. In tags:price it is a word.
func meansField(operator, word string) bool {
	if strings.HasPrefix(word, field.AttributePrefix) || word == "distance_m" {
		return true
	}
	return strings.ContainsAny(operator, "<>") && (record.Named(word) != nil || word == "distance" || word == "stay_price")
}

// What one comparison costs, in steps of work.
const (
	numberSteps = 1
	textSteps   = 2
)

func comparison(f *field.Field, operator string, value literal) (Compiled, error) {
	switch f.Kind {
	case field.Number:
		return compareNumber(f, operator, value)
	case field.Attribute:
		return compareAttribute(f, operator, value), nil
	case field.Tags:
		if operator != has {
			return Compiled{}, errors.New("tags is a list: write tags:wifi, or NOT tags:wifi")
		}
		return Compiled{Filter: hasTag(value), Selection: selectionOf(f, operator, value, nil), Steps: textSteps}, nil
	}
	if f.Kind == field.ID && operator == "=" {
		return withIDs([]string{string(value.text)}), nil
	}
	if f.Kind != field.ID && !value.isWildcard(operator) && bytes.HasSuffix(value.text, []byte("*")) {
		return Compiled{}, fmt.Errorf(`there are no wildcards: write %s:"text" to find text within it`, f.Name)
	}
	value.isNumber = false
	test := textTest(operator, value, sameness(f))
	compiled := Compiled{Filter: func(r record.Record, steps *int) bool { return test(f.Text(r), steps) }, Steps: textSteps}
	// A column lacks the resources that have no such text, which here count as having an empty one.
	if !test(nil, new(int)) {
		compiled.Selection = selectionOf(f, operator, value, test)
	}
	return compiled, nil
}

func compareNumber(f *field.Field, operator string, value literal) (Compiled, error) {
	accepted, number := operators[operator], value.number.value
	compiled := Compiled{Selection: selectionOf(f, operator, value, nil), Steps: numberSteps}
	switch {
	case value.isWildcard(operator):
		compiled.Filter = func(r record.Record, _ *int) bool { return !math.IsNaN(f.Number(r)) }
	case value.isNumber:
		compiled.Filter = func(r record.Record, _ *int) bool { return accepted.numbers(f.Number(r), number) }
	default:
		return Compiled{}, fmt.Errorf("%s is a number, and %q is not", f.Name, value.text)
	}
	return compiled, nil
}

func compareAttribute(f *field.Field, operator string, value literal) Compiled {
	test := textTest(operator, value, sameText)
	matches := func(r record.Record, steps *int) bool {
		text := f.Text(r)
		return text != nil && test(text, steps)
	}
	return Compiled{Filter: matches, Selection: selectionOf(f, operator, value, test), Steps: textSteps}
}

func hasTag(value literal) Filter {
	if value.isWildcard(has) {
		return func(r record.Record, _ *int) bool { return r.AnyTag(func([]byte) bool { return true }) }
	}
	isWanted := sameWord(value.text)
	return func(r record.Record, steps *int) bool {
		return r.AnyTag(func(tag []byte) bool { return isWanted(tag, steps) })
	}
}

// predicate is a Filter for one text.
type predicate func(text []byte, steps *int) bool

// textTest compares stored text with a literal: as numbers if that is one.
// same makes the test of what counts as equal to the literal.
func textTest(operator string, value literal, same func([]byte) predicate) predicate {
	accepted := operators[operator]
	switch {
	case value.anything:
		return func([]byte, *int) bool { return true }
	case value.isWildcard(operator):
		return func(text []byte, _ *int) bool { return len(text) > 0 }
	case operator == has:
		return containing(value.text)
	case value.isNumber:
		return func(text []byte, _ *int) bool { return accepted&value.number.compare(text) != 0 }
	}
	isEqual := same(value.text)
	return func(text []byte, steps *int) bool {
		if isEqual(text, steps) {
			return accepted&equal != 0
		}
		return accepted.numbers(float64(bytes.Compare(text, value.text)), 0)
	}
}

// sameness says when a text field equals a literal.
func sameness(f *field.Field) func([]byte) predicate {
	switch {
	case f.Kind == field.ID:
		return sameBytes
	case f.Name == field.Category:
		return sameWord
	}
	return sameText
}

func sameBytes(wanted []byte) predicate {
	return func(text []byte, _ *int) bool { return bytes.Equal(text, wanted) }
}

func sameText(wanted []byte) predicate {
	folded := fold.Append(nil, wanted)
	return func(text []byte, steps *int) bool {
		var buffer [fold.ShortBytes]byte
		return bytes.Equal(fold.AppendCounting(buffer[:0], text, steps), folded)
	}
}

// sameWord is for a category or a tag, which is stored trimmed.
func sameWord(wanted []byte) predicate {
	key := fold.AppendKey(nil, wanted)
	return func(word []byte, steps *int) bool {
		if bytes.Equal(word, key) {
			return true
		}
		var buffer [fold.ShortBytes]byte
		return bytes.Equal(fold.AppendCounting(buffer[:0], bytes.TrimSpace(word), steps), key)
	}
}

func containing(part []byte) predicate {
	folded := fold.Append(nil, part)
	return func(text []byte, steps *int) bool {
		var buffer [fold.ShortBytes]byte
		return bytes.Contains(fold.AppendCounting(buffer[:0], text, steps), folded)
	}
}
