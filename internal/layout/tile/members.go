// Package tile is the two rows of a tile: its members and its shortlist. Both
// are searched in place, so a cached tile costs only its stored bytes.
package tile

import (
	"encoding/binary"
	"math"
	"math/bits"
	"sort"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
)

// Member is one resource inside a tile.
type Member struct {
	Spot    grid.Spot
	Penalty float32
	Record  record.Record
}

// Members is every resource inside a tile, ordered by spot and then id:
//
//	count(4) | count × [ spot(8) unused(8) penalty(4) end of its record(4) ] | records
//
// Nil is a tile with no members.
type Members []byte

const (
	countBytes  = 4
	memberBytes = 24
)

// EncodeMembers encodes members, which are in order.
func EncodeMembers(members []Member) Members {
	end := countBytes + len(members)*memberBytes
	size := end
	for _, member := range members {
		size += len(member.Record)
	}
	row := binary.LittleEndian.AppendUint32(make([]byte, 0, size), uint32(len(members)))
	for _, member := range members {
		end += len(member.Record)
		row = binary.LittleEndian.AppendUint64(row, uint64(member.Spot))
		row = binary.LittleEndian.AppendUint64(row, 0)
		row = binary.LittleEndian.AppendUint32(wire.AppendFloat32(row, member.Penalty), uint32(end))
	}
	for _, member := range members {
		row = append(row, member.Record...)
	}
	return row
}

// Check returns an error unless m's methods are safe to call.
func (m Members) Check() error {
	if len(m) < countBytes || m.Len() > (len(m)-countBytes)/memberBytes {
		return wire.ErrCorrupt
	}
	for i := range m.Len() {
		if start, end := m.span(i); start > end || end > len(m) || m.Record(i).Check() != nil {
			return wire.ErrCorrupt
		}
	}
	return nil
}

// Len returns the number of members.
func (m Members) Len() int {
	if m == nil {
		return 0
	}
	return int(binary.LittleEndian.Uint32(m))
}

// Spot returns where member i is.
func (m Members) Spot(i int) grid.Spot {
	return grid.Spot(binary.LittleEndian.Uint64(m[countBytes+i*memberBytes:]))
}

// Penalty returns member i's penalty, which is infinite if it is sold out.
func (m Members) Penalty(i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(m[countBytes+i*memberBytes+16:]))
}

// Record returns member i.
func (m Members) Record(i int) record.Record {
	start, end := m.span(i)
	return record.Record(m[start:end:end])
}

// At returns the members from first up to end as those at a spot.
func (m Members) At(spot grid.Spot) (first, end int) {
	count := m.Len()
	// Halving without a branch on the comparison: it cannot be predicted.
	for n := count; n > 0; n /= 2 {
		_, below := bits.Sub64(uint64(m.Spot(first+n/2)), uint64(spot), 0)
		first += -int(below) & (n - n/2)
	}
	for end = first; end < count && m.Spot(end) == spot; {
		end++
	}
	return first, end
}

// Front returns about the part of the row that comes before the records. It
// reads nothing, so that the part can be fetched ahead of its use.
func (m Members) Front() []byte { return m[:min(len(m)/4, 32*memberBytes)] }

// Entries returns the part of the row that says where the members from first up
// to end are. It reads nothing, so that the part can be fetched ahead of its use.
func (m Members) Entries(first, end int) []byte {
	return m[min(len(m), first*memberBytes):min(len(m), countBytes+end*memberBytes)]
}

// Find returns the number of the member with an id, which must be at that spot.
func (m Members) Find(spot grid.Spot, id string) (int, bool) {
	i := sort.Search(m.Len(), func(i int) bool {
		return m.Spot(i) > spot || m.Spot(i) == spot && string(m.Record(i).ID()) >= id
	})
	return i, i < m.Len() && string(m.Record(i).ID()) == id
}

func (m Members) span(i int) (start, end int) {
	next := countBytes + (i+1)*memberBytes
	start = countBytes + m.Len()*memberBytes
	if i > 0 {
		start = int(binary.LittleEndian.Uint32(m[next-memberBytes-4:]))
	}
	return start, int(binary.LittleEndian.Uint32(m[next-4:]))
}
