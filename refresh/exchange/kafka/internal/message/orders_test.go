package message

import (
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/grid"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// sequences returns the keys and values under each numbered heading of debezium-orders.tsv.
func sequences(t *testing.T) map[string][][2]string {
	data, err := os.ReadFile("testdata/debezium-orders.tsv")
	modeltest.Must(t, err)
	all := map[string][][2]string{}
	var number string
	for line := range strings.Lines(string(data)) {
		if strings.HasPrefix(line, "#") {
			number = strings.Fields(line)[1]
			continue
		}
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		all[number] = append(all[number], [2]string{key, value})
	}
	return all
}

// restart forgets what a consumer knows only while it runs.
func (t *topic) restart() {
	reader, err := NewResources(input.Options{}, 0)
	modeltest.Must(t, err)
	t.reader = reader
}

func TestSequencesThatDebeziumWrites(t *testing.T) {
	gone := func(state modeltest.Model) bool { return len(state) == 0 }
	cases := map[string]struct {
		right   func(modeltest.Model) bool
		refusal string
	}{
		"1":  {right: gone},
		"1b": {right: gone},
		"2":  {right: func(s modeltest.Model) bool { return s["flat-again"].Name == "second life, edited" }},
		"3":  {right: func(s modeltest.Model) bool { return s["5"].Name == "innocent" }, refusal: "REPLICA IDENTITY FULL"},
		"4":  {right: func(s modeltest.Model) bool { return s["my"].Unavailable }},
		"5": {right: func(s modeltest.Model) bool {
			return fmt.Sprint(s["toast"].Attributes, s["toast"].Tags) == "map[stars:5] [1 2]"
		}},
		"6": {right: gone, refusal: "decimal.handling.mode"},
		"7": {right: func(s modeltest.Model) bool { return s["lsn"].Name == "B inserts" }},
		"8": {right: func(s modeltest.Model) bool { return s["inf"].Name == "i" && s["inf"].ExpiresAt.IsZero() }},
		"9": {right: func(s modeltest.Model) bool { return s["z"].Position == grid.MustPoint(31.2, 121.4) }},
	}
	all := sequences(t)
	if len(all) != len(cases) {
		t.Fatalf("the file has %d sequences", len(all))
	}
	for number, want := range cases {
		for _, restarts := range []bool{false, true} {
			t.Run(fmt.Sprint(number, "/restarts=", restarts), func(t *testing.T) {
				topic := newTopic(t, input.Options{})
				// The second time is Debezium's, after a crash.
				for range 2 {
					var refusals string
					for _, record := range all[number] {
						if restarts {
							topic.restart()
						}
						if err := topic.try(record[0], record[1]); err != nil {
							refusals += err.Error() + "\n"
						}
					}
					if !want.right(topic.state()) || !strings.Contains(refusals, want.refusal) || want.refusal == "" && refusals != "" {
						t.Fatalf("got %+v, and the refusals %q", topic.state(), refusals)
					}
				}
			})
		}
	}
}

func TestAnInsertThatWaitedForADeleteInTheSameMillisecond(t *testing.T) {
	topic := newTopic(t, input.Options{})
	for _, record := range sequences(t)["7"] {
		topic.send(record[0], strings.ReplaceAll(record[1], "1790000000001", "1790000000000"))
	}
	topic.wantName("lsn", "B inserts")
}

func TestAKeyThatIsNotTheIDDeletesNothing(t *testing.T) {
	for name, keys := range map[string][2]string{"named": {`{"seq":1}`, `{"seq":5}`}, "bare": {"1", "5"}} {
		for _, removal := range []string{"", `{"seq":5,"poi_id":null,"__deleted":"true"}`, `{"seq":5,"poi_id":0,"__deleted":"true"}`} {
			topic := newTopic(t, input.Options{})
			topic.send(keys[0], `{"seq":1,"poi_id":5,"name":"innocent","lat":1,"lon":2}`)
			if err := topic.try(keys[1], removal); err == nil {
				t.Errorf("a %s key with %q is no dead letter", name, removal)
			}
			topic.wantName("5", "innocent")
		}
	}
}

func TestFlattenedRowsFollowKafkasOrder(t *testing.T) {
	topic := newTopic(t, input.Options{})
	topic.send(`{"id":1}`, `{"id":1,"name":"began last","lat":1,"lon":2,"updated_at":"2026-01-01T00:00:09Z"}`)
	topic.send(`{"id":1}`, `{"id":1,"name":"committed last","lat":1,"lon":2,"updated_at":"2026-01-01T00:00:01Z","expires_at":21915}`)
	topic.wantName("1", "committed last")
	if got := topic.state()["1"].ExpiresAt; !got.Equal(epoch) {
		t.Errorf("it expires at %v", got)
	}
	if err := topic.try("1", `{"id":1,"expires_at":21915}`); err == nil {
		t.Error("a count of days with no sign of its origin was read")
	}
}

func TestAStaleVersionStaysStaleAfterAPatch(t *testing.T) {
	topic := newTopic(t, input.Options{})
	topic.send("1", `{"id":1,"name":"new","lat":1,"lon":2,"version":7}`)
	topic.send("1", `{"id":1,"available":false}`)
	topic.send("1", `{"id":1,"name":"old","lat":1,"lon":2,"version":6}`)
	topic.wantName("1", "new")
}

func TestPlaceholdersOfEveryType(t *testing.T) {
	for before, placeholder := range map[string]string{
		`{"a":"1","b":"2"}`: `{"__debezium_unavailable_value":"__debezium_unavailable_value"}`,
		`"AAEC"`:            `"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ=="`,
		`["x","y"]`:         `["__debezium_unavailable_value"]`,
		`["0e-1","0e-2"]`:   `["b68a35a7-17ad-35b3-af2a-ae46edb4545a"]`,
	} {
		topic := newTopic(t, input.Options{})
		const change = `{"op":"u","after":{"id":1,"lat":1,"lon":2,"large":%s},"source":{"connector":"postgresql","lsn":%d}}`
		topic.send("", fmt.Sprintf(change, before, 1))
		want := fmt.Sprint(topic.state()["1"].Attributes)
		topic.send("", fmt.Sprintf(change, placeholder, 2))
		if got := fmt.Sprint(topic.state()["1"].Attributes); got != want {
			t.Errorf("%s became %s", want, got)
		}
	}
}

// Stores of format 2 hold these bytes, and later ones begin with them.
func TestTheStoredFormOfAVersion(t *testing.T) {
	reader, err := NewResources(input.Options{}, 0)
	modeltest.Must(t, err)
	records := slices.Concat(sequences(t)["4"][:1], sequences(t)["7"][:1], sequences(t)["2"][:1])
	for i, want := range []string{
		"c5ca8d700309166af3ed80d8c1a28c34d31d30fd0018000000000000000400000000000004d20000000000000003",
		"c5ca8d700309fa57d40e80d8c1a28c3419a47e87000800000000000003e8",
		"c5ca8d700309eea6d0c900974a8b1e00088000000000000007",
	} {
		change, err := reader.Read(&kgo.Record{Topic: "t", Offset: 3, Timestamp: time.UnixMilli(9), Key: []byte(records[i][0]), Value: []byte(records[i][1])})
		modeltest.Must(t, err)
		if stored, _ := change.Order(""); !strings.HasPrefix(hex.EncodeToString([]byte(stored)), want) {
			t.Errorf("%s is stored as %x", records[i][0], stored)
		}
		old, err := hex.DecodeString(want)
		modeltest.Must(t, err)
		if _, news := change.Order(string(old)); news {
			t.Errorf("%s is not known as a replay", records[i][0])
		}
		truncate := Cut{Kind: debezium.Truncate, Table: 1, Sent: 10, Position: []byte{0xff}}
		if _, removes := NewSweep("t", []Cut{truncate}, map[int32]int64{0: 0}, 0).Judge(string(old)); !removes {
			t.Errorf("%s outlasts a TRUNCATE", records[i][0])
		}
	}
}
