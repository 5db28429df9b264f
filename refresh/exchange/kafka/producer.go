package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Producer sends the query log's segments to their topic.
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
	return p.client.ProduceSync(ctx, &kgo.Record{Value: segment}).FirstErr()
}

// Close releases the producer.
func (p *Producer) Close() { p.client.Close() }
