//go:build integration

package streamtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	consumed = `lbs_stream_messages_total{kind="resources"}`
	lost     = `lbs_stream_lost_total{kind="resources"}`
	stopped  = `lbs_stream_stopped{kind="resources"}`
)

// testTopic has one partition.
type testTopic struct {
	name   string
	id     kadm.TopicID
	client *kgo.Client
}

func newTopic(t *testing.T, settings map[string]*string) *testTopic {
	p := &testTopic{name: unique("topic")}
	p.create(t, settings, kadm.TopicID{})
	return p
}

// create returns once the broker, which learns of it later than the controller, serves a topic other than the old one.
func (p *testTopic) create(t *testing.T, settings map[string]*string, old kadm.TopicID) {
	admin := kadm.NewClient(kafka(t))
	// One of lbs's writers may have had the broker create it already.
	if _, err := admin.CreateTopic(t.Context(), 1, 1, settings, p.name); !errors.Is(err, kerr.TopicAlreadyExists) {
		must(t, err)
	}
	eventually(t, func() error {
		found, err := admin.ListTopics(t.Context(), p.name)
		if p.id = found[p.name].ID; p.id == old {
			return errors.New("the broker has no new topic")
		}
		return errors.Join(err, found.Error())
	})
	p.client = kafka(t)
}

func (p *testTopic) recreate(t *testing.T) {
	_, err := kadm.NewClient(p.client).DeleteTopic(t.Context(), p.name)
	must(t, err)
	p.create(t, nil, p.id)
}

// send returns the record's offset. An empty value is a tombstone.
func (p *testTopic) send(t *testing.T, key, value string) int64 {
	record := &kgo.Record{Topic: p.name, Key: []byte(key)}
	if value != "" {
		record.Value = []byte(value)
	}
	must(t, p.client.ProduceSync(t.Context(), record).FirstErr())
	return record.Offset
}

func (p *testTopic) put(t *testing.T, ids ...string) {
	for _, id := range ids {
		p.send(t, id, fmt.Sprintf(`{"id":%q,"lat":31,"lon":121}`, id))
	}
}

// readUntil returns the topic's records from its start, as far as one that is wanted.
func (p *testTopic) readUntil(t *testing.T, wanted func(*kgo.Record) bool) (records []*kgo.Record) {
	reader := kafka(t, kgo.ConsumeTopics(p.name))
	defer reader.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	for !slices.ContainsFunc(records, wanted) {
		records = append(records, reader.PollFetches(ctx).Records()...)
		must(t, ctx.Err())
	}
	return records
}

// deleteRecords does to the first partition what retention would.
func deleteRecords(t *testing.T, client *kgo.Client, topic string, before int64) {
	deleted, err := kadm.NewClient(client).DeleteRecords(t.Context(), kadm.OffsetsList{{Topic: topic, At: before}}.Offsets())
	must(t, errors.Join(err, deleted.Error()))
}

// waitForStop waits until the log gives a reason for which a topic waits.
func (s *server) waitForStop(t *testing.T, topic, reason string) {
	t.Helper()
	s.waitForLog(t, "ERROR.*lbs resume "+topic+".*"+reason)
}

func (s *server) resume(t *testing.T, topic string) string {
	t.Helper()
	return lbs(t, "resume", topic, "--server", s.grpc)
}

func TestLostMessagesStopATopicUntilItIsMended(t *testing.T) {
	t.Parallel()
	topic, other := newTopic(t, nil), newTopic(t, nil)
	args := withKafka(t, "--store", t.TempDir(), "--resources-topic", topic.name+","+other.name)
	topic.put(t, "1", "2", "3")
	s := serve(t, args...)
	s.waitFor(t, "1", "2", "3")
	s.stop(t)

	deleteRecords(t, topic.client, topic.name, topic.send(t, "2", "")+1)
	topic.put(t, "4")
	s = serve(t, args...)
	s.waitForStop(t, topic.name, "retention.*--replace")
	s.waitForMetric(t, lost, 1)
	s.stop(t)

	// A restart does not forget it, and other topics go on.
	s = serve(t, args...)
	s.waitForMetric(t, stopped, 1)
	other.put(t, "9")
	s.waitFor(t, "1", "2", "3", "9")

	lbs(t, "import", "resources", "--server", s.grpc, "--replace", writeFile(t, "all.csv", "id,lat,lon\n1,31,121\n3,31,121\n9,31,121\n"))
	if said := s.resume(t, topic.name); !strings.Contains(said, "retention") {
		t.Errorf("lbs resume said %q", said)
	}
	s.waitFor(t, "1", "3", "4", "9")
	s.waitForMetric(t, stopped, 0)
	if _, err := run(variable(t, "BINARY"), "resume", topic.name, "--server", s.grpc); err == nil {
		t.Error("a topic that runs was resumed")
	}
}

