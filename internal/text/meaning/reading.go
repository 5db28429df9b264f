// Package meaning reads what someone typed in the search box, apart from any search.
//
//	reading := meaning.Understand("豫园附近的银行", synonyms, catalogue)
//	looseness, reach, ok := reading.Rule().Match(record, &attributes)
//
// A Reading is ordinary conditions, which a search answers exactly. A query may
// have several, and Understand asks a catalogue a few small questions to choose
// one. docs/search-box.md states the rules.
package meaning

import (
	"lbs/grid"
	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// How many metres farther a resource counts as.
const (
	// Part is for having only the words, where others are what was meant. It is the width of a city.
	Part = 30_000
	// Namesake is for having the name of one place without being it, as its gate or a café named for it does.
	Namesake = 10_000
)

// Reading is what a query is taken to mean. It must not be changed once its Rule has been asked for.
type Reading struct {
	// Senses are alternatives, and the closest counts. With none, everything matches.
	Senses []Sense
	// Country, if set, is the ISO 3166 code that a match must have.
	Country string
	// OpenNow means that a match must be open.
	OpenNow bool
	// Anchor, if set, takes the place of the caller.
	Anchor *Anchor
	// Famous means that a place with the whole name counts as nearer for its fame.
	Famous bool
	// Sole means that the name is of one place rather than a chain, so that its namesakes are held back.
	Sole bool
	// Trade, if set, is that of the chain that was named. A match of another kind has only its words.
	Trade lexicon.Kinds

	// Brand is a name of the brand that was meant, and Ignored the words that play no part. Both are only for show.
	Brand   string
	Ignored []string

	rule *Rule
}

// Anchor is the place that results should be near.
type Anchor struct {
	ID       string
	Position grid.Point
	// Record is nil in a reading from a page token.
	Record record.Record
	// distance is from the caller.
	distance float64
}

// Sense is one thing that a query may mean. A resource must meet each part that is set.
type Sense struct {
	Text  string
	As    Fit
	Kinds lexicon.Kinds
	Brand *lexicon.Brand
	// Penalty is in metres.
	Penalty int
}

// Fit is how a resource must have a text.
type Fit uint8

// The fits.
const (
	// Loosely is by the rule of package words: with typos, as pinyin, unfinished and so on.
	Loosely Fit = iota
	// withoutTypos is otherwise Loosely.
	withoutTypos
	// Exactly is each word as it is written.
	Exactly
	// Wholly is as one of its names.
	Wholly
	// asFamous is Wholly, by a famous resource, and asTranslated by one that has another name too.
	asFamous
	asTranslated
)

// Literal returns the reading that takes a query word for word.
func Literal(typed string) *Reading {
	if words.IsBlank(typed) {
		return new(Reading)
	}
	return &Reading{Senses: []Sense{{Text: typed}}}
}

// Kinds returns the ids of the kinds that were asked for, or of those that a name was qualified by.
func (r *Reading) Kinds() []string {
	var kinds lexicon.Kinds
	for i, s := range r.Senses {
		// A later sense with a text only widens a name to others of its kind.
		if i == 0 || s.Text == "" {
			kinds = kinds.Or(s.Kinds)
		}
	}
	return kinds.IDs()
}

// with returns a copy that may be changed.
func (r *Reading) with() *Reading {
	changed := *r
	changed.rule = nil
	return &changed
}
