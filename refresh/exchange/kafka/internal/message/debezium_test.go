package message

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"lbs/grid"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/exchange/input"
)

func TestCapturedPostgresRecords(t *testing.T) {
	topic := newTopic(t, input.Options{})
	for range 2 {
		for _, record := range captured(t) {
			topic.send(record[0], record[1])
		}
		state := topic.state()
		if !slices.Equal(state.IDs(), []string{"20", "9007199254740993"}) {
			t.Fatalf("ids %v", state.IDs())
		}
		inn, hotel := state["20"], state["9007199254740993"]
		if inn.Position != grid.MustPoint(-33.8688, 151.2093) || !inn.Unavailable {
			t.Errorf("20 is %+v", inn)
		}
		if hotel.Position != grid.MustPoint(31.2401, 121.4902) || *hotel.Price != 199.9 || !slices.Equal(hotel.Tags, []string{"wifi", "breakfast"}) {
			t.Errorf("the hotel is at %v for %v with %v", hotel.Position, *hotel.Price, hotel.Tags)
		}
		if notes := hotel.Attributes["notes"]; len(notes) < 2000 || !strings.HasPrefix(notes, "quiet street.") {
			t.Errorf("notes %.40q, %d bytes", notes, len(notes))
		}
		if hotel.Attributes["opened"] != "2019-03-01" || hotel.Attributes["updated_at"] != "2026-05-02 09:00:00" ||
			!hotel.ExpiresAt.Equal(time.Date(2030, 12, 31, 16, 0, 0, 0, time.UTC)) {
			t.Errorf("times: %q, %q, %v", hotel.Attributes["opened"], hotel.Attributes["updated_at"], hotel.ExpiresAt)
		}
	}
}

// Debezium sends again from its last saved position, and a consumer reads again from its last commit.
func TestAnyReplayEndsInTheSameState(t *testing.T) {
	records := captured(t)
	clean := newTopic(t, input.Options{})
	for _, record := range records {
		clean.send(record[0], record[1])
	}
	want := clean.state()
	for stop := range len(records) + 1 {
		for from := 0; from < stop; from += 2 {
			topic := newTopic(t, input.Options{})
			for _, record := range slices.Concat(records[:stop], records[from:]) {
				topic.send(record[0], record[1])
			}
			pending := topic.index.Status().Changes
			for _, record := range topic.records[from:] {
				modeltest.Must(t, topic.apply(record))
			}
			if !reflect.DeepEqual(topic.state(), want) || topic.index.Status().Changes != pending {
				t.Fatalf("stopping at %d and resuming from %d leaves %v, after %d needless writes",
					stop, from, topic.state().IDs(), topic.index.Status().Changes-pending)
			}
		}
	}
}

func envelope(op, name, source string) string {
	row := fmt.Sprintf(`{"id":7,"name":%q,"lat":31.2,"lon":121.4}`, name)
	if op == "d" {
		return fmt.Sprintf(`{"op":"d","before":%s,"after":null,"source":{%s}}`, row, source)
	}
	return fmt.Sprintf(`{"op":%q,"before":null,"after":%s,"source":{%s}}`, op, row, source)
}

func TestStaleChangesAreSkipped(t *testing.T) {
	for connector, positions := range map[string][3]string{
		"postgresql": {`"lsn":255`, `"lsn":256`, `"lsn":70000`},
		"mysql":      {`"file":"bin.999999","pos":800,"row":2`, `"file":"bin.999999","pos":900,"row":1`, `"file":"bin.1000000","pos":4,"row":0`},
		"sqlserver": {
			`"commit_lsn":"00000027:00000ac0:0007","change_lsn":"00000027:00000ac0:0002","event_serial_no":1`,
			`"commit_lsn":"00000027:00000ac0:0007","change_lsn":"00000027:00000ac0:0002","event_serial_no":2`,
			`"commit_lsn":"00000027:00000b00:0001","change_lsn":"00000027:00000758:0003","event_serial_no":1`,
		},
		"mongodb": {`"ord":9`, `"ord":10`, `"ord":300`},
	} {
		t.Run(connector, func(t *testing.T) {
			topic := newTopic(t, input.Options{})
			send := func(op, name string, position, seconds int) {
				topic.send(`{"id":7}`, envelope(op, name, fmt.Sprintf(`"connector":%q,"ts_ms":%d000,%s`, connector, 1700000000+seconds, positions[position])))
			}
			send("u", "second", 1, 0)
			send("c", "first", 0, 0)
			topic.wantName("7", "second")
			send("d", "", 2, 0)
			send("u", "second", 1, 0)
			topic.wantName("7", "")
			send("c", "after a failover", 0, 60)
			topic.wantName("7", "after a failover")
		})
	}
}

