package stages

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

// driver runs the stages of one run in order. It holds nothing that grows with the events.
type driver struct {
	*Worker
	*state
	job  *build.Job
	base *derived.Reader
	// before is the base's directory, and after the one being made.
	before, after *derived.Directory
	// retired sums the contributions that an incremental run took back.
	retired     output
	sharedNames []derived.SharedID
}

// Build learns from the journal, if there is anything new to learn, and gives
// the job the new people and popularity. It returns what the job now describes.
// It works to at least the given extent, and its error may be an Outgrown.
func (w *Worker) Build(ctx context.Context, job *build.Job, least Extent) (derived.Summary, error) {
	s, due, err := w.plan(ctx, job, least)
	if err != nil || !due {
		return s.Base, err
	}
	s.Shuffles = map[string]*scratch.Shuffle{}
	s.Exceptions.Shared = map[journal.Key]derived.Accounts{}
	d := &driver{Worker: w, state: s, job: job, base: derived.NewReader(w.store, s.Base)}
	steps := []func(context.Context) error{d.begin, d.readEntries, d.findComponents, d.findPlaces, d.writePeople, d.fit, d.learnRegions, d.finish}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return derived.Summary{}, err
		}
	}
	job.Popularity = &build.Popularity{Counts: *s.shuffle(popularityShuffle), Changes: s.incremental()}
	job.People, err = json.Marshal(s.Next)
	return s.Next, err
}

func (d *driver) begin(ctx context.Context) (err error) {
	d.after = new(derived.Directory)
	d.Next.Resources = d.job.Base.ResourceCount()
	if d.Extent < Refit {
		if d.before, err = d.base.Directory(ctx); err != nil {
			return err
		}
		d.Next.Changed = d.Base.Changed
	}
	return derived.Begin(ctx, d.store, d.run)
}

// runStage returns the sum of a stage's outputs, and passes each in order to those who ask.
func (d *driver) runStage(ctx context.Context, name string, tasks int, each ...func(task int, out *output)) (sum output, err error) {
	d.Tasks = tasks
	err = stage.Run(ctx, d.runner, d.job.Executor, name, tasks, &inputs{State: d.state}, func(task int, out *output) {
		for shuffle, written := range out.Shuffles {
			d.Shuffles[shuffle] = d.shuffle(shuffle)
			d.Shuffles[shuffle].Include(&written)
		}
		sum.add(out)
		for _, visit := range each {
			visit(task, out)
		}
	})
	if err == nil && sum.NeedsRebuild {
		err = Outgrown{Rebuild}
	}
	return sum, err
}

// runRound runs a stage that is split by id, unless the shuffle that it works on is empty.
func (d *driver) runRound(ctx context.Context, name string, round int, input string) (output, error) {
	if d.shuffle(input).Total() == 0 {
		return output{}, nil
	}
	d.Round = round
	return d.runStage(ctx, inRound(name, round), d.IDTasks)
}

// finish writes the rows that describe the rest.
func (d *driver) finish(ctx context.Context) error {
	names := map[journal.Key]derived.SharedID{}
	for _, name := range d.sharedNames {
		id := journal.KeyOf(name.ID.Kind, name.ID.Value)
		names[id] = derived.SharedID{ID: name.ID, Accounts: d.Exceptions.Shared[id].Most()}
	}
	shared := slices.SortedFunc(maps.Values(names), func(a, b derived.SharedID) int {
		return cmp.Or(cmp.Compare(b.Accounts, a.Accounts), cmp.Compare(a.ID.String(), b.ID.String()))
	})
	d.Next.SharedIDs = len(d.Exceptions.Shared)
	d.after.Regions = d.Regions
	d.after.CategoryStats = d.CategoryStats
	rows := derived.NewWriter(d.store, d.run)
	return cmp.Or(rows.SharedIDs(ctx, shared), rows.Exceptions(ctx, &d.Exceptions), rows.Directory(ctx, d.after), rows.Flush(ctx))
}

// EraseLatecomers removes from newly published people those erased while they were being built.
func (w *Worker) EraseLatecomers(ctx context.Context, published derived.Summary) error {
	if published.Run != w.run {
		return nil
	}
	erasures, err := w.journal.Erasures(ctx)
	for name, ids := range erasures {
		if err == nil && !slices.Contains(published.Erasures, name) {
			err = derived.NewReader(w.store, published).Erase(ctx, ids)
		}
	}
	return err
}
