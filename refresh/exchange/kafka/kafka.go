// Package kafka connects lbs to Kafka: it applies resource changes and
// events, and carries the query log. docs/streams.md describes the messages.
package kafka

import (
	"cmp"
	"context"
	"crypto/rand"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kadm"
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
	// Stopped is how many topics now wait for an operator.
	Stopped atomic.Int64
}

// feed is one kind of message. Each has a consumer group of its own, so that
// a flood of one holds up no other.
type feed struct {
	kind   string
	topics map[string]*topic
	// hasVersions is set if the store knows which message last wrote each id.
	hasVersions bool
	// mend tells an operator how to make up for a strict topic's lost messages.
	mend   string
	counts Counts
}

// Consumer applies the messages of a Config's topics.
type Consumer struct {
	config Config
	store  store.Store
	index  *index.Index
	feeds  []*feed
	// While Run runs, writer sends dead letters and admin asks about topics.
	writer *kgo.Client
	admin  *kadm.Client
}

// NewConsumer connects to nothing.
func NewConsumer(config Config, s store.Store, sinks Sinks) (*Consumer, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	resources := &feed{kind: "resources", hasVersions: true, mend: "take a new snapshot now, or import the source with ImportOptions.Replace"}
	calendars := &feed{kind: "calendars", mend: "take the stored nights off sale and import the source's"}
	positions := &feed{kind: "positions"}
	events := &feed{kind: "events"}
	queries := &feed{kind: "queries"}
	err := cmp.Or(
		resources.add(&config, slices.Concat(config.ResourceTopics, config.ObservationTopics), sinks.openResources),
		calendars.add(&config, config.CalendarTopics, sinks.openCalendars),
		positions.add(&config, config.PositionTopics, sinks.openPositions),
		events.add(&config, config.EventTopics, sinks.openEvents),
		queries.add(&config, []string{config.QueriesTopic}, sinks.openQueries),
	)
	if err != nil {
		return nil, err
	}
	return &Consumer{config: config, store: s, index: sinks.Index, feeds: []*feed{resources, calendars, positions, events, queries}}, nil
}

func (f *feed) add(config *Config, names []string, open func(*Config, string) (handler, error)) error {
	f.topics = map[string]*topic{}
	for _, name := range names {
		handle, err := open(config, name)
		if err != nil {
			return err
		}
		f.topics[name] = &topic{
			name: name, source: config.forTopic(name, config.Resources).Source, handle: handle, ledger: new(ledger), thinned: map[int32]bool{},
			strict: slices.Contains(config.ResourceTopics, name) || slices.Contains(config.CalendarTopics, name),
		}
	}
	return nil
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
	group, err := c.groupPrefix(ctx)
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
	asker, err := c.config.newClient()
	if err != nil {
		return err
	}
	defer asker.Close()
	c.admin = kadm.NewClient(asker)
	consumers, ctx := errgroup.WithContext(ctx)
	for _, f := range c.feeds {
		if len(f.topics) > 0 {
			m := &member{Consumer: c, feed: f, group: group + "." + f.kind}
			consumers.Go(func() error { return m.run(ctx) })
		}
	}
	return consumers.Wait()
}

// groupPrefix returns what begins the names of the consumer groups.
func (c *Consumer) groupPrefix(ctx context.Context) (name string, err error) {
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
