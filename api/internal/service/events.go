package service

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc"

	"lbs/api/analytics/querylog"
	"lbs/api/convert"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/base/safely"
	"lbs/internal/people/journal"
)

func (p *People) RecordEvents(ctx context.Context, request *lbsv1.RecordEventsRequest) (*lbsv1.RecordEventsResponse, error) {
	d, err := convert.Datum(request.Datum)
	if err != nil {
		return nil, err
	}
	var events []event.Event
	for i, message := range request.Events {
		e, err := convert.Event(message, d)
		if err == nil {
			err = e.Validate()
		}
		if err != nil {
			return nil, resource.Within(fmt.Sprintf("events[%d]", i), err)
		}
		events = append(events, e)
	}
	anonymous, err := p.Record(ctx, events)
	return &lbsv1.RecordEventsResponse{Recorded: int32(len(events) - anonymous), Anonymous: int32(anonymous)}, err
}

// Record is the one way in for live events, whatever brought them.
func (p *People) Record(ctx context.Context, events []event.Event) (anonymous int, err error) {
	if anonymous, err = p.Index.RecordEvents(ctx, events); err != nil {
		return anonymous, err
	}
	var outcomes []querylog.Outcome
	for i := range events {
		outcomes = p.Log.stored.AppendOutcome(outcomes, &events[i])
	}
	return anonymous, p.Log.stored.Join(ctx, outcomes)
}

func (p *People) ImportEvents(stream grpc.ClientStreamingServer[lbsv1.ImportEventsRequest, lbsv1.RecordEventsResponse]) (err error) {
	staged, err := p.Index.Registry().NewImport()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, staged.Close()) }()
	var (
		log      = p.Log.stored
		outcomes []querylog.Outcome
	)
	note := func(e *event.Event) { outcomes = log.AppendOutcome(outcomes, e) }
	err = parts.Each(stream, func(part *lbsv1.ImportEventsRequest) error {
		if err := stage(staged, part, note); err != nil {
			return fmt.Errorf("row %d: %w", staged.Added+staged.Anonymous+1, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := staged.Commit(stream.Context()); err != nil {
		return err
	}
	if err := log.Join(stream.Context(), outcomes); err != nil {
		return err
	}
	return stream.SendAndClose(&lbsv1.RecordEventsResponse{Recorded: int32(staged.Added), Anonymous: int32(staged.Anonymous)})
}

func stage(staged *journal.Import, part *lbsv1.ImportEventsRequest, note func(*event.Event)) error {
	for _, message := range part.Events {
		e, err := convert.Event(message, datum.WGS84)
		if err == nil {
			err = staged.AddEvent(&e)
		}
		if err != nil {
			return err
		}
		note(&e)
	}
	for _, message := range part.Tags {
		tag, err := convert.Tag(message)
		if err == nil {
			err = staged.AddTag(&tag)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const (
	// maxRecommended limits both the people in a batch and the results for each.
	maxRecommended = 100
	// parallelRecommendations overlaps the reads of people who are not cached.
	parallelRecommendations = 8
)

func (p *People) Recommend(ctx context.Context, request *lbsv1.RecommendRequest) (*lbsv1.RecommendResponse, error) {
	asked := request.Query
	if asked == nil {
		asked = new(lbsv1.NearbyRequest)
	}
	switch {
	case len(request.UserIds) == 0 || len(request.UserIds) > maxRecommended:
		return nil, resource.Invalid("user_ids", "has %d ids; give from 1 to %d", len(request.UserIds), maxRecommended)
	case asked.K > maxRecommended:
		return nil, resource.Invalid("query.k", "%d is outside 1 to %d", asked.K, maxRecommended)
	}
	positioned := asked.Lat != nil || asked.Lon != nil
	if !positioned {
		asked.Lat, asked.Lon = new(0.0), new(0.0)
	}
	shared, shown, err := queryOf(ctx, asked)
	if err != nil {
		return nil, resource.Within("query", err)
	}
	shared.Sort, shared.PageToken = index.Personal, ""
	response := &lbsv1.RecommendResponse{Answers: make([]*lbsv1.NearbyResponse, len(request.UserIds))}
	err = safely.InParallel(ctx, len(request.UserIds), parallelRecommendations, func(ctx context.Context, i int) (err error) {
		query := shared
		query.User.Value = request.UserIds[i]
		id := querylog.NewID()
		response.Answers[i] = &lbsv1.NearbyResponse{RequestId: id.String()}
		placed := positioned
		if !placed && !event.IsPlaceholder(query.User.Value) {
			query.Position, placed, err = p.Index.Whereabouts(ctx, query.User)
		}
		if !placed || err != nil {
			return err
		}
		p.Pacing.countQuery()
		answer, err := p.Index.Nearby(ctx, query)
		if err != nil {
			return err
		}
		p.Log.add(id, lbsv1.Sort_PERSONAL, "", &query, &answer)
		response.Answers[i].Stale = answer.Stale
		response.Answers[i].Why = whyMessage(answer.Why)
		setResults(response.Answers[i], nearbyResultsField, answer.Results, shown)
		return nil
	})
	return response, err
}
