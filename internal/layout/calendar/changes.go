package calendar

import (
	"encoding/binary"
	"math"
	"slices"

	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// Changes is nights as they are logged and staged. Two joined end to end are the one and then the other.
//
//	[ 0 | room | reserved | released | guests | minimum | date | units + 1 | price + 1 ]…, each number a varint
//
// All before the date is left out where it would say nothing, as in formats 1 and 2.
type Changes []byte

// With appends a change.
func (c Changes) With(n Night) Changes {
	if terms := [...]int32{n.Reserved, n.Released, n.MaxGuests, n.MinNights}; n.Room != "" || terms != [len(terms)]int32{} {
		c = wire.AppendBytes(append(c, 0), n.Room)
		for _, term := range terms {
			c = binary.AppendUvarint(c, uint64(term))
		}
	}
	c = binary.AppendUvarint(c, uint64(n.Date))
	c = binary.AppendUvarint(c, uint64(int64(n.Units)+1))
	return binary.AppendUvarint(c, uint64(n.Price+1))
}

// After returns what changes that have been checked make of some settled ones, which it does not modify.
func (c Changes) After(settled []Night) []Night {
	changes, _ := c.Decode(nil)
	return Settle(slices.Concat(settled, changes), Horizon())
}

// Decode appends the changes to dst.
func (c Changes) Decode(dst []Night) ([]Night, error) {
	r := wire.NewReader(c)
	upTo := func(limit uint64) int64 {
		n := r.Uvarint()
		if n > limit {
			r.Fail()
		}
		return int64(n)
	}
	// Neighbours share the string of their room's name.
	room := ""
	for r.More() {
		n := Night{Date: resource.Date(upTo(math.MaxInt32))}
		if n.Date == 0 {
			if name := r.Bytes(); string(name) != room {
				room = string(name)
			}
			n.Room = room
			for _, term := range [...]*int32{&n.Reserved, &n.Released, &n.MaxGuests, &n.MinNights} {
				*term = int32(upTo(math.MaxInt32))
			}
			n.Date = resource.Date(upTo(math.MaxInt32))
		}
		n.Units = int32(upTo(math.MaxInt32+1) - 1)
		n.Price = upTo(resource.MaxNightPrice*PriceScale+1) - 1
		dst = append(dst, n)
	}
	return dst, r.Err()
}
