// Package erasurelog keeps a store's erasures where a restore does not replace
// them, so that the restore can apply those made after its backup.
//
// A store and all its copies have one lineage, a random name in the head. The
// log of a lineage lies beside the store: in a file next to its directory, or in
// a table that every store of an HBase cluster shares. It holds the journal's
// tombstones, which are hashes of ids with a time each.
package erasurelog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"

	"lbs/index/store"
	"lbs/internal/layout/head"
	"lbs/internal/people/journal"
)

// Log is the erasures of one lineage, in one place.
type Log interface {
	// Read fails with fs.ErrNotExist if there is no log, which is not the same as an empty one.
	Read(ctx context.Context) (journal.Tombstones, error)
	// add creates the log if need be.
	add(ctx context.Context, erased journal.Tombstones) error
}

// Beside returns the log that lies beside a store.
func Beside(s store.Store, lineage string) Log {
	if s.Shared() {
		return table{s, lineage}
	}
	return BesideDirectory(s.Location(), lineage)
}

// BesideDirectory is Beside for an embedded store, which need not exist any more.
func BesideDirectory(dir, lineage string) Log {
	if dir == "" {
		return File("") // A store in memory has none.
	}
	return File(filepath.Join(filepath.Dir(dir), "lbs-erasures-"+filepath.Base(lineage)))
}

// Update gives the log beside a store the erasures that it lacks.
func Update(ctx context.Context, s store.Store) error {
	h, err := head.Load(ctx, s)
	if err != nil || h.Lineage == "" || s.Location() == "" {
		return err
	}
	erased, err := journal.New(s).Tombstones(ctx)
	if err != nil {
		return err
	}
	log := Beside(s, h.Lineage)
	logged, err := log.Read(ctx)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return fmt.Errorf("the log of erasures: %w", err)
	}
	missing := erased.Beyond(logged)
	if len(missing) == 0 && !isNew {
		return nil
	}
	err = log.add(ctx, missing)
	if isNew && isUnwritable(err) {
		// A missing log misleads nobody, as one that fell behind would: a restore stops and asks.
		slog.Warn("cannot keep a log of erasures beside the store; a restore will need the store itself", "error", err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("the log of erasures: %w", err)
	}
	return nil
}
