package fence

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"lbs/index"
	"lbs/index/store"
	"lbs/internal/base/pace"
	"lbs/internal/layout/crossing"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/lease"
)

// Timing is the pace of a monitor or a delivery. A zero field takes its default.
type Timing struct {
	// Poll is how often the store is asked for news. The default is 100 ms.
	Poll time.Duration
	// LeaseTerm is how long after a server's death others take over its work. The default is 4 s.
	LeaseTerm time.Duration
	// Upkeep is the least time between checkpoints, and between removals of old crossings. The default is 10 s.
	Upkeep time.Duration
}

func (t Timing) withDefaults() Timing {
	return Timing{Poll: cmp.Or(t.Poll, 100*time.Millisecond), LeaseTerm: cmp.Or(t.LeaseTerm, 4*time.Second), Upkeep: cmp.Or(t.Upkeep, 10*time.Second)}
}

const (
	// pollsAfterFailure is the rest before another try, which starts from the checkpoints.
	pollsAfterFailure = 10
	// While there are few positions for so many movers, and none is deleted, checkpoints are quietUpkeeps apart.
	moversPerPosition = 4
	quietUpkeeps      = 30
)

// Counts are a monitor's figures.
type Counts struct {
	// Crossings are those that it has stored.
	Crossings atomic.Int64
	// judged is the Unix time, in nanoseconds, up to which it has done its part.
	judged atomic.Int64
}

// Lag returns how long the oldest position may have waited.
func (c *Counts) Lag() time.Duration {
	if c.judged.Load() == 0 {
		return 0
	}
	return time.Since(time.Unix(0, c.judged.Load()))
}

// Monitor is one server's part in judging positions.
type Monitor struct {
	Counts
	store  store.Store
	index  *index.Index
	timing Timing
	lease  *lease.Lease

	owner *owner // nil while it has no share
	state *crossing.State
	// newest is the time of the newest batch of positions that it has met.
	newest   int64
	trimming rate.Sometimes
}

// NewMonitor returns a monitor that does nothing before Run.
func NewMonitor(s store.Store, ix *index.Index, timing Timing) *Monitor {
	timing = timing.withDefaults()
	return &Monitor{store: s, index: ix, timing: timing, lease: lease.New(s, "fences", timing.LeaseTerm), trimming: rate.Sometimes{Interval: timing.Upkeep}}
}

// Run judges positions until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var leasing sync.WaitGroup
	defer leasing.Wait()
	// The work may outlast ctx by a term, so that it ends with checkpoints.
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(m.timing.LeaseTerm, stop) })
	// A store that has never had a fence is not written to.
	takeLease := sync.OnceFunc(func() { leasing.Go(func() { m.lease.Keep(working) }) })
	m.judged.Store(time.Now().UnixNano())
	repeat(ctx, m.timing.Poll, "cannot judge positions against the fences", func() (more bool, err error) {
		more, err = m.step(working, takeLease)
		if err != nil {
			m.owner = nil
		}
		if errors.Is(err, errOvertaken) {
			return false, nil
		}
		return more, err
	})
	m.handOver(working)
}

// handOver leaves the next owner checkpoints that lack nothing.
func (m *Monitor) handOver(ctx context.Context) {
	if m.owner == nil || m.owner.unsaved == 0 && !m.owner.forgot {
		return
	}
	if err := m.owner.save(ctx, m.state.Fences); err != nil && !errors.Is(err, errOvertaken) {
		slog.Warn("cannot write the fences' last checkpoints", "error", err)
	}
	m.owner = nil
}

// repeat calls step until ctx ends, with a rest unless it has more to do. It logs the first of each run of failures.
func repeat(ctx context.Context, poll time.Duration, failure string, step func() (more bool, err error)) {
	failing := false
	for ctx.Err() == nil {
		more, err := step()
		if err != nil && !failing && ctx.Err() == nil {
			slog.Warn(failure, "error", err)
		}
		failing = err != nil
		rest := poll
		if failing {
			rest *= pollsAfterFailure
		} else if more {
			continue
		}
		pace.Sleep(ctx, rest)
	}
}

func (m *Monitor) step(ctx context.Context, takeLease func()) (more bool, err error) {
	// The positions of a resource that this lacks were written by the horizon.
	before, _ := m.index.Snapshot(ctx)
	// The horizon comes next, so that the state has every fence that was made before it.
	// A batch from a clock that is ahead waits for one round only.
	began := time.Now()
	horizon := max(began.UnixNano(), m.newest)
	m.state, err = crossing.Load(ctx, m.store)
	if err != nil {
		return false, err
	}
	m.trimming.Do(func() { m.trim(ctx) })
	if len(m.state.Fences) > 0 {
		takeLease()
	}
	if err := m.followLease(ctx); err != nil {
		return false, err
	}
	if m.owner != nil {
		more, err = m.judgeRound(ctx, horizon, before.Version())
	}
	if err == nil && !more {
		m.judged.Store(began.UnixNano())
	}
	return more, err
}

// trim needs no lease, and its failure stops nothing else.
func (m *Monitor) trim(ctx context.Context) {
	err := m.state.Trim(ctx, m.store, time.Now())
	if err == nil && len(m.state.Fences) == 0 {
		err = m.state.DropCheckpoints(ctx, m.store)
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove old crossings", "error", err)
	}
}

// followLease makes it the owner of the shares that the lease gives it.
func (m *Monitor) followLease(ctx context.Context) (err error) {
	var held crossing.ShareSet
	for share := range crossing.Shares {
		if len(m.state.Fences) > 0 && m.lease.Holds(share) {
			held |= 1 << share
		}
	}
	switch {
	case held == 0:
		m.owner = nil
		m.index.TakeDeletions() // They are for the owners.
	case m.owner == nil || m.owner.set != held:
		m.owner, err = loadOwner(ctx, m.store, m.state, held, &m.Counts)
		if err != nil {
			return err
		}
		// An earlier owner may have acted on a waiting deletion, and have met the new resource since.
		m.owner.deletions, err = m.index.RestartDeletions(ctx, m.owner.moverIDs())
	}
	return err
}

func (m *Monitor) judgeRound(ctx context.Context, horizon int64, before idpage.Version) (more bool, err error) {
	r, err := readRound(ctx, m.store, m.owner.cursor, horizon)
	if err != nil {
		return false, err
	}
	m.newest = r.newest
	m.owner.cursor = r.start
	// An area that another server wrote before a position arrived counts for it.
	if len(r.batches) > 0 && m.store.Shared() {
		if err := m.index.Sync(ctx); err != nil {
			return false, err
		}
	}
	snapshot, _ := m.index.Snapshot(ctx)
	m.owner.deletions = append(m.owner.deletions, m.index.TakeDeletions()...)
	j := newJudge(snapshot, m.state.Fences)
	for _, batch := range r.batches {
		if err := m.owner.take(ctx, j, batch); err != nil {
			return false, err
		}
	}
	if err := m.owner.commit(ctx); err != nil {
		return false, err
	}
	if len(r.batches) > 0 {
		if err := m.owner.markJudged(ctx); err != nil {
			return false, err
		}
	}
	if r.more {
		m.judged.Store(r.batches[len(r.batches)-1].Written)
	} else {
		m.owner.forgetDeleted(before)
	}
	age := time.Since(m.owner.saved)
	busy := m.owner.forgot || m.owner.unsaved*moversPerPosition > m.owner.movers()
	if busy && age > m.timing.Upkeep || age > quietUpkeeps*m.timing.Upkeep {
		err = m.owner.save(ctx, m.state.Fences)
	}
	return r.more, err
}
