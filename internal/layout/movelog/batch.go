package movelog

import (
	"encoding/binary"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/idpage"
)

// Position is where a resource was at some time.
type Position struct {
	ID []byte
	// Category is the name of the resource's tiling when it moved.
	Category string
	Point    grid.Point
	// Time and Arrived are in Unix nanoseconds. No two positions arrive at one server at the same time.
	Time, Arrived int64
	// TTL counts from the arrival. Zero is for ever.
	TTL time.Duration
	// AccuracyM is zero if the position is exact.
	AccuracyM float32
}

// After reports whether p replaces another position of the same resource.
func (p *Position) After(other *Position) bool {
	return p.Time > other.Time || p.Time == other.Time && p.Arrived > other.Arrived
}

// Batch is one row of a log:
//
//	snapshot(1) | written(8) | catalogue's entry | catalogue's run | positions
//
// A position leaves out what the one before it implies, so it is usually its id and 18 bytes:
//
//	flags(1) | id | lat(8) | lon(8) | category? | arrival? | time? | TTL? | accuracy(4)?
type Batch struct {
	Log    LogID
	Number uint64
	// Snapshot is true if it only repeats earlier positions.
	Snapshot bool
	// Written is in Unix nanoseconds: after its positions arrived, and before they were acknowledged.
	Written int64
	// Catalogue is what its writer had seen. A resource that has been placed since is not moved by it.
	Catalogue idpage.Version

	positions []byte
}

// The flags of a position say which parts it has.
const (
	hasCategory = 1 << iota // or else that of the one before
	hasArrival              // as a difference; or else a nanosecond after the one before
	hasTime                 // as a difference from the arrival; or else the arrival
	hasTTL                  // or else that of the one before
	hasAccuracy
)

// usualPositionBytes saves most batches from growing as they are encoded.
const usualPositionBytes = 40

func encode(snapshot bool, written time.Time, catalogue idpage.Version, positions []Position) []byte {
	dst := make([]byte, 0, (1+len(positions))*usualPositionBytes)
	dst = binary.LittleEndian.AppendUint64(wire.AppendBool(dst, snapshot), uint64(written.UnixNano()))
	dst = catalogue.Append(dst)
	previous := &Position{}
	for i := range positions {
		dst = appendPosition(dst, &positions[i], previous)
		previous = &positions[i]
	}
	return dst
}

func appendPosition(dst []byte, p, previous *Position) []byte {
	flags := len(dst)
	dst = wire.AppendBytes(append(dst, 0), p.ID)
	dst = wire.AppendFloat64(wire.AppendFloat64(dst, p.Point.Lat()), p.Point.Lon())
	if p.Category != previous.Category {
		dst[flags] |= hasCategory
		dst = wire.AppendBytes(dst, p.Category)
	}
	if p.Arrived != previous.Arrived+1 {
		dst[flags] |= hasArrival
		dst = binary.AppendUvarint(dst, protowire.EncodeZigZag(p.Arrived-previous.Arrived))
	}
	if p.Time != p.Arrived {
		dst[flags] |= hasTime
		dst = binary.AppendUvarint(dst, protowire.EncodeZigZag(p.Time-p.Arrived))
	}
	if p.TTL != previous.TTL {
		dst[flags] |= hasTTL
		dst = binary.AppendUvarint(dst, uint64(p.TTL))
	}
	if p.AccuracyM != 0 {
		dst[flags] |= hasAccuracy
		dst = wire.AppendFloat32(dst, p.AccuracyM)
	}
	return dst
}

func decode(log LogID, number uint64, value []byte) (*Batch, error) {
	r := wire.NewReader(value)
	b := &Batch{Log: log, Number: number, Snapshot: r.Bool(), Written: int64(r.Uint64()), Catalogue: idpage.ReadVersion(&r), positions: r.Rest()}
	return b, r.Err()
}

// Size returns the bytes of its positions.
func (b *Batch) Size() int { return len(b.positions) }

// Each calls visit with the positions in order. visit may keep a copy of one, but must not change it.
func (b *Batch) Each(visit func(*Position)) error {
	var p Position
	r := wire.NewReader(b.positions)
	for r.More() {
		if readPosition(&r, &p) {
			visit(&p)
		}
	}
	return r.Err()
}

// readPosition turns a position into the next one, or fails r.
func readPosition(r *wire.Reader, p *Position) (ok bool) {
	flags := r.Byte()
	p.ID = r.Bytes()
	point, err := grid.NewPoint(r.Float64(), r.Float64())
	if err != nil || len(p.ID) == 0 {
		r.Fail()
		return false
	}
	p.Point = point
	if flags&hasCategory != 0 {
		p.Category = r.Text()
	}
	gap := int64(1)
	if flags&hasArrival != 0 {
		gap = protowire.DecodeZigZag(r.Uvarint())
	}
	p.Arrived += gap
	p.Time = p.Arrived
	if flags&hasTime != 0 {
		p.Time += protowire.DecodeZigZag(r.Uvarint())
	}
	if flags&hasTTL != 0 {
		p.TTL = time.Duration(r.Uvarint())
	}
	p.AccuracyM = 0
	if flags&hasAccuracy != 0 {
		p.AccuracyM = r.Float32()
	}
	return r.More() || r.Err() == nil
}
