package refresh

import (
	"context"
	"fmt"
	"log/slog"

	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/people/derived"
	"lbs/refresh/internal/people/stages"
	"lbs/refresh/internal/run"
)

// Upgrade brings a store to the current format, after which earlier releases
// refuse it. If the format is current, it does nothing.
//
// It rebuilds the catalogue from the old records, and then learns from all the
// events again. The format changes only as the result is published. Until then,
// and if it is killed, servers of the earlier release can go on using the store.
// The writes that they take meanwhile stay in the change log.
func Upgrade(ctx context.Context, s store.Store, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	h, err := head.Load(ctx, s)
	if err != nil || h.Format == head.Format {
		return Report{Generation: h.Current.ID}, err
	}
	defer collectGarbage(ctx, s, options)
	rebuilding, err := run.Begin(ctx, s, run.Builds)
	if err != nil {
		return Report{}, err
	}
	defer rebuilding.End(ctx)
	if rebuilding.Format == head.Format { // Another upgrade had its turn first.
		return Report{Generation: rebuilding.Base.ID}, nil
	}
	catalogue, err := rebuildCatalogue(ctx, s, options, rebuilding)
	if err != nil {
		return Report{}, err
	}
	// Learning searches the catalogue, so it needs a second run, on the first one's generation.
	learning, err := rebuilding.Continue(ctx, catalogue.Absorbed)
	if err != nil {
		return Report{}, err
	}
	defer learning.End(ctx)
	next, people, err := relearn(ctx, s, options, learning)
	if err != nil {
		return Report{}, err
	}
	last := learning
	if next == nil {
		last, next = rebuilding, catalogue
	}
	if err := last.Publish(ctx, next.Absorbed); err != nil {
		return Report{}, err
	}
	report := Report{Generation: next.ID, Published: true, Resources: next.ResourceCount()}
	return report, NewWorker(s, last.ID).people.EraseLatecomers(ctx, people)
}

// rebuildCatalogue saves a generation in the current format, which still names the old people.
func rebuildCatalogue(ctx context.Context, s store.Store, options Options, r *run.Run) (*generation.Manifest, error) {
	worker := NewWorker(s, r.ID)
	job, err := worker.newJob(ctx, s, options, r)
	if err != nil {
		return nil, err
	}
	job.Upgrade = true
	next, _, err := worker.tiles.Build(ctx, job)
	if err != nil {
		return nil, err
	}
	return next, next.Save(ctx, s)
}

// relearn saves a generation with new people and their popularity. It returns nil if nothing would change.
func relearn(ctx context.Context, s store.Store, options Options, r *run.Run) (*generation.Manifest, derived.Summary, error) {
	worker := NewWorker(s, r.ID)
	job, err := worker.newJob(ctx, s, options, r)
	if err != nil {
		return nil, derived.Summary{}, err
	}
	people, err := worker.people.Build(ctx, &job, stages.Refit)
	if err != nil {
		return nil, people, err
	}
	next, _, err := worker.tiles.Build(ctx, job)
	if err != nil || next == nil {
		return nil, people, err
	}
	return next, people, next.Save(ctx, s)
}

// EnsureFormat upgrades an embedded store if need be, as Run and Import do by
// themselves. Earlier servers may be using a shared one, so for that it returns
// index.ErrNeedsUpgrade.
func EnsureFormat(ctx context.Context, s store.Store, options Options) error {
	if s.Shared() {
		h, err := head.Load(ctx, s)
		if err != nil {
			return err
		}
		return head.Require(h.Format, "this lbs")
	}
	report, err := Upgrade(ctx, s, Options{Grace: options.Grace, Workers: options.Workers, Progress: options.Progress})
	if err != nil {
		return fmt.Errorf("upgrade the store: %w", err)
	}
	if report.Published {
		slog.Info("upgraded the store", "format", head.Format, "resources", report.Resources)
	}
	return nil
}
