package refreshcmd

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"lbs/cmd/lbs/internal/cells"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/cmd/lbs/internal/units"
	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/refresh"
)

// DelegateFlags say where the tasks of a refresh run.
type DelegateFlags struct {
	Delegate bool `help:"Leave the tasks to a scheduler, which reads each stage from standard output and runs lbs task. See deploy/spark."`
}

// CheckTarget refuses a store that a scheduler could not reach.
func (f *DelegateFlags) CheckTarget(on *target.Flags) error {
	if f.Delegate && (on.Server != "" || !strings.HasPrefix(on.Store, hbasestore.Scheme)) {
		return errors.New("--delegate needs an hbase:// store, which other processes can open, and no --server")
	}
	return nil
}

// StageOptions says where a refresh's tasks run, and has stages follow them.
func (f *DelegateFlags) StageOptions(stages *present.Stages) refresh.Options {
	options := refresh.Options{
		Progress: stages.Progress,
		Watch:    func(stage refresh.Stage) func() { return stages.Begin(stage.Name, stage.Tasks) },
	}
	if f.Delegate {
		options.Executor = delegate(os.Stdin, os.Stdout, stages.Progress)
	}
	return options
}

// delegate leaves the tasks to a scheduler. It writes each stage as a line of
// JSON, and waits for the line "done". Lines before that may count the finished tasks.
func delegate(replies io.Reader, stages io.Writer, progress func(stage string, done, tasks int)) refresh.Executor {
	lines := bufio.NewScanner(replies)
	await := func(stage refresh.Stage) error {
		for lines.Scan() {
			if lines.Text() == "done" {
				return nil
			}
			done, err := strconv.Atoi(lines.Text())
			if err != nil {
				break
			}
			progress(stage.Name, done, stage.Tasks)
		}
		return errors.New("the scheduler did not finish the tasks")
	}
	return func(ctx context.Context, stage refresh.Stage) error {
		err := json.NewEncoder(stages).Encode(map[string]any{"run": stage.Run, "stage": stage.Name, "tasks": stage.Tasks})
		if err != nil {
			return err
		}
		outcome := make(chan error, 1)
		go func() { outcome <- await(stage) }()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-outcome:
			return err
		}
	}
}

// Task is lbs task.
type Task struct {
	target.StoreFlags
	RunID     uint32       `name:"run" required:"" placeholder:"N" help:"The run, as lbs refresh --delegate names it."`
	Stage     string       `required:"" placeholder:"NAME" help:"The stage, likewise."`
	CellsFrom *units.Bytes `env:"-" placeholder:"SIZE" help:"If the rows for the tiles and people tables come to this much, print them for a bulk load instead of storing them."`
	Tasks     []int        `arg:"" name:"task" help:"The numbers of the tasks to do."`
}

// Run runs the command.
func (c *Task) Run(ctx context.Context) error {
	return c.WithStoreAsItIs(ctx, false, func(s store.Store) error {
		if c.CellsFrom == nil {
			return c.doTasks(ctx, s)
		}
		diverter := cells.Divert(s, os.Stdout, int64(*c.CellsFrom))
		if err := c.doTasks(ctx, diverter); err != nil {
			return err
		}
		return diverter.Finish(ctx)
	})
}

func (c *Task) doTasks(ctx context.Context, s store.Store) error {
	worker := refresh.NewWorker(s, c.RunID)
	for _, task := range c.Tasks {
		if err := worker.Do(ctx, c.Stage, task); err != nil {
			return fmt.Errorf("run %d, stage %s, task %d: %w", c.RunID, c.Stage, task, err)
		}
	}
	return nil
}
