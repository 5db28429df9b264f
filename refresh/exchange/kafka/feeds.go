package kafka

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/message"
)

// warning logs, once, each doubt that a mapper reports.
func warning(report *input.Report, handle handler) handler {
	logged := 0
	return func(ctx context.Context, records []*kgo.Record) ([]refusal, error) {
		refusals, err := handle(ctx, records)
		for ; logged < len(report.Warnings); logged++ {
			slog.Warn(report.Warnings[logged].Message, "example", report.Warnings[logged].Example)
		}
		return refusals, err
	}
}

func resourceFeed(config *Config, sinks Sinks) (*feed, error) {
	readers := map[string]*message.Resources{}
	f := &feed{
		kind:   "resources",
		topics: slices.Concat(config.ResourceTopics, config.ObservationTopics),
		mend:   "import the source again with ImportOptions.Replace, and keep the topic's messages longer",
		handle: func(ctx context.Context, records []*kgo.Record) ([]refusal, error) {
			return applyResources(ctx, sinks.Index, readers, records)
		},
	}
	for _, topic := range f.topics {
		var ttl time.Duration
		if slices.Contains(config.ObservationTopics, topic) {
			ttl = config.ObservationTTL
		}
		reader, err := message.NewResources(config.forTopic(topic, config.Resources), ttl)
		if err != nil {
			return nil, err
		}
		readers[topic] = reader
		f.handle = warning(reader.Report(), f.handle)
	}
	return f, nil
}

func applyResources(ctx context.Context, ix *index.Index, readers map[string]*message.Resources, records []*kgo.Record) (refusals []refusal, err error) {
	var edits []index.Edit
	changes := make([]*message.Change, len(records))
	for i, record := range records {
		change, err := readers[record.Topic].Read(record)
		if err != nil {
			change = &message.Change{Fault: err}
		} else if change != nil {
			edits = append(edits, change.Edit)
		}
		changes[i] = change
	}
	if err := persist(ctx, "apply changes", func() error { return update(ctx, ix, edits) }); err != nil {
		return nil, err
	}
	for i, change := range changes {
		if change != nil && change.Fault != nil {
			refusals = append(refusals, refusal{records[i], change.Fault})
		}
	}
	return refusals, nil
}

// update halves edits that are too large for one write. Each is valid by itself.
func update(ctx context.Context, ix *index.Index, edits []index.Edit) error {
	err := ix.Update(ctx, edits...)
	if _, tooLarge := errors.AsType[*resource.FieldError](err); !tooLarge || len(edits) < 2 {
		return err
	}
	if err := update(ctx, ix, edits[:len(edits)/2]); err != nil {
		return err
	}
	return update(ctx, ix, edits[len(edits)/2:])
}

func calendarFeed(config *Config, sinks Sinks) (*feed, error) {
	f := &feed{
		kind: "calendars", topics: config.CalendarTopics,
		mend: "import the calendar again from its source, and keep the topic's messages longer",
	}
	open := func(topic string) (reader[resource.Night], error) {
		return message.NewNights(config.forTopic(topic, config.Calendars))
	}
	return f, handleValues(f, open, func(ctx context.Context, nights []resource.Night, _ []*kgo.Record) ([]refusal, error) {
		return nil, sinks.Index.FeedCalendar(ctx, nights...)
	})
}

func eventFeed(config *Config, sinks Sinks) (*feed, error) {
	f := &feed{
		kind: "events", topics: config.EventTopics,
		mend: "import those events from their source, and keep the topic's messages longer",
	}
	open := func(topic string) (reader[event.Event], error) {
		return message.NewEvents(config.forTopic(topic, config.Events))
	}
	return f, handleValues(f, open, sinks.recordEvents)
}

// recordEvents refuses the events of types that the store's format cannot
// hold, so that they do not keep the rest waiting for an upgrade.
func (s Sinks) recordEvents(ctx context.Context, events []event.Event, records []*kgo.Record) ([]refusal, error) {
	err := s.Events(ctx, events)
	if !errors.Is(err, index.ErrNeedsUpgrade) {
		return nil, err
	}
	if len(events) == 1 {
		return []refusal{{records[0], err}}, nil
	}
	half := len(events) / 2
	early, err := s.recordEvents(ctx, events[:half], records[:half])
	if err != nil {
		return nil, err
	}
	late, err := s.recordEvents(ctx, events[half:], records[half:])
	return append(early, late...), err
}

// reader turns one topic's records into values, or nil for a record that brings none.
type reader[T any] interface {
	Read(*kgo.Record) (*T, error)
	Report() *input.Report
}

// writer stores at least one value, each read from the record at its index.
type writer[T any] func(context.Context, []T, []*kgo.Record) ([]refusal, error)

// handleValues gives a feed a handler that reads each batch, and writes its values in order.
func handleValues[T any](f *feed, open func(topic string) (reader[T], error), write writer[T]) error {
	readers := map[string]reader[T]{}
	f.handle = func(ctx context.Context, records []*kgo.Record) ([]refusal, error) {
		var values []T
		var read []*kgo.Record
		var unread, unwritten []refusal
		for _, record := range records {
			value, err := readers[record.Topic].Read(record)
			if err != nil {
				unread = append(unread, refusal{record, err})
			} else if value != nil {
				values = append(values, *value)
				read = append(read, record)
			}
		}
		if len(values) == 0 {
			return unread, nil
		}
		err := persist(ctx, "write "+f.kind, func() (err error) {
			unwritten, err = write(ctx, values, read)
			return err
		})
		return append(unread, unwritten...), err
	}
	for _, topic := range f.topics {
		opened, err := open(topic)
		if err != nil {
			return err
		}
		readers[topic] = opened
		f.handle = warning(opened.Report(), f.handle)
	}
	return nil
}

var errNoSegment = errors.New("the message is not a segment of the query log")

func queryFeed(config *Config, sinks Sinks) (*feed, error) {
	save := func(ctx context.Context, records []*kgo.Record) (refusals []refusal, err error) {
		for _, record := range records {
			err := persist(ctx, "store the query log", func() error {
				err := sinks.Queries(ctx, record.Value)
				if errors.Is(err, wire.ErrCorrupt) {
					refusals = append(refusals, refusal{record, errNoSegment})
					return nil
				}
				return err
			})
			if err != nil {
				return nil, err
			}
		}
		return refusals, nil
	}
	return &feed{
		kind: "queries", topics: []string{config.QueriesTopic}, handle: save,
		mend: "reports will lack those requests: keep the topic's messages longer",
	}, nil
}
