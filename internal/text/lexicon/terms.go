package lexicon

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"lbs/internal/text/words"
)

// Term is a word for some kinds, or a name of a common brand.
type Term struct {
	Text  string
	Kinds Kinds
	Brand *Brand
	// rank is its place among the words of its line, which has the most usual first.
	rank int
}

// spelling is a way to type a term: as it is, folded, or in pinyin.
type spelling struct {
	typed  string
	term   *Term
	pinyin bool
}

// spellings are in alphabetical order.
var spellings = sync.OnceValue(func() (all []spelling) {
	var tokens words.Tokens
	terms := slices.Concat(kinds().terms, brands().terms)
	for i := range terms {
		tokens.Read([]byte(terms[i].Text))
		all = append(all, spelling{typed: string(tokens.Folded(0, len(tokens.List))), term: &terms[i]})
		if len(tokens.List) == 1 {
			continue // One syllable stands for too many characters.
		}
		for _, pinyin := range tokens.Pinyin(0, len(tokens.List)) {
			all = append(all, spelling{typed: pinyin, term: &terms[i], pinyin: true})
		}
	}
	slices.SortStableFunc(all, func(a, b spelling) int {
		return cmp.Or(strings.Compare(a.typed, b.typed), a.term.rank-b.term.rank)
	})
	return all
})

func spellingsFrom(beginning string) []spelling {
	all := spellings()
	all = all[sort.Search(len(all), func(i int) bool { return all[i].typed >= beginning }):]
	return all[:sort.Search(len(all), func(i int) bool { return !strings.HasPrefix(all[i].typed, beginning) })]
}

// InPinyin returns the term that some folded letters spell, or nil.
func InPinyin(folded []rune) *Term {
	typed := string(folded)
	if found := spellingsFrom(typed); len(found) > 0 && found[0].typed == typed && found[0].pinyin {
		return found[0].term
	}
	return nil
}

// correctedFrom is the length from which a term may be mistyped. Shorter words are too like each other.
const correctedFrom = 6

// Corrected returns a term that is one typo from some folded letters, and begins as they do, or nil.
func Corrected(folded []rune) *Term {
	if len(folded) < correctedFrom || folded[0] < 'a' || folded[0] > 'z' {
		return nil
	}
	// One typo leaves either end as it is, which is quick to see.
	start, end := string(folded[:2]), string(folded[len(folded)-1])
	for _, s := range spellingsFrom(string(folded[0])) {
		longer := len(s.typed) - len(folded)
		if longer*longer > 1 || s.pinyin || !strings.HasPrefix(s.typed, start) && !strings.HasSuffix(s.typed, end) {
			continue
		}
		if words.OneTypoApart(folded, []rune(s.typed)) {
			return s.term
		}
	}
	return nil
}

// Completions returns up to count terms that begin with some folded text, the likeliest first. No two mean the same.
func Completions(folded []rune, count int) []*Term {
	typed := string(folded)
	// A term is likelier the less there is left to type, and the more usual a word it is.
	unlikeliness := func(s *spelling) int {
		const pinyinLetters = 2
		switch {
		case s.typed == typed:
			return 0
		case s.pinyin:
			return len(s.typed) - len(typed) + s.term.rank + pinyinLetters
		}
		return len(s.typed) - len(typed) + s.term.rank
	}
	var best []*spelling
	found := spellingsFrom(typed)
	for i := range found {
		s := &found[i]
		if len(best) == count && unlikeliness(s) >= unlikeliness(best[count-1]) {
			continue
		}
		at := sort.Search(len(best), func(j int) bool { return unlikeliness(best[j]) > unlikeliness(s) })
		isSame := func(other *spelling) bool {
			return other.term.Kinds == s.term.Kinds && other.term.Brand == s.term.Brand
		}
		if !slices.ContainsFunc(best[:at], isSame) {
			best = slices.Insert(slices.DeleteFunc(best, isSame), at, s)
			best = best[:min(len(best), count)]
		}
	}
	terms := make([]*Term, len(best))
	for i, s := range best {
		terms[i] = s.term
	}
	return terms
}

// StartsTerm reports whether a word for a kind, or a name of a brand, starts at a token.
func StartsTerm(t *words.Tokens, first int) bool {
	for range kinds().words.starting(t, first, len(t.List)) {
		return true
	}
	for range BrandsAt(t, first) {
		return true
	}
	return false
}
