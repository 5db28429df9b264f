package meaning

import (
	"slices"
	"strings"
	"sync"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// SuggestionKind is what a suggestion stands for.
type SuggestionKind int

// The kinds of suggestion.
const (
	SuggestsKind SuggestionKind = iota + 1
	SuggestsBrand
	SuggestsPlace
)

// Suggestion is a way to finish a query.
type Suggestion struct {
	Text string
	Kind SuggestionKind
	// Place is the nearest that has the name, if the suggestion came from one.
	Place Found

	key   words.Key
	brand *lexicon.Brand
}

const (
	// triedTerms is how many of the lexicon's completions are looked for in the catalogue, and suggestedTerms how many are kept.
	triedTerms     = 3
	suggestedTerms = 2
	// refill is how many places are looked at when one chain has taken most of those that a first keystroke finds.
	refill = 48
)

// Suggest returns up to count ways to finish a query: first the kinds and brands that are near, and then names.
func Suggest(typed string, count int, languages []string, catalogue Catalogue) []Suggestion {
	s := suggester{query: query{typed: typed}, count: count, languages: languages}
	s.tokens.Read([]byte(typed))
	all := s.all()
	if all.len() == 0 {
		return nil
	}
	s.addTerms(all, catalogue)
	s.addNames(typed, catalogue)
	if len(s.list) > 0 || all.len() > maxTokens {
		return s.list
	}
	// 附近的银 is on its way to 附近的银行.
	s.findParticles()
	if bare := s.bare(all); bare.len() > 0 && bare != all {
		s.addTerms(bare, catalogue)
		s.addNames(s.text(bare), catalogue)
	}
	return s.list
}

type suggester struct {
	query
	count     int
	languages []string
	list      []Suggestion
	parsed    func() *words.Query
}

func (s *suggester) addTerms(typed span, catalogue Catalogue) {
	for _, term := range lexicon.Completions(s.folded(typed), triedTerms) {
		if len(s.list) == min(suggestedTerms, s.count) {
			return
		}
		if catalogue.Presence(&Reading{Senses: []Sense{{Kinds: term.Kinds, Brand: term.Brand}}}, Near) != Nearby {
			continue
		}
		if term.Brand != nil {
			s.add(Suggestion{Text: term.Text, Kind: SuggestsBrand, brand: term.Brand})
		} else {
			s.add(Suggestion{Text: term.Text, Kind: SuggestsKind})
		}
	}
}

// addNames looks for typos only if nothing else is found, since they are most of what a search costs.
func (s *suggester) addNames(typed string, catalogue Catalogue) {
	room := s.count - len(s.list)
	if room == 0 {
		return
	}
	reading := &Reading{Famous: true, Senses: []Sense{{Text: typed, As: asFamous}, {Text: typed, As: withoutTypos, Penalty: Part}}}
	found := catalogue.First(reading, room)
	if len(found) == 0 && len(s.list) == 0 && s.mayHaveTypo() {
		reading = Literal(typed)
		found = catalogue.First(reading, room)
	}
	s.parsed = sync.OnceValue(func() *words.Query {
		parsed, _ := words.Parse(typed) // Its length has been checked.
		return parsed
	})
	s.addParent(found, catalogue)
	s.addPlaces(found)
	if len(found) == room && 2*len(s.list) < s.count && s.isSlight(s.all()) {
		more := catalogue.First(reading, refill)
		s.addPlaces(more[min(room, len(more)):])
	}
}

func (q *query) mayHaveTypo() bool {
	for i := range q.tokens.List {
		if words.MayHaveTypo(len(q.folded(span{i, i + 1}))) {
			return true
		}
	}
	return false
}

// addParent adds 复旦大学 where the first two places are its hospitals, which are named for it.
func (s *suggester) addParent(found []Found, catalogue Catalogue) {
	if len(found) < 2 {
		return
	}
	first := query{typed: traits.WithoutBranch(string(found[0].Record.Name()))}
	first.tokens.Read([]byte(first.typed))
	for end := len(s.tokens.List) + 1; end < min(len(first.tokens.List), maxPairTokens); end++ {
		name := first.text(span{0, end})
		if !strings.HasPrefix(string(found[1].Record.Name()), name) {
			return
		}
		if first.endsInKind(span{0, end}) && s.parsed().MatchesName(name) {
			if parent := catalogue.First(&Reading{Sole: true, Senses: []Sense{{Text: name, As: Wholly}}}, 1); len(parent) > 0 && parent[0].Distance <= Near {
				s.addPlaces(parent)
			}
			return
		}
	}
}

func (q *query) endsInKind(s span) bool {
	for at := s.first + 1; at < s.end; at++ {
		if !q.isSlight(span{at, s.end}) && !lexicon.KindsTyped(&q.tokens, at, s.end).IsEmpty() {
			return true
		}
	}
	return false
}

func (s *suggester) addPlaces(found []Found) {
	for _, f := range found {
		name := DisplayName(f.Record, s.languages)
		if brand := traits.BrandOf(f.Record); brand != nil && brand.Common && s.begins(brand) {
			s.add(Suggestion{Text: brand.NameLike(name), Kind: SuggestsBrand, brand: brand})
		} else {
			s.add(Suggestion{Text: name, Kind: SuggestsPlace, Place: f})
		}
	}
}

// begins reports whether what was typed is less than a name of a brand, and so singles out no branch.
func (s *suggester) begins(brand *lexicon.Brand) bool {
	return slices.ContainsFunc(brand.Names, s.parsed().MatchesName)
}

// add drops a repeat. If that is another branch of a shop, the two become a brand.
func (s *suggester) add(next Suggestion) {
	short := traits.WithoutBranch(next.Text)
	next.key = traits.KeyOfName(short)
	at := slices.IndexFunc(s.list, func(earlier Suggestion) bool {
		return earlier.key == next.key || next.brand != nil && earlier.brand == next.brand
	})
	switch {
	case at < 0 && next.key != 0 && len(s.list) < s.count && len([]rune(next.Text)) <= words.MaxLength:
		s.list = append(s.list, next)
	case at >= 0 && s.list[at].Kind == SuggestsPlace && next.Kind == SuggestsPlace:
		if _, isChain := chainOf([]Found{s.list[at].Place, next.Place}); isChain {
			s.list[at].Kind = SuggestsBrand
			s.list[at].Text = short
		}
	}
}
