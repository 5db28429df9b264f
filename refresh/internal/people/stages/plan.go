package stages

import (
	"context"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/build"
)

// Extent is how much a run learns again.
type Extent int

// The extents, least first.
const (
	// Incremental works on the people and the regions that the news touch.
	Incremental Extent = iota
	// Rebuild works on all of them, and keeps the model.
	Rebuild
	// Refit also fits the model.
	Refit
)

// Outgrown is the error of a run that found, part way, that it needs a greater extent. Another must start afresh.
type Outgrown struct{ Needs Extent }

func (Outgrown) Error() string { return "too much has changed for an incremental refresh" }

// Limits size the tasks, and say when a refresh stops being incremental.
type Limits struct {
	// TaskEntries is how many entries a task takes, JoinEdges how many edges may be
	// joined in memory, and RegionChoices how many choices at its own places make a region.
	TaskEntries, JoinEdges, RegionChoices int
	// A store of fewer entries than Small is always refitted, which takes it about a second.
	Small int
	// Layers is the most that readers must look through.
	Layers int
	// As shares of all entries: so many new or erased ones make a refit, and so many in the upper layers a rebuild.
	Changed, Reworked float64
}

// DefaultLimits keep a task within some hundreds of megabytes. Tests lower them, to reach every path with little data.
var DefaultLimits = Limits{TaskEntries: 400_000, JoinEdges: 2_000_000, RegionChoices: 500_000, Small: 10_000, Layers: 32, Changed: 0.1, Reworked: 1}

// taskCount is a power of two, so that tasks share buckets and pages evenly.
func (l *Limits) taskCount(entries, most int) int {
	// A task costs about as much as this many entries.
	const entriesForTwo = 2000
	if entries < min(entriesForTwo, l.TaskEntries) {
		return 1
	}
	return min(most, max(2, 1<<bits.Len(uint(entries/l.TaskEntries))))
}

// plan costs two small reads when nothing is due.
func (w *Worker) plan(ctx context.Context, job *build.Job, least Extent) (s *state, due bool, err error) {
	s = &state{Limits: DefaultLimits, Quality: job.Quality, Private: job.Settings.PrivateAttributes, Generation: job.Base.ID}
	if s.Base, err = derived.ParseSummary(job.Base.People); err != nil || job.Import != nil {
		// An import's resources are not yet where these stages look.
		return s, false, err
	}
	version, err := w.journal.Version(ctx)
	if err != nil || version == 0 {
		return s, false, err
	}
	if err := w.readSettings(ctx, s, job.Base.Joins.Regrouped); err != nil {
		return s, false, err
	}
	if version == s.Base.Version && !s.needsRefit(job) {
		return s, false, nil
	}
	if err := w.journal.ForgetSilentWriters(ctx); err != nil {
		return s, false, err
	}
	if err := w.journal.ForgetErasures(ctx, s.Base.Erasures); err != nil {
		return s, false, err
	}
	// The version comes before all else that is read, so whatever this run misses is new to the next.
	if s.Next.Version, err = w.journal.Version(ctx); err != nil {
		return s, false, err
	}
	if err := w.readSettings(ctx, s, job.Base.Joins.Regrouped); err != nil {
		return s, false, err
	}
	if s.Exceptions.Cuts, err = w.journal.Cuts(ctx); err != nil {
		return s, false, err
	}
	erasures, err := w.journal.Erasures(ctx)
	if err != nil {
		return s, false, err
	}
	s.Next.Erasures = slices.Sorted(maps.Keys(erasures))
	for _, name := range s.Next.Erasures {
		s.Recheck = append(s.Recheck, erasures[name]...)
	}
	s.Extent = max(least, s.extent(job))
	return s, true, nil
}

func (w *Worker) readSettings(ctx context.Context, s *state, regrouped uint32) (err error) {
	if s.Settings, err = w.journal.Settings(ctx); err != nil {
		return err
	}
	s.Pass = journal.Pass{Run: w.run, Served: s.Base.Run}
	if s.Settings.Retention > 0 {
		// By whole days, so that expiry alone causes one refresh a day.
		s.Pass.Expiry = time.Now().Add(-s.Settings.Retention).Truncate(24 * time.Hour).UnixMicro()
	}
	s.Next.Run = w.run
	s.Next.Format = head.Format
	s.Next.DistanceWeight = new(s.Settings.DistanceWeight)
	rules := s.Settings
	// No row depends on these two.
	rules.DistanceWeight = 0
	rules.Retention = 0
	s.Next.Rules = xxhash.Sum64String(fmt.Sprint(rules, s.Quality, s.Private)) + uint64(regrouped)
	return nil
}

// needsRefit reports whether the base is out of date as a whole, with or without news.
func (s *state) needsRefit(job *build.Job) bool {
	expired := !s.Base.Oldest.IsZero() && s.Base.Oldest.UnixMicro() < s.Pass.Expiry
	return job.Full || expired || s.Base.Outdated() || s.Base.Rules != s.Next.Rules || mayPlaceMore(&s.Base, job.Base)
}

// mayPlaceMore reports whether events came before their resources, and the catalogue has grown since.
func mayPlaceMore(people *derived.Summary, base *generation.Manifest) bool {
	return people.Unplaced > 0 && base.ResourceCount() > people.Resources+people.Resources/100
}

func (s *state) extent(job *build.Job) Extent {
	switch {
	case s.needsRefit(job) || s.Base.Entries() < s.Limits.Small:
		return Refit
	case len(s.Base.Layers()) >= s.Limits.Layers:
		return Rebuild
	}
	return Incremental
}

// outgrown returns an error if what has changed, and what is to be worked on again, are too much for an incremental run.
func (s *state) outgrown() error {
	entries := float64(s.Base.Entries())
	switch {
	case float64(s.Next.Changed) > s.Limits.Changed*entries:
		return Outgrown{Refit}
	case float64(s.Next.Reworked) > s.Limits.Reworked*entries:
		return Outgrown{Rebuild}
	}
	return nil
}
