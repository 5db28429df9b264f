package build

import (
	"context"
	"fmt"
	"sync"

	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/refresh/internal/scratch"
)

// Worker runs tasks of one run, any number at once. It reads what they share
// from the store, once.
type Worker struct {
	store store.Store
	run   uint32

	plan     lazy[*plan]
	base     lazy[*generation.Reader]
	draft    lazy[*draft]
	textPlan lazy[*textPlan]
}

// NewWorker returns a worker for a run.
func NewWorker(s store.Store, run uint32) *Worker { return &Worker{store: s, run: run} }

// Do runs one task and stores its output.
func (w *Worker) Do(ctx context.Context, stage string, task int) error {
	var (
		output any
		err    error
	)
	switch stage {
	case stageMerge:
		output, err = w.merge(ctx, task)
	case stageCompare:
		output, err = w.compare(ctx, task)
	case stageTile:
		output, err = w.tile(ctx, task)
	case stageCalendar:
		output, err = w.rebook(ctx, task)
	case stageList:
		output, err = w.list(ctx, task)
	case stageTerms:
		output, err = w.terms(ctx, task)
	case stagePostings:
		output, err = w.post(ctx, task)
	default:
		err = fmt.Errorf("there is no stage %q", stage)
	}
	if err != nil {
		return err
	}
	return scratch.Put(ctx, w.store, w.run, stage, task, output)
}

// inputs returns the plan, and a reader of the generation that it starts from.
func (w *Worker) inputs(ctx context.Context) (*plan, *generation.Reader, error) {
	p, err := w.plan.get(func() (*plan, error) { return scratch.Get[*plan](ctx, w.store, w.run, planName, 0) })
	if err != nil {
		return nil, nil, err
	}
	base, err := w.base.get(func() (*generation.Reader, error) {
		manifest, err := generation.Load(ctx, w.store, p.Base)
		if err != nil {
			return nil, err
		}
		if manifest, err = p.buildsOn(manifest); err != nil {
			return nil, err
		}
		return generation.NewReader(w.store, manifest, 0, 0), nil
	})
	return p, base, err
}

func checkTask(task, tasks int) error {
	if task < 0 || task >= tasks {
		return fmt.Errorf("there is no task %d: the stage has %d", task, tasks)
	}
	return nil
}

// lazy is a value that is loaded on first use, unless it is set before.
type lazy[T any] struct {
	mu    sync.Mutex
	value T
	known bool
}

func (l *lazy[T]) set(value T) { l.value, l.known = value, true }

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known {
		value, err := load()
		if err != nil {
			return value, err
		}
		l.set(value)
	}
	return l.value, nil
}
