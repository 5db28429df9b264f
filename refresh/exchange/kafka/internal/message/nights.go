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
	table[resource.Night]
	// removed reads only whose night a row is, of which room and when, given a stand-in for its units.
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
	n.removed, err = input.NewNightMapper(remapped(options, map[string]string{"units": standInUnits, "price": "", "available": "", "max_guests": "", "min_nights": ""}))
	return n, err
}

// Night is a record's change to a night.
type Night struct {
	resource.Night
	// Clash wraps ErrClash if the record deletes a night that its key does not name.
	// The row that takes its place has another key, and may be in another partition.
	Clash error
}

var errNightKey = fmt.Errorf("%w: a night's delete could overtake its next row in another partition; key them by the resource, with message.key.columns", ErrClash)

// Read returns nil for a record that changes nothing. A deleted night has no units.
func (n *Nights) Read(record *kgo.Record) (*Night, error) {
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
	row, err := n.settledColumns(whole, &decoded)
	if err != nil {
		return nil, err
	}
	if !decoded.Removes() {
		night, err := n.mapper.Convert(row.names, row.values)
		return &Night{Night: night}, err
	}
	night, err := n.removed.Convert(append(row.names, standInUnits), append(row.values, "0"))
	if err != nil {
		return nil, fmt.Errorf("the delete names no night: make the resource and the date the key, or set REPLICA IDENTITY FULL on the table: %w", err)
	}
	owner := row.holding("resource_id")
	if owner < 0 {
		owner = row.holding("id")
	}
	if owner >= 0 && decoded.HasNamedKey() && decoded.Key[row.names[owner]] == nil {
		return &Night{night, errNightKey}, nil
	}
	return &Night{Night: night}, nil
}

// Unread is the Advance of an index.Bookmark, for some records of one partition.
// The time matters, as it does to a version.
func Unread(records []*kgo.Record, bookmark string) (next string, from int) {
	last, _ := decodeVersion(bookmark)
	for from < len(records) && bookmark != "" && records[from].Offset <= last.offset && records[from].Timestamp.UnixMilli() <= last.sent {
		from++
	}
	for _, record := range records[from:] {
		last.offset = record.Offset
		last.sent = max(last.sent, record.Timestamp.UnixMilli())
	}
	return last.encode(), from
}
