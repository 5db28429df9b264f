package pebblestore

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"lbs/index/store"
)

func putAside(t *testing.T, s store.Store) error {
	return s.Put(t.Context(), store.Events, store.Row{Key: "k", Columns: []store.Column{{Name: "c"}}})
}

func expectFull(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, store.ErrFull) {
		t.Fatalf("a write to a full disk gave %v", err)
	}
}

func TestWritesStopAtTheReserve(t *testing.T) {
	fs := vfs.NewMem()
	s, err := open(testDir, fs)
	must(t, err)
	want := rows{}
	want.add(t, s, 2)

	fs.TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 1 << 40, AvailBytes: maxReserve - 1})
	expectFull(t, putAside(t, s))
	if room, err := s.(store.Local).Room(); err != nil || !room.Full {
		t.Errorf("Room gave %+v, %v", room, err)
	}
	must(t, s.Delete(t.Context(), store.Tiles, "00001"))
	delete(want, "00001")
	must(t, want.check(t, s))

	fs.TestingSetDiskUsage(vfs.DiskUsage{TotalBytes: 1 << 40, AvailBytes: 2 * maxReserve})
	want.add(t, s, 2)
	must(t, errors.Join(want.check(t, s), s.Close()))
}

func TestADiskThatFillsWithNoWarning(t *testing.T) {
	for name, writesBefore := range map[string]int{"before the first write": 0, "between writes": 1} {
		t.Run(name, func(t *testing.T) {
			_, closed, want := smallStore(t)
			var full atomic.Bool
			s, err := open(testDir, fillable(closed.mount(t), &full))
			must(t, err)
			want.add(t, s, writesBefore)

			full.Store(true)
			expectFull(t, putAside(t, s))
			expectFull(t, putAside(t, s))
			must(t, want.check(t, s))

			full.Store(false)
			for errors.Is(putAside(t, s), store.ErrFull) {
				time.Sleep(roomPoll)
			}
			want.add(t, s, 2)
			must(t, errors.Join(want.check(t, s), s.Close()))
		})
	}
}

func TestAFullStoreClosesAndOpens(t *testing.T) {
	var full atomic.Bool
	fs := fillable(vfs.NewMem(), &full)
	s, err := open(testDir, fs)
	must(t, err)
	want := rows{}
	want.add(t, s, 10)
	full.Store(true)
	expectFull(t, putAside(t, s))
	must(t, s.Close())

	s, err = open(testDir, fs)
	must(t, err)
	must(t, want.check(t, s))
	full.Store(false)
	want.add(t, s, 1)
	must(t, errors.Join(want.check(t, s), s.Close()))
}

func TestASnapshotStandsStill(t *testing.T) {
	s := openTemp(t)
	want := rows{}
	want.add(t, s, 5)
	snapshot := s.(store.Local).Snapshot()
	must(t, s.DeleteRange(t.Context(), store.Tiles, store.Range{}))
	must(t, want.check(t, snapshot))
	if putAside(t, snapshot) == nil {
		t.Error("the snapshot took a write")
	}
	must(t, snapshot.Close())
}
