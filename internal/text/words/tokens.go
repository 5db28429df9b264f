package words

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// Tokens is a text, folded and cut into runs of letters, runs of digits and single characters.
// Its zero value is ready, and Read keeps its memory.
type Tokens struct {
	List []Token

	// These have an entry for each letter, digit and character.
	folded []rune
	glyphs []*glyph
	// sources are the bytes of the text that each came from.
	sources []span
}

// Token is one of them.
type Token struct {
	// Character is true of one from a script without spaces, and Digits of a number.
	Character, Digits bool
	// Apart is true if a space or punctuation comes before it, and Spaced if a space does.
	Apart, Spaced bool
	span
}

// Read replaces t with the tokens of the first MaxLength code points of a text.
func (t *Tokens) Read(text []byte) {
	*t = Tokens{List: t.List[:0], folded: t.folded[:0], glyphs: t.glyphs[:0], sources: t.sources[:0]}
	// One allocation each, where growing would take several.
	most := min(utf8.RuneCount(text), MaxLength)
	t.List = slices.Grow(t.List, most)
	t.folded = slices.Grow(t.folded, most)
	t.glyphs = slices.Grow(t.glyphs, most)
	t.sources = slices.Grow(t.sources, most)
	var (
		buffer [4]*glyph
		next   Token
	)
	previous := space
	for start, count := 0, 0; start < len(text) && count < MaxLength; {
		glyphs, end, points := appendNext(buffer[:0], text, start)
		count += points
		for _, g := range glyphs {
			switch {
			case g.class == space || g.class == punctuation:
				next.Apart = true
				next.Spaced = next.Spaced || g.class == space
			case g.class == character || g.class != previous:
				next.Character = g.class == character
				next.Digits = g.class == digit
				next.start = len(t.folded)
				t.List = append(t.List, next)
				next = Token{}
				fallthrough
			default:
				t.folded = append(t.folded, g.folded)
				t.glyphs = append(t.glyphs, g)
				t.sources = append(t.sources, span{start, end})
				t.List[len(t.List)-1].end = len(t.folded)
			}
			previous = g.class
		}
		start = end
	}
}

// appendNext folds the code point at start with those that join it, and returns their end and their number.
func appendNext(glyphs []*glyph, text []byte, start int) (_ []*glyph, end, points int) {
	first, size := utf8.DecodeRune(text[start:])
	end, points = start+size, 1
	for end < len(text) && mayCompose(text[end]) {
		r, size := utf8.DecodeRune(text[end:])
		if !unicode.Is(composing, r) {
			break
		}
		end += size
		points++
	}
	if g := &blockOf(first).glyphs[first%blockSize]; points == 1 && g.class < expands {
		return append(glyphs, g), end, points
	}
	return appendGlyphs(glyphs, text[start:end]), end, points
}

// mayCompose is false for the first byte of an ASCII or a Chinese character.
func mayCompose(b byte) bool { return b >= utf8.RuneSelf && (b < 0xe4 || b > 0xe9) }

// Folded returns the letters, digits and characters of the tokens from first up to end.
func (t *Tokens) Folded(first, end int) []rune {
	if first >= end {
		return nil
	}
	return t.folded[t.List[first].start:t.List[end-1].end]
}

// Source returns the bytes of the text at which the tokens from first up to end start and stop.
func (t *Tokens) Source(first, end int) (start, stop int) {
	return t.sources[t.List[first].start].start, t.sources[t.List[end-1].end-1].end
}

// Syllable returns the usual pinyin of a token, or nothing if it is no Chinese character.
func (t *Tokens) Syllable(i int) string {
	if g := t.glyphs[t.List[i].start]; g.count > 0 {
		return syllabary().spelled[g.syllables[0]]
	}
	return ""
}

// maxRomanisations bounds the ways to spell a text whose characters have several readings.
const maxRomanisations = 4

// Pinyin returns ways to spell the tokens from first up to end, the usual one
// first. It returns none unless they are all Chinese characters.
func (t *Tokens) Pinyin(first, end int) []string {
	spellings := []string{""}
	for _, token := range t.List[first:end] {
		var longer []string
		for _, s := range t.glyphs[token.start].all() {
			for _, before := range spellings {
				longer = append(longer, before+syllabary().spelled[s])
			}
		}
		spellings = longer[:min(len(longer), maxRomanisations)]
	}
	return spellings
}

// Key is a hash of some folded text. Terms are made from keys, so it must not change.
type Key uint64

// KeyOf returns the key of a text.
func KeyOf(folded []rune) Key { return Key(0).With(folded...) }

// With returns the key of a longer text.
func (k Key) With(folded ...rune) Key {
	for _, r := range folded {
		k = (k + Key(r) + 1) * 0x9e3779b97f4a7c15
		k ^= k >> 29
	}
	return k
}
