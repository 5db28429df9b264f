package likeness

import (
	"slices"
	"strings"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// key is a hash of some folded text. Its lowest bit is set if that is a whole name or a phone number.
type key uint32

func keyOf(folded []rune) key { return key(words.KeyOf(folded)>>32) &^ 1 }

func (k key) whole() key    { return k | 1 }
func (k key) isWhole() bool { return k&1 != 0 }

const (
	// maxWords bounds the work of comparing two names.
	maxWords = 32
	// beginningLetters are enough to find a word, however it ends.
	beginningLetters = 4
)

// name is one name of a record, without its branch.
type name struct {
	// letters are folded, with nothing between the words.
	letters []rune
	words   []word
	// The first brandWords are a name of brand, if it is set.
	brand      *lexicon.Brand
	brandWords int
}

// word is a run of letters or of digits, or one character of a script without spaces.
type word struct {
	start, end        uint16
	character, digits bool
	// key stands for the word, and pair for it and the next as one.
	key, pair key
	// weight is how well it tells places apart, up to 1.
	weight float32
}

// read replaces n with the name in a text, whose tokens it leaves in t.
func (n *name) read(t *words.Tokens, text []byte) {
	t.Read(text)
	*n = name{letters: n.letters[:0], words: n.words[:0]}
	for i, token := range t.List[:min(len(t.List), maxWords)] {
		folded := t.Folded(i, i+1)
		isPossessive := i > 0 && len(folded) == 1 && folded[0] == 's' && token.Apart && !token.Spaced
		if !isPossessive {
			n.words = append(n.words, word{start: uint16(len(n.letters)), character: token.Character, digits: token.Digits})
		}
		n.letters = append(n.letters, folded...)
		n.words[len(n.words)-1].end = uint16(len(n.letters))
	}
	for i := range n.words {
		w := &n.words[i]
		w.key = keyOf(singular(n.text(w)))
		if i+1 < len(n.words) {
			w.pair = keyOf(singular(n.letters[w.start:n.words[i+1].end]))
		}
	}
	for end, brand := range lexicon.BrandsAt(t, 0) {
		if brand.Common && end <= maxWords {
			length := len(t.Folded(0, end))
			n.brand = brand
			n.brandWords = 1 + slices.IndexFunc(n.words, func(w word) bool { return int(w.end) >= length })
		}
	}
}

func (n *name) text(w *word) []rune { return n.letters[w.start:w.end] }

func singular(letters []rune) []rune {
	if last := len(letters) - 1; last > 1 && letters[last] == 's' {
		return letters[:last]
	}
	return letters
}

// indexKey returns the key under which word i is indexed and counted, or 0 for a character that starts no pair.
func (n *name) indexKey(i int) key {
	switch w := &n.words[i]; {
	case w.character:
		return w.pair
	case w.digits || int(w.end-w.start) <= beginningLetters:
		return w.key
	default:
		return keyOf(n.text(w)[:beginningLetters])
	}
}

func (n *name) wholeKey() key { return keyOf(singular(n.letters)).whole() }

func (n *name) appendKeys(keys []key) []key {
	if len(n.words) == 0 {
		return keys
	}
	for i := range n.words {
		if k := n.indexKey(i); k != 0 {
			keys = append(keys, k)
		}
	}
	if n.brand != nil {
		keys = append(keys, key(n.brand.Key>>32).whole())
	}
	return append(keys, n.wholeKey())
}

// splitBranch parts a name from what tells its branches or gates apart, as in 星巴克(南京路店).
func splitBranch(text []byte) (core, branch []byte) {
	core = traits.CutBranch(text)
	return core, text[len(core):]
}

// The weights of words.
const (
	// A word that n names of a block have weighs 1 / (1 + (n-1) × commonness).
	commonness = 0.25
	// These are factors: for a character, which is about half a word; for a word
	// that says what kind of place it is; and for one that says nothing.
	characterWeight = 0.5
	kindWeight      = 0.4
	fillerWeight    = 0.1
)

// fillers are words that one supplier has in a name and the next leaves out.
var fillers = keysOf("the and of at in on for inc llc ltd co corp company gmbh pte de la le el 店 的")

func keysOf(list string) map[key]bool {
	keys := map[key]bool{}
	for text := range strings.FieldsSeq(list) {
		keys[keyOf(singular([]rune(text)))] = true
	}
	return keys
}

// weigh gives each word its weight in a block. t has the name's tokens.
func (n *name) weigh(t *words.Tokens, b *Block) {
	for i := range n.words {
		w := &n.words[i]
		count := max(1, b.keys[n.indexKey(i)].count)
		if w.character && i > 0 && n.words[i-1].character {
			count = max(count, b.keys[n.words[i-1].pair].count)
		}
		w.weight = 1 / (1 + float32(count-1)*commonness)
		if w.character {
			w.weight *= characterWeight
		}
		if fillers[w.key] {
			w.weight *= fillerWeight
		}
	}
	for first, end := range lexicon.Nouns(t) {
		start, stop := len(t.Folded(0, first)), len(t.Folded(0, end))
		for i := range n.words {
			if w := &n.words[i]; start <= int(w.start) && int(w.start) < stop {
				w.weight *= kindWeight
			}
		}
	}
}

// How much of a word counts as found, when it is not there as it is.
const (
	typoCredit          = 0.9
	beginningCredit     = 0.7
	abbreviationCredit  = 0.6
	loneCharacterCredit = 0.5
)

// credit returns how much of word i another name has, up to 1.
func (n *name) credit(i int, other *name) (credit float32) {
	if i < n.brandWords && n.brand == other.brand {
		return 1
	}
	w := &n.words[i]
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
		case theirs.key == w.key:
			credit = max(credit, loneCharacterCredit)
		case !w.character && !w.digits && n.letters[w.start] == other.letters[theirs.start]:
			credit = max(credit, spellingCredit(n.text(w), other.text(theirs)))
		}
	}
	return credit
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
