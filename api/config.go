package api

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"lbs/api/access"
	"lbs/api/analytics/experiment"
	"lbs/api/internal/gate"
	"lbs/api/internal/mappage"
	"lbs/index"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka"
)

// Config configures a server. A zero field takes its default.
type Config struct {
	Index index.Options
	// Refresh applies to the refreshes that the server runs. By default they
	// take half of the cores, and leave the rest to queries.
	Refresh refresh.Options
	// RefreshEvery is the longest time between refreshes while serving. With
	// zero, only a large backlog of changes starts one.
	RefreshEvery time.Duration
	Streams      StreamsConfig

	// Keys say who may call. With none, everyone may, and only loopback is served.
	Keys []access.Key
	// Tokens verifies user tokens. Without it, an app key is always anonymous.
	Tokens *access.Tokens
	// TLS, if set, applies to both ports.
	TLS *tls.Config
	// MaxInFlight limits the calls in progress of each role, and MaxStreams
	// its Track streams. The defaults are 1,024 and 10,000.
	MaxInFlight, MaxStreams int
	Limits                  Limits
	// CORSOrigins are the web pages that may call the HTTP port, as in
	// https://app.example.com. With keys, a * stands for any text.
	CORSOrigins []string

	// Collectors are served at /metrics beside the server's own.
	Collectors []prometheus.Collector
	// Traces, if set, gets a span for each call and for its uses of the store.
	Traces trace.TracerProvider
	// Pprof serves /debug/pprof/ to admin keys.
	Pprof bool
	Map   MapConfig
}

// Limits bound what one caller can take from the others. A zero field takes its default.
type Limits = gate.Limits

const (
	defaultMaxInFlight = 1024
	defaultMaxStreams  = 10_000
)

func (c *Config) forGate() gate.Config {
	return gate.Config{
		Keys: c.Keys, Tokens: c.Tokens, Limits: c.Limits.WithDefaults(),
		MaxInFlight: cmp.Or(c.MaxInFlight, defaultMaxInFlight), MaxStreams: cmp.Or(c.MaxStreams, defaultMaxStreams),
	}
}

// CheckAddress returns an error if a server with this configuration must not listen at an address.
func (c *Config) CheckAddress(address net.Addr) error {
	if tcp, ok := address.(*net.TCPAddr); ok && len(c.Keys) == 0 && !tcp.IP.IsLoopback() {
		return fmt.Errorf("with no keys, anyone who can reach %s could read and change everything; "+
			"listen on 127.0.0.1, or run `lbs key admin >> keys.txt` and pass --keys keys.txt", address)
	}
	return nil
}

// MapConfig configures the page at /. Anyone who can reach the port may read it.
type MapConfig struct {
	// BaseMap is the URL of Web Mercator images in WGS-84, with {z}, {x} and {y}
	// in it. Without one, the page asks nothing of any other server.
	BaseMap string
	// Credit is shown in a corner.
	Credit string
	// Users are ids that the page offers to search as.
	Users []string
}

// Validate returns an error if the base map's URL is unusable.
func (c *MapConfig) Validate() error {
	_, err := mappage.Origin(c.BaseMap)
	return err
}

// StreamsConfig connects a server to the systems around it. Its zero value connects to none.
type StreamsConfig struct {
	Kafka kafka.Config
	// LogQueries turns the query log on. It goes through Kafka if there are brokers.
	LogQueries bool
	// LogTyped adds what people type in the search box to it.
	LogTyped bool
	// QueryRetention is how long its rows are kept. Zero keeps the store's, at first 14 days.
	QueryRetention time.Duration
	Experiment     *experiment.Experiment
	// KeepExpired is how long an expired resource stays in the catalogue. Zero is for ever.
	KeepExpired time.Duration
	// KeepCrossings is how long crossings are stored. Zero keeps the store's, at first 7 days.
	KeepCrossings time.Duration
	// Webhook is a URL to which each crossing is posted, signed with WebhookSecret.
	Webhook, WebhookSecret string
}

// KafkaConfig is the type of StreamsConfig.Kafka. Its fields are the Kafka
// flags of lbs serve, which docs/streams.md describes.
type KafkaConfig = kafka.Config

// ColumnOptions says how to read the columns of Kafka's messages, as
// KafkaConfig.Resources and KafkaConfig.Events. Its fields are the flags of
// lbs import, which docs/importing.md describes.
type ColumnOptions = input.Options

// ParseExperiment returns the value for StreamsConfig.Experiment from its
// JSON, which docs/reports.md describes.
func ParseExperiment(json []byte) (*experiment.Experiment, error) { return experiment.Parse(json) }