func TestOnlyUnreadMessagesCountAsLost(t *testing.T) {
	t.Parallel()
	topic := newTopic(t, nil)
	// Each transaction's end takes an offset too.
	client := kafka(t, kgo.TransactionalID(topic.name))
	end := 0
	produce := func(count int, ending kgo.TransactionEndTry) {
		must(t, client.BeginTransaction())
		for id := range count {
			must(t, client.ProduceSync(t.Context(), hotelRecord(topic.name, id)).FirstErr())
		}
		must(t, client.EndTransaction(t.Context(), ending))
		end += count + 1
	}
	store, group := t.TempDir(), unique("group")
	run := func(wantConsumed, wantLost float64) {
		t.Helper()
		c := consume(t, withKafka(t, "--store", store, "--resources-topic", topic.name, "--kafka-group", group)...)
		c.waitForMetric(t, lost, wantLost)
		c.waitForMetric(t, consumed, wantConsumed)
		if wantConsumed > 0 {
			waitForCommits(t, client, group+".resources", end)
		} else {
			c.waitForMetric(t, stopped, 1)
		}
		c.stop(t)
	}

	produce(5, kgo.TryCommit)
	deleteRecords(t, client, topic.name, 2)
	// A new store has missed the start, of which there is no count.
	run(0, 0)
	lbs(t, "resume", topic.name, "--store", store)
	run(3, 0)

	produce(2, kgo.TryAbort)
	produce(4, kgo.TryCommit)
	deleteRecords(t, client, topic.name, 6)
	run(4, 0)

	// The store knows its place when Kafka has forgotten the group, or a backup is restored.
	group = unique("group")
	run(4, 0)

	produce(2, kgo.TryCommit)
	deleteRecords(t, client, topic.name, int64(end-1))
	run(0, 2)
}

func newCompactedTopic(t *testing.T) *testTopic {
	return newTopic(t, map[string]*string{
		"cleanup.policy": new("compact"), "segment.ms": new("100"), "min.cleanable.dirty.ratio": new("0"), "delete.retention.ms": new("0"),
	})
}

// compactAway sends a filler again and again, until Kafka has dropped an offset.
func (p *testTopic) compactAway(t *testing.T, offset int64, filler string) {
	eventually(t, func() error {
		time.Sleep(300 * time.Millisecond) // A segment must age before it is closed.
		last := p.send(t, "filler", filler)
		kept := p.readUntil(t, func(r *kgo.Record) bool { return r.Offset == last })
		if slices.ContainsFunc(kept, func(r *kgo.Record) bool { return r.Offset == offset }) {
			return errors.New("the topic has not been compacted")
		}
		return nil
	})
}

func TestCompactionIsNoticed(t *testing.T) {
	t.Parallel()
	const filler = `{"id":"filler","lat":31,"lon":121}`
	t.Run("a tombstone", func(t *testing.T) {
		t.Parallel()
		topic := newCompactedTopic(t)
		args := withKafka(t, "--store", t.TempDir(), "--resources-topic", topic.name)
		topic.put(t, "1", "1", "2")
		topic.compactAway(t, 0, filler)
		// Whole rows fill a new store rightly.
		s := serve(t, args...)
		s.waitFor(t, "1", "2", "filler")
		s.stop(t)

		topic.compactAway(t, topic.send(t, "2", ""), filler)
		topic.put(t, "3")
		s = serve(t, args...)
		s.waitForStop(t, topic.name, "compaction")
		lbs(t, "import", "resources", "--server", s.grpc, "--replace", writeFile(t, "all.csv", "id,lat,lon\n1,31,121\nfiller,31,121\n"))
		s.resume(t, topic.name)
		s.waitFor(t, "1", "3", "filler")
	})
	t.Run("a base", func(t *testing.T) {
		t.Parallel()
		topic := newCompactedTopic(t)
		topic.put(t, "1")
		topic.send(t, "1", `{"id":"1","price":5}`)
		topic.compactAway(t, 0, filler)
		serve(t, withKafka(t, "--store", t.TempDir(), "--resources-topic", topic.name)...).waitForStop(t, topic.name, "compaction")
	})
	t.Run("a night", func(t *testing.T) {
		t.Parallel()
		topic := newCompactedTopic(t)
		topic.send(t, "1", nightMessage("1", 1, 100))
		topic.send(t, "1", nightMessage("1", 2, 100))
		topic.compactAway(t, 0, nightMessage("filler", 1, 100))
		serve(t, withKafka(t, "--store", t.TempDir(), "--calendar-topic", topic.name)...).waitForStop(t, topic.name, "compaction")
	})
}

