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

// batch is some messages of one partition, in order.
type batch struct {
	records  []*kgo.Record
	refusals []refusal
}

// handler writes a batch, and notes what it refuses. It fails only when ctx ends.
type handler func(context.Context, *batch) error

// reader turns one topic's records into values, or nil for a record that brings none.
type reader[T any] interface {
	Read(*kgo.Record) (*T, error)
	Report() *input.Report
}

// handleWith returns a handler that reads each batch, and writes its values.
// By then the batch holds only the values' records, in the same order.
func handleWith[T any](r reader[T], write func(context.Context, *batch, []*T) error) handler {
	warned := 0
	return func(ctx context.Context, b *batch) error {
		var values []*T
		b.records = slices.DeleteFunc(b.records, func(record *kgo.Record) bool {
			value, err := r.Read(record)
			if err != nil {
				b.refusals = append(b.refusals, refusal{record, err})
			} else if value != nil {
				values = append(values, value)
			}
			return err != nil || value == nil
		})
		for _, warning := range r.Report().Warnings[warned:] {
			slog.Warn(warning.Message, "example", warning.Example)
			warned++
		}
		if len(values) == 0 {
			return nil
		}
		return persist(ctx, "write to the store", func() error { return write(ctx, b, values) })
	}
}

func (s Sinks) openResources(config *Config, topic string) (handler, error) {
	var ttl time.Duration
	if slices.Contains(config.ObservationTopics, topic) {
		ttl = config.ObservationTTL
	}
	r, err := message.NewResources(config.forTopic(topic, config.Resources), ttl)
	return handleWith(r, s.writeChanges), err
}

func (s Sinks) writeChanges(ctx context.Context, b *batch, changes []*message.Change) error {
	edits := make([]index.Edit, len(changes))
	for i, change := range changes {
		edits[i] = change.Edit
	}
	if err := update(ctx, s.Index, edits); err != nil {
		return err
	}
	for i, change := range changes {
		if change.Fault != nil {
			b.refusals = append(b.refusals, refusal{b.records[i], change.Fault})
		}
	}
	return nil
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

func (s Sinks) openCalendars(config *Config, topic string) (handler, error) {
	r, err := message.NewNights(config.forTopic(topic, config.Calendars))
	return handleWith(r, func(ctx context.Context, _ *batch, nights []*resource.Night) error {
		return s.Index.FeedCalendar(ctx, copies(nights)...)
	}), err
}

func (s Sinks) openEvents(config *Config, topic string) (handler, error) {
	r, err := message.NewEvents(config.forTopic(topic, config.Events))
	return handleWith(r, func(ctx context.Context, _ *batch, events []*event.Event) error {
		return s.Events(ctx, copies(events))
	}), err
}

func copies[T any](pointers []*T) []T {
	values := make([]T, len(pointers))
	for i, pointer := range pointers {
		values[i] = *pointer
	}
	return values
}

var errNoSegment = errors.New("the message is not a segment of the query log")

func (s Sinks) openQueries(*Config, string) (handler, error) {
	return func(ctx context.Context, b *batch) error {
		for _, record := range b.records {
			err := persist(ctx, "store the query log", func() error {
				err := s.Queries(ctx, record.Value)
				if errors.Is(err, wire.ErrCorrupt) {
					b.refusals = append(b.refusals, refusal{record, errNoSegment})
					return nil
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	}, nil
}
