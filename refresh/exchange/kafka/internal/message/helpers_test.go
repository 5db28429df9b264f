package message

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index"
	"lbs/index/store"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/exchange/input"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// topic is one partition, consumed into an index.
type topic struct {
	*testing.T
	store   store.Store
	index   *index.Index
	reader  *Resources
	records []*kgo.Record
}

func newTopic(t *testing.T, options input.Options) *topic {
	reader, err := NewResources(options, 0)
	modeltest.Must(t, err)
	s := modeltest.Memory(t)
	return &topic{T: t, store: s, index: modeltest.Open(t, s, index.Options{}), reader: reader}
}

// try appends a record, and returns why it was refused.
func (t *topic) try(key, value string) error {
	offset := len(t.records)
	record := &kgo.Record{Key: []byte(key), Value: []byte(value), Offset: int64(offset), Timestamp: epoch.Add(time.Duration(offset) * time.Millisecond)}
	t.records = append(t.records, record)
	return t.apply(record)
}

func (t *topic) send(key, value string) {
	t.Helper()
	modeltest.Must(t, t.try(key, value))
}

func (t *topic) apply(record *kgo.Record) error {
	change, err := t.reader.Read(record)
	if err != nil || change == nil {
		return err
	}
	modeltest.Must(t, t.index.Update(t.Context(), change.Edit))
	return change.Fault
}

func (t *topic) state() modeltest.Model {
	state, err := modeltest.Contents(t.Context(), t.index)
	modeltest.Must(t, err)
	return state
}

func (t *topic) wantName(id, want string) {
	t.Helper()
	if got := t.state()[id].Name; got != want {
		t.Fatalf("%s is named %q, want %q", id, got, want)
	}
}

// captured returns the keys and values that Debezium wrote for a PostgreSQL table.
func captured(t testing.TB) (records [][2]string) {
	data, err := os.ReadFile("testdata/debezium-postgres.jsonl")
	modeltest.Must(t, err)
	for line := range bytes.Lines(data) {
		var record struct{ Key, Value json.RawMessage }
		modeltest.Must(t, json.Unmarshal(line, &record))
		if string(record.Value) == "null" {
			record.Value = nil
		}
		records = append(records, [2]string{string(record.Key), string(record.Value)})
	}
	return records
}
