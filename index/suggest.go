package index

import (
	"cmp"
	"context"

	"lbs/grid"
	"lbs/index/internal/search"
	"lbs/index/resource"
	"lbs/internal/text/meaning"
)

// Limits on suggestions.
const (
	DefaultSuggestions = 6
	MaxSuggestions     = 20
)

// Typing is the state of a search box.
type Typing struct {
	Text string
	// Position is nil if the caller's is not known.
	Position *grid.Point
	K        int
	// Languages are those in which to name places, the preferred first.
	Languages []string
	// HidePrivate is as in a Query.
	HidePrivate bool
}

// SuggestionKind is what a suggestion stands for.
type SuggestionKind = meaning.SuggestionKind

// The kinds of suggestion.
const (
	SuggestsKind  = meaning.SuggestsKind
	SuggestsBrand = meaning.SuggestsBrand
	SuggestsPlace = meaning.SuggestsPlace
)

// Suggestion is a way to finish what is being typed. As a query's Text, it finds something.
type Suggestion struct {
	Text string
	Kind SuggestionKind
	// Place is set for SuggestsPlace. It has a distance, and no score.
	Place *Result
}

// Suggest returns up to K suggestions, the likeliest first. No two are alike.
func (ix *Index) Suggest(ctx context.Context, typing Typing) ([]Suggestion, Stats, error) {
	if typing.K < 0 || typing.K > MaxSuggestions {
		return nil, Stats{}, resource.Invalid("k", "%d is outside 1 to %d", typing.K, MaxSuggestions)
	}
	q := Query{Text: typing.Text, Unplaced: typing.Position == nil, HidePrivate: typing.HidePrivate}
	if typing.Position != nil {
		q.Position = *typing.Position
	}
	request := search.Request{Meter: ix.newMeter()}
	defer request.Meter.Close()
	if err := ix.match(ctx, &q, &request); err != nil {
		return nil, Stats{}, err
	}
	asked := ix.newQuestions(ctx, &q, &request)
	found := meaning.Suggest(q.Text, cmp.Or(typing.K, DefaultSuggestions), typing.Languages, asked)
	suggestions := make([]Suggestion, len(found))
	for i, s := range found {
		suggestions[i] = Suggestion{Text: s.Text, Kind: s.Kind}
		if s.Kind == SuggestsPlace {
			suggestions[i].Place = &Result{record: ix.catalogue.Current().Shown(s.Place.Record), DistanceM: s.Place.Distance}
		}
	}
	return suggestions, asked.stats, asked.err
}
