package kafka

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index"
	"lbs/internal/base/pace"
	"lbs/refresh/exchange/kafka/internal/message"
)

const (
	// sessionTimeout is how long a killed consumer keeps its partitions.
	sessionTimeout = 10 * time.Second
	commitPatience = 5 * time.Second
	leavePatience  = 2 * time.Second
	firstRetry     = 100 * time.Millisecond
	lastRetry      = 5 * time.Second
	maxFetchBytes  = 8 << 20
	// newPartitionDelay is the longest that a new partition goes unread.
	newPartitionDelay = 10 * time.Second
)

// member is this process's part in a feed's consumer group. One goroutine does
// all its work: it writes batches, and between them looks at the topics
// (watch.go) and sweeps them (sweep.go).
type member struct {
	*Consumer
	*feed
	group    string
	nextLook time.Time
}

// run consumes until ctx ends.
func (m *member) run(ctx context.Context) error {
	for ctx.Err() == nil {
		m.tend(ctx)
		if running := m.running(); len(running) > 0 {
			if err := m.consume(ctx, running); err != nil {
				return err
			}
			continue
		}
		pace.Sleep(ctx, time.Until(m.nextLook))
	}
	return nil
}

// running returns the id of each topic that is to be read, by its name.
func (m *member) running() map[string]string {
	ids := map[string]string{}
	for name, t := range m.topics {
		if t.running() {
			ids[name] = t.ledger.TopicID
		}
	}
	return ids
}

// tend looks at the topics and sweeps them, if it is time.
func (m *member) tend(ctx context.Context) {
	defer m.report()
	if time.Now().Before(m.nextLook) {
		return
	}
	err := m.look(ctx)
	for _, t := range m.topics {
		if err == nil && t.running() {
			err = m.advance(ctx, t)
		}
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot check the topics; trying again", "group", m.group, "error", err)
	}
	m.nextLook = time.Now().Add(lookEvery)
}

// consume reads some topics until one stops, starts or is made anew. A client
// never adopts a topic's new id, and never fetches a record twice, so it ends then too.
func (m *member) consume(ctx context.Context, running map[string]string) error {
	names := slices.Sorted(maps.Keys(running))
	client, err := m.config.newClient(
		kgo.ConsumerGroup(m.group), kgo.ConsumeTopics(names...), kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second), kgo.FetchMaxBytes(maxFetchBytes),
		kgo.MetadataMaxAge(newPartitionDelay),
		// A transaction's end takes an offset, which would count as lost if it were never passed.
		kgo.KeepControlRecords(),
	)
	if err != nil {
		return err
	}
	defer leave(client)
	slog.Info("consuming", "topics", strings.Join(names, ","), "group", m.group)
	for whole := true; whole && ctx.Err() == nil && maps.Equal(running, m.running()); m.tend(ctx) {
		var written []*kgo.Record
		m.poll(ctx, client).EachPartition(func(p kgo.FetchTopicPartition) {
			if len(p.Records) == 0 || !whole {
				return
			}
			whole = m.write(ctx, m.topics[p.Topic], running[p.Topic], p.Records) == nil
			if whole {
				written = append(written, p.Records[len(p.Records)-1])
			}
		})
		if len(written) > 0 {
			commit(ctx, client, m.group, written)
		}
		client.AllowRebalance()
	}
	return nil
}

// poll waits for records until the next look.
func (m *member) poll(ctx context.Context, client *kgo.Client) kgo.Fetches {
	ctx, cancel := context.WithDeadline(ctx, m.nextLook)
	defer cancel()
	fetches := client.PollRecords(ctx, index.MaxBatch)
	fetches.EachError(func(topic string, partition int32, err error) {
		if !errors.Is(err, ctx.Err()) {
			slog.Warn("cannot fetch from Kafka", "topic", topic, "partition", partition, "error", err)
		}
	})
	return fetches
}

var errStopped = errors.New("the topic has stopped, or is another")

// write returns nil once each record is in the store or the dead-letter topic.
// It fails only when ctx ends, or the topic is no longer to be read.
func (m *member) write(ctx context.Context, t *topic, topicID string, records []*kgo.Record) error {
	if err := m.checkGaps(ctx, t, records); err != nil {
		return err
	}
	l := t.ledger
	if !t.running() || l.TopicID != topicID {
		return errStopped
	}
	partition, first := records[0].Partition, records[0].Offset
	b := &batch{
		records: slices.DeleteFunc(slices.Clone(records), func(r *kgo.Record) bool { return r.Attrs.IsControl() }),
		place:   fmt.Sprintf("kafka/%x/%d", xxhash.Sum64String(m.group+"/"+t.name+"/"+topicID), partition),
		// In a topic's only partition, no night can overtake another.
		forced:  l.Forced != nil && *l.Forced == t.source || !m.hasVersions && len(t.ends) == 1,
		thinned: t.thinned[partition] && l.Excused[partition] <= first && first < l.First[partition],
	}
	messages := len(b.records)
	changes := entries{}
	err := t.handle(ctx, b)
	switch {
	case errors.Is(err, errThinned):
		m.lose(t, changes, err.Error())
	case errors.Is(err, message.ErrClash):
		l.Forced = &t.source
		changes.setJSON(notesKey, l.notes)
		t.stop(changes, err.Error())
	case err == nil:
		err = m.bury(ctx, b.refusals)
	}
	if err != nil {
		return errors.Join(err, changes.save(ctx, m.store, t.name))
	}
	m.counts.Messages.Add(int64(messages))
	m.counts.DeadLetters.Add(int64(len(b.refusals)))
	for _, cut := range b.cuts {
		if m.hasVersions {
			changes.addCut(cut)
		} else if cut, loses := cut.ForNights(l.First != nil); loses {
			changes.addCut(cut)
		}
	}
	t.next.raise(partition, records[len(records)-1].Offset+1)
	changes.setNext(topicID, partition, t.next[partition])
	return changes.save(ctx, m.store, t.name)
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

// persist tries until it succeeds, a topic must stop, or ctx ends.
func persist(ctx context.Context, what string, try func() error) error {
	for wait := firstRetry; ; wait = min(2*wait, lastRetry) {
		err := try()
		if err == nil || stopsTopic(err) || ctx.Err() != nil {
			return err
		}
		// A full backlog is only the stream outrunning refresh.
		if errors.Is(err, index.ErrBacklog) {
			wait = firstRetry
		} else {
			slog.Warn("cannot "+what+"; trying again", "error", err)
		}
		if !pace.Sleep(ctx, wait) {
			return ctx.Err()
		}
	}
}
