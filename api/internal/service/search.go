package service

import (
	"context"
	"encoding/hex"
	"math"

	"lbs/api/analytics/experiment"
	"lbs/api/analytics/querylog"
	"lbs/api/convert"
	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/index"
)

func (s *Search) Nearby(ctx context.Context, request *lbsv1.NearbyRequest) (*lbsv1.NearbyResponse, error) {
	s.Pacing.countQuery()
	asked := request.Sort
	var (
		query  index.Query
		shown  display
		answer index.Answer
	)
	variant, err := s.Log.inVariant(request, func(variant *experiment.Variant) (err error) {
		if query, shown, err = queryOf(ctx, request); err != nil {
			return err
		}
		query.DefaultWeights, query.DistanceWeight = variant.DefaultWeights, variant.DistanceWeight
		answer, err = s.Index.Nearby(ctx, query)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Metrics.Searched(answer.Stats)
	query.Position = answer.Position
	id := querylog.NewID()
	s.Log.add(id, asked, variant, &query, &answer)
	response := &lbsv1.NearbyResponse{NextPageToken: answer.NextPageToken, RequestId: id.String(), Stale: answer.Stale, Variant: variant}
	response.Why = whyMessage(answer.Why)
	response.Understood = shown.understood(answer.Understood)
	response.ProtoReflect().SetUnknown(appendResults(gate.NewAnswer(usualAnswerBytes), nearbyResultsField, answer.Results, shown))
	// The indexes hold what is private too, so the work of a search would spell them out.
	if query.Explain && len(hiddenFrom(ctx, s.Index))+len(categoriesHiddenFrom(ctx, s.Index)) == 0 {
		response.Explanation = &lbsv1.Explanation{
			Generation: answer.Generation, Proven: answer.Stats.Proven,
			StoreRounds: int32(answer.Stats.Rounds), Examined: int32(answer.Stats.Examined),
			Tiles: convert.PrefixMessages(answer.Tiles...), Read: convert.PrefixMessages(answer.Read...),
		}
	}
	return response, nil
}

func (s *Search) GetCell(ctx context.Context, request *lbsv1.GetCellRequest) (*lbsv1.GetCellResponse, error) {
	d, err := convert.Datum(request.Datum)
	if err != nil {
		return nil, err
	}
	position, err := convert.Position(request.Lat, request.Lon, d)
	if err != nil {
		return nil, err
	}
	tile, err := s.Index.Describe(ctx, position, request.Category)
	if err != nil {
		return nil, err
	}
	cell := position.Cell().Prefix(grid.CellBits)
	return &lbsv1.GetCellResponse{
		Cell: convert.PrefixMessages(cell)[0], Neighbours: convert.PrefixMessages(cell.Neighbours()...),
		Tile: convert.PrefixMessages(tile.Prefix)[0], Members: int32(tile.Members),
		RowKey: hex.EncodeToString([]byte(tile.ShortlistKey)), MembersRowKey: hex.EncodeToString([]byte(tile.MembersKey)),
		Nearest: shortlistMessage(tile.Nearest, d), Best: shortlistMessage(tile.Best, d),
	}, nil
}

func shortlistMessage(list index.List, d datum.Datum) *lbsv1.Shortlist {
	message := new(lbsv1.Shortlist)
	if !math.IsInf(list.BoundM, 1) {
		message.BoundM = &list.BoundM
	}
	setResults(message, shortlistResultsField, list.Results, display{datum: d})
	return message
}

// whyMessage returns nil for a query that did not ask.
func whyMessage(why *index.Why) *lbsv1.Why {
	if why == nil {
		return nil
	}
	message := &lbsv1.Why{Matches: len(why.Failed) == 0, Failed: why.Failed, DistanceM: why.DistanceM, HiddenBy: why.HiddenBy}
	if c := why.Cost; c != nil {
		message.Cost = &lbsv1.Cost{TotalM: c.TotalM, DistanceM: c.DistanceM, QualityM: c.QualityM, LoosenessM: c.LoosenessM, FameM: c.FameM}
	}
	if listed := why.Listed; listed != nil {
		message.Rank = new(int32(why.Rank))
		message.Score = new(listed.Score)
		message.Reason = listed.Reason
		message.Promoted = listed.Promoted
		message.ShownAs = listed.Resource().ID
	}
	return message
}
