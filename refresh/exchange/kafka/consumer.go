package kafka

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index"
)

const (
	// sessionTimeout is how long a killed consumer keeps its partitions.
	sessionTimeout = 10 * time.Second
	commitPatience = 5 * time.Second
	leavePatience  = 2 * time.Second
	firstRetry     = 100 * time.Millisecond
	lastRetry      = 5 * time.Second
	maxFetchBytes  = 8 << 20
	// newTopicDelay is the longest that a new topic or partition goes unnoticed.
	newTopicDelay = 10 * time.Second
)

// consume hands a feed's batches to its handler until ctx ends.
func (c *Consumer) consume(ctx context.Context, group string, f *feed) error {
	losses := &lossWatch{feed: f, next: map[partition]int64{}}
	client, err := c.config.newClient(
		kgo.ConsumerGroup(group), kgo.ConsumeTopics(f.topics...), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second), kgo.FetchMaxBytes(maxFetchBytes),
		kgo.MetadataMaxAge(newTopicDelay), kgo.OnOffsetsFetched(losses.assigned),
		// A transaction's end takes an offset, which would count as lost if it were never passed.
		kgo.KeepControlRecords(),
	)
	if err != nil {
		return err
	}
	defer leave(client)
	slog.Info("consuming", "topics", strings.Join(f.topics, ","), "group", group)
	for ctx.Err() == nil {
		fetches := client.PollRecords(ctx, index.MaxBatch)
		if ctx.Err() != nil {
			break
		}
		fetches.EachError(func(topic string, partition int32, err error) {
			slog.Warn("cannot fetch from Kafka", "topic", topic, "partition", partition, "error", err)
		})
		fetches.EachPartition(func(p kgo.FetchTopicPartition) {
			losses.fetched(p)
			if len(p.Records) > 0 && c.write(ctx, f, p.Records) == nil {
				commit(ctx, client, group, p.Records)
			}
		})
		client.AllowRebalance()
	}
	return nil
}

// write returns nil once each record is in the store or the dead-letter topic.
// It fails only when ctx ends.
func (c *Consumer) write(ctx context.Context, f *feed, records []*kgo.Record) error {
	b := &batch{records: slices.DeleteFunc(slices.Clone(records), func(r *kgo.Record) bool { return r.Attrs.IsControl() })}
	messages := len(b.records)
	if err := f.handlers[records[0].Topic](ctx, b); err != nil {
		return err
	}
	if err := c.bury(ctx, b.refusals); err != nil {
		return err
	}
	f.counts.Messages.Add(int64(messages))
	f.counts.DeadLetters.Add(int64(len(b.refusals)))
	return nil
}

// commit outlasts ctx a little, so that a shutdown repeats nothing.
func commit(ctx context.Context, client *kgo.Client, group string, records []*kgo.Record) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitPatience)
	defer cancel()
	if err := client.CommitRecords(ctx, records...); err != nil {
		slog.Warn("cannot commit offsets, so some messages may come again", "group", group, "error", err)
	}
}

// leave hands the partitions over at once, if Kafka is there to be told.
func leave(client *kgo.Client) {
	client.AllowRebalance()
	ctx, cancel := context.WithTimeout(context.Background(), leavePatience)
	defer cancel()
	if err := client.LeaveGroupContext(ctx); err != nil {
		slog.Debug("cannot leave the consumer group", "error", err)
	}
	client.Close()
}

// persist tries until it succeeds or ctx ends.
func persist(ctx context.Context, what string, try func() error) error {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		err := try()
		if err == nil || ctx.Err() != nil {
			return err
		}
		// A full backlog is only the stream outrunning refresh.
		if errors.Is(err, index.ErrBacklog) {
			wait = firstRetry
		} else {
			slog.Warn("cannot "+what+"; trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
