package words

import "slices"

// A Korean keyboard builds each syllable from two to five keys, and shows it half built.
// On the way to 스타벅스 it shows 스탑 and 스타버, so those are compared key by key.

// The parts of a syllable, in Unicode's order, as the keys that make them.
var (
	hangulInitials = []rune("ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ")
	hangulVowels   = [...]string{
		"ㅏ", "ㅐ", "ㅑ", "ㅒ", "ㅓ", "ㅔ", "ㅕ", "ㅖ", "ㅗ", "ㅗㅏ", "ㅗㅐ", "ㅗㅣ", "ㅛ", "ㅜ", "ㅜㅓ", "ㅜㅔ", "ㅜㅣ", "ㅠ", "ㅡ", "ㅡㅣ", "ㅣ",
	}
	hangulFinals = [...]string{
		"", "ㄱ", "ㄲ", "ㄱㅅ", "ㄴ", "ㄴㅈ", "ㄴㅎ", "ㄷ", "ㄹ", "ㄹㄱ", "ㄹㅁ", "ㄹㅂ", "ㄹㅅ", "ㄹㅌ", "ㄹㅍ", "ㄹㅎ",
		"ㅁ", "ㅂ", "ㅂㅅ", "ㅅ", "ㅆ", "ㅇ", "ㅈ", "ㅊ", "ㅋ", "ㅌ", "ㅍ", "ㅎ",
	}
)

const (
	firstHangul, lastHangul = '가', '힣'
	// firstLoneInitial is what the first of hangulInitials folds to.
	firstLoneInitial = 0x1100
)

// firstConsonant returns the first key of a Korean character, or 0 for any other.
func firstConsonant(r rune) rune {
	switch {
	case firstHangul <= r && r <= lastHangul:
		return hangulInitials[int(r-firstHangul)/len(hangulFinals)/len(hangulVowels)]
	case firstLoneInitial <= r && int(r-firstLoneInitial) < len(hangulInitials):
		return hangulInitials[r-firstLoneInitial]
	}
	return 0
}

// appendKeystrokes appends the keys of a Korean character, and none for any other.
func appendKeystrokes(keys []rune, r rune) []rune {
	consonant := firstConsonant(r)
	if consonant == 0 {
		return keys
	}
	keys = append(keys, consonant)
	if r < firstHangul {
		return keys
	}
	number := int(r - firstHangul)
	vowel := hangulVowels[number/len(hangulFinals)%len(hangulVowels)]
	return append(keys, []rune(vowel+hangulFinals[number%len(hangulFinals)])...)
}

// findHalfTyped is find for a word whose last character may be the beginning of one or two stored ones.
func (w *Word) findHalfTyped(stored []*glyph) int {
	finished := w.characters[:len(w.characters)-1]
	var buffer [10]rune
	for at := len(finished); at < len(stored); at++ {
		if firstConsonant(stored[at].folded) != w.keystrokes[0] || find(finished, stored[at-len(finished):at]) < 0 {
			continue
		}
		keys := appendKeystrokes(buffer[:0], stored[at].folded)
		keys = appendKeystrokes(keys, glyphAt(stored, at+1).folded)
		if len(keys) >= len(w.keystrokes) && slices.Equal(keys[:len(w.keystrokes)], w.keystrokes) {
			return at - len(finished)
		}
	}
	return -1
}
