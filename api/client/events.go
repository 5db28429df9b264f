package client

import (
	"context"

	"google.golang.org/grpc"

	"lbs/api/convert"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/index/event"
)

// EventSink takes the rows of an import of events or tags.
type EventSink interface {
	AddEvent(*event.Event) error
	AddTag(*event.Tag) error
}

// ImportEvents streams to a server what source adds. If the source fails, nothing changes.
func ImportEvents(ctx context.Context, conn grpc.ClientConnInterface, source func(EventSink) error) (*lbsv1.RecordEventsResponse, error) {
	return upload(ctx, lbsv1.NewPeopleClient(conn).ImportEvents, func(send func(*lbsv1.ImportEventsRequest) error) error {
		out := eventSender{
			events: parts.NewWriter(func(some []*lbsv1.Event) error { return send(&lbsv1.ImportEventsRequest{Events: some}) }),
			tags:   parts.NewWriter(func(some []*lbsv1.Tag) error { return send(&lbsv1.ImportEventsRequest{Tags: some}) }),
		}
		return out.tags.Close(out.events.Close(source(out)))
	})
}

type eventSender struct {
	events *parts.Writer[*lbsv1.Event]
	tags   *parts.Writer[*lbsv1.Tag]
}

func (s eventSender) AddEvent(e *event.Event) error { return s.events.Add(convert.EventMessage(e)) }

func (s eventSender) AddTag(t *event.Tag) error { return s.tags.Add(convert.TagMessage(t)) }
