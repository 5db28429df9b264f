// Package erasurelog keeps a store's erasures where a restore does not replace
// them, so that the restore can apply those made after its backup.
//
// A store and all its copies have one lineage, a random name in the head. The
// log of a lineage lies beside the store: in a file next to its directory, or in
// a table that every store of an HBase cluster shares. It holds the journal's
// tombstones, which are hashes of ids with a time each.
package erasurelog

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/head"
	"lbs/internal/people/journal"
)

// Log is the erasures of one lineage, in one place.
type Log interface {
	// Read fails with fs.ErrNotExist if there is no log, which is not the same as an empty one.
	Read(ctx context.Context) (journal.Tombstones, error)
	// add creates the log if need be.
	add(ctx context.Context, erased journal.Tombstones) error
}

// Beside returns the log that lies beside a store.
func Beside(s store.Store, lineage string) Log {
	if s.Shared() {
		return table{s, lineage}
	}
	return BesideDirectory(s.Location(), lineage)
}

// BesideDirectory is Beside for an embedded store, which need not exist any more.
func BesideDirectory(dir, lineage string) Log {
	if dir == "" {
		return File("") // A store in memory has none.
	}
	return File(filepath.Join(filepath.Dir(dir), "lbs-erasures-"+filepath.Base(lineage)))
}

// Update gives the log beside a store the erasures that it lacks.
func Update(ctx context.Context, s store.Store) error {
	h, err := head.Load(ctx, s)
	if err != nil || h.Lineage == "" || s.Location() == "" {
		return err
	}
	erased, err := journal.New(s).Tombstones(ctx)
	if err != nil {
		return err
	}
	if err := catchUp(ctx, Beside(s, h.Lineage), erased); err != nil {
		return err
	}
	if home := Home(s); home != s.Location() {
		return catchUp(ctx, BesideDirectory(home, h.Lineage), erased)
	}
	return nil
}

// Home returns a store's location with no symbolic link in it. The log beside
// that has every erasure, by whichever name the store was opened for it.
func Home(s store.Store) string {
	if s.Shared() {
		return s.Location()
	}
	home, err := filepath.EvalSymlinks(s.Location())
	if err != nil {
		return s.Location()
	}
	return home
}

func catchUp(ctx context.Context, log Log, erased journal.Tombstones) error {
	logged, err := log.Read(ctx)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return fmt.Errorf("the log of erasures: %w", err)
	}
	missing := erased.Beyond(logged)
	if len(missing) == 0 && !isNew {
		return nil
	}
	err = log.add(ctx, missing)
	if isNew && isUnwritable(err) {
		// A missing log misleads nobody, as one that fell behind would: a restore stops and asks.
		slog.Warn("cannot keep a log of erasures beside the store; a restore will need the store itself", "error", err)
		return nil
	}
	if err != nil {
		return fmt.Errorf("the log of erasures: %w", err)
	}
	return nil
}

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

// table is a log in the table Erasures. Its first row says that it exists.
//
//	lineage | '/'              "v" → nothing
//	lineage | '/' | id's key   "v" → Unix microseconds(8)
type table struct {
	store   store.Store
	lineage string
}

const column = "v"

func (t table) firstKey() string { return t.lineage + "/" }

// Read implements Log.
func (t table) Read(ctx context.Context) (journal.Tombstones, error) {
	erased := journal.Tombstones{}
	exists := false
	err := t.store.Scan(ctx, store.Erasures, store.Prefix(t.firstKey()), func(row store.Row) error {
		exists = true
		id, until := []byte(row.Key[len(t.firstKey()):]), row.Value(column)
		if len(id) == 0 {
			return nil
		}
		if len(id) != len(journal.Key{}) || len(until) != 8 {
			return wire.ErrCorrupt
		}
		erased[journal.Key(id)] = int64(binary.LittleEndian.Uint64(until))
		return nil
	})
	if err == nil && !exists {
		return nil, fs.ErrNotExist
	}
	return erased, err
}

func (t table) add(ctx context.Context, erased journal.Tombstones) error {
	rows := []store.Row{{Key: t.firstKey(), Columns: []store.Column{{Name: column, Value: []byte{}}}}}
	for id, until := range erased {
		value := binary.LittleEndian.AppendUint64(nil, uint64(until))
		rows = append(rows, store.Row{Key: t.firstKey() + string(id[:]), Columns: []store.Column{{Name: column, Value: value}}})
	}
	return t.store.Put(ctx, store.Erasures, rows...)
}
