package refreshcmd

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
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
