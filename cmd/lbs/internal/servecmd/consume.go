package servecmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"lbs/api"
	"lbs/api/analytics/experiment"
	"lbs/cmd/lbs/internal/target"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka"
)

// streamFlags are shared by serve and consume.
type streamFlags struct {
	kafkaFlags
	KafkaGroup        string            `group:"Streams" placeholder:"NAME" help:"Begins the consumer groups' names (default: one that the store keeps)."`
	ResourcesTopic    []string          `group:"Streams" placeholder:"NAME" help:"Of resource changes, as plain JSON or Debezium's."`
	ObservationsTopic []string          `group:"Streams" placeholder:"NAME" help:"Of resources that expire unless they are seen again."`
	ObservationTTL    time.Duration     `group:"Streams" name:"observation-ttl" default:"1h" help:"How long an observation lives if it does not say."`
	CalendarTopic     []string          `group:"Streams" placeholder:"NAME" help:"Of nights, with their prices and units."`
	CalendarMap       map[string]string `group:"Streams" mapsep:"," placeholder:"FIELD=COLUMN" help:"As --map, for nights."`
	PositionsTopic    []string          `group:"Streams" placeholder:"NAME" help:"Of the positions of resources that move."`
	PositionsMap      map[string]string `group:"Streams" mapsep:"," placeholder:"FIELD=COLUMN" help:"As --map, for positions."`
	PositionTTL       time.Duration     `group:"Streams" name:"position-ttl" placeholder:"DURATION" help:"How long a position holds if it gives no ttl_s (default: for ever)."`
	EventsTopic       []string          `group:"Streams" placeholder:"NAME" help:"Of user events."`
	EventsMap         map[string]string `group:"Streams" mapsep:"," placeholder:"FIELD=COLUMN" help:"As --map, for events."`
	TopicSource       map[string]string `group:"Streams" mapsep:"," placeholder:"TOPIC=NAME" help:"As --source, for one topic."`
	QueriesTopic      string            `group:"Streams" default:"lbs.queries" placeholder:"NAME" help:"That carries the query log (default ${default})."`
	DeadLetterTopic   string            `group:"Streams" default:"lbs.dead-letters" placeholder:"NAME" help:"For bad messages (default ${default})."`
	QueryRetention    time.Duration     `group:"Streams" placeholder:"DURATION" help:"How long the query log keeps a request, which the store remembers (at first 336h)."`
	KeepExpired       time.Duration     `group:"Streams" default:"168h" help:"How long an expired resource stays in the store. 0 is for ever."`

	KeepCrossings  time.Duration `group:"Fences" placeholder:"DURATION" help:"How long crossings are stored, which the store remembers (at first 168h)."`
	CrossingsTopic string        `group:"Fences" placeholder:"NAME" help:"Send each crossing to this Kafka topic."`
	Webhook        string        `group:"Fences" placeholder:"URL" help:"Post each crossing to this address."`
	WebhookSecret  string        `group:"Fences" placeholder:"SECRET" help:"Sign those posts with this: whsec_ and then base64. Prefer the variable."`
}

func (f *streamFlags) streams(reading input.Options) (config api.StreamsConfig, err error) {
	if len(f.Kafka) == 0 && len(f.ResourcesTopic)+len(f.ObservationsTopic)+len(f.CalendarTopic)+len(f.PositionsTopic)+len(f.EventsTopic)+len(f.CrossingsTopic) > 0 {
		return config, errors.New("a topic needs --kafka HOST:PORT")
	}
	if f.ObservationTTL <= 0 || f.QueryRetention < 0 || f.KeepExpired < 0 || f.KeepCrossings < 0 {
		return config, errors.New("--observation-ttl must be above 0, and --query-retention, --keep-expired and --keep-crossings not below")
	}
	if _, err := resource.TTLOf(f.PositionTTL.Seconds()); err != nil {
		return config, fmt.Errorf("--position-ttl: %w", err)
	}
	secure, err := f.kafkaTLS()
	if err != nil {
		return config, err
	}
	calendars := reading
	calendars.Map = f.CalendarMap
	positions := reading
	positions.Map = f.PositionsMap
	events := reading
	events.Map = f.EventsMap
	// An app's events name resources by the ids that lbs gave it.
	events.Source = ""
	config = api.StreamsConfig{QueryRetention: f.QueryRetention, KeepExpired: f.KeepExpired, Kafka: kafka.Config{
		Brokers: f.Kafka, TLS: secure, SASL: f.KafkaSASL, SASLUser: f.KafkaUser, SASLPassword: f.KafkaPassword,
		Group: f.KafkaGroup, Resources: reading, Calendars: calendars, Events: events, TopicSource: f.TopicSource,
		ResourceTopics: f.ResourcesTopic, ObservationTopics: f.ObservationsTopic, ObservationTTL: f.ObservationTTL,
		PositionTopics: f.PositionsTopic, Positions: positions, PositionTTL: f.PositionTTL,
		CalendarTopics: f.CalendarTopic, EventTopics: f.EventsTopic, QueriesTopic: f.QueriesTopic, DeadLetterTopic: f.DeadLetterTopic,
		CrossingsTopic: f.CrossingsTopic,
	}}
	config.KeepCrossings = f.KeepCrossings
	config.Webhook = f.Webhook
	config.WebhookSecret = f.WebhookSecret
	return config, config.Kafka.Check()
}

