package search

import (
	"context"
	"errors"
	"runtime"
)

// ErrTooMuchWork is the error for a query that passes its limit of work.
var ErrTooMuchWork = errors.New("the search examined too many resources; narrow it with a radius or a category, or simplify its filter, shape or facets")

// Work is counted in steps, each about as dear as comparing a short text.
const (
	// stepsPerResource is the cost of examining one resource. It covers that many steps of conditions too.
	stepsPerResource = 4
	// ordinaryRecordBytes is the size beyond which a condition's steps count again.
	ordinaryRecordBytes = 512
	// stepsPerCheck is how often a search looks at its limit and its context.
	stepsPerCheck = 8192
	// longSteps, a millisecond or two of work, makes a query a long one.
	longSteps = 64 << 10
)

// Admission lets a long query go on. It is index.Options.AdmitLong.
type Admission func(context.Context) (rest, leave func(), err error)

// Meter counts the work of one query. The caller closes it.
type Meter struct {
	limit, spent, nextCheck int

	admitLong   Admission
	rest, leave func()
}

// NewMeter returns a meter that allows as much work as examining that many
// resources. If the query turns out to be long, admitLong is called once.
func NewMeter(resources int, admitLong Admission) *Meter {
	limit := min(resources, 1<<48) * stepsPerResource
	return &Meter{limit: limit, nextCheck: min(stepsPerCheck, limit+1), admitLong: admitLong}
}

// Close gives up the place that a long query was given.
func (m *Meter) Close() {
	if m.leave != nil {
		m.leave()
	}
}

// Charge counts some steps.
func (m *Meter) Charge(steps int) { m.spent += steps }

// Check returns an error if the query must stop. It is cheap enough for any loop.
func (m *Meter) Check(ctx context.Context) error {
	if !m.isDue() {
		return nil
	}
	return m.pause(ctx)
}

func (m *Meter) isDue() bool { return m.spent >= m.nextCheck }

func (m *Meter) pause(ctx context.Context) (err error) {
	if m.spent > m.limit {
		return ErrTooMuchWork
	}
	m.nextCheck = min(m.spent+stepsPerCheck, m.limit+1)
	if admit := m.admitLong; admit != nil && m.spent >= longSteps {
		m.admitLong = nil
		if m.rest, m.leave, err = admit(ctx); err != nil {
			return err
		}
	}
	if m.rest != nil {
		m.rest()
	}
	// Without this, quick queries and refusals would wait 10 ms behind each long search.
	runtime.Gosched()
	return ctx.Err()
}
