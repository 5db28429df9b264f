// Package pebblestore is the embedded store: a directory that one process
// holds at a time.
//
// It adds three things to Pebble, for disks that go wrong:
//
//   - No file changes before the first write (database.go). So a store can be
//     read on a full disk, and reading a damaged one does it no more harm.
//   - Damage to the logs, which Pebble would take for the trace of a crash, is
//     found before Pebble sees them (inventory.go and inspect.go).
//   - A full disk, which Pebble would end the process for, fails writes until
//     there is room again (disk.go).
package pebblestore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"lbs/index/store"
)

// ErrLocked is wrapped by Open's error when another process holds the directory.
var ErrLocked = errors.New("another process has the store open")

type driver struct {
	db *database
	// borrow lends what reads use: the database, or a snapshot of it.
	borrow func(store.Table) (reader pebble.Reader, release func())
	// writable is false of a snapshot.
	writable bool
	close    func() error

	// swaps makes the read and the write of a Swap one step.
	swaps sync.Mutex
}

var _ store.Local = (*driver)(nil)

// Open opens the store in dir, creating it if need be, and lets only its owner
// read it. The result is a store.Local. A store whose files are not whole is
// left as it is, and the error wraps store.ErrDamaged.
func Open(dir string) (store.Store, error) {
	// Pebble would scatter its files among the user's, and delete any that are named like its own.
	files, _ := os.ReadDir(dir) // It reports an unreadable directory itself.
	// A new disk has a lost+found.
	files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return f.Name() == "lost+found" || strings.HasPrefix(f.Name(), ".") })
	isPebbles := func(f os.DirEntry) bool { return f.Name() == lockName || strings.HasPrefix(f.Name(), manifestPrefix) }
	if len(files) > 0 && !slices.ContainsFunc(files, isPebbles) {
		return nil, fmt.Errorf("%s holds other files and is not a store; name a new or empty directory", dir)
	}
	s, err := open(dir, privateFS{vfs.Default})
	makePrivate(dir) // even if it is damaged
	return s, err
}

// OpenInMemory returns an empty store that is lost on Close.
func OpenInMemory() (store.Store, error) { return open("", vfs.NewMem()) }

func open(dir string, fs vfs.FS) (store.Store, error) {
	db, err := openDatabase(dir, fs)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	ctx, stopSweeping := context.WithCancel(context.Background())
	var sweeper sync.WaitGroup
	d := &driver{
		db: db, writable: true,
		borrow: func(table store.Table) (pebble.Reader, func()) {
			if scratch := db.scratch.Load(); table == store.Scratch && scratch != nil {
				return scratch, func() {}
			}
			return db.borrow()
		},
		close: func() error {
			stopSweeping()
			sweeper.Wait()
			return db.close()
		},
	}
	sweeper.Go(func() { d.sweepHourly(ctx) })
	return d, nil
}

func (d *driver) Snapshot() store.Store {
	db, release := d.db.borrow()
	snapshot := db.NewSnapshot()
	return &driver{
		db:     d.db,
		borrow: func(store.Table) (pebble.Reader, func()) { return snapshot, func() {} },
		close: func() error {
			defer release()
			return snapshot.Close()
		},
	}
}

func (d *driver) Room() (store.Room, error) { return d.db.disk.room() }

func (d *driver) Location() string {
	path, err := filepath.Abs(d.db.dir)
	if d.db.dir == "" || err != nil {
		return d.db.dir
	}
	return path
}

func (d *driver) Shared() bool { return false }

func (d *driver) Close() error { return d.close() }
