package kafka

import (
	"context"
	"log/slog"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"
)

// A dead letter must fit a broker's default limit of 1 MiB.
const (
	maxDeadValueBytes = 768 << 10
	maxDeadPartBytes  = 16 << 10
)

// refusal is a record that no retry would mend.
type refusal struct {
	record *kgo.Record
	reason error
}

// bury sends refusals to the dead-letter topic. It fails only when ctx ends.
func (c *Consumer) bury(ctx context.Context, refusals []refusal) error {
	if len(refusals) == 0 {
		return nil
	}
	first := refusals[0]
	slog.Warn("bad messages go to the dead-letter topic", "count", len(refusals), "to", c.config.DeadLetterTopic,
		"topic", first.record.Topic, "partition", first.record.Partition, "offset", first.record.Offset, "reason", first.reason)
	return persist(ctx, "write to the dead-letter topic", func() error {
		letters := make([]*kgo.Record, len(refusals))
		for i, r := range refusals {
			letters[i] = r.letter(c.config.DeadLetterTopic)
		}
		return send(ctx, c.writer, letters...)
	})
}

func (r refusal) letter(topic string) *kgo.Record {
	cut := func(data []byte, limit int) []byte { return data[:min(len(data), limit)] }
	return &kgo.Record{
		Topic: topic, Key: cut(r.record.Key, maxDeadPartBytes), Value: cut(r.record.Value, maxDeadValueBytes),
		Headers: []kgo.RecordHeader{
			{Key: "reason", Value: cut([]byte(r.reason.Error()), maxDeadPartBytes)},
			{Key: "topic", Value: []byte(r.record.Topic)},
			{Key: "partition", Value: strconv.AppendInt(nil, int64(r.record.Partition), 10)},
			{Key: "offset", Value: strconv.AppendInt(nil, r.record.Offset, 10)},
		},
	}
}
