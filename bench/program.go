package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"lbs/bench/internal/system"
)

// compareProgram holds the peers' drivers. It reads CompareOptions from standard
// input, where no other user can see their secrets, and writes an outcome. Both are JSON.
const compareProgram = "lbs-compare"

type outcome struct {
	Report *Report
	Error  string
}

// RunCompareProgram has lbs-compare, from this program's folder, make a comparison.
// If it returns an error and a report, the report holds the steps that finished.
func RunCompareProgram(ctx context.Context, o CompareOptions) (*Report, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	options, err := json.Marshal(o)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), compareProgram))
	command.Stdin = bytes.NewReader(options)
	command.Stderr = os.Stderr
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	output, err := command.Output()
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s is missing: it comes in the release, and go install ./cmd/... builds it beside lbs", command.Path)
	}
	var result outcome
	if unreadable := json.Unmarshal(output, &result); unreadable != nil {
		return nil, fmt.Errorf("%s: %w", compareProgram, errors.Join(err, unreadable))
	}
	if result.Error != "" {
		err = errors.New(result.Error)
	}
	return result.Report, err
}

// ServeCompare is the other end of RunCompareProgram.
func ServeCompare(ctx context.Context, in io.Reader, out io.Writer, drivers map[string]system.Opener) error {
	var o CompareOptions
	if err := json.NewDecoder(in).Decode(&o); err != nil {
		return err
	}
	report, err := compare(ctx, o, drivers)
	result := outcome{Report: report}
	if err != nil {
		result.Error = err.Error()
	}
	return json.NewEncoder(out).Encode(result)
}
