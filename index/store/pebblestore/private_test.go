package pebblestore

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"lbs/index/store"
)

func TestOnlyTheOwnerCanReadAStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	eachFile := func(visit func(path string, mode fs.FileMode)) {
		must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				visit(path, info.Mode().Perm())
			}
			return err
		}))
	}
	expectPrivate := func(path string, mode fs.FileMode) {
		if mode&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, mode)
		}
	}
	s, err := Open(dir)
	must(t, err)
	must(t, s.Put(t.Context(), store.Events, store.Row{Key: "k", Columns: []store.Column{{Name: "v", Value: []byte("secret")}}}))
	must(t, s.Close())
	eachFile(expectPrivate)

	// Even reading mends a store that others could read.
	eachFile(func(path string, mode fs.FileMode) { must(t, os.Chmod(path, mode|0o044)) })
	s, err = Open(dir)
	must(t, err)
	must(t, s.Close())
	eachFile(expectPrivate)
}
