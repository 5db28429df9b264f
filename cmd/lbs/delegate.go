package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/refresh"
)

type delegateFlags struct {
	Delegate bool `help:"Leave the tasks to a scheduler, which reads each stage from standard output and runs lbs task. See deploy/spark."`
}

func (f *delegateFlags) checkTarget(target *targetFlags) error {
	if f.Delegate && (target.Server != "" || !strings.HasPrefix(target.Store, hbasestore.Scheme)) {
		return errors.New("--delegate needs an hbase:// store, which other processes can open, and no --server")
	}
	return nil
}

// stageOptions says where a refresh's tasks run, and has stages follow them.
func (f *delegateFlags) stageOptions(stages *present.Stages) refresh.Options {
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

// delegatedDestination is a store whose import of resources leaves its tasks to a scheduler.
type delegatedDestination struct {
	destination
	store   store.Store
	options refresh.Options
}

func (d delegatedDestination) importResources(ctx context.Context, source refresh.Source, options *lbsv1.ImportOptions) (*lbsv1.RefreshResponse, error) {
	report, err := refresh.Import(ctx, d.store, source, convert.ImportOptions(options, d.options))
	return convert.ReportMessage(report), err
}
