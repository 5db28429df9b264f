package sqlsource

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strconv"
	"time"
)

// mark is the highest value of a watermark column. One of its fields is set, or none.
type mark struct {
	Time   *time.Time `json:"time,omitempty"`
	Number *int64     `json:"number,omitempty"`
	Bytes  []byte     `json:"bytes,omitempty"` // a rowversion
	// zoneless is set if Time is only what a clock showed.
	zoneless bool
}

// watermark is what one reading leaves for the next.
//
// A reading misses the rows that are committed after it passes them. Those were
// stamped after it began, less the age of a transaction, and may well be below
// the highest value that it met. So the next begins at a value from before then.
type watermark struct {
	mark
	// A count does not say when it was reached. So the highest waits here, with the
	// end of the reading that met it, for a reading that misses nothing below it.
	Waiting *mark     `json:"waiting,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// Watermark returns, after Read, what the next one should start from.
func (s *Source[T]) Watermark() string {
	next := s.from
	if s.highest.Time != nil {
		next = watermark{mark: mark{Time: new(s.settledTime())}}
	}
	if next.Waiting != nil && s.began.Sub(next.Since) >= max(s.oldest, s.options.Overlap) {
		next = watermark{mark: *next.Waiting}
	}
	if next.Waiting == nil && (s.highest.Number != nil || s.highest.Bytes != nil) {
		next.Waiting = &s.highest
		next.Since = s.ended
	}
	encoded, _ := json.Marshal(next) // Only a year past 9999 fails, and raise takes none.
	return string(encoded)
}

// settledTime returns a time such that the reading missed no row stamped over
// Overlap before it. Either the column's clock or lbs's may be ahead.
func (s *Source[T]) settledTime() time.Time {
	beyondOverlap := max(0, s.oldest-s.options.Overlap)
	settled := s.highest.Time.Add(-s.ended.Sub(s.began) - beyondOverlap)
	latest := s.began.Add(-beyondOverlap)
	if s.highest.zoneless {
		latest = relabel(latest.In(s.zone), settled.Location())
	}
	if latest.Before(settled) {
		settled = latest
	}
	if s.highest.zoneless && s.mayRepeat(settled) {
		return settled.Add(-time.Hour)
	}
	return settled
}

// Every zone that sets its clocks back repeats an hour between these.
const (
	firstRepeatedHour = 22
	lastRepeatedHour  = 3
)

// mayRepeat reports whether the database's clock may show a time twice, as it does in autumn.
func (s *Source[T]) mayRepeat(clock time.Time) bool {
	if s.options.Reading.Timezone == "" {
		return clock.Hour() >= firstRepeatedHour || clock.Hour() <= lastRepeatedHour
	}
	moment := relabel(clock, s.zone)
	_, before := moment.Add(-time.Hour).Zone()
	_, after := moment.Add(time.Hour).Zone()
	return after < before
}

// relabel returns the time at which a clock in a zone shows what t's does.
func relabel(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone)
}

// oldestTransaction returns 0 if there is none, or the user may not see it.
func (d *dialect) oldestTransaction(ctx context.Context, db *sql.DB) time.Duration {
	var seconds sql.NullFloat64
	_ = db.QueryRowContext(ctx, d.oldest).Scan(&seconds) // Overlap stands in.
	return time.Duration(seconds.Float64 * float64(time.Second))
}

// maxAhead allows for any zone. A row dated later than that would hide every
// change until its date, so it does not move the mark.
const maxAhead = 15 * time.Hour

func (m *mark) raise(value any, sqlType string) error {
	switch value := value.(type) {
	case nil:
		return nil
	case time.Time:
		if time.Until(value) < maxAhead && (m.Time == nil || value.After(*m.Time)) {
			m.Time = &value
			m.zoneless = !hasZone(sqlType)
		}
		return nil
	case []byte:
		if sqlType != "BINARY" {
			return m.raise(string(value), sqlType)
		}
		if bytes.Compare(value, m.Bytes) > 0 {
			m.Bytes = value
		}
		return nil
	}
	number, err := strconv.ParseInt(fmt.Sprint(value), 10, 64)
	if err != nil {
		return fmt.Errorf("a watermark must be a time, a whole number or a rowversion, and this is %s", sqlType)
	}
	if m.Number == nil || number > *m.Number {
		m.Number = &number
	}
	return nil
}

// floor returns the least value to read again, or nil to read everything.
func (m *mark) floor(overlap time.Duration) any {
	switch {
	case m.Time != nil:
		return m.Time.Add(-overlap)
	case m.Number != nil:
		return *m.Number
	case m.Bytes != nil:
		return m.Bytes
	}
	return nil
}