// servedStreamFlags are those of serve alone.
type servedStreamFlags struct {
	streamFlags
	QueryLog   bool   `group:"Streams" default:"true" negatable:"" help:"Log each request, for lbs report."`
	LogTyped   bool   `group:"Streams" help:"Keep what people type in the search box in that log."`
	Experiment string `group:"Streams" placeholder:"FILE" help:"Split users between ranking variants, as this JSON file says."`
}

func (f *servedStreamFlags) streams(reading input.Options) (api.StreamsConfig, error) {
	config, err := f.streamFlags.streams(reading)
	config.LogQueries = f.QueryLog
	config.LogTyped = f.LogTyped
	if err != nil || f.Experiment == "" {
		return config, err
	}
	data, err := os.ReadFile(f.Experiment)
	if err == nil {
		config.Experiment, err = experiment.Parse(data)
	}
	if err != nil {
		return config, fmt.Errorf("--experiment %s: %w", f.Experiment, err)
	}
	return config, nil
}

// columnFlags are those of readerFlags that apply to a message.
type columnFlags struct {
	Map       map[string]string `mapsep:"," placeholder:"FIELD=COLUMN" help:"Take a resource's field from a column, as in lat=纬度."`
	Category  string            `placeholder:"NAME" help:"The category of resources whose message gives none."`
	Source    string            `placeholder:"NAME" help:"Who supplies the resources. Their ids become NAME:id."`
	Datum     datum.Datum       `default:"wgs84" help:"Of the messages' positions: wgs84, gcj02 or bd09."`
	Timezone  string            `placeholder:"NAME" help:"Of times that give none, such as Asia/Shanghai (default UTC)."`
	PairOrder string            `placeholder:"ORDER" help:"Of a position in one column: lat,lon or lon,lat."`
}

// Consume is lbs consume.
type Consume struct {
	target.StoreFlags
	streamFlags
	columnFlags
	RefreshEvery time.Duration `default:"10m" help:"Longest time between refreshes. With 0, only a large backlog of changes starts one."`
	MaxBacklog   uint32        `default:"200000" help:"Live changes that may await a refresh before consuming pauses."`
	MaxMovers    uint32        `default:"1000000" help:"Resources that may be given positions."`
	Metrics      string        `placeholder:"ADDR" help:"Where to serve /metrics, /healthz and /readyz (default: nowhere)."`
	Keys         string        `placeholder:"FILE" help:"As for serve. Required if --metrics is beyond loopback."`
}

// consumerCacheBytes holds the id pages and tiles that changes touch.
const consumerCacheBytes = 128 << 20

// Run runs the command.
func (c *Consume) Run(ctx context.Context) error {
	if len(c.Kafka) == 0 {
		return errors.New("give Kafka's brokers with --kafka HOST:PORT")
	}
	streams, err := c.streams(input.Options{
		Map: c.Map, Category: c.Category, Source: c.Source, Datum: c.Datum, Timezone: c.Timezone, PairOrder: c.PairOrder,
	})
	if err != nil {
		return err
	}
	config := api.Config{
		Index:        index.Options{CacheBytes: consumerCacheBytes, MaxBacklog: int(c.MaxBacklog), MaxMovers: int(c.MaxMovers)},
		RefreshEvery: c.RefreshEvery,
		Streams:      streams,
	}
	var listener net.Listener
	if c.Metrics != "" {
		listener, err = c.listenForMetrics(&config)
		if err != nil {
			return err
		}
		defer closeListener(listener)
	}
	return c.WithStore(ctx, true, func(s store.Store) error {
		server, err := api.New(ctx, s, config)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() error { return server.Maintain(ctx) })
		if listener != nil {
			keysAlone := accessFlags{Keys: c.Keys}
			keepLoaded(ctx, keysAlone.reloadables(server, nil))
			slog.Info("serving metrics", "http", listener.Addr())
			group.Go(func() error { return server.ServeMetrics(ctx, listener) })
		}
		return errors.Join(group.Wait(), server.Close())
	})
}

// listenForMetrics gives config its keys, and opens the port.
func (c *Consume) listenForMetrics(config *api.Config) (_ net.Listener, err error) {
	config.Keys, err = readKeys(c.Keys)
	if err != nil {
		return nil, fmt.Errorf("--keys %s: %w", c.Keys, err)
	}
	address, err := net.ResolveTCPAddr("tcp", c.Metrics)
	if err == nil {
		err = config.CheckAddress(address)
	}
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --metrics", err)
	}
	return listener, nil
}
