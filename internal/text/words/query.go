// Package words is the rule of the search box: whether a resource matches what
// someone typed, and how loosely. docs/search-box.md states the rule in full.
//
//	q, err := words.Parse("xingbake")
//	penalty, ok := q.Match(record, &words.Attributes{})
//
// The package also turns resources into the terms that are stored, and queries
// into the terms that any match must have. It does no I/O.
package words

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"lbs/internal/layout/record"
)

// MaxLength is the most code points that a query may have, and how many of each field are searched.
const MaxLength = 256

// How many metres farther a resource counts as, for each word that matches it loosely.
const (
	Unfinished   = 200
	Pinyin       = 300
	Gap          = 1000
	Initials     = 1000
	Abbreviation = 2000
	// Typo is for each typo.
	Typo = 3000
	// Joined is for the whole query, when it matches only without its spaces.
	Joined = 200
)

// noMatch is the penalty of a word that does not match.
const noMatch = math.MaxFloat32

// Query is what someone typed. It is safe for concurrent use.
type Query struct {
	// Phrases are alternatives: a resource matches if it matches any one.
	Phrases []Phrase
}

// Phrase is one way to cut a query into words, all of which must match.
type Phrase struct {
	Words []Word
	// Penalty is added to those of the words.
	Penalty float64
}

// Word is part of a query. It matches in whichever of its ways costs least.
type Word struct {
	// Either letters or characters is set, or neither if the word mixes them.
	letters    []rune
	characters []rune
	// unfinished is true of the last word.
	unfinished bool
	// typos is how many the word may have.
	typos int
	// spellings are the ways to read its letters as pinyin.
	spellings []spelling
}

// boundary is what lies before a glyph of a query, from weakest to strongest.
type boundary uint8

const (
	noBoundary boundary = iota
	// softBoundary is punctuation, or a change between letters, digits and characters.
	softBoundary
	spaceBoundary
	queryBoundary
)

// Parse prepares a query. It returns nil for one that has nothing but spaces and punctuation.
func Parse(typed string) (*Query, error) {
	if length := utf8.RuneCountInString(typed); length > MaxLength {
		return nil, fmt.Errorf("has %d characters; the limit is %d", length, MaxLength)
	}
	glyphs, boundaries := significant(appendGlyphs(make([]*glyph, 0, len(typed)), []byte(typed)))
	if len(glyphs) == 0 {
		return nil, nil
	}
	q := &Query{Phrases: []Phrase{cut(glyphs, boundaries, softBoundary)}}
	// Characters match across spaces and punctuation as it is.
	if !slices.ContainsFunc(glyphs, isAlphanumeric) {
		return q, nil
	}
	for _, level := range []boundary{spaceBoundary, queryBoundary} {
		if slices.Contains(boundaries, level-1) {
			q.Phrases = append(q.Phrases, cut(glyphs, boundaries, level))
		}
	}
	return q, nil
}

func isAlphanumeric(g *glyph) bool { return g.class == letter || g.class == digit }

// significant drops spaces and punctuation, and returns the boundary before each glyph that is left.
func significant(glyphs []*glyph) ([]*glyph, []boundary) {
	kept := glyphs[:0]
	boundaries := make([]boundary, 0, len(glyphs))
	before := queryBoundary
	for _, g := range glyphs {
		switch g.class {
		case space:
			before = max(before, spaceBoundary)
		case punctuation:
			before = max(before, softBoundary)
		default:
			if before == noBoundary && kept[len(kept)-1].class != g.class {
				before = softBoundary
			}
			kept = append(kept, g)
			boundaries = append(boundaries, before)
			before = noBoundary
		}
	}
	return kept, boundaries
}

// cut ends a word at each boundary of a level or above.
func cut(glyphs []*glyph, boundaries []boundary, level boundary) Phrase {
	var p Phrase
	start := 0
	for end := 1; end <= len(glyphs); end++ {
		if end == len(glyphs) || boundaries[end] >= level {
			p.Words = append(p.Words, newWord(glyphs[start:end], end == len(glyphs)))
			start = end
		}
	}
	if level == queryBoundary {
		p.Penalty = Joined
		p.Words[0].typos = 0
	}
	return p
}

func newWord(glyphs []*glyph, last bool) Word {
	folded := make([]rune, len(glyphs))
	var counts [character + 1]int
	for i, g := range glyphs {
		folded[i] = g.folded
		counts[g.class]++
	}
	w := Word{unfinished: last}
	switch counts[character] {
	case len(glyphs):
		w.characters = folded
		return w
	case 0:
		w.letters = folded
	}
	if counts[letter] == len(glyphs) {
		w.typos = typosAllowed(len(glyphs))
	}
	if counts[digit] == 0 {
		w.spellings = spell(glyphs, last)
	}
	return w
}

var texts = sync.Pool{New: func() any { return new(text) }}

// Match reports whether a resource matches, and its penalty in metres.
func (q *Query) Match(r record.Record, attributes *Attributes) (penalty float64, ok bool) {
	t := texts.Get().(*text)
	t.read(r, attributes)
	penalty = noMatch
	for i := range q.Phrases {
		penalty = q.Phrases[i].match(t, penalty)
	}
	texts.Put(t)
	if penalty == noMatch {
		return 0, false
	}
	return penalty, true
}

// match returns the phrase's penalty, or the best so far if that is lower.
func (p *Phrase) match(t *text, best float64) float64 {
	sum := p.Penalty
	for i := 0; i < len(p.Words) && sum < best; i++ {
		sum += p.Words[i].match(t)
	}
	return min(sum, best)
}

func (w *Word) match(t *text) float64 {
	if w.characters != nil {
		return matchCharacters(w.characters, t.characters)
	}
	best := float64(noMatch)
	if w.letters != nil {
		for _, s := range t.words {
			best = min(best, w.matchLetters(t.word(s)))
		}
	}
	for i := range w.spellings {
		if s := &w.spellings[i]; s.penalty < best && s.matches(t.characters) {
			best = s.penalty
		}
	}
	return best
}

// Words returns how many words there are to match, in all the ways that the query is cut.
func (q *Query) Words() (count int) {
	for _, p := range q.Phrases {
		count += len(p.Words)
	}
	return count
}

// MaxPenalty returns a penalty that no match passes.
func (q *Query) MaxPenalty() (most float64) {
	for _, p := range q.Phrases {
		sum := p.Penalty
		for _, w := range p.Words {
			sum += max(Abbreviation, float64(w.typos*Typo+Unfinished))
		}
		most = max(most, sum)
	}
	return most
}
