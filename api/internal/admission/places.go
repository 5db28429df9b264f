// Package admission counts what callers hold, so that the excess is refused:
// places for calls, bytes of requests and answers, and rates.
package admission

import "sync/atomic"

// Places is a number of places for calls. It is safe for concurrent use.
type Places struct {
	limit, taken atomic.Int64
	// whole, if set, is the places that these are a share of.
	whole *Places
}

// NewPlaces returns places that are a share of whole, or with nil stand alone.
func NewPlaces(limit int, whole *Places) *Places {
	p := &Places{whole: whole}
	p.SetLimit(limit)
	return p
}

// SetLimit changes how many there are. Those that are taken stay taken.
func (p *Places) SetLimit(limit int) { p.limit.Store(int64(limit)) }

// Enter takes a place, if there is one, until Leave.
func (p *Places) Enter() bool {
	if p.taken.Add(1) <= p.limit.Load() && (p.whole == nil || p.whole.Enter()) {
		return true
	}
	p.taken.Add(-1)
	return false
}

// Leave gives a place back.
func (p *Places) Leave() {
	p.taken.Add(-1)
	if p.whole != nil {
		p.whole.Leave()
	}
}

// Taken returns how many places are taken.
func (p *Places) Taken() int64 { return p.taken.Load() }
