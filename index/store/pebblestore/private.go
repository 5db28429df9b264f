package pebblestore

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A store holds what people did, so only its owner may read it.
const (
	privateFile = 0o600
	// othersBits are the permissions of the group and of everyone else.
	othersBits = 0o077
)

// privateFS is the machine's file system, on which Pebble would leave its files' modes to the umask.
type privateFS struct{ vfs.FS }

func (fs privateFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.Create(name, category)
	if err == nil {
		restrict(name)
	}
	return file, err
}

func (fs privateFS) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	file, err := fs.FS.OpenReadWrite(name, category, options...)
	if err == nil {
		restrict(name)
	}
	return file, err
}

// restrict is for a file that was just made in a private directory. A file system without modes refuses it, and Open has said so.
func restrict(name string) { _ = os.Chmod(name, privateFile) }

// makePrivate takes others' permissions from a store's directory and files. One
// that is read-only, or another user's, can still be read.
func makePrivate(dir string) {
	files, err := os.ReadDir(dir)
	paths := []string{dir}
	for _, file := range files {
		if file.Type().IsRegular() && !strings.HasPrefix(file.Name(), ".") {
			paths = append(paths, filepath.Join(dir, file.Name()))
		}
	}
	for _, path := range paths {
		info, statErr := os.Stat(path)
		// A sticky directory, such as /tmp, is everyone's.
		if statErr == nil && info.Mode()&othersBits != 0 && info.Mode()&os.ModeSticky == 0 {
			err = cmp.Or(err, os.Chmod(path, info.Mode()&^othersBits))
		}
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		slog.Warn("cannot keep other users from reading the store", "error", err)
	}
}
