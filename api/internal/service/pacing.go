package service

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"lbs/internal/base/pace"
)

const (
	// A refresh rests for as long as it works at evenRate queries a second for
	// each thread, and in proportion up to mostRest times as long.
	evenRate = 500
	mostRest = 6
	// hurryBacklog is the share of the backlog limit at which it stops resting, lest writes be refused.
	hurryBacklog = 0.5
	rateWindow   = 50 * time.Millisecond
)

// Pacing has the server's own refreshes, imports and commits give way to queries.
type Pacing struct {
	// Backlog returns the share of the backlog limit that live changes fill.
	Backlog func() float64

	threads int
	queries atomic.Int64

	mu          sync.Mutex
	since       time.Time
	restPerWork float64
}

// NewPacing returns the pacing of a server that has had no query.
func NewPacing() *Pacing { return &Pacing{threads: runtime.GOMAXPROCS(0)} }

func (p *Pacing) countQuery() { p.queries.Add(1) }

func (p *Pacing) rest() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	if elapsed := time.Since(p.since); elapsed >= rateWindow {
		perThread := float64(p.queries.Swap(0)) / elapsed.Seconds() / float64(p.threads)
		p.since, p.restPerWork = time.Now(), min(mostRest, perThread/evenRate)
	}
	return p.restPerWork
}

// CommitGap counts a commit as a millisecond's work, and spares a quiet server a timer.
func (p *Pacing) CommitGap() time.Duration { return time.Duration(p.rest()) * time.Millisecond }

// RefreshRest says how many times longer than it has worked a refresh should rest now.
func (p *Pacing) RefreshRest() float64 {
	if p.Backlog() >= hurryBacklog {
		return 0
	}
	return p.rest()
}

func (p *Pacing) paced(ctx context.Context) context.Context { return pace.With(ctx, p.RefreshRest) }
