package words

import (
	"slices"
	"strings"
)

// This file has the other ways to write a name. Those that a resource's text
// shows are stored with it, and the rest are further phrases of a query.

// abbreviations pairs each short form with its long one. A resource that has either has both.
var abbreviations = [][2][]rune{
	{[]rune("st"), []rune("saint")},
	{[]rune("st"), []rune("street")},
	{[]rune("ste"), []rune("sainte")},
	{[]rune("mt"), []rune("mount")},
	{[]rune("ft"), []rune("fort")},
	{[]rune("rd"), []rune("road")},
	{[]rune("ave"), []rune("avenue")},
	{[]rune("blvd"), []rune("boulevard")},
}

// addOtherSpellings adds words that stand for those of the field at hand.
func (t *text) addOtherSpellings(words []span) {
	for _, s := range words {
		word := t.word(s)
		for _, pair := range abbreviations {
			for side, form := range pair {
				if slices.Equal(word, form) {
					t.addWord(pair[1-side]...)
				}
			}
		}
	}
	for at := 0; at < len(t.glyphs); at++ {
		switch g := t.glyphs[at]; {
		case g.folded == '&':
			t.addWord('a', 'n', 'd')
		case g.digraph != 0:
			at = t.addWithDigraphs(at) - 1
		}
	}
}

func (t *text) addWord(letters ...rune) {
	t.words = append(t.words, span{len(t.letters), len(t.letters) + len(letters)})
	t.letters = append(t.letters, letters...)
}

// addWithDigraphs adds the word around a glyph as in koeln for Köln, and returns its end.
func (t *text) addWithDigraphs(at int) int {
	for at > 0 && t.glyphs[at-1].class == letter {
		at--
	}
	start := len(t.letters)
	for ; at < len(t.glyphs) && t.glyphs[at].class == letter; at++ {
		t.letters = append(t.letters, t.glyphs[at].folded)
		if second := t.glyphs[at].digraph; second != 0 {
			t.letters = append(t.letters, rune(second))
		}
	}
	t.words = append(t.words, span{start, len(t.letters)})
	return at
}

// maxRejoined is the most words that a query may have for each two of them to be tried as one.
const maxRejoined = 5

// addOtherCuts adds the phrases of a query whose spaces or spelling may not be the name's.
func (q *Query) addOtherCuts(glyphs []*glyph, boundaries []boundary) {
	if typed := q.Phrases[0].Words; len(typed) > 2 && len(typed) <= maxRejoined {
		q.addRejoined(typed)
	}
	if parted := partAfterDigits(glyphs, boundaries); parted != nil {
		phrase := cut(glyphs, parted, softBoundary)
		phrase.Penalty = Gap
		q.Phrases = append(q.Phrases, phrase)
	}
	if respelled := respell(glyphs, boundaries); respelled != "" {
		glyphs, boundaries = significant(appendGlyphs(nil, []byte(respelled)))
		q.Phrases = append(q.Phrases, cut(glyphs, boundaries, softBoundary))
	}
}

// addRejoined adds a phrase for each two neighbours as one word, as in "star bucks reserve".
// That word comes first, since few names have it and the rest then need no looking up.
func (q *Query) addRejoined(typed []Word) {
	for i := 1; i < len(typed); i++ {
		if typed[i-1].letters != nil && typed[i].letters != nil {
			joined := Word{letters: slices.Concat(typed[i-1].letters, typed[i].letters), exact: true}
			q.Phrases = append(q.Phrases, Phrase{Words: slices.Concat([]Word{joined}, typed[:i-1], typed[i+1:]), Penalty: Joined})
		}
	}
}

// partAfterDigits returns boundaries by which the character after a number is a word by
// itself, or nil if there is none. 7天酒店 is 7天 and 酒店, though a piece has two characters.
func partAfterDigits(glyphs []*glyph, boundaries []boundary) (parted []boundary) {
	for at := 2; at < len(glyphs); at++ {
		if isDigit(glyphs[at-2]) && glyphs[at-1].class == character && boundaries[at] == noBoundary {
			if parted == nil {
				parted = slices.Clone(boundaries)
			}
			parted[at] = softBoundary
		}
	}
	return parted
}

// respell writes ü as ue, and a small number beside characters as a Chinese
// numeral. It returns nothing if the query has neither.
func respell(glyphs []*glyph, boundaries []boundary) string {
	var text strings.Builder
	changed := false
	for part := range pieces(glyphs, boundaries, softBoundary) {
		if boundaries[part.start] == spaceBoundary {
			text.WriteByte(' ')
		}
		word := glyphs[part.start:part.end]
		if numeral := numeralOf(word); numeral != "" && part.end < len(glyphs) && glyphs[part.end].class == character {
			text.WriteString(numeral)
			changed = true
			continue
		}
		for _, g := range word {
			text.WriteRune(g.folded)
			if g.digraph != 0 {
				text.WriteByte(g.digraph)
				changed = true
			}
		}
	}
	if !changed {
		return ""
	}
	return text.String()
}

var (
	numeralUnits = [...]string{"", "一", "二", "三", "四", "五", "六", "七", "八", "九"}
	numeralTens  = [...]string{"", "十", "二十", "三十", "四十", "五十", "六十", "七十", "八十", "九十"}
)

// numeralOf writes a number from 1 to 99 in Chinese. It returns nothing for any other word.
func numeralOf(word []*glyph) string {
	number := 0
	for _, g := range word {
		if len(word) > 2 || g.folded < '0' || g.folded > '9' {
			return ""
		}
		number = 10*number + int(g.folded-'0')
	}
	return numeralTens[number/10] + numeralUnits[number%10]
}
