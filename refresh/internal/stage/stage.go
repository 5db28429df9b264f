// Package stage runs the stages of a refresh, those of the catalogue and those of people alike.
//
// A stage is numbered tasks with one input. They may run in any order, at once,
// more than once, and in other processes, so they and the driver meet only in the store:
//
//  1. The driver calls Run, which leaves the input for the tasks and has an Executor start them.
//  2. Whoever is given a task calls Do, which takes the input and stores the task's output.
//  3. When all are done, Run hands each output to the driver.
package stage

import (
	"context"
	"fmt"
	"sync"

	"lbs/index/store"
	"lbs/refresh/internal/scratch"
)

// Executor gets tasks done.
type Executor struct {
	// Execute returns nil once Do has been called for every task of a stage.
	Execute func(ctx context.Context, stage string, tasks int) error
	// Remote is true if that may be with other Runners than the driver's.
	Remote bool
}

// Runner is one process's part in a run. It is safe for concurrent use.
type Runner struct {
	store store.Store
	run   uint32

	mu sync.Mutex
	// current is the *assignment of the stage with that name, which all its tasks share.
	name    string
	current any
}

type assignment[Input any] struct {
	Tasks int
	Input *Input
}

// NewRunner returns the runner of a run.
func NewRunner(s store.Store, run uint32) *Runner { return &Runner{store: s, run: run} }

// Run runs a stage, and passes each task's output, in order, to gather. A run may use a name only once.
// Tasks must not change the input's exported fields, which are all that a remote one gets.
func Run[Input, Output any](ctx context.Context, r *Runner, e Executor, name string, tasks int, input *Input, gather func(task int, output *Output)) error {
	if tasks == 0 {
		return nil
	}
	given := &assignment[Input]{tasks, input}
	if e.Remote {
		if err := scratch.Put(ctx, r.store, r.run, name+" input", 0, given); err != nil {
			return err
		}
	}
	r.setCurrent(name, given)
	defer r.setCurrent("", nil)
	if err := e.Execute(ctx, name, tasks); err != nil {
		return fmt.Errorf("%s stage: %w", name, err)
	}
	for task := range tasks {
		output, err := scratch.Get[Output](ctx, r.store, r.run, name+" output", task)
		if err != nil {
			return err
		}
		gather(task, &output)
	}
	return nil
}

func (r *Runner) setCurrent(name string, current any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.name = name
	r.current = current
}

// Do does one task of a stage by calling work, and stores its output.
func Do[Input, Output any](ctx context.Context, r *Runner, name string, task int, work func(context.Context, *Input, int) (Output, error)) error {
	given, err := assignmentOf[Input](ctx, r, name)
	if err != nil {
		return err
	}
	if task < 0 || task >= given.Tasks {
		return fmt.Errorf("there is no task %d: the stage has %d", task, given.Tasks)
	}
	output, err := work(ctx, given.Input, task)
	if err != nil {
		return err
	}
	return scratch.Put(ctx, r.store, r.run, name+" output", task, output)
}

func assignmentOf[Input any](ctx context.Context, r *Runner, name string) (*assignment[Input], error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.name != name {
		given, err := scratch.Get[*assignment[Input]](ctx, r.store, r.run, name+" input", 0)
		if err != nil {
			return nil, err
		}
		r.name = name
		r.current = given
	}
	return r.current.(*assignment[Input]), nil
}

// Lazy is a value that the first task to need it loads for all, unless the driver has set it.
type Lazy[T any] struct {
	mu    sync.Mutex
	value T
	known bool
}

// Set gives the value, before any task runs.
func (l *Lazy[T]) Set(value T) {
	l.value = value
	l.known = true
}

// Get returns the value. If load fails, the next call tries again.
func (l *Lazy[T]) Get(load func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known {
		value, err := load()
		if err != nil {
			return value, err
		}
		l.Set(value)
	}
	return l.value, nil
}
