// Package refresh is the write side of lbs. It folds imports and live changes
// into a new generation of tiles, and publishes it in one step: until then,
// and if it is killed, no answer changes.
package refresh

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math"
	"time"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/history"
	"lbs/internal/people/derived"
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/collect"
	"lbs/refresh/internal/people/stages"
	"lbs/refresh/internal/run"
)

// Options configures a refresh. The zero value is an incremental one in this process.
type Options struct {
	// Full rebuilds every tile, and learns from the events again.
	Full bool
	// CatalogueOnly absorbs the live changes and does not learn from events,
	// which can take much longer. It does not count as the last refresh.
	CatalogueOnly bool
	// ScaleM is the distance over which a best score falls to 1/e, and
	// RatingMax the top of the rating scale. Zero keeps the store's, at first
	// 2,000 and 5. A new value makes the refresh a full one.
	ScaleM, RatingMax float64
	// Grace is how long a replaced generation stays readable. The default is
	// ten minutes on a shared store and one minute otherwise; negative is none.
	Grace time.Duration
	// Workers is how many tasks run at once in this process. The default is one for each core.
	Workers int
	// Executor, if set, runs the tasks instead.
	Executor Executor
	// Progress, if set, hears of each task that finishes in this process.
	Progress func(stage string, done, tasks int)
	// Watch, if set, hears of each stage as it begins, wherever its tasks run.
	// The function that it returns is called when the stage ends or fails.
	Watch func(Stage) (ended func())
	// Prepare, if set, is given the new generation just before it is published.
	// Its failure is only logged.
	Prepare func(ctx context.Context, generation uint32) error
}

// Run refreshes a store. If another refresh is building, it waits its turn.
func Run(ctx context.Context, s store.Store, options Options) (Report, error) {
	if err := options.check(); err != nil {
		return Report{}, err
	}
	if err := EnsureFormat(ctx, s, options); err != nil {
		return Report{}, err
	}
	defer collectGarbage(ctx, s, options)
	report, err := publish(ctx, s, options, nil)
	if err != nil || !report.regrouped || options.CatalogueOnly {
		return report, err
	}
	// Learning comes first, so it went by the places as they were.
	options.Full = false
	again, err := publish(ctx, s, options, nil)
	report.Generation, report.People = again.Generation, again.People
	return report, err
}

func (o *Options) check() error {
	for field, value := range map[string]float64{"scale_m": o.ScaleM, "rating_max": o.RatingMax} {
		if !(value >= 0 && value <= math.MaxInt32) {
			return resource.Invalid(field, "%v is outside 0 to %d", value, math.MaxInt32)
		}
	}
	return nil
}

// publish builds on the current generation, again if another gets in first or learning must do more than it began to.
func publish(ctx context.Context, s store.Store, options Options, staged *build.Import) (Report, error) {
	least := stages.Incremental
	for {
		r, err := run.Begin(ctx, s, run.Builds)
		if err != nil {
			return Report{}, err
		}
		report, err := attempt(ctx, s, options, r, staged, least)
		r.End(ctx)
		if outgrown, is := errors.AsType[stages.Outgrown](err); is {
			least = outgrown.Needs
		} else if !overtaken(ctx, s, r, err) {
			return report, err
		}
	}
}

// overtaken reports whether an attempt failed because its base was replaced.
func overtaken(ctx context.Context, s store.Store, r *run.Run, err error) bool {
	if !errors.Is(err, blob.ErrMissing) {
		return errors.Is(err, run.ErrOvertaken)
	}
	h, err := head.Load(ctx, s)
	return err == nil && h.Current.ID != r.Base.ID
}

