package service

import (
	"context"

	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// Field numbers from text.proto.
const (
	suggestionsField = 1

	suggestionTextField     = 1
	suggestionKindField     = 2
	suggestionResourceField = 3
	suggestionDistanceField = 4
)

var suggestionKinds = map[index.SuggestionKind]lbsv1.Suggestion_Kind{
	index.SuggestsKind: lbsv1.Suggestion_KIND, index.SuggestsBrand: lbsv1.Suggestion_BRAND, index.SuggestsPlace: lbsv1.Suggestion_PLACE,
}

// Suggest sends its suggestions already encoded, as setResults does.
func (s *Search) Suggest(ctx context.Context, request *lbsv1.SuggestRequest) (*lbsv1.SuggestResponse, error) {
	s.Pacing.countQuery()
	typing, shown, err := typingOf(ctx, request)
	if err != nil {
		return nil, err
	}
	suggestions, stats, err := s.Index.Suggest(ctx, typing)
	if err != nil {
		return nil, err
	}
	s.Metrics.Searched(stats)
	var encoded []byte
	for _, suggestion := range suggestions {
		var start int
		encoded, start = openMessage(encoded, suggestionsField)
		encoded = appendString(encoded, suggestionTextField, suggestion.Text)
		encoded = appendInteger(encoded, suggestionKindField, int(suggestionKinds[suggestion.Kind]))
		if place := suggestion.Place; place != nil {
			encoded = shown.appendResource(encoded, suggestionResourceField, place.Proto())
			if typing.Position != nil {
				encoded = appendDouble(encoded, suggestionDistanceField, place.DistanceM)
			}
		}
		encoded = closeMessage(encoded, start)
	}
	response := new(lbsv1.SuggestResponse)
	response.ProtoReflect().SetUnknown(encoded)
	return response, nil
}

func typingOf(ctx context.Context, request *lbsv1.SuggestRequest) (typing index.Typing, shown display, err error) {
	typing = index.Typing{Text: request.Q, K: int(request.K), HidePrivate: !gate.CallOf(ctx).Trusted()}
	if shown.datum, err = convert.Datum(request.Datum); err != nil {
		return typing, shown, err
	}
	if shown.fields, err = record.ParseFields(listed(request.Fields)); err != nil {
		return typing, shown, resource.Invalid("fields", "%v", err)
	}
	if shown.fields.NamesArea() {
		return typing, shown, resource.Invalid("fields", "a suggestion has no area; get the resource for that")
	}
	if request.Lat != nil || request.Lon != nil {
		position, err := convert.Position(request.Lat, request.Lon, shown.datum)
		if err != nil {
			return typing, shown, err
		}
		typing.Position = &position
	}
	typing.Languages, err = languagesOf(ctx, request.Lang)
	return typing, shown, err
}
