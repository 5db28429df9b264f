package storecmd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/refresh"
)

// Copy is lbs copy.
type Copy struct {
	From    string `arg:"" help:"The store to read: a directory or an hbase:// URL."`
	To      string `arg:"" help:"The store to fill, which must be new or empty."`
	Restart bool   `help:"Erase what an earlier copy left unfinished there, and begin again."`
}

var errSameStore = errors.New("the source and the destination are the same store")

// Run runs the command.
func (c *Copy) Run(ctx context.Context) (err error) {
	if filepath.Clean(c.From) == filepath.Clean(c.To) {
		return errSameStore
	}
	from, err := target.Open(ctx, c.From, false)
	if err != nil {
		return fmt.Errorf("the source: %w", err)
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	return copyInto(ctx, c.To, c.Restart, func(visit func(refresh.Batch) error) error { return refresh.Dump(ctx, from, visit) })
}

// copyInto fills the store at a location from a dump.
func copyInto(ctx context.Context, location string, restart bool, dump func(visit func(refresh.Batch) error) error) error {
	to, err := target.Open(ctx, location, true)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	bar := present.NewBar("copy", -1, true)
	rows, err := refresh.Restore(ctx, to, dump, refresh.CopyOptions{Restart: restart, Progress: func(bytes int) { bar.Add(int64(bytes)) }})
	bar.Finish()
	if err := errors.Join(err, to.Close()); err != nil {
		return err
	}
	_, err = fmt.Printf("copied %d rows to %s\n", rows, location)
	return err
}
