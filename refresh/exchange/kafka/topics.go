package kafka

import (
	"context"
	"errors"
	"log/slog"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// prepareTopics creates those of lbs's own topics that are missing. A source
// topic's name may be misspelt, and its partitions and retention are its owner's to choose.
func (c *Config) prepareTopics(ctx context.Context) error {
	const brokersDefault = -1
	client, err := c.newClient(kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	return persist(ctx, "ask Kafka for its topics", func() error {
		found, err := admin.ListTopics(ctx, c.ownTopics()...)
		for topic := range found {
			if found.Has(topic) {
				continue
			}
			_, err := admin.CreateTopic(ctx, brokersDefault, brokersDefault, nil, topic)
			if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) && ctx.Err() == nil {
				slog.Warn("cannot create a topic that lbs writes: create it yourself", "topic", topic, "error", err)
			}
		}
		return err
	})
}
