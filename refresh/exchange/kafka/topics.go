package kafka

import (
	"context"
	"log/slog"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// prepareTopics creates those of lbs's own topics that are missing. It only
// warns of a missing source topic, whose name may be misspelt, and whose
// partitions and retention are its owner's to choose.
func (c *Config) prepareTopics(ctx context.Context) error {
	client, err := c.newClient(kgo.RequestRetries(0))
	if err != nil {
		return err
	}
	defer client.Close()
	return persist(ctx, "ask Kafka for its topics", func() error {
		missing, err := missingTopics(ctx, client, slices.Concat(c.sourceTopics(), c.ownTopics()))
		if err != nil {
			return err
		}
		for _, topic := range missing {
			if !slices.Contains(c.ownTopics(), topic) {
				slog.Warn("Kafka has no such topic yet; waiting for it", "topic", topic)
			} else if err := createTopic(ctx, client, topic); err != nil && ctx.Err() == nil {
				slog.Warn("cannot create a topic that lbs writes: create it yourself", "topic", topic, "error", err)
			}
		}
		return nil
	})
}

func missingTopics(ctx context.Context, client *kgo.Client, topics []string) (missing []string, err error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	for _, topic := range response.Topics {
		if topic.ErrorCode == kerr.UnknownTopicOrPartition.Code {
			missing = append(missing, *topic.Topic)
		}
	}
	return missing, nil
}

func createTopic(ctx context.Context, client *kgo.Client, name string) error {
	const brokersDefault = -1
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: name, NumPartitions: brokersDefault, ReplicationFactor: brokersDefault}}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		if topic.ErrorCode != kerr.TopicAlreadyExists.Code {
			err = kerr.ErrorForCode(topic.ErrorCode)
		}
	}
	return err
}
