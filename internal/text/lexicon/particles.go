package lexicon

import (
	"iter"
	"strings"
	"sync"

	"lbs/internal/text/words"
)

// Role is the parts that a word can play in a query without naming a place. particles.txt explains each.
type Role uint8

// The roles, which may be joined with |.
const (
	Before Role = 1 << iota
	After
	Beside
	Quality
	Open
	Near
	Vicinity
)

var roleNames = map[string]Role{
	"before": Before, "after": After, "beside": Beside, "quality": Quality, "open": Open, "near": Near, "vicinity": Vicinity,
}

var particles = sync.OnceValue(func() *dictionary[Role] {
	table := newDictionary[Role](true)
	var tokens words.Tokens
	for columns := range rows(particlesTable) {
		for word := range strings.FieldsSeq(columns[1]) {
			tokens.Read([]byte(word))
			*table.entry(&tokens) |= roleNames[strings.TrimSpace(columns[0])]
		}
	}
	return table
})

// ParticlesAt yields the roles of the words that start at a token, shortest first, each with its end.
func ParticlesAt(t *words.Tokens, first int) iter.Seq2[int, Role] {
	return func(yield func(int, Role) bool) {
		for end, role := range particles().starting(t, first, len(t.List)) {
			if !yield(end, *role) {
				return
			}
		}
	}
}

var countries = sync.OnceValue(func() *dictionary[string] {
	table := newDictionary[string](false)
	var tokens words.Tokens
	for columns := range rows(countriesTable) {
		for name := range strings.SplitSeq(columns[1], ",") {
			tokens.Read([]byte(name))
			*table.entry(&tokens) = strings.TrimSpace(columns[0])
		}
	}
	return table
})

// CountryTyped returns the ISO 3166 code of the country that the tokens from first up to end name, or nothing.
func CountryTyped(t *words.Tokens, first, end int) string {
	if code := countries().find(t, first, end); code != nil {
		return *code
	}
	return ""
}
