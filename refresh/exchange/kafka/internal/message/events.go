package message

import (
	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index/event"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// Events reads the records of event topics. It is not safe for concurrent use.
type Events struct {
	decoder debezium.Decoder
	table[event.Event]
}

// NewEvents returns a reader that maps columns as a file's would.
func NewEvents(options input.Options) (*Events, error) {
	mapper, err := input.NewEventMapper(options)
	return &Events{table: table[event.Event]{mapper: mapper}}, err
}

// TakeCuts returns none.
func (*Events) TakeCuts() []Cut { return nil }

// Read returns nil for a record that brings no new row: what happened is not
// undone by tidying its table.
func (e *Events) Read(record *kgo.Record) (*event.Event, error) {
	decoded, err := e.decoder.Decode(record.Key, record.Value)
	if err != nil || decoded.Op != debezium.Put {
		return nil, err
	}
	row, err := e.settledColumns(decoded.Row, &decoded)
	if err != nil {
		return nil, err
	}
	read, err := e.mapper.Convert(row.names, row.values)
	return &read, err
}
