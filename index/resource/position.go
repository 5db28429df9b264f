package resource

import (
	"math"
	"time"

	"lbs/grid"
)

// Limits on a position.
const (
	// MaxTimeAhead allows for a phone's clock. A later time would outrank the true positions that follow it.
	MaxTimeAhead = time.Minute
	MaxTTL       = 366 * 24 * time.Hour
)

// Position is where a resource was at some time.
type Position struct {
	ID    string
	Point grid.Point // WGS-84
	// Time is when it was there. Zero is when the position arrives.
	Time time.Time
	// AccuracyM is how far off it may be. Zero is exact.
	AccuracyM float64
	// TTL is how long after its arrival searches find the resource. Zero is for ever.
	TTL time.Duration
}

// Validate returns a *FieldError if p cannot be taken now.
func (p *Position) Validate(now time.Time) error {
	switch {
	case p.ID == "":
		return Invalid("id", "is required")
	case !(p.AccuracyM >= 0 && p.AccuracyM <= math.MaxFloat32):
		return Invalid("accuracy_m", "%v is not a distance of zero or more", p.AccuracyM)
	case p.TTL < 0 || p.TTL > MaxTTL:
		return ttlError(p.TTL.Seconds())
	case p.Time.IsZero():
	case p.Time.Sub(now) > MaxTimeAhead:
		return Invalid("time", "%s is over a minute ahead of the server's clock", p.Time.UTC().Format(time.RFC3339))
	case p.Time.Unix() <= 0:
		return Invalid("time", "%s is not after the start of 1970", p.Time.UTC().Format(time.RFC3339))
	}
	return checkKey("id", p.ID, MaxIDBytes)
}

// TTLOf reads a TTL in seconds.
func TTLOf(seconds float64) (time.Duration, error) {
	if !(seconds >= 0 && seconds <= MaxTTL.Seconds()) {
		return 0, ttlError(seconds)
	}
	return time.Duration(math.Ceil(seconds * float64(time.Second))), nil
}

func ttlError(seconds float64) error {
	return Invalid("ttl_s", "%v is outside 0 to %.0f", seconds, MaxTTL.Seconds())
}
