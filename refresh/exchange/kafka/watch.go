package kafka

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// lookEvery is how soon a consumer notices a new topic, a loss or an operator's word.
	lookEvery    = 2 * time.Second
	lookPatience = 10 * time.Second
	// maxUnwatched is how old a look may be, and still vouch for where a deleted topic ended.
	maxUnwatched = time.Minute
)

// topic is one of a feed's topics, as of the last look.
type topic struct {
	name, source string
	handle       handler
	// strict is set if its messages build a state, which stays wrong if one is lost.
	strict bool

	looked  time.Time
	missing bool
	ledger  *ledger
	// starts and ends bound the partitions. The store has what lies before
	// next, and the group is done with what lies before passed.
	starts, ends, next, passed offsets
	// thinned has the partitions in whose first reading compaction has left gaps.
	thinned map[int32]bool
	sweep   sweep
	// logged is the last trouble that was logged.
	logged string
}

func (t *topic) running() bool { return t.ends != nil && !t.missing && t.ledger.stop == "" }

// look learns the state of the feed's topics from Kafka and the store.
func (m *member) look(ctx context.Context) error {
	asking, cancel := context.WithTimeout(ctx, lookPatience)
	defer cancel()
	names := slices.Collect(maps.Keys(m.topics))
	details, err := m.admin.ListTopics(asking, names...)
	if err != nil {
		return err
	}
	// The starts come before the places read, which can only rise meanwhile.
	starts, startsErr := m.admin.ListStartOffsets(asking, names...)
	ends, endsErr := m.admin.ListEndOffsets(asking, names...)
	committed, committedErr := m.admin.FetchOffsets(asking, m.group)
	if err := errors.Join(startsErr, endsErr, committedErr); err != nil {
		return err
	}
	for name, t := range m.topics {
		if !details.Has(name) {
			if !t.missing {
				slog.Warn("Kafka has no such topic yet; waiting for it", "topic", name)
			}
			t.missing = true
			t.looked = time.Now()
			continue
		}
		seen, topicErr := newSighting(details[name], starts, ends, committed)
		if topicErr == nil {
			topicErr = m.review(ctx, t, seen)
		}
		err = errors.Join(err, topicErr)
	}
	return err
}

// sighting is what Kafka says of a topic.
type sighting struct {
	id                      string
	starts, ends, committed offsets
}

func newSighting(detail kadm.TopicDetail, starts, ends kadm.ListedOffsets, committed kadm.OffsetResponses) (sighting, error) {
	s := sighting{id: hex.EncodeToString(detail.ID[:]), starts: offsets{}, ends: offsets{}, committed: offsets{}}
	for partition := range detail.Partitions {
		start, hasStart := starts.Lookup(detail.Topic, partition)
		end, hasEnd := ends.Lookup(detail.Topic, partition)
		if !hasStart || !hasEnd || start.Err != nil || end.Err != nil {
			return s, fmt.Errorf("partition %d of %s has no leader", partition, detail.Topic)
		}
		s.starts[partition] = start.Offset
		s.ends[partition] = end.Offset
		s.committed.raise(partition, committed[detail.Topic][partition].At)
	}
	return s, detail.Err
}

// review compares a sighting with the topic's ledger, and notes what has been lost.
func (m *member) review(ctx context.Context, t *topic, seen sighting) error {
	l, err := loadLedger(ctx, m.store, t.name)
	if err != nil {
		return err
	}
	if t.ends != nil && t.ledger.TopicID == l.TopicID {
		for partition, offset := range t.next {
			l.next.raise(partition, offset)
		}
	}
	changes := entries{}
	var loss string
	firstSight := l.TopicID == ""
	if l.TopicID != seen.id {
		finished := t.ends != nil && time.Since(t.looked) < maxUnwatched && l.next.reach(t.ends)
		if !firstSight && !finished {
			loss = "the topic was made anew, and lbs may not have read all of the old one"
		}
		l.notes = notes{TopicID: seen.id, LostAt: l.LostAt, Forced: l.Forced}
		l.next = offsets{}
		if firstSight && (offsets{}).reach(seen.committed) {
			l.First = seen.ends
		}
		changes.setJSON(notesKey, l.notes)
	}
	passed := maps.Clone(seen.committed)
	var lost int64
	for partition, start := range seen.starts {
		passed.raise(partition, start)
		l.next.raise(partition, seen.committed[partition])
		if start > l.next[partition] {
			lost += start - l.next[partition]
			l.next[partition] = start
			changes.setNext(seen.id, partition, start)
		}
	}
	if lost > 0 && firstSight && l.First != nil {
		loss = "Kafka no longer has the start of this topic, which lbs reads for the first time"
	} else if lost > 0 {
		m.counts.Lost.Add(lost)
		loss = fmt.Sprintf("%d messages were lost to Kafka's retention before lbs read them", lost)
	}
	t.looked = time.Now()
	t.missing = false
	t.ledger = l
	t.starts = seen.starts
	t.ends = seen.ends
	t.next = l.next
	t.passed = passed
	if loss != "" {
		m.lose(t, changes, loss)
	}
	return changes.save(ctx, m.store, t.name)
}

