package record

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/base/wire"
)

// Append encodes a valid resource, without its popularity, at the end of dst.
// Equal resources give equal bytes. Every write passes through here, so this is
// where the category and the tags are trimmed.
func Append(dst []byte, r *resource.Resource) Record {
	dst = appendPosition(dst, r.Position)
	dst = wire.AppendBool(append(dst, tagAvailable), !r.Unavailable)
	if !r.ExpiresAt.IsZero() {
		timestamp := appendNumber(nil, tagSeconds, r.ExpiresAt.Unix())
		timestamp = appendNumber(timestamp, tagNanos, int64(r.ExpiresAt.Nanosecond()))
		dst = wire.AppendBytes(append(dst, tagExpiresAt), timestamp)
	}
	if r.Price != nil {
		dst = wire.AppendFloat64(append(dst, tagPrice), *r.Price)
	}
	if r.Rating != nil {
		dst = wire.AppendFloat64(append(dst, tagRating), *r.Rating)
	}
	dst = appendNumber(dst, tagRatingCount, int64(r.RatingCount))
	dst = appendText(dst, tagID, r.ID)
	for _, tag := range r.Tags {
		dst = wire.AppendBytes(append(dst, tagTag), strings.TrimSpace(tag))
	}
	dst = appendText(dst, tagCategory, strings.TrimSpace(r.Category))
	dst = appendText(dst, tagName, r.Name)
	if len(r.Attributes) == 0 {
		return dst
	}
	var entry []byte
	for _, name := range slices.Sorted(maps.Keys(r.Attributes)) {
		entry = appendText(appendText(entry[:0], tagKey, name), tagValue, r.Attributes[name])
		dst = wire.AppendBytes(append(dst, tagAttribute), entry)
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
	decoded := resource.Resource{
		ID: string(r.ID()), Name: string(r.Name()), Category: string(r.Category()), Position: r.Position(),
		Rating: present(r.Rating()), RatingCount: r.RatingCount(), Price: present(r.Price()),
		Unavailable: !r.Available(), ExpiresAt: r.ExpiresAt(), Popularity: r.Popularity(),
	}
	r.AnyTag(func(tag []byte) bool {
		decoded.Tags = append(decoded.Tags, string(tag))
		return false
	})
	r.AnyAttribute(func(name, value []byte) bool {
		if decoded.Attributes == nil {
			decoded.Attributes = map[string]string{}
		}
		decoded.Attributes[string(name)] = string(value)
		return false
	})
	return decoded
}

func present(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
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
	return append(r, seek(earlier[fixedBytes:], firstUnknownTag)...)
}

// Fingerprint hashes everything that With leaves alone.
func (r Record) Fingerprint() uint64 { return xxhash.Sum64(r.With(true, 0)) }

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
