package api

import (
	"context"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"lbs/api/analytics/querylog"
	"lbs/api/internal/service"
	"lbs/index/event"
	"lbs/refresh/exchange/kafka"
)

// streams is a server's query log and its part in Kafka. What is not configured is nil.
type streams struct {
	stored   *querylog.Log
	log      *service.QueryLog
	buffer   *querylog.Buffer
	producer *kafka.Producer
	consumer *kafka.Consumer
}

func (s *Server) openStreams(ctx context.Context) (err error) {
	config := &s.config.Streams
	open := &s.streams
	open.stored, err = querylog.Open(ctx, s.store, config.QueryRetention)
	if err != nil {
		return err
	}
	open.log = service.NewQueryLog(open.stored, config.Experiment)
	if err := open.log.CheckVariants(ctx, s.index); err != nil {
		return err
	}
	send := open.stored.Save
	if len(config.Kafka.Brokers) > 0 {
		if err := s.openKafka(config.Kafka); err != nil {
			return err
		}
		send = open.producer.Send
	}
	if config.LogQueries {
		open.buffer = querylog.NewBuffer(send)
		if err := open.log.Start(ctx, open.buffer, config.LogTyped); err != nil {
			return err
		}
		s.count("lbs_query_log_written_total", "Requests that the query log has handed to Kafka or the store.", nil, &open.buffer.Sent)
		s.count("lbs_query_log_dropped_total", "Requests left out of the query log because its buffer was full.", nil, &open.buffer.Dropped)
	}
	return nil
}

func (s *Server) openKafka(config kafka.Config) (err error) {
	sinks := kafka.Sinks{Index: s.index, Queries: s.streams.stored.Save, Events: func(ctx context.Context, events []event.Event) error {
		_, err := s.people().Record(ctx, events)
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
		stopped := prometheus.GaugeOpts{Name: "lbs_stream_stopped", Help: "Topics that wait for lbs resume.", ConstLabels: labels}
		s.metrics.MustRegister(prometheus.NewGaugeFunc(stopped, func() float64 { return float64(counts.Stopped.Load()) }))
	}
	s.streams.producer, err = kafka.NewProducer(config)
	return err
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
