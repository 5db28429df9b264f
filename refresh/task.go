package refresh

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"lbs/index/store"
	"lbs/internal/base/safely"
	"lbs/refresh/internal/build"
	"lbs/refresh/internal/people/stages"
)

// Stage is tasks, numbered from 0, that may run in any order, at once, and more than once.
type Stage struct {
	Run   uint32
	Name  string
	Tasks int
}

// Executor returns nil once a Worker on the same store has done each task of a stage.
type Executor func(context.Context, Stage) error

// Worker does tasks of one run, in any process. It is safe for concurrent use.
type Worker struct {
	run    uint32
	tiles  *build.Worker
	people *stages.Worker
}

// NewWorker returns a worker for a run.
func NewWorker(s store.Store, run uint32) *Worker {
	return &Worker{run: run, tiles: build.NewWorker(s, run), people: stages.NewWorker(s, run)}
}

// Do does one task.
func (w *Worker) Do(ctx context.Context, stage string, task int) error {
	if stages.Has(stage) {
		return w.people.Do(ctx, stage, task)
	}
	return w.tiles.Do(ctx, stage, task)
}

// executor returns what runs a stage: the options' executor, or a pool around w.
func (w *Worker) executor(options Options) func(ctx context.Context, stage string, tasks int) error {
	return func(ctx context.Context, stage string, tasks int) error {
		whole := Stage{Run: w.run, Name: stage, Tasks: tasks}
		if options.Watch != nil {
			ended := options.Watch(whole)
			defer ended()
		}
		if options.Executor != nil {
			return options.Executor(ctx, whole)
		}
		var (
			mu   sync.Mutex
			done int
		)
		workers := cmp.Or(options.Workers, runtime.GOMAXPROCS(0))
		return safely.InParallel(ctx, tasks, workers, func(ctx context.Context, task int) error {
			if err := w.Do(ctx, stage, task); err != nil || options.Progress == nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			options.Progress(stage, done, tasks)
			return nil
		})
	}
}
