package words

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// class is the part that a code point plays in a text.
type class uint8

const (
	punctuation class = iota
	space
	letter
	digit
	// character is from a script that is written without spaces, such as Chinese.
	character
	// expands means that it folds to no glyph or to several, as an accent and ß do.
	expands
	// composes means that it joins the one before, as the parts of a Korean syllable do.
	composes
)

// glyph is a code point after folding, which removes case, accents, width and
// traditional forms.
type glyph struct {
	folded rune
	class  class
	// digraph is the letter that may be written after it in place of its accent, as in ue for ü, or 0.
	digraph byte
	readings
}

// block holds the glyphs of some consecutive code points. Folding is slow, so
// each block is worked out once, when a text first needs it.
type block struct {
	glyphs     [blockSize]glyph
	expansions [blockSize][]glyph
}

const blockSize = 128

var blocks [(unicode.MaxRune + 1) / blockSize]atomic.Pointer[block]

func blockOf(r rune) *block {
	if b := blocks[r/blockSize].Load(); b != nil {
		return b
	}
	return fillBlock(r / blockSize)
}

func fillBlock(number rune) *block {
	b := new(block)
	for i := range rune(blockSize) {
		r := number*blockSize + i
		glyphs := foldRune(r)
		if len(glyphs) == 1 {
			b.glyphs[i] = glyphs[0]
		} else {
			b.glyphs[i].class = expands
			b.expansions[i] = glyphs
		}
		if unicode.Is(composing, r) {
			b.glyphs[i].class = composes
			b.expansions[i] = glyphs
		}
	}
	blocks[number].Store(b)
	return b
}

// appendGlyphs folds the first MaxLength code points of a text.
func appendGlyphs(glyphs []*glyph, text []byte) []*glyph {
	start := len(glyphs)
	composed := false
	for at, count := 0, 0; at < len(text) && count < MaxLength; count++ {
		r, size := utf8.DecodeRune(text[at:])
		at += size
		b := blockOf(r)
		i := uint32(r) % blockSize
		switch g := &b.glyphs[i]; {
		case g.class < expands:
			glyphs = append(glyphs, g)
		case g.class == composes && !composed:
			// This is rare, so only now is the text composed, and begun again.
			text = norm.NFKC.Bytes(text)
			composed = true
			glyphs = glyphs[:start]
			at, count = 0, -1
		default:
			for j := range b.expansions[i] {
				glyphs = append(glyphs, &b.expansions[i][j])
			}
		}
	}
	return glyphs
}

// composing holds the diaeresis and the ring, Korean vowels and final consonants, and the voicing marks of kana.
var composing = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0308, Hi: 0x030a, Stride: 2},
	{Lo: 0x1160, Hi: 0x11ff, Stride: 1}, {Lo: 0x3099, Hi: 0x309a, Stride: 1}, {Lo: 0xff9e, Hi: 0xff9f, Stride: 1},
}}

var spaceless = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// longVowel lengthens a kana, but Unicode puts it in no script.
const longVowel = 'ー'

func isCharacter(r rune) bool {
	return r == longVowel || unicode.In(r, spaceless...) && unicode.In(r, unicode.L, unicode.Nl, unicode.Mc)
}

// plainLetters spells the letters that Unicode does not split into a base and an accent.
var plainLetters = strings.NewReplacer(
	"ø", "o", "æ", "ae", "œ", "oe", "đ", "d", "ð", "d", "þ", "th", "ł", "l", "ħ", "h", "ı", "i", "ŧ", "t", "ŋ", "n", "ə", "e", "ǝ", "e",
	// Arabic and Persian have forms of one letter that people type for each other. The last only stretches a word.
	"ة", "ه", "ە", "ه", "ہ", "ه", "ھ", "ه", "ى", "ي", "ی", "ي", "ے", "ي", "ک", "ك", "ٱ", "ا", "ـ", "",
)

var digraphs = map[rune]byte{'ä': 'e', 'ö': 'e', 'ü': 'e', 'ø': 'e', 'å': 'a'}

func foldRune(r rune) []glyph {
	// These would decompose to letters, and spoil the word that they follow.
	if r == '™' || r == '℠' {
		return []glyph{{class: punctuation}}
	}
	var glyphs []glyph
	for _, whole := range norm.NFKC.String(string(r)) {
		if isCharacter(whole) {
			glyphs = append(glyphs, foldCharacter(whole))
			continue
		}
		for _, part := range plainLetters.Replace(cases.Fold().String(norm.NFD.String(string(whole)))) {
			if !unicode.In(part, unicode.Mn, unicode.Me, unicode.Cf) {
				glyphs = append(glyphs, glyph{folded: plainDigit(part), class: classOf(part), digraph: digraphs[unicode.ToLower(whole)]})
			}
		}
	}
	return glyphs
}

// plainDigit turns a decimal digit of any script into one from 0 to 9.
func plainDigit(r rune) rune {
	if !unicode.IsDigit(r) {
		return r
	}
	// Unicode has each script's digits in order, from zero.
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

func classOf(r rune) class {
	switch {
	case unicode.IsSpace(r):
		return space
	case unicode.IsNumber(r):
		return digit
	case unicode.Is(unicode.Lm, r):
		// These are mostly apostrophes, as in Hawaiʻi.
		return punctuation
	case unicode.In(r, unicode.L, unicode.Mc):
		return letter
	}
	return punctuation
}

func foldCharacter(r rune) glyph {
	g := glyph{folded: r, class: character}
	if simple, ok := simplified()[r]; ok {
		g.folded = simple
	}
	if 'ァ' <= r && r <= 'ヶ' {
		g.folded = r - 'ァ' + 'ぁ'
	}
	// 霞ヶ関 is as often written with the full-sized ケ.
	switch g.folded {
	case 'ゖ':
		g.folded = 'け'
	case 'ゕ':
		g.folded = 'か'
	}
	g.learn(g.folded)
	// 乾 folds to 干, and is still read qian in 乾隆. Term queries rely on the forms
	// of a character having the same first reading, or else none.
	if g.count > 0 {
		g.learn(r)
	}
	return g
}

//go:generate go run ./internal/variants traditional.txt
//go:embed traditional.txt
var traditionalTable string

var simplified = sync.OnceValue(func() map[rune]rune {
	table := map[rune]rune{}
	for line := range strings.Lines(traditionalTable) {
		if pair := []rune(line); pair[0] != '#' {
			table[pair[0]] = pair[1]
		}
	}
	return table
})

// Fold returns a text as it is compared: without case, accents, widths or
// traditional forms, and with a space for each mark of punctuation.
func Fold(text string) string {
	var folded []rune
	for _, g := range appendGlyphs(nil, []byte(text)) {
		if g.class == punctuation || g.class == space {
			folded = append(folded, ' ')
		} else {
			folded = append(folded, g.folded)
		}
	}
	return string(folded)
}

// IsBlank reports whether a text has nothing but spaces and punctuation.
func IsBlank(text string) bool {
	var buffer [64]*glyph
	isSignificant := func(g *glyph) bool { return g.class != punctuation && g.class != space }
	return !slices.ContainsFunc(appendGlyphs(buffer[:0], []byte(text)), isSignificant)
}
