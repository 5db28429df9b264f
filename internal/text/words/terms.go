package words

import (
	"iter"
	"math/bits"

	"lbs/internal/layout/idpage"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
)

// family is a kind of term. Between them, the families give any word that can
// be typed a few terms, each of which few resources have without matching it.
//
// Terms are stored. A change to this file, to the dictionary or to folding
// needs every index built afresh, so TestTermsAreStable guards them.
type family uint64

const (
	// Of characters: each one, and each two neighbours.
	characterFamily family = iota + 1
	pairFamily
	// syllablesFamily is a syllable and the next one's initial. The ending is that one's rank.
	syllablesFamily
	// initialsFamily is three initials. The ending is the fourth.
	initialsFamily
	// Of a field's first characters: the initial; the initial, ending in the
	// rank; and two initials, ending in the second one's rank.
	firstInitialFamily
	firstSyllableFamily
	firstTwoFamily

	// wordFamily is a whole word: see codes.term.
	wordFamily
	// beginningFamily is the first one or two letters of a longer word.
	beginningFamily
	// longBeginningFamily is the first three. The ending is the fourth.
	longBeginningFamily

	categoryFamily
	// The headings of the dictionary.
	headFamily
	tailFamily

	longWordFamily
	// joinedFamily is two or three neighbouring words, without their spaces.
	joinedFamily
	// hangulFamily is the first consonant of a Korean syllable.
	hangulFamily
	traitFamily
)

// noInitial ends the initials of three characters that no reading follows.
const noInitial = alphabet

// exact hashes up to three numbers of 21 bits into a term.
func (f family) exact(a, b, c uint32) postings.Term {
	const mix = 0x9e3779b97f4a7c15
	hash := (uint64(a) | uint64(b)<<21 | uint64(c)<<42) + uint64(f)*mix
	hash = (hash ^ hash>>32) * mix
	hash = (hash ^ hash>>29) * mix
	return postings.Term(hash>>32) &^ postings.HeadingBit
}

// stem is exact for a family with endings, one of which is added to it.
func (f family) stem(a, b, c uint32) postings.Term {
	return f.exact(a, b, c) &^ postings.BelowTheStem
}

func characterTerm(r rune) postings.Term { return characterFamily.exact(uint32(r), 0, 0) }

func pairTerm(first, second rune) postings.Term {
	return pairFamily.exact(uint32(first), uint32(second), 0)
}

func syllablesTerm(first, second syllable) postings.Term {
	return syllablesFamily.stem(uint32(first), second.initial(), 0) + postings.Term(second.rank())
}

func firstSyllableTerm(s syllable) postings.Term {
	return firstSyllableFamily.stem(s.initial(), 0, 0) + postings.Term(s.rank())
}

func firstTwoTerm(first, second syllable) postings.Term {
	return firstTwoFamily.stem(first.initial(), second.initial(), 0) + postings.Term(second.rank())
}

// beginningTerm is that of the words that begin with one, two or four letters.
func beginningTerm(letters []rune) postings.Term {
	switch len(letters) {
	case 1:
		return beginningFamily.exact(uint32(letters[0]), 0, 0)
	case 2:
		return beginningFamily.exact(uint32(letters[0]), uint32(letters[1]), 0)
	}
	return longBeginningStem(letters) + postings.Term(codeOf(letters[3]))
}

func longBeginningStem(letters []rune) postings.Term {
	return longBeginningFamily.stem(uint32(letters[0]), uint32(letters[1]), uint32(letters[2]))
}

// longWordTerm is that of every word with more letters than the dictionary
// knows. Without it a long word would lead to all those that begin as it does.
var longWordTerm = longWordFamily.exact(0, 0, 0)

func joinedTerm(letters []rune) postings.Term { return joinedFamily.ofKey(KeyOf(letters)) }

func hangulTerm(consonant rune) postings.Term { return hangulFamily.exact(uint32(consonant), 0, 0) }

// TraitTerm returns the term of a Trait that is known by a key.
func TraitTerm(key Key) postings.Term { return traitFamily.ofKey(key) }

func (f family) ofKey(key Key) postings.Term {
	const part = 1<<21 - 1
	return f.exact(uint32(key&part), uint32(key>>21&part), uint32(key>>42))
}