func attempt(ctx context.Context, s store.Store, options Options, r *run.Run, staged *build.Import, least stages.Extent) (Report, error) {
	worker := NewWorker(s, r.ID)
	job, err := worker.newJob(ctx, s, options, r)
	if err != nil {
		return Report{}, err
	}
	job.Import = staged
	// An undo restores the constants too, unless they have changed again.
	if staged != nil && staged.Undoes != nil && job.Quality == staged.Undoes.QualityAfter {
		job.Quality = staged.Undoes.QualityBefore
	}

	report := Report{Generation: job.Base.ID, Resources: job.Base.ResourceCount()}
	for _, entry := range job.Entries {
		report.Changes += len(entry.Changes)
	}
	var people derived.Summary
	// An import learns nothing from events, so frequent ones must not put off
	// the refresh that does, or hide its failure. A store's first starts the clock.
	r.Partial = options.CatalogueOnly || staged != nil && r.Base.ID != 0
	if !options.CatalogueOnly {
		if people, err = worker.people.Build(ctx, &job, least); err != nil {
			return Report{}, err
		}
	}
	if people.Run == r.ID {
		report.People = &PeopleReport{
			Events: people.Events, Tags: people.Tags, People: people.People, Sessions: people.Sessions, Bots: people.Bots,
			SharedIDs: people.SharedIDs, Unplaced: people.Unplaced, Examples: people.Examples, Fitted: people.Fitted,
			Incremental: len(people.Earlier) > 0,
		}
	}
	next, built, err := worker.tiles.Build(ctx, job)
	if err != nil {
		return Report{}, err
	}
	report.include(&built)
	switch {
	case staged != nil && staged.DryRun:
		return report, nil
	case next == nil:
		return report, r.Confirm(ctx)
	}
	if err := next.Save(ctx, s); err != nil {
		return Report{}, err
	}
	if report.Import, err = recordImport(ctx, s, r, &job, &built); err != nil {
		return Report{}, err
	}
	if options.Prepare != nil {
		if err := options.Prepare(ctx, next.ID); err != nil {
			slog.Warn("cannot prepare the next generation", "error", err)
		}
	}
	report.Generation = next.ID
	report.Published = true
	report.regrouped = next.Joins.Regrouped == r.ID
	report.Resources = next.ResourceCount()
	if err := r.Publish(ctx, next.Absorbed); err != nil {
		return report, err
	}
	return report, worker.people.EraseLatecomers(ctx, people)
}

// newJob reads what a run starts from. If its base is replaced meanwhile the
// log may be cut short, but then the run cannot publish.
func (w *Worker) newJob(ctx context.Context, s store.Store, options Options, r *run.Run) (build.Job, error) {
	base, err := generation.Load(ctx, s, r.Base.ID)
	if err != nil {
		return build.Job{}, err
	}
	entries, err := changelog.Read(ctx, s, base.Absorbed)
	if err != nil {
		return build.Job{}, err
	}
	floor, err := history.Floor(ctx, s, base.Absorbed+uint64(len(entries)))
	if err != nil {
		return build.Job{}, err
	}
	job := build.Job{
		Run: r.ID, Base: base, Entries: entries, Floor: floor,
		People: base.People, Quality: base.Quality, Full: options.Full,
		Settings: r.Settings,
	}
	job.Execute = w.executor(options)
	job.Remote = options.Executor != nil
	job.Quality.Scale = cmp.Or(options.ScaleM, job.Quality.Scale)
	job.Quality.RatingMax = cmp.Or(options.RatingMax, job.Quality.RatingMax)
	return job, nil
}

// collectGarbage removes the rows of failed runs, and of generations whose grace
// has passed. It never fails its caller: the next call takes up what is left.
func collectGarbage(ctx context.Context, s store.Store, options Options) {
	grace := time.Minute
	if s.Shared() {
		grace = 10 * time.Minute
	}
	err := collect.Garbage(ctx, s, cmp.Or(options.Grace, grace))
	if err != nil && ctx.Err() == nil && !errors.Is(err, head.ErrNewerFormat) {
		slog.Warn("cannot collect old rows", "error", err)
	}
}
