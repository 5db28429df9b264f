package resource

import (
	"bytes"
	"maps"
	"slices"
	"unicode/utf8"

	"lbs/internal/base/fold"
)

// Private names the attributes that some callers may not see. A name stands for
// itself in any letter case, and for all that lies under it after a dot or a
// colon: commission covers Commission and commission.rate, but not commissioner.
type Private []string

// Has reports whether an attribute is private.
func (p Private) Has(attribute string) bool {
	for _, name := range p {
		if !differAtOnce(name, attribute) && covers(name, attribute) {
			return true
		}
	}
	return false
}

// differAtOnce spares a search the folding of most names, by their first letters.
func differAtOnce(a, b string) bool {
	const lowerCase = 'a' - 'A'
	startsPlain := func(text string) bool { return text != "" && text[0] > ' ' && text[0] < utf8.RuneSelf }
	return startsPlain(a) && startsPlain(b) && a[0]|lowerCase != b[0]|lowerCase
}

func covers(name, attribute string) bool {
	var a, b [fold.ShortBytes]byte
	rest, begins := bytes.CutPrefix(fold.AppendKey(a[:0], []byte(attribute)), fold.AppendKey(b[:0], []byte(name)))
	return begins && (len(rest) == 0 || rest[0] == '.' || rest[0] == ':')
}

// AnyOf reports whether r has a private attribute.
func (p Private) AnyOf(r *Resource) bool {
	return len(p) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(r.Attributes)), p.Has)
}

// Strip deletes the private attributes from r's map.
func (p Private) Strip(r *Resource) {
	maps.DeleteFunc(r.Attributes, func(name, _ string) bool { return p.Has(name) })
}

// Keep returns next with the private attributes of stored that it does not
// give, since a writer who cannot see them cannot send them back. It changes neither.
func (p Private) Keep(stored, next *Resource) *Resource {
	kept := *next
	kept.Attributes = map[string]string{}
	for name, value := range stored.Attributes {
		if p.Has(name) {
			kept.Attributes[name] = value
		}
	}
	maps.Copy(kept.Attributes, next.Attributes)
	return &kept
}
