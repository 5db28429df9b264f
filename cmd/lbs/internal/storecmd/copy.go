package storecmd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/store"
	"lbs/refresh"
)

// Copy is lbs copy.
type Copy struct {
	From     string `arg:"" help:"The store to read: a directory or an hbase:// URL."`
	To       string `arg:"" help:"The store to fill, which must be new or empty."`
	Restart  bool   `help:"Erase what an earlier copy left unfinished there, and begin again."`
	Erasures string `placeholder:"STORE|FILE|none" help:"Who was erased after the source was made, if lbs cannot find that out: the original store, its lbs-erasures file, or none."`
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
	return copyInto(ctx, c.To, func(to store.Store, options refresh.CopyOptions) (int, error) {
		options.Restart, options.Erasures = c.Restart, c.Erasures
		return refresh.Copy(ctx, from, to, options)
	})
}

// copyInto opens the store at a location for fill, and shows its progress.
func copyInto(ctx context.Context, location string, fill func(store.Store, refresh.CopyOptions) (rows int, err error)) error {
	to, err := target.Open(ctx, location, true)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	bar := present.NewBar("copy", -1, true)
	rows, err := fill(to, refresh.CopyOptions{Progress: func(bytes int) { bar.Add(int64(bytes)) }})
	bar.Finish()
	if err := errors.Join(err, to.Close()); err != nil {
		return err
	}
	_, err = fmt.Printf("copied %d rows to %s\n", rows, location)
	return err
}

// Backup is lbs backup.
type Backup struct {
	target.Flags
	Dir string `arg:"" help:"A new or empty directory, on the machine where this command runs."`
}

// Run runs the command.
func (c *Backup) Run(ctx context.Context) error {
	if strings.Contains(c.Dir, "://") {
		return errors.New("a backup goes into a directory; lbs copy fills any kind of store")
	}
	save := func(dump func(visit func(refresh.Batch) error) error) error {
		return copyInto(ctx, c.Dir, func(to store.Store, options refresh.CopyOptions) (int, error) {
			// One process holds a directory at a time, so an unfinished backup there is a dead one.
			options.Restart = true
			return refresh.Restore(ctx, to, dump, options)
		})
	}
	if c.Server != "" {
		return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
			return save(func(visit func(refresh.Batch) error) error { return client.Dump(ctx, conn, visit) })
		})
	}
	if filepath.Clean(c.Store) == filepath.Clean(c.Dir) {
		return errSameStore
	}
	return c.WithStoreAsItIs(ctx, false, func(s store.Store) error {
		return save(func(visit func(refresh.Batch) error) error { return refresh.Dump(ctx, s, visit) })
	})
}
