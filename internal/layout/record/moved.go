package record

import (
	"time"

	"lbs/grid"
)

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
