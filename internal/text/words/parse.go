package words

import (
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"
)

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
	q.addOtherCuts(glyphs, boundaries)
	return q, nil
}

// Exact returns the words of a text, each of which matches only as it is written.
func Exact(typed string) []Word {
	glyphs, boundaries := significant(appendGlyphs(make([]*glyph, 0, len(typed)), []byte(typed)))
	var exact []Word
	for part := range pieces(glyphs, boundaries, softBoundary) {
		exact = append(exact, exactWord(glyphs[part.start:part.end]))
	}
	return exact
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

// pieces ends a span of glyphs at each boundary of a level or above.
func pieces(glyphs []*glyph, boundaries []boundary, level boundary) iter.Seq[span] {
	return func(yield func(span) bool) {
		start := 0
		for end := 1; end <= len(glyphs); end++ {
			if end < len(glyphs) && boundaries[end] < level {
				continue
			}
			if !yield(span{start, end}) {
				return
			}
			start = end
		}
	}
}

// cut makes a word of each of the pieces.
func cut(glyphs []*glyph, boundaries []boundary, level boundary) Phrase {
	var p Phrase
	for part := range pieces(glyphs, boundaries, level) {
		p.Words = append(p.Words, newWord(glyphs[part.start:part.end], part.end == len(glyphs)))
	}
	if level == queryBoundary {
		p.Penalty = Joined
		p.Words[0].typos = 0
	}
	return p
}

func exactWord(glyphs []*glyph) Word {
	folded := make([]rune, len(glyphs))
	characters := 0
	for i, g := range glyphs {
		folded[i] = g.folded
		if g.class == character {
			characters++
		}
	}
	w := Word{exact: true}
	switch characters {
	case len(glyphs):
		w.characters = folded
	case 0:
		w.letters = folded
	}
	return w
}

func newWord(glyphs []*glyph, last bool) Word {
	w := exactWord(glyphs)
	w.exact = false
	w.unfinished = last
	switch {
	case w.characters != nil && last:
		w.keystrokes = appendKeystrokes(nil, w.characters[len(w.characters)-1])
	case w.characters == nil && !slices.ContainsFunc(glyphs, isDigit):
		w.typos = typosAllowed(len(w.letters))
		w.spellings = spell(glyphs, last)
	}
	return w
}

func isDigit(g *glyph) bool { return g.class == digit }