func TestSnapshots(t *testing.T) {
	topic := newTopic(t, input.Options{})
	send := func(op, name, source string) {
		topic.send(`{"id":7}`, envelope(op, name, `"connector":"postgresql",`+source))
		topic.wantName("7", name)
	}
	send("r", "read", `"lsn":500,"ts_ms":1700000000900`)
	send("u", "open during the snapshot", `"lsn":400,"ts_ms":1700000000800`)
	send("r", "incremental", `"snapshot":"incremental","lsn":null,"ts_ms":1700000001000`)
	send("u", "later", `"lsn":600,"ts_ms":1700000001000`)
}

func TestATombstoneAloneDeletes(t *testing.T) {
	topic := newTopic(t, input.Options{})
	row := `{"op":"c","after":{"name":"%s","lat":1,"lon":2,"hotel_no":5},"source":{"connector":"mysql","file":"b.1","pos":%d}}`
	topic.send(`{"hotel_no":5}`, fmt.Sprintf(row, "old", 10))
	topic.wantName("5", "old")
	topic.send(`{"hotel_no":5}`, "")
	topic.wantName("5", "")
	topic.send(`{"hotel_no":5}`, fmt.Sprintf(row, "new", 20))
	topic.wantName("5", "new")
}

func TestMongoDocuments(t *testing.T) {
	const id = "596e275826f08b2730779e1f"
	topic := newTopic(t, input.Options{})
	key := fmt.Sprintf(`{"schema":null,"payload":{"id":%q}}`, `{"$oid" : "`+id+`"}`)
	change := func(ord int, members string) string {
		return fmt.Sprintf(`{"source":{"connector":"mongodb","ts_ms":1700000000000,"ord":%d},%s}`, ord, members)
	}
	document := `{"_id":{"$oid":"` + id + `"},"name":"茶馆","location":{"type":"Point","coordinates":[21.5,{"$numberDouble":"31.25"}]},
		"price":{"$numberDecimal":"19.90"},"rating_count":{"$numberLong":"12"},"expires_at":{"$date":1893456000000},"owner":{"name":"Li"},"note":"x"}`
	topic.send(key, change(1, fmt.Sprintf(`"op":"c","after":%q`, document)))
	topic.send(key, change(2, `"op":"u","after":null,"updateDescription":{"removedFields":["note"],"updatedFields":"{\"available\":false}"}`))
	got := topic.state()[id]
	if got.Name != "茶馆" || got.Position != grid.MustPoint(31.25, 21.5) || *got.Price != 19.9 || got.RatingCount != 12 ||
		!got.ExpiresAt.Equal(epoch) || !got.Unavailable || !reflect.DeepEqual(got.Attributes, map[string]string{"owner.name": "Li"}) {
		t.Fatalf("got %+v", got)
	}
	topic.send(key, change(3, `"op":"d"`))
	topic.wantName(id, "")
	topic.send(key, change(4, fmt.Sprintf(`"op":"c","after":%q`, document)))
	topic.send(key, "")
	topic.wantName(id, "")
}

