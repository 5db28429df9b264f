package lexicon

import (
	"iter"
	"strings"
	"sync"

	"lbs/internal/text/words"
)

// Brand is a chain, with all its names.
type Brand struct {
	// Names has the best known first.
	Names []string
	// Key is that of the first name.
	Key   words.Key
	Kinds Kinds
	// Common is true of those in brands.txt, whose names are seldom those of anything else.
	Common bool
}

type brandTable struct {
	names *dictionary[*Brand]
	// terms are the names of the common ones.
	terms []Term
}

var brands = sync.OnceValue(func() *brandTable {
	table := &brandTable{names: newDictionary[*Brand](false)}
	table.add(brandsTable, true)
	table.add(moreBrandsTable, false)
	return table
})

// add joins a line to an earlier brand that has its first name and its trade. A name keeps its first brand.
func (t *brandTable) add(table string, common bool) {
	var tokens words.Tokens
	for columns := range rows(table) {
		var brand *Brand
		sorts := KindsByID(strings.Fields(columns[0])...)
		for rank, name := range strings.Split(strings.TrimSpace(columns[1]), ", ") {
			tokens.Read([]byte(name))
			owner := t.names.entry(&tokens)
			switch {
			case brand != nil:
			case *owner != nil && (*owner).Common && (*owner).Kinds.IsAkin(sorts):
				brand = *owner
			case *owner == nil:
				brand = &Brand{Key: words.KeyOf(tokens.Folded(0, len(tokens.List))), Kinds: sorts, Common: common}
			}
			if *owner != nil {
				continue
			}
			*owner = brand
			brand.Names = append(brand.Names, name)
			if common {
				t.terms = append(t.terms, Term{Text: name, Brand: brand, rank: rank})
			}
		}
	}
}

// BrandTyped returns the brand that the tokens from first up to end are a name of, or nil.
func BrandTyped(t *words.Tokens, first, end int) *Brand {
	if brand := brands().names.find(t, first, end); brand != nil {
		return *brand
	}
	return nil
}

// BrandsAt yields the brands whose names start at a token, each with the end of its name.
func BrandsAt(t *words.Tokens, first int) iter.Seq2[int, *Brand] {
	return func(yield func(int, *Brand) bool) {
		for end, brand := range brands().names.starting(t, first, len(t.List)) {
			if !yield(end, *brand) {
				return
			}
		}
	}
}

// NameLike returns the brand's best known name in the script of a text: in characters, or else in letters.
func (b *Brand) NameLike(text string) string {
	for _, name := range b.Names {
		if HasCharacters(name) == HasCharacters(text) {
			return name
		}
	}
	return b.Names[0]
}

// HasCharacters reports whether a text has Chinese, Japanese or Korean in it.
func HasCharacters(text string) bool {
	const firstKana = 0x3040
	return strings.ContainsFunc(text, func(r rune) bool { return r >= firstKana })
}
