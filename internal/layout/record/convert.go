package record

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// Append encodes a valid resource, without its popularity, at the end of dst.
// Equal resources give equal bytes. Every write passes through here, so this is
// where the category and the tags are trimmed.
func Append(dst []byte, r *resource.Resource) Record {
	dst = appendPosition(dst, r.Position)
	dst = wire.AppendBool(append(dst, tagAvailable), !r.Unavailable)
	for i := range optionalFields {
		if f := &optionalFields[i]; !f.Derived {
			dst = appendField(dst, uint64(f.tag), f.In(r))
		}
	}
	return dst
}

func appendField(dst []byte, tag uint64, field any) []byte {
	switch value := field.(type) {
	case *string:
		if tag == tagCategory {
			return appendText(dst, tag, strings.TrimSpace(*value))
		}
		dst = appendText(dst, tag, *value)
	case *int32:
		dst = appendNumber(dst, tag, int64(*value))
	case **float64:
		if *value != nil {
			dst = wire.AppendFloat64(binary.AppendUvarint(dst, tag), **value)
		}
	case *time.Time:
		if !value.IsZero() {
			timestamp := appendNumber(appendNumber(nil, tagSeconds, value.Unix()), tagNanos, int64(value.Nanosecond()))
			dst = wire.AppendBytes(binary.AppendUvarint(dst, tag), timestamp)
		}
	case *[]string:
		for _, item := range *value {
			dst = wire.AppendBytes(binary.AppendUvarint(dst, tag), strings.TrimSpace(item))
		}
	case *map[string]string:
		dst = appendMap(dst, tag, *value)
	case *shape.Area:
		if len(*value) > 0 {
			dst = wire.AppendBytes(binary.AppendUvarint(dst, tag), *value)
		}
	}
	return dst
}

func appendMap(dst []byte, tag uint64, values map[string]string) []byte {
	if len(values) == 0 {
		return dst
	}
	var entry []byte
	for _, name := range slices.Sorted(maps.Keys(values)) {
		entry = appendText(appendText(entry[:0], tagKey, name), tagValue, values[name])
		dst = wire.AppendBytes(binary.AppendUvarint(dst, tag), entry)
	}
	return dst
}

func appendNumber(dst []byte, tag uint64, n int64) []byte {
	if n == 0 {
		return dst
	}
	return binary.AppendUvarint(binary.AppendUvarint(dst, tag), uint64(n))
}

func appendText(dst []byte, tag uint64, text string) []byte {
	if text == "" {
		return dst
	}
	return wire.AppendBytes(binary.AppendUvarint(dst, tag), text)
}

// Resource decodes r.
func (r Record) Resource() resource.Resource {
	decoded := resource.Resource{Position: r.Position(), Unavailable: !r.Available()}
	rest := r[fixedBytes:]
	for i := range optionalFields {
		f := &optionalFields[i]
		for rest = seek(rest, f.tag); len(rest) > 0 && firstTag(rest) == f.tag; {
			var stored []byte
			stored, rest = take(rest)
			decodeField(f.In(&decoded), stored)
		}
	}
	decoded.SameAs = readSameAs(rest)
	return decoded
}

// decodeField sets a field or, if it is a list or a map, adds to it.
func decodeField(field any, stored []byte) {
	switch value := field.(type) {
	case *string:
		*value = string(stored)
	case *int32:
		*value = int32(varint(stored))
	case **float64:
		if number := float(stored); !math.IsNaN(number) {
			*value = &number
		}
	case *time.Time:
		*value = timeOf(stored)
	case *shape.Area:
		*value = slices.Clone(stored)
	case *[]string:
		*value = append(*value, string(stored))
	case *map[string]string:
		if *value == nil {
			*value = map[string]string{}
		}
		(*value)[string(find(stored, tagKey))] = string(find(stored, tagValue))
	}
}

// With returns r with the two fields that change apart from the rest.
func (r Record) With(available bool, popularity int32) Record {
	if r.Available() == available && r.Popularity() == popularity {
		return r
	}
	before, after := r.aroundPopularity()
	changed := append(make([]byte, 0, len(r)+binary.MaxVarintLen32+1), before...)
	wire.AppendBool(changed[:availableAt], available)
	return append(appendNumber(changed, tagPopularity, int64(popularity)), after...)
}

// WithPrice returns a copy of r that has another price, or none for NaN.
func (r Record) WithPrice(price float64) Record {
	const priceBytes = 9
	from := seek(r[fixedBytes:], tagPrice)
	changed := append(make([]byte, 0, len(r)+priceBytes), r[:len(r)-len(from)]...)
	if !math.IsNaN(price) {
		changed = wire.AppendFloat64(append(changed, tagPrice), price)
	}
	return append(changed, seek(from, tagRating)...)
}

// Keeping returns r with the fields of an earlier record that this program does
// not know. An edit thus loses nothing that a later release wrote. r is from Append.
func (r Record) Keeping(earlier Record) Record {
	if earlier == nil {
		return r
	}
	return append(r, seek(earlier.Alone()[fixedBytes:], firstUnknownTag)...)
}

// Fingerprint hashes everything that With leaves alone, except the place.
func (r Record) Fingerprint() uint64 { return xxhash.Sum64(r.Alone().With(true, 0)) }

func (r Record) aroundPopularity() (before, after []byte) {
	from := seek(r[fixedBytes:], tagPopularity)
	return r[:len(r)-len(from)], seek(from, tagID)
}

// AppendAt appends a copy of r that has another position.
func (r Record) AppendAt(dst []byte, position grid.Point) []byte {
	return append(appendPosition(dst, position), r[availableAt-1:]...)
}

func appendPosition(dst []byte, position grid.Point) []byte {
	return wire.AppendFloat64(append(wire.AppendFloat64(append(dst, tagLat), position.Lat()), tagLon), position.Lon())
}

// AppendAtUntil is AppendAt for a position that lapses: the copy expires then, unless it does sooner.
func (r Record) AppendAtUntil(dst []byte, position grid.Point, until time.Time) []byte {
	if r.Expires() && r.ExpiresAt().Before(until) {
		return r.AppendAt(dst, position)
	}
	dst = append(appendPosition(dst, position), r[availableAt-1:fixedBytes]...)
	// A timestamp's length takes one byte, which is filled in last.
	dst = append(dst, tagExpiresAt, 0)
	start := len(dst)
	dst = appendNumber(appendNumber(dst, tagSeconds, until.Unix()), tagNanos, int64(until.Nanosecond()))
	dst[start-1] = byte(len(dst) - start)
	return append(dst, seek(r[fixedBytes:], tagPrice)...)
}