// lose stops a strict topic, and only warns of another.
func (m *member) lose(t *topic, changes entries, what string) {
	if !t.strict {
		slog.Warn(what, "topic", t.name)
		return
	}
	t.ledger.Excused = t.ends
	// Retention goes on while a topic is stopped, and takes nothing that the mend will not bring.
	if !strings.Contains(t.ledger.stop, m.mend) {
		t.ledger.LostAt = time.Now().UnixMilli()
		t.stop(changes, what+": "+m.mend)
	}
	changes.setJSON(notesKey, t.ledger.notes)
}

func (t *topic) stop(changes entries, reason string) {
	t.ledger.stop = strings.TrimPrefix(t.ledger.stop+"; "+reason, "; ")
	changes[stopKey] = t.ledger.stop
}

// checkGaps finds out what a gap before or between some records means. Another
// consumer may have read that part, and an aborted transaction leaves one too.
func (m *member) checkGaps(ctx context.Context, t *topic, records []*kgo.Record) error {
	partition := records[0].Partition
	if countGaps(records, t.next[partition]) == 0 {
		return nil
	}
	var compacted bool
	err := persist(ctx, "learn why messages are missing from "+t.name, func() (err error) {
		if compacted, err = m.isCompacted(ctx, t.name); err != nil {
			return err
		}
		return m.look(ctx)
	})
	next := max(t.next[partition], t.ledger.Excused[partition])
	dropped := countGaps(records, next)
	if err != nil || !compacted || dropped == 0 {
		return err
	}
	// A first reading misses no delete, and a whole row needs none before it.
	if m.hasVersions && countGaps(records, max(next, t.ledger.First[partition])) == 0 {
		t.thinned[partition] = t.strict
		return nil
	}
	m.counts.Lost.Add(dropped)
	changes := entries{}
	m.lose(t, changes, "compaction has dropped messages before lbs read them")
	return changes.save(ctx, m.store, t.name)
}

// countGaps returns how many offsets from next on the records skip.
func countGaps(records []*kgo.Record, next int64) (skipped int64) {
	for _, record := range records {
		skipped += max(0, record.Offset-next)
		next = max(next, record.Offset+1)
	}
	return skipped
}

func (m *member) isCompacted(ctx context.Context, topic string) (bool, error) {
	described, err := m.admin.DescribeTopicConfigs(ctx, topic)
	if err != nil {
		return false, err
	}
	settings, err := described.On(topic, func(settings *kadm.ResourceConfig) error { return settings.Err })
	return slices.ContainsFunc(settings.Configs, func(c kadm.Config) bool {
		return c.Key == "cleanup.policy" && strings.Contains(c.MaybeValue(), "compact")
	}), err
}

// report tells operators of the topics that wait for them.
func (m *member) report() {
	var waiting int64
	for _, t := range m.topics {
		trouble := strings.Trim(t.ledger.stop+"; "+t.ledger.hold, "; ")
		if trouble != "" {
			waiting++
		}
		switch trouble {
		case t.logged:
		case "":
			slog.Info("a topic goes on", "topic", t.name)
		default:
			slog.Error("a topic waits for lbs resume "+t.name, "reason", trouble)
		}
		t.logged = trouble
	}
	m.counts.Stopped.Store(waiting)
}
