package pebblestore

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"lbs/index/store"
	"lbs/index/store/internal/conformance"
)

func openTemp(t *testing.T) store.Store {
	s, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func TestConformance(t *testing.T) { conformance.Run(t, openTemp(t)) }

func TestAFolderOfOtherFilesIsLeftAlone(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "000001.log"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(dir)
	if files, _ := os.ReadDir(dir); err == nil || len(files) != 1 {
		t.Errorf("Open gave %v, and left %v", err, files)
	}
}

func TestAFolderOfFoldersIsLeftAloneUnlessItIsANewDisk(t *testing.T) {
	for name, isFree := range map[string]bool{"monday": false, "lost+found": true} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
		s, err := Open(dir)
		if err == nil {
			err = s.Close()
		}
		if (err == nil) != isFree {
			t.Errorf("beside %s, Open gave %v", name, err)
		}
	}
}

func TestSweepFreesOnlyExpiredColumns(t *testing.T) {
	d := openTemp(t).(*driver)
	columns := []store.Column{{Name: "c", Value: []byte("v")}}
	if err := d.Put(t.Context(), store.Queries,
		store.Row{Key: "old", Columns: columns, Expires: time.Now().Add(-time.Hour)},
		store.Row{Key: "new", Columns: columns, Expires: time.Now().Add(time.Hour)},
		store.Row{Key: "kept", Columns: columns},
	); err != nil {
		t.Fatal(err)
	}
	if err := d.sweep(t.Context(), store.Queries); err != nil {
		t.Fatal(err)
	}
	stored := 0
	if err := d.iterate(t.Context(), store.Queries, nil, nil, func(_, _ []byte) error { stored++; return nil }); err != nil || stored != 2 {
		t.Errorf("%d columns are left, want 2 (%v)", stored, err)
	}
}
