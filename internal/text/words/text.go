package words

import (
	"bytes"
	"slices"
	"strings"

	"lbs/internal/layout/record"
)

// Attributes says which attributes are searched, beside the name and the
// category. Its zero value is name_*, name:*, alt_name, alias and brand.
type Attributes struct {
	// Extra are searched as well.
	Extra []string
}

var (
	usualAttributes = []string{"alt_name", "alias", "brand"}
	usualPrefixes   = []string{"name_", "name:"}
)

// Searched reports whether an attribute is searched.
func (a *Attributes) Searched(attribute []byte) bool {
	return IsName(attribute) || isListed(attribute, a.Extra)
}

// IsName reports whether an attribute is another name of its resource. Those are always searched.
func IsName(attribute []byte) bool {
	begins := func(prefix string) bool {
		return len(attribute) > len(prefix) && strings.EqualFold(string(attribute[:len(prefix)]), prefix)
	}
	return slices.ContainsFunc(usualPrefixes, begins) || isListed(attribute, usualAttributes)
}

func isListed(attribute []byte, list []string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return bytes.EqualFold(attribute, []byte(listed)) })
}

// text is the searched fields of one resource, folded. Its slices are kept for the next.
type text struct {
	// resource is read when a word first needs it. A trait does not.
	resource   record.Record
	attributes *Attributes
	isRead     bool

	// words are spans of letters, which holds digits too.
	letters []rune
	words   []span
	// joined are the spans of neighbouring words.
	joined []span
	// characters are those of every field, with nothing else between them.
	// fieldBreak stands before those of each field.
	characters []*glyph

	glyphs []*glyph
}

type span struct{ start, end int }

// fieldBreak matches nothing.
var fieldBreak = new(glyph)

func (t *text) word(s span) []rune { return t.letters[s.start:s.end] }

func (t *text) empty() {
	t.isRead = true
	t.letters = t.letters[:0]
	t.words = t.words[:0]
	t.joined = t.joined[:0]
	t.characters = t.characters[:0]
}

// read replaces t with the text of a resource.
func (t *text) read(r record.Record, attributes *Attributes) {
	t.empty()
	t.addField(r.Name())
	r.AnyAttribute(func(name, value []byte) bool {
		if attributes.Searched(name) {
			t.addField(value)
		}
		return false
	})
	t.addField(r.Category())
}

// addField cuts letters and digits into words wherever the class changes.
// Words with no space or character between them also count as one, so that
// Wal-Mart is wal, mart and walmart.
func (t *text) addField(field []byte) {
	t.glyphs = appendGlyphs(t.glyphs[:0], field)
	firstCharacter := len(t.characters)
	firstWord := len(t.words)
	compound := firstWord
	previous := space
	for _, g := range t.glyphs {
		switch g.class {
		case letter, digit:
			if g.class != previous {
				t.words = append(t.words, span{start: len(t.letters)})
			}
			t.letters = append(t.letters, g.folded)
			t.words[len(t.words)-1].end = len(t.letters)
		case character:
			if len(t.characters) == firstCharacter {
				t.characters = append(t.characters, fieldBreak)
			}
			t.characters = append(t.characters, g)
			compound = t.join(compound)
		case space:
			compound = t.join(compound)
		}
		previous = g.class
	}
	t.join(compound)
	t.addRunsOfWords(t.words[firstWord:])
	t.addOtherSpellings(t.words[firstWord:])
}

// join adds the compound of the words from first on, and returns where the next one begins.
func (t *text) join(first int) int {
	if len(t.words)-first > 1 {
		t.words = append(t.words, span{t.words[first].start, len(t.letters)})
	}
	return len(t.words)
}

// maxJoinedWords is how many words may be typed with no spaces between them, as in bankofchina.
const maxJoinedWords = 3

func (t *text) addRunsOfWords(words []span) {
	for i, first := range words {
		for _, last := range words[i+1 : min(len(words), i+maxJoinedWords)] {
			if last.start > first.start {
				t.joined = append(t.joined, span{first.start, last.end})
			}
		}
	}
}
