package refreshcmd

import (
	"context"
	"fmt"
	"os"

	"lbs/cmd/lbs/internal/cells"
	"lbs/cmd/lbs/internal/target"
	"lbs/cmd/lbs/internal/units"
	"lbs/index/store"
	"lbs/refresh"
)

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
