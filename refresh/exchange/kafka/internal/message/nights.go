package message

import (
	"fmt"
	"maps"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/index/resource"
	"lbs/refresh/exchange/input"
	"lbs/refresh/exchange/kafka/internal/debezium"
)

// Nights reads the records of one calendar topic, each partition's in order.
// It is not safe for concurrent use.
type Nights struct {
	decoder
	table table[resource.Night]
	// removed reads only whose night a row is and when, given a stand-in for its units.
	removed *input.Mapper[resource.Night]
}

const standInUnits = "lbs stand-in units"

// NewNights returns a reader that maps columns as a file's would.
func NewNights(options input.Options) (*Nights, error) {
	mapper, err := input.NewNightMapper(options)
	if err != nil {
		return nil, err
	}
	n := &Nights{table: table[resource.Night]{mapper: mapper}, decoder: newDecoder()}
	n.removed, err = input.NewNightMapper(remapped(options, map[string]string{"units": standInUnits, "price": "", "available": ""}))
	return n, err
}

// Report says how columns have been mapped, and what looked doubtful.
func (n *Nights) Report() *input.Report { return n.table.mapper.Report() }

// Read returns nil for a record that changes nothing. A deleted night has no units.
func (n *Nights) Read(record *kgo.Record) (*resource.Night, error) {
	decoded, err := n.decode(record)
	if err != nil || decoded.Op == debezium.Nothing {
		return nil, err
	}
	whole := debezium.Row{}
	maps.Copy(whole, decoded.Row)
	if decoded.HasNamedKey() {
		// A delete may give nothing but its key.
		maps.Copy(whole, decoded.Key)
	}
	row, err := n.table.columns(whole)
	if err != nil {
		return nil, err
	}
	if err := row.settle(&decoded); err != nil {
		return nil, err
	}
	row.blankWithheld()
	if !decoded.Removes() {
		night, err := n.table.mapper.Convert(row.names, row.values)
		return &night, err
	}
	night, err := n.removed.Convert(append(row.names, standInUnits), append(row.values, "0"))
	if err != nil {
		return nil, fmt.Errorf("the delete names no night: make the resource and the date the key, or set REPLICA IDENTITY FULL on the table: %w", err)
	}
	return &night, nil
}