var today = time.Now()

func nightMessage(id string, daysAhead, price int) string {
	return fmt.Sprintf(`{"id":%q,"date":%q,"price":%d}`, id, today.AddDate(0, 0, daysAhead).Format(time.DateOnly), price)
}

func TestTopicsThatAreMadeAnew(t *testing.T) {
	t.Parallel()
	t.Run("a source", func(t *testing.T) {
		t.Parallel()
		topic := newTopic(t, nil)
		args := withKafka(t, "--store", t.TempDir(), "--resources-topic", topic.name)
		topic.put(t, "1", "2")
		s := serve(t, args...)
		s.waitFor(t, "1", "2")
		topic.recreate(t)
		topic.put(t, "3")
		s.waitFor(t, "1", "2", "3")
		s.stop(t)

		// Nobody saw what the old one ended with.
		topic.send(t, "1", "")
		topic.recreate(t)
		topic.put(t, "4")
		s = serve(t, args...)
		s.waitForStop(t, topic.name, "made anew")
		s.resume(t, topic.name)
		s.waitFor(t, "1", "2", "3", "4")
	})
	t.Run("dead letters", func(t *testing.T) {
		t.Parallel()
		topic, dead := newTopic(t, nil), newTopic(t, nil)
		s := serve(t, withKafka(t, "--store", t.TempDir(), "--resources-topic", topic.name, "--dead-letter-topic", dead.name)...)
		topic.send(t, "bad", "first")
		topic.put(t, "1")
		s.waitForMetric(t, consumed, 2)
		dead.recreate(t)
		topic.send(t, "bad", "second")
		s.waitForMetric(t, consumed, 3)
		dead.readUntil(t, func(r *kgo.Record) bool { return string(r.Value) == "second" })
	})
}

// waitForValues waits until one field of each resource is as wanted, by id.
func (s *server) waitForValues(t *testing.T, field string, want map[string]any) {
	t.Helper()
	eventually(t, func() error {
		got := map[string]any{}
		for _, line := range export(t, "--server", s.grpc) {
			var fields map[string]any
			must(t, json.Unmarshal([]byte(line), &fields))
			got[fmt.Sprint(fields["id"])] = fields[field]
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			time.Sleep(500 * time.Millisecond) // An export is dear.
			return fmt.Errorf("each %s is %v, not %v", field, got, want)
		}
		return nil
	})
}

func TestTwoTopicsThatCountFromOne(t *testing.T) {
	t.Parallel()
	hotels, prices, restaurants := newTopic(t, nil), newTopic(t, nil), newTopic(t, nil)
	args := withKafka(t, "--store", t.TempDir(), "--resources-topic", hotels.name+","+prices.name+","+restaurants.name)
	s := serve(t, args...)
	hotels.send(t, "1", `{"id":1,"name":"Riverside","lat":31,"lon":121}`)
	s.waitFor(t, "1")
	prices.send(t, "1", `{"id":1,"price":199}`)
	s.waitForValues(t, "price", map[string]any{"1": 199})
	restaurants.send(t, "1", `{"id":1,"name":"Noodles","lat":31.1,"lon":121}`)
	s.waitForStop(t, restaurants.name, "--topic-source")
	hotels.send(t, "1", `{"id":1,"name":"Riverside Inn","lat":31,"lon":121}`)
	s.waitForValues(t, "name", map[string]any{"1": "Riverside Inn"})
	s.stop(t)

	s = serve(t, append(args, "--topic-source", restaurants.name+"=food")...)
	s.resume(t, restaurants.name)
	s.waitForValues(t, "name", map[string]any{"1": "Riverside Inn", "food:1": "Noodles"})

	// To resume without a source of its own says that the ids are shared.
	prices.send(t, "1", `{"id":1,"name":"Renamed","lat":31,"lon":121}`)
	s.waitForStop(t, prices.name, "--topic-source")
	s.resume(t, prices.name)
	s.waitForValues(t, "name", map[string]any{"1": "Renamed", "food:1": "Noodles"})
}
