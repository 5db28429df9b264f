package message

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
)

// change is a change event. Its source is PostgreSQL's table hotel, unless later members say otherwise.
func change(op string, id, lsn int, members string) string {
	return fmt.Sprintf(`{"op":%q,"after":{"id":%d,"lat":1,"lon":2},"source":{"connector":"postgresql","table":"hotel","lsn":%d,"ts_ms":%d%s}}`,
		op, id, lsn, epoch.UnixMilli(), members)
}

func TestWhatACutRemoves(t *testing.T) {
	const (
		first, last = `,"snapshot":"first"`, `,"snapshot":"last"`
		mongo       = `,"connector":"mongodb"`
		patch       = `{"id":1,"price":5,"version":3}` // It comes in another topic.
	)
	earlier := fmt.Sprint(`,"ts_ms":`, epoch.Add(-time.Hour).UnixMilli())
	for name, c := range map[string]struct {
		messages []string
		// start is where the topic starts, after a loss.
		start int64
		want  []string
	}{
		"a truncate":       {messages: []string{change("c", 1, 10, ""), change("t", 0, 20, ""), change("c", 2, 30, "")}, want: []string{"1"}},
		"one sent again":   {messages: []string{change("t", 0, 20, ""), change("c", 2, 30, ""), change("t", 0, 20, "")}},
		"another shard's":  {messages: []string{change("c", 1, 10, ""), change("t", 0, 20, `,"table":"hotel2"`)}},
		"a patch after it": {messages: []string{change("c", 1, 10, ""), change("t", 0, 20, ""), patch, patch}, want: []string{"1"}},
		"a snapshot": {
			messages: []string{change("c", 1, 10, ""), change("c", 2, 11, ""), change("r", 2, 20, first), change("r", 3, 20, last)}, want: []string{"1"},
		},
		"one under way":           {messages: []string{change("c", 1, 10, ""), change("r", 2, 20, first)}},
		"a patch during one":      {messages: []string{change("r", 1, 20, first), patch, change("r", 2, 20, last)}},
		"a transaction open then": {messages: []string{change("r", 1, 20, last), change("c", 2, 15, "")}},
		"one of a restored table": {messages: []string{change("c", 1, 90, earlier), change("r", 2, 20, last)}, want: []string{"1"}},
		"one of MongoDB": {
			messages: []string{change("c", 1, 0, mongo), change("r", 2, 0, mongo+first), change("r", 3, 0, mongo+last)}, want: []string{"1"},
		},
		"one with lost rows": {messages: []string{change("c", 1, 10, ""), change("c", 2, 11, ""), change("r", 3, 20, last)}, start: 1, want: []string{"2"}},
	} {
		t.Run(name, func(t *testing.T) {
			topic := newTopic(t, input.Options{})
			for i, value := range c.messages {
				record := &kgo.Record{Topic: "hotels", Value: []byte(value), Offset: int64(i), Timestamp: epoch.Add(time.Duration(i) * time.Millisecond)}
				if value == patch {
					record.Topic = "prices"
				}
				modeltest.Must(t, topic.apply(record))
				if i == 0 {
					topic.refresh()
				}
			}
			sweep := NewSweep("hotels", topic.reader.TakeCuts(), map[int32]int64{0: c.start}, c.start*epoch.Add(time.Hour).UnixMilli())
			var got []string
			snapshot, _ := topic.index.Snapshot(t.Context())
			modeltest.Must(t, snapshot.EachSourceVersion(t.Context(), func(id, version string) {
				if _, removes := sweep.Judge(version); removes {
					got = append(got, id)
				}
			}))
			if !slices.Equal(got, c.want) {
				t.Errorf("it removes %v, want %v", got, c.want)
			}
		})
	}
}

// refresh moves the versions from the log to the id pages.
func (t *topic) refresh() {
	_, err := refresh.Run(t.Context(), t.store, refresh.Options{CatalogueOnly: true})
	modeltest.Must(t, errors.Join(err, t.index.Sync(t.Context())))
}

func TestANewKeyKeepsItsResourceInEitherOrder(t *testing.T) {
	const envelope = `{"op":%q,%q:{"seq":%d,"poi_id":7,"name":"kept","lat":1,"lon":2},"source":{"connector":"postgresql","lsn":5}}`
	removal := &kgo.Record{Partition: 0, Key: []byte(`{"seq":1}`), Value: fmt.Appendf(nil, envelope, "d", "before", 1)}
	insert := &kgo.Record{Partition: 1, Key: []byte(`{"seq":2}`), Value: fmt.Appendf(nil, envelope, "c", "after", 2)}
	for _, order := range [][]*kgo.Record{{removal, insert}, {insert, removal}} {
		topic := newTopic(t, input.Options{})
		for _, record := range order {
			modeltest.Must(t, topic.apply(record))
		}
		topic.wantName("7", "kept")
	}
}

func TestWhatAnotherTopicMayDo(t *testing.T) {
	for value, clashes := range map[string]bool{
		`{"id":1,"price":5}`:                  false,
		`{"id":1,"deleted":true}`:             false,
		`{"id":1,"lat":1,"lon":2,"price":5}`:  false,
		`{"id":1,"lat":1,"lon":2,"name":"x"}`: true,
		`{"id":1,"lat":3,"lon":2}`:            true,
		// Its position is lower, as a stale change's is.
		`{"op":"d","before":{"id":1},"source":{"connector":"postgresql","lsn":5}}`: true,
	} {
		topic := newTopic(t, input.Options{})
		topic.send("1", change("c", 1, 10, ""))
		other, err := topic.reader.Read(&kgo.Record{Topic: "other", Value: []byte(value), Timestamp: epoch.Add(time.Hour)})
		modeltest.Must(t, err)
		if err := topic.index.Update(t.Context(), other.Edit); errors.Is(err, ErrClash) != clashes {
			t.Errorf("%s gave %v", value, err)
		}
		other.Forced = true
		modeltest.Must(t, topic.index.Update(t.Context(), other.Edit))
	}
}

func TestCountsOfTimeWithoutASchema(t *testing.T) {
	const eightHoursOn = "1893484800"
	for _, c := range []struct {
		key, members string
		want         time.Duration // after the epoch
	}{
		{`{"id":1}`, `"expires_at":` + eightHoursOn + "000", 0},
		{`{"id":1}`, `"expires_at":` + eightHoursOn + "123456", 123456 * time.Microsecond},
		{`{"id":1}`, `"ttl":60,"observed_at":` + eightHoursOn + "000", time.Minute},
		{`{"id":1}`, `"expires_at":` + eightHoursOn, 8 * time.Hour},
		{"1", `"expires_at":` + eightHoursOn + "000", 8 * time.Hour},
	} {
		topic := newTopic(t, input.Options{Timezone: "Asia/Shanghai"})
		topic.send(c.key, `{"id":1,"lat":1,"lon":2,`+c.members+`}`)
		if got := topic.state()["1"].ExpiresAt.Sub(epoch); got != c.want {
			t.Errorf("%s with the key %s expires after %v, want %v", c.members, c.key, got, c.want)
		}
	}
	for zone, refused := range map[string]bool{"Asia/Shanghai": true, "": false} {
		err := newTopic(t, input.Options{Timezone: zone}).try(`{"id":1}`, `{"id":1,"lat":1,"lon":2,"expires_at":`+eightHoursOn+`123}`)
		if (err != nil) != refused {
			t.Errorf("milliseconds in %q gave %v", zone, err)
		}
	}
}
