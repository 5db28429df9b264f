package refresh

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"lbs/index"
	"lbs/index/store"
	"lbs/internal/base/pace"
	"lbs/refresh/internal/run"
)

// Schedule says what Maintain does. The zero value refreshes only when changes pile up.
type Schedule struct {
	// Every is the longest time between refreshes. Only these learn from events.
	Every time.Duration
	// KeepExpired is how long an expired resource stays in the catalogue. Zero is for ever.
	KeepExpired time.Duration
	// Options apply to each refresh.
	Options Options
	// Rest, if set, says how many times as long as it works a refresh, a collection
	// or an embedded store's compaction should now rest, to leave the processor to queries.
	Rest func() float64
}

const (
	// backlogTrigger is the share of the backlog limit that starts a refresh,
	// leaving the rest for the writes that arrive during it.
	backlogTrigger  = 0.25
	refresherTick   = 200 * time.Millisecond
	refreshRetryGap = 10 * time.Second

	// collectEvery is how long garbage may outlast its grace when no refresh follows.
	collectEvery = 30 * time.Second

	// Each pass for expired resources reads the whole catalogue, so they are few.
	firstExpiryPass = 5 * time.Minute
	expiryPassEvery = 6 * time.Hour
)

// Maintain keeps the store of an index refreshed, as a server does, until ctx
// ends. A program that takes live writes needs it, or some other process that
// refreshes. What fails is logged and tried again.
func Maintain(ctx context.Context, s store.Store, ix *index.Index, schedule Schedule) {
	if schedule.Options.Prepare == nil {
		schedule.Options.Prepare = ix.Prepare
	}
	if err := PutIntoService(ctx, s); err != nil && ctx.Err() == nil {
		slog.Error("the store is a copy that may hold erased people", "error", err)
	}
	if local, isLocal := s.(store.Local); isLocal && schedule.Rest != nil {
		local.Pace(schedule.Rest)
	}
	m := maintainer{Schedule: schedule, store: s, index: ix, started: time.Now()}
	var jobs sync.WaitGroup
	jobs.Go(func() { repeat(ctx, refresherTick, m.refreshIfDue) })
	jobs.Go(func() { repeat(ctx, 0, m.collect) })
	if schedule.KeepExpired > 0 {
		jobs.Go(func() { repeat(ctx, firstExpiryPass, m.removeExpired) })
	}
	jobs.Wait()
}

// repeat runs a job after a wait, and then after each wait that it returns.
func repeat(ctx context.Context, wait time.Duration, job func(context.Context) time.Duration) {
	for pace.Sleep(ctx, wait) {
		wait = job(ctx)
	}
}

type maintainer struct {
	Schedule
	store   store.Store
	index   *index.Index
	started time.Time
}

// refreshIfDue refreshes when no process has for too long, or changes pile up.
func (m *maintainer) refreshIfDue(ctx context.Context) (wait time.Duration) {
	status := m.index.Status()
	due := m.Every > 0 && min(time.Since(m.started), time.Since(status.Refreshed)) >= m.Every
	if status.Stale || !due && status.Backlog < backlogTrigger {
		return refresherTick
	}
	options := m.Options
	// Writers must not wait for the personal model.
	options.CatalogueOnly = !due
	began := time.Now()
	report, err := m.refresh(ctx, options)
	if err != nil && ctx.Err() == nil {
		slog.Error("refresh failed", "error", err)
		return refreshRetryGap
	}
	if report.Published {
		slog.Info("refreshed", "generation", report.Generation, "changes", report.Changes, "took", time.Since(began))
	}
	return refresherTick
}

// refresh returns once the index answers from the result.
func (m *maintainer) refresh(ctx context.Context, options Options) (Report, error) {
	report, err := Run(m.paced(ctx), m.store, options)
	if err != nil {
		return report, err
	}
	return report, m.index.Sync(ctx)
}

func (m *maintainer) paced(ctx context.Context) context.Context {
	if m.Rest == nil {
		return ctx
	}
	return pace.With(ctx, m.Rest)
}

func (m *maintainer) collect(ctx context.Context) (wait time.Duration) {
	if !m.index.Status().Stale {
		collectGarbage(m.paced(ctx), m.store, m.Options)
	}
	return collectEvery
}

func (m *maintainer) removeExpired(ctx context.Context) (wait time.Duration) {
	removed, err := m.index.RemoveExpired(ctx, time.Now().Add(-m.KeepExpired))
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot remove expired resources", "error", err)
		return firstExpiryPass
	}
	if removed > 0 {
		slog.Info("removed expired resources", "count", removed)
	}
	return expiryPassEvery
}

// Hold keeps the current generation, and every later one, from being collected
// until release is called. Take it before the snapshot of a pass that may
// outlast the grace, such as an export. Refreshes go on meanwhile.
func Hold(ctx context.Context, s store.Store) (release func(), err error) {
	r, err := run.Begin(ctx, s, run.Reads)
	if err != nil {
		return nil, err
	}
	return func() { r.End(ctx) }, nil
}
