package likeness

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// The weights of words. Two characters, or a word of five letters, weigh 1 if they are rare.
const (
	characterWeight = 0.5
	letterWeight    = 0.2
	// A word of letters weighs no less and no more than these.
	lightestWord, heaviestWord = 0.7, 1.5

	// A brand weighs at least this, however short its name.
	brandWeight = 1.5

	// A word that n names of a block have keeps 1 / (1 + (n-1) × commonness) of that.
	commonness = 0.25
	// A noun for a kind of place keeps so much, and a filler so much.
	nounShare, fillerShare = 0.4, 0.1
)

// fillers are words that one supplier has in a name and the next leaves out.
var fillers = keysOf("the and of at in on for inc llc ltd co corp company gmbh pte de la le el 店 的")

type keySet map[key]bool

func (s keySet) has(k key) bool { return s[k] }

func keysOf(list string) keySet {
	keys := keySet{}
	for text := range strings.FieldsSeq(list) {
		keys[keyOf(singular([]rune(text)))] = true
	}
	return keys
}

// weigh gives each word its weight in a block, and sets the rest of the name. t has the name's tokens.
func (n *name) weigh(t *words.Tokens, b *Block) {
	n.findBrand(t)
	n.spell(t)
	for first, end := range lexicon.Nouns(t) {
		start, stop := len(t.Folded(0, first)), len(t.Folded(0, end))
		for i := range n.words {
			if w := &n.words[i]; start <= int(w.start) && int(w.start) < stop {
				w.noun = true
			}
		}
	}
	if slices.ContainsFunc(n.words, func(w word) bool { return w.noun }) {
		n.kinds = lexicon.KindsOfName(t)
	} else if n.brand != nil && n.brandWords == len(n.words) {
		n.kinds = n.brand.Kinds
	}
	for i := range n.words {
		w := &n.words[i]
		count := max(1, b.keys[n.indexKey(i)].count)
		w.weight = min(max(lightestWord, letterWeight*float32(w.end-w.start)), heaviestWord)
		if w.character {
			w.weight = characterWeight
			if i > 0 && n.words[i-1].character {
				count = max(count, b.keys[n.words[i-1].pair].count)
			}
		}
		w.weight /= 1 + float32(count-1)*commonness
		switch {
		case i < n.brandWords:
			w.weight = max(w.weight, brandWeight/float32(n.brandWords))
		case fillers[w.key]:
			w.weight *= fillerShare
		case w.noun:
			w.weight = min(w.weight, 1) * nounShare
		}
	}
}

// How much of a word counts as found, when it is not there as it is.
const (
	typoCredit         = 0.9
	beginningCredit    = 0.7
	abbreviationCredit = 0.6
	// That of a character which the other has beside different ones, or has one that sounds the same.
	loneCharacterCredit = 0.6
	// That of a noun, if the other has another for the same kind of place.
	synonymCredit = 0.7
)

// credit returns how much of word i another name has, up to 1.
func (n *name) credit(i int, other *name) (credit float32) {
	if i < n.brandWords && n.brand == other.brand {
		return 1
	}
	w := &n.words[i]
	if w.noun && n.kinds.Meets(other.kinds) {
		credit = synonymCredit
	}
	if n.isLatin() != other.isLatin() && n.soundsIn(i, other) {
		return 1
	}
	var pairBefore key
	if i > 0 {
		pairBefore = n.words[i-1].pair
	}
	for j := range other.words {
		theirs := &other.words[j]
		switch {
		case theirs.key == w.key && !w.character:
			return 1
		case theirs.pair != 0 && (theirs.pair == w.pair || theirs.pair == pairBefore || theirs.pair == w.key):
			return 1
		case theirs.key == w.pair || theirs.key == pairBefore:
			return 1
		case w.character && theirs.character && bytes.Equal(n.spelling(i, i), other.spelling(j, j)):
			credit = max(credit, loneCharacterCredit)
		case !w.character && !w.digits && n.letters[w.start] == other.letters[theirs.start]:
			credit = max(credit, spellingCredit(n.text(w), other.text(theirs)))
		}
	}
	return credit
}

// isLatin reports whether a name starts and ends in Latin letters or digits.
func (n *name) isLatin() bool {
	const endOfLatin = 0x250
	return n.letters[0] < endOfLatin && n.letters[len(n.letters)-1] < endOfLatin
}

// soundsIn reports whether word i is in another name, with one of the two in characters and the other in pinyin.
func (n *name) soundsIn(i int, other *name) bool {
	const shortestSound = 4
	if !n.words[i].character {
		return len(n.spelling(i, i)) >= shortestSound && bytes.Contains(other.spelled, n.spelling(i, i))
	}
	return i > 0 && bytes.Contains(other.spelled, n.spelling(i-1, i)) || i+1 < len(n.words) && bytes.Contains(other.spelled, n.spelling(i, i+1))
}

// spellingCredit compares two different words that start with the same letter.
func spellingCredit(a, b []rune) float32 {
	const shortestBeginning, longestAbbreviation = 3, 4
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := 0
	for shared < len(a) && a[shared] == b[shared] {
		shared++
	}
	switch {
	case len(b) > beginningLetters && words.OneTypoApart(a, b):
		return typoCredit
	case shared >= shortestBeginning && shared >= len(a)-1:
		return beginningCredit
	case len(a) > 1 && len(a) <= longestAbbreviation && isSubsequence(a, b):
		return abbreviationCredit
	}
	return 0
}

func isSubsequence(part, whole []rune) bool {
	for _, letter := range whole {
		if len(part) > 0 && part[0] == letter {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// isMark reports whether word i is of the sort that alone tells neighbours apart, as in Hall 2, Tower B and 东区.
func (n *name) isMark(i int) bool {
	w := &n.words[i]
	if w.character {
		return strings.ContainsRune("一二三四五六七八九十东南西北", n.letters[w.start])
	}
	return w.digits || w.end-w.start == 1 || directions[w.key]
}

var directions = keysOf("north south east west")

// shortMarks has the shortest spelling of each mark that has several.
var shortMarks = map[string]string{
	"north": "n", "south": "s", "east": "e", "west": "w", "北": "n", "南": "s", "东": "e", "西": "w",
	"一": "1", "二": "2", "三": "3", "四": "4", "五": "5", "六": "6", "七": "7", "八": "8", "九": "9", "十": "10",
}

// marks returns the keys of n's marks, however they are spelled.
func (n *name) marks() (keys []key) {
	for i := range n.words {
		if n.isMark(i) {
			text := string(n.text(&n.words[i]))
			keys = append(keys, keyOf([]rune(cmp.Or(shortMarks[text], text))))
		}
	}
	return keys
}
