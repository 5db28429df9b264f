package likeness

import (
	"slices"
	"unicode/utf8"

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

	// The rest is set with the weights. spelled is the letters, with Chinese characters in pinyin.
	spelled []byte
	// kinds are what it says that its place is.
	kinds lexicon.Kinds
}

// word is a run of letters or of digits, or one character of a script without spaces.
type word struct {
	start, end        uint16
	character, digits bool
	// noun is true if it says what kind of place this is.
	noun bool
	// spelledStart and spelledEnd are its place in its name's spelled.
	spelledStart, spelledEnd uint16
	// key stands for the word, and pair for it and the next as one.
	key, pair key
	// weight is how well it tells places apart, up to 1.
	weight float32
}

// read replaces n with the name in a text, whose tokens it leaves in t.
func (n *name) read(t *words.Tokens, text []byte) {
	t.Read(text)
	*n = name{letters: n.letters[:0], words: n.words[:0], spelled: n.spelled[:0]}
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
}

// findBrand takes the longest common brand that the name begins with. t has its tokens.
func (n *name) findBrand(t *words.Tokens) {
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

// appendKeys appends those under which the name is indexed. t has its tokens.
func (n *name) appendKeys(keys []key, t *words.Tokens) []key {
	if len(n.words) == 0 {
		return keys
	}
	for i := range n.words {
		if k := n.indexKey(i); k != 0 {
			keys = append(keys, k)
		}
	}
	if len(n.words) > 1 && t.Syllable(0) != "" {
		// This finds the name in pinyin, and with characters that sound the same.
		var room [beginningLetters]rune
		sound := room[:0]
		for i := range 2 {
			syllable := t.Syllable(i)
			for _, letter := range syllable[:min(len(syllable), beginningLetters-len(sound))] {
				sound = append(sound, letter)
			}
		}
		keys = append(keys, keyOf(sound))
	}
	n.findBrand(t)
	if n.brand != nil {
		keys = append(keys, key(n.brand.Key>>32).whole())
	}
	return append(keys, n.wholeKey())
}

// spell sets spelled. t has the name's tokens.
func (n *name) spell(t *words.Tokens) {
	token := 0
	for i := range n.words {
		w := &n.words[i]
		// A possessive is a token and no word.
		for len(t.Folded(0, token)) < int(w.start) {
			token++
		}
		w.spelledStart = uint16(len(n.spelled))
		if syllable := t.Syllable(token); syllable != "" {
			n.spelled = append(n.spelled, syllable...)
		} else {
			for _, letter := range n.text(w) {
				n.spelled = utf8.AppendRune(n.spelled, letter)
			}
		}
		w.spelledEnd = uint16(len(n.spelled))
	}
}

// spelling returns that of the words from first through last.
func (n *name) spelling(first, last int) []byte {
	return n.spelled[n.words[first].spelledStart:n.words[last].spelledEnd]
}

// splitBranch parts a name from what tells its branches or gates apart, as in 星巴克(南京路店).
func splitBranch(text []byte) (core, branch []byte) {
	core = traits.CutBranch(text)
	return core, text[len(core):]
}
