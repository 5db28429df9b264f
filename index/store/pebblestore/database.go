package pebblestore

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/time/rate"

	"lbs/index/store"
)

const (
	lockName = "LOCK"
	// Values from separatedBytes on lie in blob files. Tiles are kilobytes each:
	// compactions move their keys and leave them in place.
	separatedBytes = 128
	// blockBytes are compressed together. Neighbouring tiles share their attributes' names
	// and most of their shortlists. Twice as much would save 4% of the disk, and slow each cold read.
	blockBytes = 16 << 10
)

// database is Pebble on one directory. Pebble rewrites and removes files as
// soon as it opens for writing, so it first opens for reading only. The first
// write opens it a second time. Reads go on meanwhile, and the reader closes
// when the last of them has ended.
type database struct {
	dir       string
	lock      io.Closer
	disk      *disk
	inventory *inventory

	// reader is nil in a new store. borrowed counts the reads that use it.
	reader   *pebble.DB
	borrowed sync.WaitGroup
	writer   atomic.Pointer[pebble.DB]
	scratch  atomic.Pointer[pebble.DB]
	// dropLeftScratch removes the folder that a crash left. It does so once, before the first write.
	dropLeftScratch func() error
	// handover keeps borrowed from rising once there is a writer.
	handover sync.Mutex
	// opening is held while the writer or the scratch opens.
	opening sync.Mutex
	// unfinished counts the writes under way, and the closing of the reader.
	unfinished sync.WaitGroup

	damaged atomic.Bool
}

