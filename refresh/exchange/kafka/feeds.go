package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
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
	records []*kgo.Record
	// place names the partition, among all groups and all topics that have had this name.
	place string
	// forced is set if no record is to fail with message.ErrClash.
	forced bool
	// thinned is set if compaction has dropped records before these.
	thinned bool

	// The handler notes these.
	refusals []refusal
	cuts     []message.Cut
}

// handler writes a batch. It fails when ctx ends, or with an error that stopsTopic.
type handler func(context.Context, *batch) error

var errThinned = errors.New("compaction has dropped messages that later ones build on")

func stopsTopic(err error) bool {
	return errors.Is(err, message.ErrClash) || errors.Is(err, errThinned)
}

// reader turns one topic's records into values, or nil for a record that brings none.
type reader[T any] interface {
	Read(*kgo.Record) (*T, error)
	Report() *input.Report
	TakeCuts() []message.Cut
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
		b.cuts = r.TakeCuts()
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
		if b.thinned && change.Partial {
			return errThinned
		}
		change.Forced = b.forced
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
	return handleWith(r, s.writeNights), err
}

// writeNights moves the partition's bookmark in the same write. So a consumer
// that wakes after its partition has gone to another writes nothing.
func (s Sinks) writeNights(ctx context.Context, b *batch, read []*message.Night) error {
	nights := make([]resource.Night, len(read))
	for i, night := range read {
		if night.Clash != nil && !b.forced {
			return night.Clash
		}
		nights[i] = night.Night
	}
	// The batch stays whole, since a failure of the store brings it here again.
	records := slices.Clone(b.records)
	bookmark := index.Bookmark{Name: b.place, Advance: func(last string) (string, int) { return message.Unread(records, last) }}
	var refusals []refusal
	for {
		err := s.Index.FeedCalendar(ctx, bookmark, nights...)
		if err == nil {
			b.refusals = append(b.refusals, refusals...)
		}
		excess, ok := errors.AsType[*index.RoomLimitError](err)
		if !ok {
			return err
		}
		for i := len(nights) - 1; i >= 0; i-- {
			if nights[i].ID == excess.ID && strings.TrimSpace(nights[i].Room) == excess.Room {
				refusals = append(refusals, refusal{records[i], err})
				records = slices.Delete(records, i, i+1)
				nights = slices.Delete(nights, i, i+1)
			}
		}
	}
}

func (s Sinks) openPositions(config *Config, topic string) (handler, error) {
	r, err := message.NewPositions(config.forTopic(topic, config.Positions), config.PositionTTL)
	return handleWith(r, s.writePositions), err
}

func (s Sinks) writePositions(ctx context.Context, b *batch, read []*resource.Position) error {
	positions := make([]resource.Position, len(read))
	for i, position := range read {
		positions[i] = *position
	}
	moved, err := s.Index.Move(ctx, positions...)
	for i, record := range b.records {
		if reason := moved.Refused[i]; reason != nil {
			b.refusals = append(b.refusals, refusal{record, reason})
		}
	}
	for _, i := range moved.Missing {
		b.refusals = append(b.refusals, refusal{b.records[i], fmt.Errorf("%w: %q", index.ErrNotFound, positions[i].ID)})
	}
	return err
}

func (s Sinks) openEvents(config *Config, topic string) (handler, error) {
	r, err := message.NewEvents(config.forTopic(topic, config.Events))
	return handleWith(r, func(ctx context.Context, _ *batch, read []*event.Event) error {
		events := make([]event.Event, len(read))
		for i, e := range read {
			events[i] = *e
		}
		return s.Events(ctx, events)
	}), err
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
