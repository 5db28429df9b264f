package message

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
	"lbs/refresh/exchange/input"
)

func TestPlainMessages(t *testing.T) {
	topic := newTopic(t, input.Options{Map: map[string]string{"lat": "北", "lon": "东"}, Category: "hotel"})
	topic.send("", `{"id":"a","name":"inn","北":31.2,"东":121.4,"price":90,"source":"ctrip","attributes":{"floor":3}}`)
	topic.send("a", `{"available":false,"view":"river"}`)
	got := topic.state()["a"]
	if !got.Unavailable || *got.Price != 90 || got.Category != "hotel" || got.Position != grid.MustPoint(31.2, 121.4) || len(got.Attributes) != 3 {
		t.Fatalf("after a change of two fields: %+v", got)
	}
	topic.send("", `{"id":"a","deleted":true}`)
	topic.wantName("a", "")
	topic.send("", `{"id":"a","name":"back","北":1,"东":2}`)
	topic.wantName("a", "back")
	topic.send("a", "")
	topic.wantName("a", "")
}

func TestAPatchClosesAPlaceButRestocksNone(t *testing.T) {
	topic := newTopic(t, input.Options{})
	topic.send("a", `{"id":"a","lat":1,"lon":2}`)
	for _, step := range []struct {
		value, attribute string
		closed           bool
	}{{`null`, "", false}, {`"2024-05-01"`, "2024-05-01", true}, {`null`, "", true}} {
		topic.send("a", `{"date_closed":`+step.value+`}`)
		if got := topic.state()["a"]; got.Unavailable != step.closed || got.Attributes["date_closed"] != step.attribute {
			t.Errorf("after %s: %+v", step.value, got)
		}
	}
}

func TestPlainMessagesThatCarryTheirOrder(t *testing.T) {
	for _, pair := range [][2]string{{`"version":10`, `"version":9`}, {`"updated_at":"2024-01-01T09:00:00Z"`, `"updated_at":"2024-01-01T16:00:00+08:00"`}} {
		topic := newTopic(t, input.Options{})
		topic.send("", `{"id":1,"name":"new","lat":1,"lon":2,`+pair[0]+`}`)
		topic.send("", `{"id":1,"name":"old","lat":1,"lon":2,`+pair[1]+`}`)
		topic.wantName("1", "new")
	}
}

func TestObservationsExpireAndAreRemoved(t *testing.T) {
	topic := newTopic(t, input.Options{})
	s := modeltest.Memory(t)
	topic.index = modeltest.Open(t, s, index.Options{})
	topic.reader.ttl = time.Hour
	topic.send("", `{"id":"default","lat":1,"lon":2}`)
	topic.send("", `{"id":"own","lat":1,"lon":2,"ttl":90,"observed_at":"2030-01-01T05:00:00Z"}`)
	state := topic.state()
	if !state["default"].ExpiresAt.Equal(epoch.Add(time.Hour)) || !state["own"].ExpiresAt.Equal(epoch.Add(5*time.Hour+90*time.Second)) {
		t.Fatalf("got %+v", state)
	}
	removed, err := topic.index.RemoveExpired(t.Context(), epoch.Add(2*time.Hour))
	modeltest.Must(t, err)
	_, err = refresh.Run(t.Context(), s, refresh.Options{})
	modeltest.Must(t, errors.Join(err, topic.index.Sync(t.Context())))
	if ids := topic.state().IDs(); removed != 1 || len(ids) != 1 || ids[0] != "own" {
		t.Fatalf("removed %d, leaving %v", removed, ids)
	}
	modeltest.Must(t, topic.index.Update(t.Context(), index.Edit{ID: "default", Order: func(last string) (string, bool) {
		if last != "" {
			t.Error("a removed observation has left its version behind")
		}
		return "", false
	}}))
}

func TestRefusals(t *testing.T) {
	for value, reason := range map[string]string{
		`{"id":1,`:                     "JSON is invalid",
		`[1]`:                          "not a JSON object",
		`{"lat":1,"lon":2} {}`:         "more after",
		"\x00\x00\x00\x00\x01":         "Avro",
		"{\"name\":\"\xb2\xe8\"}":      "UTF-8",
		`{"id":1,"lat":121,"lon":31}`:  "lat",
		`{"id":1,"available":false}`:   "no resource",
		`{"lat":1,"lon":2,"ttl":-1}`:   "ttl",
		`{"deleted":true}`:             "no id",
		strings.Repeat(`{"a":`, 20000): "depth",
		`{"op":"d","before":{"id":null,"no":4},"source":{}}`:                 "REPLICA IDENTITY",
		`{"op":"c","after":{"lat":1,"lon":2,"price":"C0U="},"source":{}}`:    "decimal.handling.mode",
		`{"op":"c","after":{"lat":1,"p":{"scale":99999999,"value":"AA=="}}}`: "out of range",
	} {
		topic := newTopic(t, input.Options{})
		if err := topic.try("", value); err == nil || !strings.Contains(err.Error(), reason) || len(topic.state()) > 0 {
			t.Errorf("%.60s: got %v, want %q", value, err, reason)
		}
	}
}

func TestEvents(t *testing.T) {
	reader, err := NewEvents(input.Options{})
	modeltest.Must(t, err)
	row := `{"time":1700000000000000,"user_id":9007199254740993,"type":"click","request_id":"r"}`
	for _, value := range []string{row, `{"op":"c","after":` + row + `,"source":{"connector":"postgresql"}}`} {
		e, err := reader.Read(&kgo.Record{Value: []byte(value)})
		modeltest.Must(t, err)
		if e.Time.Unix() != 1700000000 || e.UserID != "9007199254740993" || e.Type != event.Click || e.RequestID != "r" {
			t.Errorf("got %+v", e)
		}
	}
	if e, err := reader.Read(&kgo.Record{Value: []byte(`{"op":"d","before":` + row + `}`)}); e != nil || err != nil {
		t.Errorf("a deleted row gives %v, %v", e, err)
	}
}

func TestASourceHasIDsOfItsOwn(t *testing.T) {
	topic := newTopic(t, input.Options{})
	topic.send("1", `{"id":1,"name":"ours","lat":1,"lon":2}`)
	topic.reader = newTopic(t, input.Options{Source: "acme"}).reader
	topic.send("1", `{"id":1,"name":"theirs","lat":1,"lon":2}`)
	topic.send("1", `{"name":"patched"}`)
	topic.wantName("acme:1", "patched")
	topic.send("1", "")
	topic.wantName("acme:1", "")
	topic.wantName("1", "ours")
}

func TestAPatchReachesAttributesOfOtherNames(t *testing.T) {
	topic := newTopic(t, input.Options{Map: map[string]string{"stars": "星级"}})
	topic.send("", `{"id":"a","lat":1,"lon":2,"星级":3,"营业时间":"24/7","avgScore":4,"view":"sea"}`)
	topic.send("a", `{"星级":5,"营业时间":"09:00-18:00","avgScore":4.5}`)
	const want = "4.5 map[avgScore:4.5 opening_hours:09:00-18:00 stars:5 view:sea 营业时间:09:00-18:00]"
	if got := topic.state()["a"]; fmt.Sprint(*got.Rating, " ", got.Attributes) != want {
		t.Errorf("got %+v; want %s", got, want)
	}
}
