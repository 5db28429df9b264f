package lexicon

import (
	"iter"
	"slices"

	"lbs/internal/text/words"
)

// dictionary finds words among tokens, however either is spaced: hot pot is hotpot.
type dictionary[T any] struct {
	// stemmed means that an English plural is its singular.
	stemmed bool
	entries map[words.Key]*T
	// beginnings has a bit for each beginning of a word, so that most searches end at their first token.
	beginnings [1 << (beginningBits - 6)]uint64
}

const beginningBits = 21

func newDictionary[T any](stemmed bool) *dictionary[T] {
	return &dictionary[T]{stemmed: stemmed, entries: map[words.Key]*T{}}
}

func beginningOf(key words.Key) (word int, bit uint64) {
	return int(key >> (64 - beginningBits + 6)), 1 << (key % 64)
}

// entry returns that of a word, which it adds if it is new.
func (d *dictionary[T]) entry(t *words.Tokens) *T {
	var key words.Key
	for i := range t.List {
		stem, ending := d.split(t, i)
		for _, r := range slices.Concat(stem, ending) {
			key = key.With(r)
			word, bit := beginningOf(key)
			d.beginnings[word] |= bit
		}
	}
	if d.entries[key] == nil {
		d.entries[key] = new(T)
	}
	return d.entries[key]
}

// starting yields the words that start at a token and stop by end, shortest first, each with its end.
func (d *dictionary[T]) starting(t *words.Tokens, first, end int) iter.Seq2[int, *T] {
	return func(yield func(int, *T) bool) {
		var key words.Key
		for i := first; i < end; i++ {
			// A space between characters parts words, as in 美食 城市餐厅.
			if i > first && t.List[i].Spaced && t.List[i].Character && t.List[i-1].Character {
				return
			}
			stem, ending := d.split(t, i)
			key = key.With(stem...).With(ending...)
			if word, bit := beginningOf(key); d.beginnings[word]&bit == 0 {
				return
			}
			if entry := d.entries[key]; entry != nil && !yield(i+1, entry) {
				return
			}
		}
	}
}

// find returns the entry of the tokens from first up to end, or nil.
func (d *dictionary[T]) find(t *words.Tokens, first, end int) *T {
	for stop, entry := range d.starting(t, first, end) {
		if stop == end {
			return entry
		}
	}
	return nil
}

var letterY = []rune{'y'}

// split returns a token in two parts, which joined are the form that the dictionary holds.
func (d *dictionary[T]) split(t *words.Tokens, i int) (stem, ending []rune) {
	word := t.Folded(i, i+1)
	endsIn := func(suffix string) bool {
		return len(word) > len(suffix) && string(word[len(word)-len(suffix):]) == suffix
	}
	switch last := word[len(word)-1]; {
	case !d.stemmed || last != 's' && last != 'e':
	case len(word) == 1 && last == 's' && t.List[i].Apart && !t.List[i].Spaced:
		return nil, nil // The s of women's.
	case len(word) <= len("bus"), endsIn("ss"):
	case endsIn("ies"):
		return word[:len(word)-3], letterY
	case endsIn("ie"):
		return word[:len(word)-2], letterY // So that movie and movies agree.
	case endsIn("ches"), endsIn("shes"), endsIn("xes"), endsIn("sses"):
		return word[:len(word)-2], nil
	case last == 's':
		return word[:len(word)-1], nil
	}
	return word, nil
}
