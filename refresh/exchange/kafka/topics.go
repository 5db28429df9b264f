package kafka

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// prepareTopics creates those of lbs's own topics that are missing. It only
// warns of a missing source topic, whose name may be misspelt, and whose
// partitions and retention are its owner's to choose.
func (c *Config) prepareTopics(ctx context.Context) error {
	const brokersDefault = -1
	client, err := c.newClient(kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	admin := kadm.NewClient(client)
	return persist(ctx, "ask Kafka for its topics", func() error {
		found, err := admin.ListTopics(ctx, slices.Concat(c.sourceTopics(), c.ownTopics())...)
		for topic := range found {
			if found.Has(topic) {
				continue
			}
			if !slices.Contains(c.ownTopics(), topic) {
				slog.Warn("Kafka has no such topic yet; waiting for it", "topic", topic)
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
