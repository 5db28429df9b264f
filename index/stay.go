package index

import (
	"cmp"
	"context"
	"sync/atomic"

	"lbs/index/internal/match"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/record"
)

// MaxStayNights is the longest stay that may be asked for.
const MaxStayNights = 90

// addStay adds the condition that a resource has a room type for the query's dates.
func addStay(q *Query, m *match.Match) error {
	if q.CheckIn != "" || q.CheckOut != "" {
		stay, err := parseStay(q.CheckIn, q.CheckOut, q.Units, q.Guests)
		if err != nil {
			return err
		}
		m.AddStay(&match.Stay{Stay: stay})
		return checkNotPast(stay.CheckIn)
	}
	switch {
	case q.Units != 0:
		return resource.Invalid("units", "needs check_in and check_out")
	case q.Guests != 0:
		return resource.Invalid("guests", "needs check_in and check_out")
	}
	return nil
}

func parseStay(checkIn, checkOut string, units, guests int32) (stay calendar.Stay, err error) {
	stay = calendar.Stay{Units: cmp.Or(units, 1), Guests: guests}
	switch {
	case checkIn == "":
		return stay, resource.Invalid("check_in", "is required with check_out")
	case checkOut == "":
		return stay, resource.Invalid("check_out", "is required with check_in")
	case units < 0:
		return stay, resource.Invalid("units", "%d is negative", units)
	case guests < 0:
		return stay, resource.Invalid("guests", "%d is negative", guests)
	}
	if stay.CheckIn, err = resource.ParseDate(checkIn); err != nil {
		return stay, resource.Invalid("check_in", "%v", err)
	}
	stay.CheckOut, err = resource.ParseDate(checkOut)
	switch nights := stay.CheckOut - stay.CheckIn; {
	case err != nil:
		return stay, resource.Invalid("check_out", "%v", err)
	case nights <= 0:
		return stay, resource.Invalid("check_out", "%v is not after check_in, %v", stay.CheckOut, stay.CheckIn)
	case nights > MaxStayNights:
		return stay, resource.Invalid("check_out", "makes a stay of %d nights; the limit is %d", int(nights), MaxStayNights)
	}
	return stay, nil
}

func checkNotPast(checkIn resource.Date) error {
	if checkIn < calendar.Horizon() {
		return resource.Invalid("check_in", "%v is in the past", checkIn)
	}
	return nil
}

// readMatching gives the current snapshot to a function that searches it for a match.
//
// Two conditions need more than a resource's record. For that time, a stay is
// lent the snapshot's calendars, and the condition of covering a point its areas.
func (ix *Index) readMatching(ctx context.Context, m *match.Match, use func(*Snapshot) error) (stale bool, err error) {
	if covering := m.Covering(); covering != nil {
		use = lendingAreas(ctx, covering, use)
	}
	return ix.catalogue.Read(ctx, func(s *Snapshot) error {
		// A stay that is lent no calendars matches nothing, which is right if there are none.
		if m.Stay == nil || !s.HasCalendars() {
			return use(s)
		}
		calendars := &calendarReader{ctx: ctx, snapshot: s}
		m.Stay.Calendars = calendars.read
		// A tracker keeps its match for long, which must not hold the snapshot in memory.
		defer func() { m.Stay.Calendars = nil }()
		searchErr := use(s)
		if readErr := calendars.failure.Load(); readErr != nil {
			return *readErr
		}
		return searchErr
	})
}

// calendarReader reads calendars for one query.
//
// A condition answers only yes or no, so it cannot report that the store failed.
// The reader keeps the error instead, and gives empty calendars from then on. The
// search runs to its end, and readMatching returns the error in place of its answer.
type calendarReader struct {
	ctx      context.Context
	snapshot *Snapshot
	// failure is atomic because a match may be asked from several goroutines.
	failure atomic.Pointer[error]
}

// read returns a resource's nights as of the last refresh, and the live changes to them since.
func (c *calendarReader) read(r record.Record) (stored calendar.Calendar, changes []calendar.Night) {
	if c.failure.Load() != nil {
		return nil, nil
	}
	stored, changes, err := c.snapshot.CalendarOf(c.ctx, r)
	if err != nil {
		c.failure.Store(new(err))
	}
	return stored, changes
}
