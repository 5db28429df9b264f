// Package traits says what a resource is, beyond the words that it has: its
// kinds, its brand, its whole names, its fame and its country.
//
// Each is a words.Trait, which a phrase asks for as it does for a word. Each is
// stored as one term, so 吃饭 costs a search no more than a name does.
//
// Taking an attribute off a resource never gives it a trait. So the terms of the
// whole resource also serve a caller from whom some attributes are private.
package traits

import (
	"bytes"
	"sync"

	"lbs/internal/hours"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// revision is raised with any change of this package that gives a resource other terms.
const revision = 1

// Version tells apart the ways to index traits. Postings of another version lack
// the right terms, until the next refresh makes them afresh.
func Version() uint64 { return lexicon.Checksum() + revision }

// family is a sort of trait.
type family rune

const (
	kindFamily family = iota + 1
	brandFamily
	nameFamily
	// famousFamily and translatedFamily are the names of the few resources that are famous, or that have several.
	famousFamily
	translatedFamily
	countryFamily
	hoursFamily
)

func (f family) term(key words.Key) postings.Term { return words.TraitTerm(key.With(rune(f))) }

func (f family) termOf(text string) postings.Term { return f.term(words.KeyOf([]rune(text))) }

// newTrait returns one whose matches have no penalty.
func newTrait(has func(record.Record) bool, terms ...postings.Term) *words.Trait {
	return &words.Trait{Terms: terms, Match: func(r record.Record) (float64, bool) { return 0, has(r) }}
}

var tokenPool = sync.Pool{New: func() any { return new(words.Tokens) }}

// Country is the trait of a resource whose attribute country is an ISO 3166 code.
func Country(code string) *words.Trait {
	return newTrait(func(r record.Record) bool { return countryOf(r) == code }, countryFamily.termOf(code))
}

func countryOf(r record.Record) string {
	return string(bytes.ToUpper(bytes.TrimSpace(r.Attribute("country"))))
}

// HasHours is the trait of a resource that states its opening hours. No other is ever open.
var HasHours = newTrait(hasHours, hoursFamily.term(0))

func hasHours(r record.Record) bool { return len(r.Attribute(hours.Attribute)) > 0 }

// Indexer turns resources into the terms of their words and their traits. It is not safe for concurrent use.
type Indexer struct {
	words.Indexer

	tokens words.Tokens
	keys   []words.Key
	terms  []postings.Term
}

// Terms returns the terms of a resource, which are valid until the next call.
func (x *Indexer) Terms(r record.Record) []postings.Term {
	x.terms = append(x.terms[:0], x.Indexer.Terms(r)...)
	x.addKindsAndBrands(r)
	x.addNames(r)
	if code := countryOf(r); code != "" {
		x.terms = append(x.terms, countryFamily.termOf(code))
	}
	if hasHours(r) {
		x.terms = append(x.terms, HasHours.Terms...)
	}
	return x.terms
}

// IndexedAlike reports whether two states of a resource surely have the same terms.
func IndexedAlike(a, b record.Record) bool {
	return bytes.Equal(a.Texts(), b.Texts()) && isWellReviewed(a) == isWellReviewed(b)
}