func openDatabase(dir string, fs vfs.FS) (*database, error) {
	if err := makeDirectory(fs, dir); err != nil {
		return nil, err
	}
	lock, err := fs.Lock(fs.PathJoin(dir, lockName))
	if errors.Is(err, syscall.EAGAIN) {
		return nil, ErrLocked
	} else if err != nil {
		return nil, err
	}
	d := &database{dir: dir, lock: lock, disk: newDisk(fs, dir)}
	d.dropLeftScratch = sync.OnceValue(func() error { return fs.RemoveAll(d.scratchDir()) })
	if err := d.openFiles(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

// makeDirectory creates dir if need be, in a way that outlasts a power cut.
func makeDirectory(fs vfs.FS, dir string) error {
	if _, err := fs.Stat(dir); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := fs.PathDir(dir)
	if parent != dir {
		if err := makeDirectory(fs, parent); err != nil {
			return err
		}
	}
	if err := fs.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return syncDirectory(fs, parent)
}

func syncDirectory(fs vfs.FS, dir string) error {
	file, err := fs.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (d *database) openFiles() error {
	names, err := d.disk.List(d.dir)
	if err != nil {
		return err
	}
	files := folder{fs: d.disk, dir: d.dir, names: names}
	d.inventory, err = loadInventory(files)
	if err != nil {
		return readError(err)
	}
	if err := d.inventory.verify(); err != nil {
		return readError(err)
	}
	if files.isNew() {
		_, err := d.forWriting(store.Meta)
		return err
	}
	if !d.inventory.found {
		if err := inspect(files); err != nil {
			return readError(err)
		}
	}
	options := d.options(d.disk)
	options.ReadOnly = true
	d.reader, err = pebble.Open(d.dir, options)
	if err != nil {
		return readError(err)
	}
	d.disk.holdDataFiles()
	return readError(checkBlobSizes(files, d.reader))
}

// borrow lends a database to read from.
func (d *database) borrow() (db *pebble.DB, release func()) {
	if d.writer.Load() == nil {
		d.handover.Lock()
		defer d.handover.Unlock()
	}
	if writer := d.writer.Load(); writer != nil {
		return writer, func() {}
	}
	d.borrowed.Add(1)
	return d.reader, d.borrowed.Done
}

// forWriting returns the Pebble that takes a table's writes, which it opens if need be.
func (d *database) forWriting(table store.Table) (db *pebble.DB, err error) {
	if d.writer.Load() == nil {
		err = d.write(d.openWriter)
	}
	if err != nil || table != store.Scratch {
		return d.writer.Load(), err
	}
	if d.scratch.Load() == nil {
		err = d.write(d.openScratch)
	}
	return d.scratch.Load(), err
}

func (d *database) openWriter() error {
	d.opening.Lock()
	defer d.opening.Unlock()
	if d.writer.Load() != nil {
		return nil
	}
	fs, err := d.inventory.keep()
	if err != nil {
		return err
	}
	writer, err := pebble.Open(d.dir, d.options(fs))
	if err != nil {
		return err
	}
	d.handover.Lock()
	d.writer.Store(writer)
	d.handover.Unlock()
	if d.reader != nil {
		d.unfinished.Go(d.retireReader)
	}
	return nil
}

func (d *database) retireReader() {
	d.borrowed.Wait()
	if err := errors.Join(d.reader.Close(), d.disk.releaseDataFiles()); err != nil {
		slog.Warn("cannot release the store's old files", "error", err)
	}
}

// write runs work that changes files. If the disk fills it returns
// store.ErrFull, and the work finishes when there is room.
func (d *database) write(work func() error) error {
	d.unfinished.Add(1)
	return d.disk.await(func() error {
		defer d.unfinished.Done()
		return work()
	})
}

func (d *database) close() error {
	err := d.disk.await(func() error {
		d.unfinished.Wait()
		if writer := d.writer.Load(); writer != nil {
			return errors.Join(d.closeScratch(), d.closeWriter(writer), d.inventory.close())
		}
		if d.reader != nil {
			return errors.Join(d.reader.Close(), d.inventory.close())
		}
		return nil
	})
	if errors.Is(err, store.ErrFull) {
		// The files are left as a crash would leave them, with every acknowledged write.
		d.disk.freeze()
		err = nil
	}
	return errors.Join(err, d.lock.Close())
}

// closeWriter also removes the spent logs that Pebble has kept for reuse, some 40 MB.
func (d *database) closeWriter(writer *pebble.DB) error {
	// The live logs are the newest. They are counted last, in case one is added meanwhile.
	names, err := d.disk.List(d.dir)
	logs := slices.DeleteFunc(names, func(name string) bool { return !isLog(name) })
	slices.SortFunc(logs, func(a, b string) int { return cmp.Compare(fileNumber(a), fileNumber(b)) })
	spent := logs[:max(0, len(logs)-int(writer.Metrics().WAL.Files))]
	if err := errors.Join(err, writer.Close()); err != nil {
		return err
	}
	for _, name := range spent {
		err := inventoryFS{d.disk, d.inventory}.Remove(d.disk.PathJoin(d.dir, name))
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (d *database) options(fs vfs.FS) *pebble.Options {
	// Pebble tries a failed compaction again at once, and would flood the log.
	seldom := &rate.Sometimes{Interval: time.Minute}
	blobs := &blobGuard{FS: fs}
	options := &pebble.Options{
		FS:     unlockedFS{blobs},
		Logger: logger{},
		EventListener: &pebble.EventListener{
			BlobFileRewriteBegin: blobs.rewriteBegins,
			// By default this ends the process. The read that met the damage gets an error.
			DataCorruption: func(pebble.DataCorruptionInfo) {},
			BackgroundError: func(err error) {
				err = readError(err)
				if errors.Is(err, store.ErrDamaged) {
					d.damaged.Store(true)
				}
				seldom.Do(func() { slog.Error("the store cannot compact its files", "error", err) })
			},
		},
		// Fixed, so that a newer Pebble does not move a user's files forward.
		FormatMajorVersion: pebble.FormatValueSeparation,
		// lbs caches whole rows itself. Memtables count against this cache,
		// and what they leave is for keys and indexes.
		CacheSize:    64 << 20,
		MemTableSize: 8 << 20,
		// A refresh writes in bursts; let them land and compact afterwards.
		MemTableStopWritesThreshold: 5,
		L0StopWritesThreshold:       1000,
		// A collection ends with a range delete. Its room comes free only once it is
		// flushed and compacted, so neither may wait for more writes.
		FlushDelayDeleteRange: time.Second,
		L0CompactionThreshold: 2,
	}
	// Zstandard for values, which are compressed once, and a faster method for keys.
	compression := *sstable.FastCompression
	compression.AdaptiveReductionCutoffPercent = 0
	options.Levels[0].Compression = func() *sstable.CompressionProfile { return &compression }
	options.Levels[0].BlockSize = blockBytes
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	options.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		policy := pebble.ValueSeparationPolicy{
			Enabled: true, MinimumSize: separatedBytes, MaxBlobReferenceDepth: 100,
			// Pebble looks at a file's age only as it writes, so with any wait an idle store would keep its garbage.
			RewriteMinimumAge: 0, TargetGarbageRatio: 0.3,
		}
		if d.damaged.Load() {
			policy.TargetGarbageRatio = 1 // or Pebble would rewrite a damaged file for ever
		}
		return policy
	}
	return options
}

// unlockedFS takes no lock: the database holds one for its reader and its writer.
type unlockedFS struct{ vfs.FS }

func (unlockedFS) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

type logger struct{}

func (logger) Infof(format string, args ...any)  { slog.Debug(fmt.Sprintf(format, args...)) }
func (logger) Errorf(format string, args ...any) { slog.Error(fmt.Sprintf(format, args...)) }

// Fatalf must not return: Pebble calls it when it can no longer keep its data safe.
func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	os.Exit(1)
}
