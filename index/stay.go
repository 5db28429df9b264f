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

// MaxStayNights is the longest stay that a query may ask for.
const MaxStayNights = 90

// addStay checks a query's dates, and adds the condition that a resource has
// enough units on every night from check-in up to, but not including, check-out.
func addStay(q *Query, m *match.Match) error {
	switch {
	case q.CheckIn == "" && q.CheckOut == "" && q.Units == 0:
		return nil
	case q.CheckIn == "" && q.CheckOut == "":
		return resource.Invalid("units", "needs check_in and check_out")
	case q.CheckIn == "":
		return resource.Invalid("check_in", "is required with check_out")
	case q.CheckOut == "":
		return resource.Invalid("check_out", "is required with check_in")
	case q.Units < 0:
		return resource.Invalid("units", "%d is negative", q.Units)
	}
	checkIn, err := resource.ParseDate(q.CheckIn)
	if err != nil {
		return resource.Invalid("check_in", "%v", err)
	}
	checkOut, err := resource.ParseDate(q.CheckOut)
	switch {
	case err != nil:
		return resource.Invalid("check_out", "%v", err)
	case checkOut <= checkIn:
		return resource.Invalid("check_out", "%v is not after check_in, %v", checkOut, checkIn)
	case checkOut-checkIn > MaxStayNights:
		return resource.Invalid("check_out", "makes a stay of %d nights; the limit is %d", checkOut-checkIn, MaxStayNights)
	}
	m.AddStay(&match.Stay{CheckIn: checkIn, CheckOut: checkOut, Units: cmp.Or(q.Units, 1)})
	return nil
}

// readMatching calls use with the current snapshot, in which it may search for a match.
//
// A stay is the one condition that needs more than a resource's record: it needs
// its calendar too. So a stay is lent that snapshot's calendars while use runs.
func (ix *Index) readMatching(ctx context.Context, m *match.Match, use func(*Snapshot) error) (stale bool, err error) {
	return ix.catalogue.Read(ctx, func(s *Snapshot) error {
		// A stay that is lent no calendars matches nothing. That is the right answer
		// if there are none, or if its first night is so long past that none keeps it.
		if m.Stay == nil || !s.HasCalendars() || m.Stay.CheckIn < calendar.Horizon() {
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
