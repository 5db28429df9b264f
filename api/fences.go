package api

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"lbs/api/convert"
	"lbs/api/internal/webhook"
	"lbs/grid/datum"
	"lbs/index/fence"
	"lbs/refresh/exchange/kafka"
)

// fencing is a server's part in finding crossings and delivering them.
type fencing struct {
	monitor    *fence.Monitor
	deliveries []*fence.Delivery
	webhook    *webhook.Webhook // nil if there is none
}

// openFencing comes after openStreams.
func (s *Server) openFencing(ctx context.Context) error {
	config := &s.config.Streams
	monitor := fence.NewMonitor(s.store, s.index, fence.Timing{})
	s.fencing.monitor = monitor
	s.count("lbs_crossings_total", "Crossings that this server has found and stored.", nil, &monitor.Crossings)
	s.metrics.Gauge("lbs_fence_lag_seconds", "How long a position may have waited for the fences.", func() float64 { return monitor.Lag().Seconds() })
	if config.Webhook != "" || config.WebhookSecret != "" {
		hook, err := webhook.New(config.Webhook, config.WebhookSecret, crossingJSON)
		if err != nil {
			return err
		}
		s.fencing.webhook = hook
		s.deliver("webhook", hook.Send, &hook.Failures)
		s.count("lbs_webhook_abandoned_total", "Crossings that the webhook refused for a day.", nil, &hook.Abandoned)
	}
	if topic := config.Kafka.CrossingsTopic; topic != "" && s.streams.producer != nil {
		failures := new(atomic.Int64)
		warnings := &rate.Sometimes{Interval: time.Minute}
		s.deliver("kafka", func(ctx context.Context, crossings []fence.Crossing) []fence.Crossing {
			err := s.streams.producer.SendKeyed(ctx, topic, keyedByMover(crossings))
			if err == nil {
				return nil
			}
			failures.Add(1)
			warnings.Do(func() { slog.Warn("cannot send crossings to Kafka", "error", err) })
			return crossings
		}, failures)
	}
	if config.KeepCrossings > 0 {
		return fence.SetKeep(ctx, s.store, config.KeepCrossings)
	}
	return nil
}

func (s *Server) deliver(to string, send func(context.Context, []fence.Crossing) []fence.Crossing, failures *atomic.Int64) {
	delivery := &fence.Delivery{Store: s.store, Name: to, Send: send}
	s.fencing.deliveries = append(s.fencing.deliveries, delivery)
	labels := prometheus.Labels{"to": to}
	s.count("lbs_delivery_failures_total", "Tries to deliver crossings that failed.", labels, failures)
	s.count("lbs_delivery_gaps_total", "Times that crossings were removed before they were delivered.", labels, &delivery.Gaps)
	lag := prometheus.GaugeOpts{Name: "lbs_delivery_lag_seconds", Help: "How long the oldest undelivered crossing has waited.", ConstLabels: labels}
	s.metrics.MustRegister(prometheus.NewGaugeFunc(lag, func() float64 { return delivery.Lag().Seconds() }))
}

// keyedByMover keeps each mover's crossings in one partition, and so in order.
func keyedByMover(crossings []fence.Crossing) []kafka.Keyed {
	messages := make([]kafka.Keyed, len(crossings))
	for i := range crossings {
		messages[i] = kafka.Keyed{Key: crossings[i].Mover, Value: crossingJSON(&crossings[i])}
	}
	return messages
}

func crossingJSON(c *fence.Crossing) []byte {
	encoded, _ := convert.JSON.Marshal(convert.CrossingMessage(c, datum.WGS84)) // Its ids are UTF-8, and its time is in range.
	return encoded
}

func (f *fencing) run(ctx context.Context) {
	var all sync.WaitGroup
	for _, delivery := range f.deliveries {
		all.Go(func() { delivery.Run(ctx) })
	}
	f.monitor.Run(ctx)
	all.Wait()
	if f.webhook != nil {
		f.webhook.Close()
	}
}
