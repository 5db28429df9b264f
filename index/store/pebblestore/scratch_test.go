package pebblestore

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"lbs/index/store"
)

func putMegabytes(t *testing.T, s store.Store, table store.Table, count int) {
	for i := range count {
		row := store.Row{Key: strings.Repeat("k", i+1), Columns: []store.Column{{Name: "c", Value: make([]byte, 1<<20)}}}
		must(t, s.Put(t.Context(), table, row))
	}
}

func filesOf(t *testing.T, fs vfs.FS) folder {
	names, err := fs.List(testDir)
	must(t, err)
	return folder{fs, testDir, names}
}

func TestAClosedStoreKeepsNoScratchOrSpentLogs(t *testing.T) {
	fs := vfs.NewMem()
	s, err := open(testDir, fs)
	must(t, err)
	putMegabytes(t, s, store.Scratch, 10)
	putMegabytes(t, s, store.Tiles, 30)
	must(t, s.(*driver).db.writer.Load().Flush())
	want := rows{}
	must(t, s.DeleteRange(t.Context(), store.Tiles, store.Range{}))
	want.add(t, s, 3)
	must(t, s.Close())
	files := filesOf(t, fs)
	logs := slices.DeleteFunc(slices.Clone(files.names), func(name string) bool { return !isLog(name) })
	if len(logs) != 1 || slices.Contains(files.names, scratchName) {
		t.Errorf("the closed store has %v", files.names)
	}
	s, err = open(testDir, fs)
	must(t, err)
	must(t, want.check(t, s))
	must(t, s.Close())
}

func TestLeftOverScratchIsRemoved(t *testing.T) {
	fs := vfs.NewMem()
	s, err := open(testDir, fs)
	must(t, err)
	// As an earlier release leaves it, and as a crash of this one does.
	must(t, s.(*driver).db.writer.Load().Set(columnKey(store.Scratch, "old", "c"), nil, pebble.Sync))
	must(t, s.Close())
	must(t, fs.MkdirAll(fs.PathJoin(testDir, scratchName, "stale"), 0o700))

	s, err = open(testDir, fs)
	must(t, err)
	fs.TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 1 << 40})
	expectFull(t, putAside(t, s))
	if files := filesOf(t, fs); slices.Contains(files.names, scratchName) {
		t.Errorf("after a write that found no room, the store has %v", files.names)
	}
	fs.TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 1 << 40, AvailBytes: 1 << 39})
	putMegabytes(t, s, store.Scratch, 1)
	must(t, s.Close())

	s, err = open(testDir, fs)
	must(t, err)
	must(t, s.Scan(t.Context(), store.Scratch, store.Range{}, func(row store.Row) error {
		t.Errorf("row %q is left", row.Key)
		return nil
	}))
	must(t, s.Close())
}

func TestAnOpenStoreFreesItsScratch(t *testing.T) {
	const salts = 16
	fs := vfs.NewMem()
	s, err := open(testDir, fs)
	must(t, err)
	for i := range 2000 {
		row := store.Row{Key: fmt.Sprintf("%x/%d", i%salts, i), Columns: []store.Column{{Name: "c", Value: make([]byte, 64<<10)}}}
		must(t, s.Put(t.Context(), store.Scratch, row))
	}
	for salt := range salts {
		must(t, s.DeleteRange(t.Context(), store.Scratch, store.Prefix(fmt.Sprintf("%x/", salt))))
	}
	// Pebble removes files in the background.
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		names, err := fs.List(fs.PathJoin(testDir, scratchName))
		must(t, err)
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, ".blob") }) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("the empty scratch has %v", names)
		}
	}
	must(t, s.Close())
}
