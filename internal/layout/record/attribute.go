package record

import (
	"math"
	"strconv"
	"strings"

	"lbs/index/resource"
)

// Attribute returns an attribute's value, or nil if r has no such attribute.
func (r Record) Attribute(name string) (value []byte) {
	r.AnyAttribute(func(candidate, itsValue []byte) bool {
		if string(candidate) != name {
			return false
		}
		// An empty value is still a value.
		value = r[:0]
		if itsValue != nil {
			value = itsValue
		}
		return true
	})
	return value
}

// ParseNumber returns the finite number that an attribute's value is, or NaN.
func ParseNumber(text []byte) float64 {
	// The library allocates an error for every text that is no number.
	for _, c := range text {
		if (c < '0' || c > '9') && strings.IndexByte("+-.eE", c) < 0 {
			return math.NaN()
		}
	}
	if len(text) == 0 {
		return math.NaN()
	}
	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

// Without returns r without its private attributes. It copies r only if it has one.
func (r Record) Without(private resource.Private) Record {
	if len(private) == 0 || !r.AnyAttribute(func(name, _ []byte) bool { return private.Has(string(name)) }) {
		return r
	}
	rest := seek(r[fixedBytes:], tagAttribute)
	kept := append(make(Record, 0, len(r)), r[:len(r)-len(rest)]...)
	for len(rest) > 0 && rest[0] == tagAttribute {
		entry, next := take(rest)
		if !private.Has(string(find(entry, tagKey))) {
			kept = append(kept, rest[:len(rest)-len(next)]...)
		}
		rest = next
	}
	return append(kept, rest...)
}
