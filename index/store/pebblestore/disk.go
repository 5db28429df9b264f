package pebblestore

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"lbs/index/store"
)

const (
	// The reserve is kept free for Pebble to move what it has taken from its
	// logs into tables. It is maxReserve, or a twentieth of a small disk.
	maxReserve      = 64 << 20
	reserveFraction = 20
	// roomPoll is how often a write that found no room tries again.
	roomPoll = 100 * time.Millisecond
)

// disk is a file system that is never full, as far as Pebble can tell.
//
// Writes are normally refused while the reserve is still free. If the disk
// fills all the same, the file operation that found no room waits and tries
// again. Until it succeeds the disk is stalled, and writes fail at once.
type disk struct {
	vfs.FS
	dir string
	// restPerWork is nil unless the store is paced.
	restPerWork atomic.Pointer[func() float64]

	// running is held for reading by each change to a file.
	running sync.RWMutex

	mu sync.Mutex
	// waiting counts the operations that wait for room. While there are any, stalled is closed.
	waiting int
	stalled chan struct{}
	// While holding, the data files that Pebble removes are only noted in held.
	holding bool
	held    []string
}

func newDisk(fs vfs.FS, dir string) *disk {
	return &disk{FS: fs, dir: dir, stalled: make(chan struct{})}
}

func reserve(usage vfs.DiskUsage) uint64 { return min(maxReserve, usage.TotalBytes/reserveFraction) }

// admit returns an error if there is no room for a write that adds some bytes.
// One that adds none may use half of the reserve, as it may lead to more room.
func (d *disk) admit(adds int) error {
	select {
	case <-d.stall():
		return errStalled
	default:
	}
	usage, err := d.GetDiskUsage(d.dir)
	if err != nil {
		return nil // Memory has no usage to tell, and a disk that is full will stall.
	}
	needed := reserve(usage) / 2
	if adds > 0 {
		needed = reserve(usage) + uint64(adds)
	}
	if usage.AvailBytes < needed {
		return fmt.Errorf("%w: %d KiB are free and this write needs %d; make room, and writes will resume",
			store.ErrFull, usage.AvailBytes>>10, (needed+1023)>>10)
	}
	return nil
}

var errStalled = fmt.Errorf("%w; make room, and writes will resume", store.ErrFull)

func (d *disk) room() (store.Room, error) {
	usage, err := d.GetDiskUsage(d.dir)
	return store.Room{FreeBytes: usage.AvailBytes, SizeBytes: usage.TotalBytes, Full: d.admit(1) != nil}, err
}

// stall returns a channel that is closed when the disk is stalled.
func (d *disk) stall() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.stalled
}

// await runs work, and stops waiting for it if the disk stalls.
func (d *disk) await(work func() error) error {
	stalled := d.stall()
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-stalled:
		return errStalled
	}
}

// freeze stops all changes to files, for good.
func (d *disk) freeze() { d.running.Lock() }

// change runs an operation until it finds room.
func (d *disk) change(operation func() error) error {
	try := func() error {
		d.running.RLock()
		defer d.running.RUnlock()
		return operation()
	}
	err := try()
	if !isNoRoom(err) {
		return err
	}
	d.beginWaiting(err)
	defer d.endWaiting()
	for isNoRoom(err) {
		time.Sleep(roomPoll)
		err = try()
	}
	return err
}

func isNoRoom(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func (d *disk) beginWaiting(cause error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting++
	if d.waiting == 1 {
		close(d.stalled)
		slog.Error("the store's disk is full; writes are refused until there is room", "error", cause)
	}
}

func (d *disk) endWaiting() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting--
	if d.waiting == 0 {
		d.stalled = make(chan struct{})
		slog.Info("the store's disk has room again")
	}
}

// holdDataFiles keeps the writer from removing what the reader may still need.
func (d *disk) holdDataFiles() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.holding = true
}

func (d *disk) releaseDataFiles() (err error) {
	d.mu.Lock()
	held := d.held
	d.held = nil
	d.holding = false
	d.mu.Unlock()
	for _, name := range held {
		err = errors.Join(err, d.Remove(name))
	}
	return err
}

func (d *disk) hold(name string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.holding || !isData(name) {
		return false
	}
	d.held = append(d.held, name)
	return true
}

func (d *disk) Remove(name string) error {
	if d.hold(name) {
		return nil
	}
	return d.change(func() error { return d.FS.Remove(name) })
}

func (d *disk) Rename(from, to string) error {
	return d.change(func() error { return d.FS.Rename(from, to) })
}

func (d *disk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.openToWrite(func() (vfs.File, error) { return d.FS.Create(name, category) })
	if err != nil {
		return nil, err
	}
	return d.paced(name, file), nil
}

func (d *disk) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	return d.openToWrite(func() (vfs.File, error) { return d.FS.OpenReadWrite(name, category, options...) })
}

func (d *disk) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return d.openToWrite(func() (vfs.File, error) { return d.FS.ReuseForWrite(from, to, category) })
}

func (d *disk) openToWrite(open func() (vfs.File, error)) (vfs.File, error) {
	var file vfs.File
	err := d.change(func() (err error) {
		file, err = open()
		return err
	})
	if err != nil {
		return nil, err
	}
	return diskFile{File: file, disk: d}, nil
}

// diskFile leaves Sync alone: a second try can succeed with the data lost.
type diskFile struct {
	vfs.File
	disk *disk
}

func (f diskFile) Write(p []byte) (written int, err error) {
	err = f.disk.change(func() error {
		n, err := f.File.Write(p[written:])
		written += n
		return err
	})
	return written, err
}

func (f diskFile) WriteAt(p []byte, offset int64) (written int, err error) {
	err = f.disk.change(func() (err error) {
		written, err = f.File.WriteAt(p, offset)
		return err
	})
	return written, err
}

// Preallocate only makes syncs faster, and is not worth a scarce disk's room.
func (f diskFile) Preallocate(offset, length int64) error {
	usage, err := f.disk.GetDiskUsage(f.disk.dir)
	if err == nil && usage.AvailBytes < 2*maxReserve {
		return nil
	}
	return f.File.Preallocate(offset, length)
}
