package client

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := lbsv1.NewPeopleClient(conn).ImportEvents(ctx)
	if err != nil {
		return nil, err
	}
	sender := &eventSender{send: stream.Send, part: new(lbsv1.ImportEventsRequest)}
	if err = source(sender); err == nil {
		err = sender.flush()
	}
	// io.EOF from a send means that the server has ended the call, and its reply says why.
	if err != nil && !errors.Is(sender.err, io.EOF) {
		return nil, err
	}
	return stream.CloseAndRecv()
}

type eventSender struct {
	send func(*lbsv1.ImportEventsRequest) error
	part *lbsv1.ImportEventsRequest
	size int
	err  error
}

func (s *eventSender) AddEvent(e *event.Event) error {
	message := convert.EventMessage(e)
	s.part.Events = append(s.part.Events, message)
	return s.added(message)
}

func (s *eventSender) AddTag(t *event.Tag) error {
	message := convert.TagMessage(t)
	s.part.Tags = append(s.part.Tags, message)
	return s.added(message)
}

func (s *eventSender) added(message proto.Message) error {
	if s.size += proto.Size(message); s.size < importMessageBytes {
		return nil
	}
	return s.flush()
}

func (s *eventSender) flush() error {
	s.err, s.part, s.size = s.send(s.part), new(lbsv1.ImportEventsRequest), 0
	return s.err
}

// Each calls visit with each message of a stream.
func Each[T any](stream grpc.ServerStreamingClient[T], visit func(*T) error) error {
	for {
		part, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(part); err != nil {
			return err
		}
	}
}
