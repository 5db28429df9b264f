package message

import (
	"cmp"
	"iter"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"lbs/refresh/exchange/kafka/internal/debezium"
)

// Cut is a record that speaks of a whole table: of the rows that came before
// it, the table has only those that have come again.
type Cut struct {
	Kind  debezium.Boundary
	Table uint32 // a hash
	// Sent, Changed and Position are as in a version.
	Sent, Changed int64
	Position      []byte
	offset        int64
}

// cutOf returns nil for an ordinary record.
func cutOf(record *kgo.Record, source *debezium.Source) *Cut {
	if source == nil || source.Boundary == debezium.NoBoundary {
		return nil
	}
	return &Cut{
		Kind: source.Boundary, Table: hash(source.Table),
		Sent: record.Timestamp.UnixMilli(), Changed: source.Millis, Position: []byte(source.Position), offset: record.Offset,
	}
}

// ForNights returns the cut as a TRUNCATE, and whether its table may have lost
// nights. Only a snapshot with which the store's first topic begins has not.
func (c Cut) ForNights(firstTopic bool) (_ Cut, loses bool) {
	loses = c.Kind == debezium.Truncate || c.Kind == debezium.SnapshotStart && (c.offset > 0 || !firstTopic)
	c.Kind = debezium.Truncate
	return c, loses
}

// IsClosed is false for the start of a snapshot that none of some cuts ends.
func (c Cut) IsClosed(cuts iter.Seq[Cut]) bool {
	for later := range cuts {
		if later.Kind != debezium.SnapshotStart && later.Table == c.Table && later.Sent >= c.Sent {
			return true
		}
	}
	return false
}

// follows reports whether a version is from before the cut. A snapshot's own
// rows share its position. A lower position that was sent later is a transaction
// that was open during the snapshot, or a log that has begun again.
func (c Cut) follows(v *version) bool {
	if len(c.Position) == 0 {
		return v.sent < c.Sent
	}
	if v.sent > c.Sent || v.position == string(c.Position) {
		return false
	}
	return v.position < string(c.Position) || v.changed < c.Changed-clockSlack
}

// Sweep judges resources by some cuts of one topic.
type Sweep struct {
	cuts   []Cut
	starts map[uint32]int64 // by the hash of the partition
	lostAt int64
}

// NewSweep is given where the topic's partitions start, and the Unix
// milliseconds at which messages were last found to be lost.
func NewSweep(topic string, cuts []Cut, starts map[int32]int64, lostAt int64) *Sweep {
	s := &Sweep{starts: map[uint32]int64{}, lostAt: lostAt}
	for partition, start := range starts {
		s.starts[hashPartition(topic, partition)] = start
	}
	for _, cut := range cuts {
		// MongoDB's snapshots have no position, so only their starts tell old rows from new.
		isStart := cut.Kind == debezium.SnapshotStart
		if positioned := len(cut.Position) > 0; positioned != isStart && cut.IsClosed(slices.Values(cuts)) {
			s.cuts = append(s.cuts, cut)
		}
	}
	return s
}

// Judge says, of a resource's stored version, whether a table that was cut wrote it, and whether it is to go.
func (s *Sweep) Judge(stored string) (owns, removes bool) {
	v, ok := decodeVersion(stored)
	if ok && v.base != "" {
		v, ok = decodeVersion(v.base)
	}
	start, inTopic := s.starts[v.partition]
	if !ok || !inTopic {
		return false, false
	}
	for _, cut := range s.cuts {
		if v.table != 0 && v.table != cut.Table {
			continue
		}
		owns = true
		// A lost message may have brought the row back, unless Kafka still has all since its last.
		beforeLoss := min(cut.Sent, cmp.Or(cut.Changed, cut.Sent)) < s.lostAt
		if cut.follows(&v) && (!beforeLoss || v.offset >= start) {
			return true, true
		}
	}
	return owns, false
}
