package message

import (
	"cmp"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index/resource"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// Positions reads the records of one topic of positions. It is not safe for concurrent use.
type Positions struct {
	decoder
	table[resource.Position]
	ttl time.Duration
}

// NewPositions returns a reader that maps columns as a file's would. The TTL is that of a record that gives none.
func NewPositions(options input.Options, ttl time.Duration) (*Positions, error) {
	mapper, err := input.NewPositionMapper(options)
	return &Positions{decoder: newDecoder(), table: table[resource.Position]{mapper: mapper}, ttl: ttl}, err
}

// TakeCuts returns none: emptying a table of positions moves nothing.
func (p *Positions) TakeCuts() []Cut {
	p.decoder.TakeCuts()
	return nil
}

// Read returns nil for a record that brings no position. A position counts as having
// arrived when Kafka took it, so one that is read late or again does not pass for new.
func (p *Positions) Read(record *kgo.Record) (*resource.Position, error) {
	decoded, err := p.decode(record)
	if err != nil || decoded.Op == debezium.Nothing || decoded.Removes() {
		return nil, err
	}
	row, err := p.settledColumns(decoded.Row, &decoded)
	if err != nil {
		return nil, err
	}
	position, err := p.mapper.Convert(row.names, row.values)
	if position.Time.IsZero() {
		position.Time = record.Timestamp
	}
	if ttl := cmp.Or(position.TTL, p.ttl); ttl > 0 {
		waited := max(0, time.Since(record.Timestamp))
		position.TTL = max(time.Nanosecond, ttl-waited)
	}
	return &position, err
}
