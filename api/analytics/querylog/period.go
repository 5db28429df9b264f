// Package querylog keeps what each request was answered, joins it to what
// people then did, and reports the rates. docs/reports.md describes it.
package querylog

import (
	"time"

	"lbs/internal/base/wire"
	"lbs/internal/people/queryentry"
)

type (
	// ID is a request's.
	ID = queryentry.ID
	// Entry is one request.
	Entry = queryentry.Entry
)

// Cohorts is how many groups people are hashed into.
const Cohorts = queryentry.Cohorts

// NewID returns an id for a request that is answered now.
func NewID() ID { return queryentry.NewID() }

// period counts quarters of an hour since 1970. Every zone's day begins with one.
type period uint32

const (
	periodLength  = 15 * time.Minute
	periodsPerDay = period(24 * time.Hour / periodLength)
)

func periodAt(millis int64) period { return period(max(millis, 0) / periodLength.Milliseconds()) }

func (p period) start() time.Time { return time.UnixMilli(int64(p) * periodLength.Milliseconds()) }

// check returns the period of a sound segment.
func check(segment []byte) (p period, err error) {
	first := true
	err = queryentry.Each(segment, func(e *Entry, _ [][]byte) error {
		if first {
			p, first = periodAt(e.ID.Millis()), false
		} else if periodAt(e.ID.Millis()) != p {
			return wire.ErrCorrupt
		}
		return nil
	})
	return p, err
}