func TestTypesOfTheSchema(t *testing.T) {
	topic := newTopic(t, input.Options{Timezone: "Asia/Shanghai"})
	topic.send("", `{"schema":{"type":"struct","fields":[
		{"field":"id","type":"bytes"},
		{"field":"geom","type":"struct","name":"io.debezium.data.geometry.Point"},
		{"field":"price","type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"3"}},
		{"field":"flags","type":"bytes","name":"io.debezium.data.Bits"},
		{"field":"opens","type":"int64","name":"io.debezium.time.MicroTime"},
		{"field":"expires_at","type":"int64","name":"io.debezium.time.Timestamp"}]},
		"payload":{"id":"AAH/","geom":{"x":1,"y":2,"wkb":"AQEAAAAAAAAAAADwPwAAAAAAAABA","srid":null},"price":"BNI=","flags":"AAE=",
		"opens":30600000000,"expires_at":1893484800000}}`)
	got := topic.state()["0001ff"]
	if got.Position != grid.MustPoint(2, 1) || *got.Price != 1.234 || !got.ExpiresAt.Equal(epoch) ||
		!reflect.DeepEqual(got.Attributes, map[string]string{"flags": "256", "opens": "08:30:00"}) {
		t.Fatalf("got %+v", got)
	}
}

func TestAGeometryWithItsSRIDApart(t *testing.T) {
	const littleEndian, bigEndian = "AQEAAAAAAAAAAADwPwAAAAAAAABA", "AAAAAAE/8AAAAAAAAEAAAAAAAAAA"
	const row = `{"op":"c","source":{"connector":"mysql"},"after":{"id":"a","geom":{"wkb":%q,"srid":%d}}}`
	for _, wkb := range []string{littleEndian, bigEndian} {
		topic := newTopic(t, input.Options{})
		if err := topic.try("", fmt.Sprintf(row, wkb, 4214)); err == nil || !strings.Contains(err.Error(), "EPSG:4214") {
			t.Errorf("a position in Beijing 1954 gave %v", err)
		}
		topic.send("", fmt.Sprintf(row, wkb, 4490))
		if got := topic.state()["a"].Position; got != grid.MustPoint(2, 1) {
			t.Errorf("it is at %v", got)
		}
	}
}

// However a source's changes are cut and sent again, and though their positions
// and times fall, the last one stands.
func TestVersionsConverge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var changes []arrival
		highest := 'm'
		clock := int64(1e6)
		for i := range rapid.IntRange(1, 8).Draw(t, "changes") {
			position := highest + rapid.Int32Range(-2, 2).Draw(t, "step")
			highest = max(highest, position)
			clock += rapid.Int64Range(-2000, 9000).Draw(t, "time")
			v := version{position: string(position), changed: clock, digest: uint32(i + 1)}
			changes = append(changes, arrival{version: v, ceiling: string(highest)})
		}
		var (
			stored  string
			applied uint32
			offset  int64
		)
		for from, again := 0, 3; again >= 0; again-- {
			until := len(changes)
			if again > 0 {
				until = rapid.IntRange(from, until).Draw(t, "until")
			}
			for _, a := range changes[from:until] {
				offset++
				a.offset = offset
				if next, judged := a.judge(stored); judged == news {
					stored = next
					applied = a.digest
				}
			}
			from = rapid.IntRange(0, until).Draw(t, "from")
		}
		if int(applied) != len(changes) {
			t.Fatalf("change %d of %d stands", applied, len(changes))
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, record := range captured(f)[1:] {
		f.Add([]byte(record[0][:20]), []byte(record[1][:min(len(record[1]), 8000)]))
	}
	f.Add([]byte(`{"id":"{\"$oid\":\"a\"}"}`), []byte(`{"op":"u","after":"{\"a\":{\"$date\":1}}","source":{"connector":"mongodb"}}`))
	f.Add([]byte("7"), []byte(`{"id":1,"lat":1,"lon":2,"ttl":"5m","version":3,"price":{"scale":1,"value":"AA=="}}`))
	f.Fuzz(func(t *testing.T, key, value []byte) {
		record := &kgo.Record{Key: key, Value: value, Timestamp: epoch}
		events, _ := NewEvents(input.Options{})
		if e, err := events.Read(record); err == nil && e != nil {
			modeltest.Must(t, e.Validate())
		}
		resources, _ := NewResources(input.Options{}, 0)
		if change, err := resources.Read(record); err == nil && change != nil {
			change.Order(string(key))
			if next, _ := change.Apply(nil); next != nil && (next.Validate() != nil || next.ID != change.ID) {
				t.Fatalf("an edit of %q would stop the consumer: %+v", change.ID, next)
			}
		}
	})
}
