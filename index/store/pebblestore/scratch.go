package pebblestore

import (
	"context"
	"errors"
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"lbs/index/store"
)

// scratchName is the folder of a second Pebble, which holds the scratch table.
// No run outlives the process that holds the store, so nothing there is logged
// or synced, and the folder goes on closing. In the first Pebble an import's
// scratch, which is larger than its result, would lie dead among the tiles.
const scratchName = "SCRATCH.pebble"

func (d *database) scratchDir() string { return d.disk.PathJoin(d.dir, scratchName) }

// openScratch follows openWriter.
func (d *database) openScratch() error {
	d.opening.Lock()
	defer d.opening.Unlock()
	if d.scratch.Load() != nil {
		return nil
	}
	options := d.options(unsyncedFS{d.disk})
	options.DisableWAL = true
	options.CacheSize = 8 << 20
	options.MemTableStopWritesThreshold = 2
	// Each value is read once and soon deleted, so it is neither compressed nor ever moved.
	options.Levels[0].Compression = func() *sstable.CompressionProfile { return sstable.NoCompression }
	options.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		return pebble.ValueSeparationPolicy{Enabled: true, MinimumSize: separatedBytes, MaxBlobReferenceDepth: math.MaxInt32, TargetGarbageRatio: 1}
	}
	if err := dropOldScratch(d.writer.Load()); err != nil {
		return err
	}
	db, err := pebble.Open(d.scratchDir(), options)
	if err != nil {
		return err
	}
	d.scratch.Store(db)
	return nil
}

// dropOldScratch removes what a run of an earlier release left in the first Pebble.
func dropOldScratch(db *pebble.DB) error {
	lower, upper := rowBounds(store.Scratch, store.Range{})
	occupied, err := isOccupied(db, lower, upper)
	if err != nil || !occupied {
		return err
	}
	return db.DeleteRange(lower, upper, pebble.Sync)
}

// freeEmptyScratch removes the files of a scratch table that has no rows left. They may
// hold people's data, and Pebble would keep them until a larger run pushed them out.
func (d *database) freeEmptyScratch(ctx context.Context) error {
	db := d.scratch.Load()
	lower, upper := rowBounds(store.Scratch, store.Range{})
	occupied, err := isOccupied(db, lower, upper)
	if err != nil || occupied {
		return err
	}
	return d.write(func() error { return db.Compact(ctx, lower, upper, false) })
}

func (d *database) closeScratch() error {
	if db := d.scratch.Load(); db != nil {
		return errors.Join(db.Close(), d.disk.RemoveAll(d.scratchDir()))
	}
	return nil
}

func durability(table store.Table) *pebble.WriteOptions {
	return &pebble.WriteOptions{Sync: table != store.Scratch}
}

type unsyncedFS struct{ vfs.FS }

func (fs unsyncedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	return unsyncedFile{file}, err
}

type unsyncedFile struct{ vfs.File }

func (unsyncedFile) Sync() error                { return nil }
func (unsyncedFile) SyncData() error            { return nil }
func (unsyncedFile) SyncTo(int64) (bool, error) { return true, nil }
