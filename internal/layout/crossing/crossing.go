// Package crossing is what fences store: the fences themselves, one log of
// crossings, and checkpoints of who is inside what.
//
// Who is inside what follows from the log alone, since each change is a
// crossing. A checkpoint only spares reading the log from its start.
package crossing

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"lbs/grid"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/movelog"
)

// A copy of a shared store reads the rows in this order, while they change. So
// it has no cursor that lies beyond its log, and no hole above the trimmed entries.
const (
	table            = store.Moves
	checkpointPrefix = "\xffx/checkpoint/"
	deliveredKey     = "\xffx/delivered"
	judgedKey        = "\xffx/judged"
	logPrefix        = "\xffx/log/"
	stateKey         = "\xffx/state"
)

// Kind is what a mover did. The numbers are those of the API.
type Kind uint8

// The kinds.
const (
	Enter Kind = 1 + iota
	Exit
	Dwell
)

// Crossing is a mover entering an area, leaving it, or having stayed in it.
//
//	kind(1) | since(8) | time(8) | lat(8) | lon(8) | fence | mover | area
type Crossing struct {
	Kind               Kind
	Fence, Mover, Area string
	// Since is the fence's, and tells it from an earlier one with that id.
	Since int64
	// Time, in Unix nanoseconds, and Point are those of the position that showed it.
	Time  int64
	Point grid.Point
}

// ID depends only on the crossing, so it is the same whoever finds it, and in a restored store.
func (c *Crossing) ID() string {
	sum := sha256.Sum256(c.appendTo(nil))
	return hex.EncodeToString(sum[:16])
}

func (c *Crossing) appendTo(dst []byte) []byte {
	dst = append(dst, byte(c.Kind))
	dst = appendTime(dst, c.Since)
	dst = appendTime(dst, c.Time)
	dst = wire.AppendFloat64(dst, c.Point.Lat())
	dst = wire.AppendFloat64(dst, c.Point.Lon())
	dst = wire.AppendBytes(dst, c.Fence)
	dst = wire.AppendBytes(dst, c.Mover)
	return wire.AppendBytes(dst, c.Area)
}

func readCrossing(r *wire.Reader) Crossing {
	c := Crossing{Kind: Kind(r.Byte()), Since: readTime(r), Time: readTime(r)}
	point, err := grid.NewPoint(r.Float64(), r.Float64())
	if err != nil {
		r.Fail()
	}
	c.Point = point
	c.Fence = r.Text()
	c.Mover = r.Text()
	c.Area = r.Text()
	return c
}

func appendTime(dst []byte, t int64) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(t)) }

func readTime(r *wire.Reader) int64 { return int64(r.Uint64()) }

// appendCursor writes a count, and then log(8) | batch for each log of positions.
func appendCursor(dst []byte, cursor movelog.Cursor) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(cursor)))
	for log, batch := range cursor {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(log))
		dst = binary.AppendUvarint(dst, batch)
	}
	return dst
}

func readCursor(r *wire.Reader) movelog.Cursor {
	cursor := movelog.Cursor{}
	for range r.Count(1) {
		log := movelog.LogID(r.Uint64())
		cursor[log] = r.Uvarint()
	}
	return cursor
}
