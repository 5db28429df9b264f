package build

import (
	"context"
	"fmt"

	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/refresh/internal/places"
	"lbs/refresh/internal/scratch"
	"lbs/refresh/internal/stage"
)

// Worker runs tasks of one run, any number at once.
type Worker struct {
	store  store.Store
	run    uint32
	runner *stage.Runner
	base   stage.Lazy[*generation.Reader]
}

// NewWorker returns a worker for a run.
func NewWorker(s store.Store, run uint32) *Worker {
	return &Worker{store: s, run: run, runner: stage.NewRunner(s, run)}
}

// input is what the tasks of a stage are given. Each stage sets the fields that it needs.
type input struct {
	Plan *plan
	// Items are what an earlier stage has sent to this one's tasks.
	Items *scratch.Shuffle
	// Rejoins are more edits for the tile stage, from the match stage.
	Rejoins scratch.Shuffle
	Joining *places.Rules
	Text    *textPlan
	// Draft is the encoded manifest from which a remote worker makes draft.
	Draft []byte
	draft stage.Lazy[*draft]
}

// Do runs one task and stores its output.
func (w *Worker) Do(ctx context.Context, name string, task int) error {
	switch name {
	case stageMerge:
		return doOnBase(ctx, w, name, task, w.merge)
	case stageCompare:
		return doOnBase(ctx, w, name, task, w.compare)
	case stageMatch:
		return doOnBase(ctx, w, name, task, w.match)
	case stageTile:
		return doOnBase(ctx, w, name, task, w.tile)
	case stageCalendar:
		return doOnBase(ctx, w, name, task, w.rebook)
	case stageArea:
		return doOnBase(ctx, w, name, task, w.editAreas)
	case stageCover:
		return doOnBase(ctx, w, name, task, w.editCovers)
	case stageList:
		return stage.Do(ctx, w.runner, name, task, w.list)
	case stageTerms:
		return doOnBase(ctx, w, name, task, w.terms)
	case stagePostings:
		return doOnBase(ctx, w, name, task, w.post)
	}
	return fmt.Errorf("there is no stage %q", name)
}

// doOnBase does a task whose work reads the base generation.
func doOnBase[Output any](ctx context.Context, w *Worker, name string, task int, work func(context.Context, *input, *generation.Reader, int) (Output, error)) error {
	return stage.Do(ctx, w.runner, name, task, func(ctx context.Context, in *input, task int) (output Output, err error) {
		base, err := w.loadBase(ctx, in.Plan)
		if err != nil {
			return output, err
		}
		return work(ctx, in, base, task)
	})
}

// loadBase returns a reader of the generation that a plan starts from.
func (w *Worker) loadBase(ctx context.Context, p *plan) (*generation.Reader, error) {
	return w.base.Get(func() (*generation.Reader, error) {
		manifest, err := generation.Load(ctx, w.store, p.Base)
		if err != nil {
			return nil, err
		}
		if manifest, err = p.buildsOn(manifest); err != nil {
			return nil, err
		}
		return generation.NewReader(w.store, manifest, 0, 0), nil
	})
}
