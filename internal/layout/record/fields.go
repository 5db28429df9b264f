package record

import (
	"fmt"
	"slices"
	"strings"
)

// Fields is a choice among a record's fields. The zero value is all of them.
type Fields struct {
	// numbers has a bit for each chosen field's number.
	numbers uint64
	// attributes are chosen one by one.
	attributes []string
}

const maxFields = 100

func bitOf(tag uint) uint64 { return 1 << (tag >> 3) }

// ParseFields reads names such as id or attributes.stars.
func ParseFields(names []string) (f Fields, err error) {
	if len(names) > maxFields {
		return f, fmt.Errorf("has %d names; the limit is %d", len(names), maxFields)
	}
	for _, name := range names {
		if attribute, ok := strings.CutPrefix(name, "attributes."); ok {
			f.attributes = append(f.attributes, attribute)
		} else if field := Named(name); field != nil {
			f.numbers |= bitOf(field.tag)
		} else if name == "same_as" {
			f.numbers |= bitOf(tagSameAs)
		} else {
			return f, fmt.Errorf("a resource has no field %.60q; use %s, same_as or attributes.NAME", name, Names(func(*Field) bool { return true }))
		}
	}
	return f, nil
}

// All reports whether f leaves nothing out.
func (f *Fields) All() bool { return f.numbers == 0 && f.attributes == nil }

// NamesArea reports whether f names the area, which is sent only then.
func (f *Fields) NamesArea() bool { return f.numbers&bitOf(tagArea) != 0 }

// Append appends the chosen fields of r, but for the area, which the caller turns into text.
// They are an encoded lbs.v1.Resource, but no longer a Record.
func (f *Fields) Append(dst []byte, r Record) []byte {
	if f.All() {
		return append(dst, r...)
	}
	for rest := []byte(r); len(rest) > 0; {
		tag := firstTag(rest)
		value, next := take(rest)
		if f.numbers&bitOf(tag) != 0 && tag != tagArea || tag == tagAttribute && slices.Contains(f.attributes, string(find(value, tagKey))) {
			dst = append(dst, rest[:len(rest)-len(next)]...)
		}
		rest = next
	}
	return dst
}