// CategoryTerm returns the term of the resources in a category's tiling.
func CategoryTerm(tiling string) postings.Term {
	var hash postings.Term
	for _, r := range tiling {
		hash = categoryFamily.exact(uint32(r), uint32(hash>>16), uint32(uint16(hash)))
	}
	return hash
}

// Indexer turns resources into terms. It is not safe for concurrent use.
type Indexer struct {
	Attributes Attributes

	text  text
	terms []postings.Term
	// recent drops most repeats among one resource's terms. The rest do no harm.
	recent [256]postings.Term
	// entered has the words whose entries have been given out.
	entered    map[wordKey]struct{}
	categories map[string]postings.Term
}

// Terms returns the terms of a resource, which are valid until the next call.
func (x *Indexer) Terms(r record.Record) []postings.Term {
	x.text.read(r, &x.Attributes)
	clear(x.recent[:])
	x.terms = append(x.terms[:0], x.categoryTerm(r.Category()))
	for _, s := range x.text.words {
		x.addWord(x.text.word(s))
	}
	for _, s := range x.text.joined {
		if letters := x.text.word(s); len(letters) >= joinedFrom {
			x.add(joinedTerm(letters))
		}
	}
	for i, g := range x.text.characters {
		if g == fieldBreak {
			x.addFirst(x.text.characters[i+1:])
		} else {
			x.addCharacter(x.text.characters[i:])
		}
	}
	return x.terms
}

func (x *Indexer) categoryTerm(category []byte) postings.Term {
	term, known := x.categories[string(category)]
	if !known {
		if x.categories == nil {
			x.categories = map[string]postings.Term{}
		}
		term = CategoryTerm(idpage.TilingOf(string(category)))
		x.categories[string(category)] = term
	}
	return term
}

func (x *Indexer) add(term postings.Term) {
	// The complement, so that the zeros of a cleared table stand for no term.
	if seen := &x.recent[byte(term>>8+term)]; *seen != ^term {
		*seen = ^term
		x.terms = append(x.terms, term)
	}
}

func (x *Indexer) addWord(letters []rune) {
	x.add(codesOf(letters).term())
	for length := 1; length <= 2 && length < len(letters); length++ {
		x.add(beginningTerm(letters[:length]))
	}
	if len(letters) >= 4 {
		x.add(beginningTerm(letters[:4]))
	}
	if len(letters) > knownLetters {
		x.add(longWordTerm)
	}
}

// glyphAt returns a field break for whatever lies past the end.
func glyphAt(characters []*glyph, i int) *glyph {
	if i >= len(characters) {
		return fieldBreak
	}
	return characters[i]
}

// addFirst adds the terms of the beginning of a field.
func (x *Indexer) addFirst(characters []*glyph) {
	for _, first := range characters[0].all() {
		x.add(firstInitialFamily.exact(first.initial(), 0, 0))
		x.add(firstSyllableTerm(first))
		for _, second := range glyphAt(characters, 1).all() {
			x.add(firstTwoTerm(first, second))
		}
	}
}

// addCharacter adds the terms that begin at the first of some characters.
func (x *Indexer) addCharacter(characters []*glyph) {
	this, next := characters[0], glyphAt(characters, 1)
	x.add(characterTerm(this.folded))
	if consonant := firstConsonant(this.folded); consonant != 0 {
		x.add(hangulTerm(consonant))
	}
	if next == fieldBreak {
		return
	}
	x.add(pairTerm(this.folded, next.folded))
	for _, first := range this.all() {
		for _, second := range next.all() {
			x.add(syllablesTerm(first, second))
		}
	}
	endings := glyphAt(characters, 3).initials
	if endings == 0 {
		endings = 1 << noInitial
	}
	for a := range eachBit(this.initials) {
		for b := range eachBit(next.initials) {
			for c := range eachBit(glyphAt(characters, 2).initials) {
				stem := initialsFamily.stem(a, b, c)
				for d := range eachBit(endings) {
					x.add(stem + postings.Term(d))
				}
			}
		}
	}
}

func eachBit(set uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for set != 0 && yield(uint32(bits.TrailingZeros32(set))) {
			set &= set - 1
		}
	}
}
