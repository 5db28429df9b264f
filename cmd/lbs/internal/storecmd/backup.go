package storecmd

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/store"
	"lbs/refresh"
)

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
