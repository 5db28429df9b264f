package message

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/internal/testkit/modeltest"
	"lbs/refresh/exchange/input"
)

func TestNights(t *testing.T) {
	reader, err := NewNights(input.Options{Source: "a"})
	modeltest.Must(t, err)
	const (
		key    = `{"hotel_id":7,"date":20120}`
		source = `,"source":{"connector":"postgresql"}}`
	)
	for _, c := range []struct{ key, value, want string }{
		{"h", `{"id":"h","date":"2025-02-01","price":300,"units":2}`, "a:h 2025-02-01 price=300 units=2"},
		{"h", `{"id":"h","date":"2025-02-01","price":280}`, "a:h 2025-02-01 price=280"},
		{"h", `{"id":"h","date":"2025-02-01","deleted":true}`, "a:h 2025-02-01 units=0"},
		{key, `{"op":"c","after":{"hotel_id":7,"date":20120,"price":"9.50","available":true}` + source, "a:7 2025-02-01 price=9.5 units=1"},
		{key, `{"op":"d","before":{"hotel_id":7,"date":20120,"price":"0.00","available":true}` + source, "a:7 2025-02-01 units=0"},
		{key, "", "nothing"},
		{key, "", "a:7 2025-02-01 units=0"},
		{key, `{"hotel_id":7,"date":20120,"price":0,"units":5,"__deleted":"true"}`, "a:7 2025-02-01 units=0"},
		{`{"id":3}`, `{"op":"d","before":{"id":3,"hotel_id":0,"date":0,"units":0}` + source, "refused: the delete names no night"},
		{`{"id":3}`, "", "nothing"},
		{"h", `{"id":"h","room_type":"twin","date":"2025-02-01","units":1,"min_stay":2}`, "a:h 2025-02-01 units=1 room=twin min=2"},
		{key, `{"op":"d","before":{"hotel_id":7,"room_id":4,"date":20120,"units":3,"min_stay":0}` + source, "a:7 2025-02-01 units=0 room=4"},
		{"h", `{"id":"h","date":"2025-02-01","price":-1}`, "refused: price"},
		{key, `{"hotel_id":7,"date":20120,"price":"Tbw="}`, "refused: price"},
	} {
		night, err := reader.Read(&kgo.Record{Key: []byte(c.key), Value: []byte(c.value)})
		got := "nothing"
		if err != nil {
			got = "refused: " + err.Error()
		} else if night != nil {
			got = night.ID + " " + night.Date.String()
			if night.Price != nil {
				got += fmt.Sprint(" price=", *night.Price)
			}
			if night.Units != nil {
				got += fmt.Sprint(" units=", *night.Units)
			}
			if night.Room != "" {
				got += " room=" + night.Room
			}
			if night.MinNights != nil {
				got += fmt.Sprint(" min=", *night.MinNights)
			}
		}
		if got != c.want && (err == nil || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s %s gave %s, want %s", c.key, c.value, got, c.want)
		}
	}
}

func TestADeleteClashesUnlessItsKeyNamesTheResource(t *testing.T) {
	reader, err := NewNights(input.Options{})
	modeltest.Must(t, err)
	const removal = `{"op":"d","before":{"id":3,"hotel_id":7,"date":20120,"units":1},"source":{"connector":"mysql"}}`
	for key, clashes := range map[string]bool{`{"id":3}`: true, `{"hotel_id":7}`: false} {
		night, err := reader.Read(&kgo.Record{Key: []byte(key), Value: []byte(removal)})
		modeltest.Must(t, err)
		if (night.Clash != nil) != clashes {
			t.Errorf("the key %s gave %v", key, night.Clash)
		}
	}
}

func TestABookmarkPassesOverWhatWasRead(t *testing.T) {
	bookmark := ""
	for _, c := range []struct{ from, to, clock, repeats int }{
		{0, 3, 0, 0}, {1, 5, 0, 2}, {0, 2, 0, 2}, {5, 6, 0, 0},
		{0, 2, 100, 0}, // The log has begun again.
	} {
		var records []*kgo.Record
		for offset := c.from; offset < c.to; offset++ {
			records = append(records, &kgo.Record{Offset: int64(offset), Timestamp: time.UnixMilli(int64(c.clock + offset))})
		}
		var repeats int
		if bookmark, repeats = Unread(records, bookmark); repeats != c.repeats {
			t.Errorf("%+v has %d repeats", c, repeats)
		}
	}
}
