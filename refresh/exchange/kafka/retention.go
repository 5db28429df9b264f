package kafka

import (
	"context"
	"log/slog"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

type partition struct {
	topic  string
	number int32
}

// lossWatch notices messages that Kafka deleted before the group read them.
// The client goes on from the oldest that is left, and says nothing.
//
// A gap between offsets proves no loss, since compaction and aborted
// transactions leave gaps too. A log that starts beyond the group's place does.
type lossWatch struct {
	feed *feed

	mu sync.Mutex
	// next is the offset to be read next, or negative if the group has never read there.
	next map[partition]int64
}

// assigned is told the group's offsets after each rebalance. It asks where the
// logs start, since one that has lost everything brings no record to say so.
func (w *lossWatch) assigned(ctx context.Context, client *kgo.Client, offsets *kmsg.OffsetFetchResponse) error {
	const earliest = -2
	request := kmsg.NewPtrListOffsetsRequest()
	for _, topic := range offsets.Topics {
		asked := kmsg.ListOffsetsRequestTopic{Topic: topic.Topic}
		for _, p := range topic.Partitions {
			if p.ErrorCode != 0 {
				continue
			}
			w.moveTo(partition{topic.Topic, p.Partition}, p.Offset)
			start := kmsg.NewListOffsetsRequestTopicPartition()
			start.Partition = p.Partition
			start.Timestamp = earliest
			asked.Partitions = append(asked.Partitions, start)
		}
		request.Topics = append(request.Topics, asked)
	}
	starts, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil //nolint:nilerr // The next record will tell as much.
	}
	for _, topic := range starts.Topics {
		for _, p := range topic.Partitions {
			if p.ErrorCode == 0 {
				w.startsAt(partition{topic.Topic, p.Partition}, p.Offset)
			}
		}
	}
	return nil
}

// fetched is told of each partition's records, in order.
func (w *lossWatch) fetched(batch kgo.FetchTopicPartition) {
	if len(batch.Records) == 0 {
		return
	}
	at := partition{batch.Topic, batch.Partition}
	w.startsAt(at, min(batch.LogStartOffset, batch.Records[0].Offset))
	w.moveTo(at, batch.Records[len(batch.Records)-1].Offset+1)
}

func (w *lossWatch) moveTo(at partition, offset int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.next[at] = offset
}

func (w *lossWatch) startsAt(at partition, start int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	next := w.next[at]
	if start <= max(next, 0) {
		return
	}
	w.next[at] = start
	if next < 0 {
		slog.Warn("Kafka no longer has the start of a topic that lbs reads for the first time",
			"topic", at.topic, "partition", at.number, "first", start, "mend", w.feed.mend)
		return
	}
	w.feed.counts.Lost.Add(start - next)
	slog.Warn("messages were lost to Kafka's retention before lbs read them",
		"topic", at.topic, "partition", at.number, "count", start-next, "mend", w.feed.mend)
}
