package erasurelog

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"lbs/internal/people/journal"
)

// File is the path of a log, which has a line for each erased id:
//
//	the id's key in hexadecimal, a space, and Unix microseconds
type File string

// Read implements Log.
func (f File) Read(context.Context) (journal.Tombstones, error) {
	text, err := os.ReadFile(string(f))
	if err != nil {
		return nil, err
	}
	erased := journal.Tombstones{}
	for i, line := range strings.Split(string(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var (
			key   []byte
			until int64
		)
		if _, err := fmt.Sscanf(line, "%x %d", &key, &until); err != nil || len(key) != len(journal.Key{}) {
			return nil, fmt.Errorf("line %d of %s is not an erasure; if a crash cut it short, remove that line", i+1, f)
		}
		erased.Include(journal.Tombstones{journal.Key(key): until})
	}
	return erased, nil
}

// add appends in one write, since the copies of a store in one folder share the file.
func (f File) add(_ context.Context, erased journal.Tombstones) error {
	// The first line break keeps these lines apart from one that a crash cut short.
	lines := []byte("\n")
	for id, until := range erased {
		lines = fmt.Appendf(lines, "%s %d\n", hex.EncodeToString(id[:]), until)
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(string(f)))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func isUnwritable(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
