// Package kafka connects lbs to Kafka: it applies resource changes and
// events, and carries the query log. docs/streams.md describes the messages.
package kafka

import (
	"context"
	"crypto/rand"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/layout/head"
)

// Sinks is where messages go. Writing the same to one twice must do no harm.
type Sinks struct {
	Index  *index.Index
	Events func(context.Context, []event.Event) error
	// Queries takes a segment of the query log, and wraps wire.ErrCorrupt for anything else.
	Queries func(context.Context, []byte) error
}

// Counts counts the messages of one kind.
type Counts struct {
	// Messages were consumed, DeadLetters included.
	Messages, DeadLetters atomic.Int64
	// Lost were deleted by Kafka before they could be.
	Lost atomic.Int64
}

// feed is one kind of message. Each has a consumer group of its own, so that
// a flood of one holds up no other.
type feed struct {
	kind     string
	topics   []string
	open     func(config *Config, topic string) (handler, error)
	handlers map[string]handler
	// mend tells an operator how to make up for lost messages.
	mend   string
	counts Counts
}

// Consumer applies the messages of a Config's topics.
type Consumer struct {
	config Config
	store  store.Store
	feeds  []*feed
	// writer sends dead letters, while Run runs.
	writer *kgo.Client
}

// NewConsumer connects to nothing.
func NewConsumer(config Config, s store.Store, sinks Sinks) (*Consumer, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	c := &Consumer{config: config, store: s, feeds: []*feed{
		{
			kind: "resources", topics: slices.Concat(config.ResourceTopics, config.ObservationTopics), open: sinks.openResources,
			mend: "import the source again with ImportOptions.Replace",
		},
		{kind: "calendars", topics: config.CalendarTopics, open: sinks.openCalendars, mend: "import the calendar again from its source"},
		{kind: "events", topics: config.EventTopics, open: sinks.openEvents, mend: "import those events from their source"},
		{kind: "queries", topics: []string{config.QueriesTopic}, open: sinks.openQueries, mend: "reports will lack those requests"},
	}}
	for _, f := range c.feeds {
		f.handlers = map[string]handler{}
		for _, topic := range f.topics {
			handle, err := f.open(&config, topic)
			if err != nil {
				return nil, err
			}
			f.handlers[topic] = handle
		}
	}
	return c, nil
}

// Counts yields each kind of message with its counts, which go on rising.
func (c *Consumer) Counts() iter.Seq2[string, *Counts] {
	return func(yield func(string, *Counts) bool) {
		for _, f := range c.feeds {
			if !yield(f.kind, &f.counts) {
				return
			}
		}
	}
}

// Run consumes until ctx ends. It outlasts an absent Kafka or store.
func (c *Consumer) Run(ctx context.Context) error {
	group, err := c.group(ctx)
	if err == nil {
		err = c.config.prepareTopics(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	c.writer, err = c.config.newWriter()
	if err != nil {
		return err
	}
	defer c.writer.Close()
	consumers, ctx := errgroup.WithContext(ctx)
	for _, f := range c.feeds {
		if len(f.topics) > 0 {
			consumers.Go(func() error { return c.consume(ctx, group+"."+f.kind, f) })
		}
	}
	return consumers.Wait()
}

// group returns what begins the names of the consumer groups.
func (c *Consumer) group(ctx context.Context) (name string, err error) {
	if c.config.Group != "" {
		return c.config.Group, nil
	}
	err = persist(ctx, "read the consumer group's name", func() (err error) {
		name, err = storeGroup(ctx, c.store)
		return err
	})
	return name, err
}

// storeGroup returns a name that only this store's consumers use. With one
// name for all, a second store would take half of the first one's messages,
// and a new store would start where an old one stopped.
func storeGroup(ctx context.Context, s store.Store) (string, error) {
	const column = "name"
	proposed := "lbs-" + strings.ToLower(rand.Text()[:10])
	if _, err := s.Swap(ctx, store.Meta, head.GroupKey, column, nil, []byte(proposed)); err != nil {
		return "", err
	}
	stored, err := s.Get(ctx, store.Meta, head.GroupKey, store.Only(column))
	return string(stored.Value(column)), err
}
