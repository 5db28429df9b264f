package pebblestore

import (
	"context"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"lbs/internal/base/pace"
)

// slowestByte keeps 8 MB a second. A file that falls behind that stops resting,
// so that flushes keep up with the writes, and compactions with the flushes.
const slowestByte = time.Second / (8 << 20)

func (d *driver) Pace(restPerWork func() float64) { d.db.disk.restPerWork.Store(&restPerWork) }

// pacedFile is the output of a flush or a compaction, which waits while the file rests.
// Pebble's own scheduler can only put off whole compactions, and no flush.
type pacedFile struct {
	vfs.File
	pacing context.Context
	// due is when the bytes so far would have been written at the slowest rate.
	due time.Time
}

func (d *disk) paced(name string, file vfs.File) vfs.File {
	restPerWork := d.restPerWork.Load()
	if restPerWork == nil || !isData(name) {
		return file
	}
	return &pacedFile{File: file, pacing: pace.With(context.Background(), *restPerWork), due: time.Now()}
}

func (f *pacedFile) Write(p []byte) (int, error) {
	f.due = f.due.Add(time.Duration(len(p)) * slowestByte)
	if time.Now().Before(f.due) {
		pace.Step(f.pacing)
	}
	return f.File.Write(p)
}
