package build

import (
	"bytes"
	"context"
	"encoding/binary"

	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

// state is what an id has at one step of a merge: in the base, after the log, or after the import.
type state struct {
	idpage.Locator
	// record is nil if there is no resource, or it is the base's and has not been
	// read. The locator has the last word on its availability.
	record record.Record
	nights calendarEdit
}

// apply takes in a change from the log.
func (s *state) apply(logged *loggedChange) {
	s.record = s.Apply(&logged.change, logged.entry, s.record)
	s.nights.changes = append(s.nights.changes, logged.change.Nights...)
	if logged.change.Removes() {
		s.nights = noNights
	}
}

// put gives the id a resource, and leaves its nights.
func (s *state) put(r record.Record) {
	s.record = r
	s.Hold(r)
}

// remove takes away the id's resource and its nights.
func (s *state) remove() {
	s.Release()
	s.record = nil
	s.nights = noNights
}

// sameResource reports whether two states have the same resource, or neither has one.
func (s *state) sameResource(other *state) bool {
	return s.Exists == other.Exists && s.Fingerprint == other.Fingerprint && s.Available == other.Available
}

// stillEdited returns those of the fields that live writes have set which an import leaves as they are.
func (s *state) stillEdited(next *state) mask.Field {
	if s.Exists != next.Exists {
		return 0
	}
	edited := s.Edited
	if s.Available != next.Available {
		edited &^= mask.Available
	}
	if edited&^mask.Available != 0 && s.Fingerprint != next.Fingerprint {
		changed := mask.Between(new(s.record.Resource()), new(next.record.Resource())).Touched()
		edited &^= changed &^ mask.Available
	}
	return edited
}

// calendarEdit describes an id's calendar without reading it: the one that the
// base has at some home, after some changes, and with an import's taken back.
type calendarEdit struct {
	from    calendar.Home
	changes calendar.Changes
	undone  calendar.Difference
}

var noNights = calendarEdit{from: calendar.Nowhere}

// changesNothing is true if the calendar is just the base's.
func (e *calendarEdit) changesNothing() bool { return len(e.changes) == 0 && e.undone.IsEmpty() }

func (e *calendarEdit) equal(other *calendarEdit) bool {
	return e.from == other.from && bytes.Equal(e.changes, other.changes) &&
		bytes.Equal(e.undone.Before, other.undone.Before) && bytes.Equal(e.undone.After, other.undone.After)
}

// result reads the base's calendar, and returns what the edit makes of it.
func (e *calendarEdit) result(ctx context.Context, base *generation.Reader, id []byte, horizon resource.Date) (calendar.Calendar, error) {
	stored, err := base.Calendar(ctx, e.from, id)
	if err != nil {
		return nil, err
	}
	return e.applyTo(stored, horizon)
}

func (e *calendarEdit) applyTo(stored calendar.Calendar, horizon resource.Date) (calendar.Calendar, error) {
	// Room for a year's nights on the stack spares most calendars an allocation.
	var room [400]calendar.Night
	nights, err := e.changes.Decode(stored.Decode(room[:0]))
	if err != nil {
		return nil, err
	}
	changed := calendar.Encode(calendar.Settle(nights, horizon))
	if e.undone.IsEmpty() {
		return changed, nil
	}
	return e.undone.Revert(changed, horizon), nil
}

func (e *calendarEdit) append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(e.from))
	return e.undone.Append(wire.AppendBytes(dst, e.changes))
}

func readCalendarEdit(r *wire.Reader) calendarEdit {
	return calendarEdit{from: calendar.Home(r.Uint32()), changes: r.Bytes(), undone: calendar.ReadDifference(r)}
}
