package peers

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mozillazg/go-pinyin"

	"lbs/internal/layout/record"
	"lbs/internal/text/words"
)

// longestWord is how many characters of a word peers index.
const longestWord = 32

// names returns the texts by which a resource is searched for, its name first.
func names(r record.Record) []string {
	all := []string{string(r.Name()), string(r.Category())}
	r.AnyAttribute(func(key, value []byte) bool {
		name := string(key)
		if strings.HasPrefix(name, "name_") || strings.HasPrefix(name, "name:") || name == "alt_name" || name == "alias" || name == "brand" {
			all = append(all, string(value))
		}
		return false
	})
	return all
}

func isChinese(character rune) bool { return unicode.Is(unicode.Han, character) }

// cut splits a text as a peer's expert would: folded as lbs folds it, and with each
// Chinese character by itself, since word segmenters cut names wrongly.
func cut(text string) []string {
	var spaced strings.Builder
	for _, character := range words.Fold(text) {
		if isChinese(character) {
			spaced.WriteString(" " + string(character) + " ")
		} else {
			spaced.WriteRune(character)
		}
	}
	all := strings.Fields(spaced.String())
	for i, word := range all {
		all[i] = start(word, longestWord)
	}
	return all
}

// start returns at most so many characters of a word.
func start(word string, length int) string {
	characters := []rune(word)
	return string(characters[:min(length, len(characters))])
}

// spellings returns the pinyin and the initials of each run of Chinese characters, as a plug-in would add them.
func spellings(name string) (all []string) {
	for run := range strings.FieldsFuncSeq(name, func(character rune) bool { return !isChinese(character) }) {
		var full, initials string
		for _, syllable := range pinyin.LazyPinyin(run, pinyin.NewArgs()) {
			full += syllable
			initials += start(syllable, 1)
		}
		if full != "" {
			all = append(all, start(full, longestWord), start(initials, longestWord))
		}
	}
	return all
}

// searchTerms returns every word that finds a resource, once, and those among them that may be mistyped.
func searchTerms(r record.Record) (all, mistypable []string) {
	all = cut(strings.Join(names(r), " "))
	slices.Sort(all)
	all = slices.Compact(all)
	mistypable = slices.DeleteFunc(slices.Clone(all), func(word string) bool { return strings.ContainsFunc(word, isChinese) })
	return append(all, spellings(string(r.Name()))...), mistypable
}

// mayHoldTypo reports whether typed words that found nothing deserve a dearer, looser search.
func mayHoldTypo(typed []string) bool {
	const shortest = 5
	joined := strings.Join(typed, "")
	return len(joined) >= shortest && !strings.ContainsFunc(joined, isChinese)
}
