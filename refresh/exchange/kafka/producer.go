package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Producer sends the query log's segments, and crossings, to their topics.
type Producer struct{ client *kgo.Client }

// NewProducer connects when it first sends.
func NewProducer(config Config) (*Producer, error) {
	client, err := config.newWriter(kgo.DefaultProduceTopic(config.QueriesTopic), kgo.ProducerLinger(0),
		// A server's CPU is for queries; a broker can compress instead.
		kgo.ProducerBatchCompression(kgo.NoCompression()))
	return &Producer{client}, err
}

// Send returns once Kafka has the segment, or ctx ends.
func (p *Producer) Send(ctx context.Context, segment []byte) error {
	return send(ctx, p.client, &kgo.Record{Value: segment})
}

// Keyed is a message that stays in order with the others of its key.
type Keyed struct {
	Key   string
	Value []byte
}

// keyedPatience turns a broker that is away into a failure that can be counted.
const keyedPatience = 30 * time.Second

// SendKeyed returns nil once Kafka has every message.
func (p *Producer) SendKeyed(ctx context.Context, topic string, messages []Keyed) error {
	ctx, cancel := context.WithTimeout(ctx, keyedPatience)
	defer cancel()
	records := make([]*kgo.Record, len(messages))
	for i, m := range messages {
		records[i] = &kgo.Record{Topic: topic, Key: []byte(m.Key), Value: m.Value}
	}
	return send(ctx, p.client, records...)
}

// send writes records of one topic. If that has been made anew, the next call
// reaches it: a client holds to a topic's first id until it is told to forget it.
func send(ctx context.Context, client *kgo.Client, records ...*kgo.Record) error {
	err := client.ProduceSync(ctx, records...).FirstErr()
	if errors.Is(err, kerr.UnknownTopicID) {
		client.PurgeTopicsFromClient(records[0].Topic)
	}
	return err
}

// Close releases the producer.
func (p *Producer) Close() { p.client.Close() }
