package api

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"lbs/api/analytics/experiment"
	"lbs/api/analytics/querylog"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/refresh/exchange/kafka"
)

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
}

// streams is a server's query log and its part in Kafka. What is not configured is nil.
type streams struct {
	log      *querylog.Log
	buffer   *querylog.Buffer
	producer *kafka.Producer
	consumer *kafka.Consumer
	logTyped bool
}

func (s *Server) openStreams(ctx context.Context) (err error) {
	config := &s.config.Streams
	open := &s.streams
	open.logTyped = config.LogTyped
	open.log, err = querylog.Open(ctx, s.store, config.QueryRetention)
	if err != nil {
		return err
	}
	if err := s.checkVariants(ctx); err != nil {
		return err
	}
	send := open.log.Save
	if len(config.Kafka.Brokers) > 0 {
		if err := s.openKafka(config.Kafka); err != nil {
			return err
		}
		send = open.producer.Send
	}
	if config.LogQueries {
		// A full disk must not stop a server from answering. The log names askers once there is room.
		if err := s.startLogging(ctx); err != nil && !errors.Is(err, store.ErrFull) {
			return err
		}
		open.buffer = querylog.NewBuffer(send)
		s.count("lbs_query_log_written_total", "Requests that the query log has handed to Kafka or the store.", nil, &open.buffer.Sent)
		s.count("lbs_query_log_dropped_total", "Requests left out of the query log because its buffer was full.", nil, &open.buffer.Dropped)
	}
	return nil
}

func (s *Server) openKafka(config kafka.Config) (err error) {
	sinks := kafka.Sinks{Index: s.index, Queries: s.streams.log.Save, Events: func(ctx context.Context, events []event.Event) error {
		_, err := s.recordEvents(ctx, events)
		return err
	}}
	s.streams.consumer, err = kafka.NewConsumer(config, s.store, sinks)
	if err != nil {
		return err
	}
	for kind, counts := range s.streams.consumer.Counts() {
		labels := prometheus.Labels{"kind": kind}
		s.count("lbs_stream_messages_total", "Kafka messages consumed.", labels, &counts.Messages)
		s.count("lbs_stream_dead_letters_total", "Those that went to the dead-letter topic.", labels, &counts.DeadLetters)
		s.count("lbs_stream_lost_total", "Messages that Kafka deleted before they were consumed.", labels, &counts.Lost)
	}
	s.streams.producer, err = kafka.NewProducer(config)
	return err
}

// ServeMetrics serves only /metrics, /healthz and /readyz, for a process that
// runs Maintain in place of Serve. When ctx ends it closes the listener and returns nil.
func (s *Server) ServeMetrics(ctx context.Context, listener net.Listener) error {
	server, err := s.newHTTPServer(ctx)
	if err == nil {
		err = s.config.CheckAddress(listener.Addr())
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	few := http.NewServeMux()
	for _, pattern := range []string{"GET /metrics", "GET /healthz", "GET /readyz"} {
		few.Handle(pattern, server.Handler)
	}
	server.Handler = few
	// A scrape that is cut short is made again, so nothing is drained.
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	return unless(http.ErrServerClosed, serveHTTP(server, listener))
}

func (s *Server) count(name, help string, labels prometheus.Labels, value *atomic.Int64) {
	options := prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}
	s.metrics.MustRegister(prometheus.NewCounterFunc(options, func() float64 { return float64(value.Load()) }))
}

func (s *streams) close() {
	if s.buffer != nil {
		s.buffer.Close()
	}
	if s.producer != nil {
		s.producer.Close()
	}
}
