package hours

import (
	"errors"
	"math"
	"sync/atomic"
	"time"
	_ "time/tzdata" // a container often has no zone files

	"lbs/internal/hours/holiday"
)

// zone is a time zone that remembers the period last asked about.
type zone struct {
	location *time.Location
	// These say whose holidays are kept in it, as far as the zone tells.
	country, region string

	last atomic.Pointer[period]
	// These bound its offsets from everSince on.
	leastOffset, greatestOffset int64
}

// period is Unix seconds, from start up to end, in which a zone is a fixed number of seconds ahead of UTC.
type period struct{ start, end, offset int64 }

var (
	namedZones     memo[*zone]
	errUnknownZone = errors.New("it is not a name such as Asia/Shanghai")
)

func loadZone(name string) (*zone, error) {
	location, err := time.LoadLocation(name)
	// These two would make an answer depend on the server that gives it.
	if err != nil || location == time.Local || name == "localtime" {
		return nil, errUnknownZone
	}
	z := &zone{location: location}
	z.country, z.region = holiday.PlaceOfZone(name)
	z.findOffsets()
	return z, nil
}

func (z *zone) periodAt(now int64) *period {
	if last := z.last.Load(); last != nil && last.start <= now && now < last.end {
		return last
	}
	local := time.Unix(now, 0).In(z.location)
	_, offset := local.Zone()
	start, end := local.ZoneBounds()
	p := &period{start: start.Unix(), end: end.Unix(), offset: int64(offset)}
	switch {
	case end.IsZero():
		p.end = math.MaxInt64
	case p.end <= now:
		// Past a zone's listed changes, ZoneBounds ends a leap year a day early.
		p.end += secondsADay
	}
	z.last.Store(p)
	return p
}
