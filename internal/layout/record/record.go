// Package record is a resource as it is stored, cached and sent.
package record

import (
	"encoding/binary"
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"lbs/grid"
	"lbs/internal/base/wire"
)

// Record is the protobuf encoding of lbs.v1.Resource, with the fields in
// number order and the first three always present:
//
//	0x09 lat(8) | 0x11 lon(8) | 0x18 available(1) | optional fields
//
// A search reads fields in place, and a response copies the bytes. A record
// is never modified. New fields take higher numbers, so they come last, and a
// release that does not know them passes them on.
type Record []byte

const (
	availableAt = 19
	fixedBytes  = 20
)

// Check returns an error unless r's methods are safe to call.
func (r Record) Check() error {
	if len(r) < fixedBytes || !(math.Abs(float(r[1:])) <= 90 && math.Abs(float(r[10:])) <= 180) {
		return wire.ErrCorrupt
	}
	return nil
}

// Position returns where the resource is.
func (r Record) Position() grid.Point { return grid.MustPoint(float(r[1:]), float(r[10:])) }

// Available reports whether the resource is not sold out.
func (r Record) Available() bool { return r[availableAt] != 0 }

// Expires reports whether the resource has an expiry time.
func (r Record) Expires() bool { return len(r) > fixedBytes && r[fixedBytes] == tagExpiresAt }

// ExpiresAt returns the expiry time, which is zero for never.
func (r Record) ExpiresAt() time.Time {
	if !r.Expires() {
		return time.Time{}
	}
	timestamp, _ := take(r[fixedBytes:])
	return timeOf(timestamp)
}

func timeOf(timestamp []byte) time.Time {
	return time.Unix(int64(varint(find(timestamp, tagSeconds))), int64(varint(find(timestamp, tagNanos)))).UTC()
}

// Price returns the price, or NaN if there is none.
func (r Record) Price() float64 { return float(r.field(tagPrice)) }

// Rating returns the rating, or NaN if there is none.
func (r Record) Rating() float64 { return float(r.field(tagRating)) }

// RatingCount returns the number of reviews.
func (r Record) RatingCount() int32 { return int32(varint(r.field(tagRatingCount))) }

// Popularity returns how many people chose the resource.
func (r Record) Popularity() int32 { return int32(varint(r.field(tagPopularity))) }

// ID returns the id.
func (r Record) ID() []byte { return r.field(tagID) }

// Category returns the category in the letter case that it was written in.
func (r Record) Category() []byte { return r.field(tagCategory) }

// Name returns the name.
func (r Record) Name() []byte { return r.field(tagName) }

// AnyTag calls test with each tag until it returns true, and reports whether it did.
func (r Record) AnyTag(test func(tag []byte) bool) bool {
	for rest := seek(r[fixedBytes:], tagTag); len(rest) > 0 && rest[0] == tagTag; {
		var tag []byte
		tag, rest = take(rest)
		if test(tag) {
			return true
		}
	}
	return false
}

// AnyAttribute is AnyTag for attributes.
func (r Record) AnyAttribute(test func(name, value []byte) bool) bool {
	for rest := seek(r[fixedBytes:], tagAttribute); len(rest) > 0 && rest[0] == tagAttribute; {
		var entry []byte
		entry, rest = take(rest)
		if test(find(entry, tagKey), find(entry, tagValue)) {
			return true
		}
	}
	return false
}

func (r Record) field(tag uint) []byte { return find(r[fixedBytes:], tag) }

// find returns the value of a field, or nil if it is absent.
func find(fields []byte, tag uint) []byte {
	for len(fields) > 0 {
		first := firstTag(fields)
		if first > tag {
			break
		}
		value, rest := take(fields)
		if first == tag {
			return value
		}
		fields = rest
	}
	return nil
}

// seek skips the fields that come before tag.
func seek(fields []byte, tag uint) []byte {
	for len(fields) > 0 && firstTag(fields) < tag {
		_, fields = take(fields)
	}
	return fields
}

// moreBytes is the bit of a varint's byte that says that another follows.
const moreBytes = 0x80

func firstTag(fields []byte) uint {
	if fields[0] < moreBytes {
		return uint(fields[0])
	}
	return longTag(fields)
}

// longTag stays out of line, so that firstTag is small enough to inline.
//
//go:noinline
func longTag(fields []byte) uint { return uint(varint(fields)) }

// take splits off the first field's value. Damaged bytes end the record.
func take(fields []byte) (value, rest []byte) {
	body := fields[1:]
	if fields[0] >= moreBytes {
		_, body = takeVarint(fields)
	}
	switch protowire.Type(fields[0] & 7) {
	case protowire.Fixed64Type:
		if len(body) >= 8 {
			return body[:8], body[8:]
		}
	case protowire.Fixed32Type:
		if len(body) >= 4 {
			return body[:4], body[4:]
		}
	case protowire.VarintType:
		return takeVarint(body)
	case protowire.BytesType:
		if len(body) > 0 && body[0] < moreBytes && int(body[0]) < len(body) {
			return body[1 : 1+body[0]], body[1+body[0]:]
		}
		if value, n := protowire.ConsumeBytes(body); n > 0 {
			return value, body[n:]
		}
	}
	return nil, nil
}

func takeVarint(data []byte) (value, rest []byte) {
	for i, b := range data {
		if b < moreBytes {
			return data[:i+1], data[i+1:]
		}
	}
	return nil, nil
}

func float(value []byte) float64 {
	if len(value) < 8 {
		return math.NaN()
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(value))
}

func varint(value []byte) uint64 {
	n, _ := binary.Uvarint(value)
	return n
}
