package live

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// maxLag is how far behind other processes an unmarked answer may be.
	maxLag = time.Second
	// lagGrace is how long a query waits for a follower that is merely slow,
	// as after a pause of this process, before it calls the store away.
	lagGrace = 500 * time.Millisecond
)

// freshness tracks how long ago the follower last saw the end of the log.
type freshness struct {
	epoch  time.Time
	shared bool
	seen   atomic.Int64 // as a duration since epoch
	away   atomic.Bool
}

// mark records that everything written before a moment now shows.
func (f *freshness) mark(moment time.Time) {
	f.seen.Store(int64(moment.Sub(f.epoch)))
	f.away.Store(false)
}

func (f *freshness) lag() time.Duration {
	if !f.shared {
		return 0
	}
	return time.Since(f.epoch) - time.Duration(f.seen.Load())
}

// Lag returns how old the knowledge of other processes' writes is, and whether that makes answers stale.
func (c *Catalogue) Lag() (lag time.Duration, stale bool) {
	lag = max(c.freshness.lag(), c.positions.freshness.lag())
	return lag, lag > maxLag
}

// Snapshot returns the current state, and whether it may lack what other
// processes wrote over a second ago.
func (c *Catalogue) Snapshot(ctx context.Context) (snapshot *Snapshot, stale bool) {
	f := &c.freshness
	_, stale = c.Lag()
	if stale && !f.away.Load() {
		grace, cancel := context.WithTimeout(ctx, lagGrace)
		defer cancel()
		failed := c.Sync(grace) != nil
		_, stale = c.Lag()
		stale = stale && failed
		f.away.Store(stale && ctx.Err() == nil)
	}
	return c.current.Load(), stale
}
