// Package store is what lbs needs from a database: tables of rows in key
// order, each row a set of named columns. Nothing is atomic beyond one row.
package store

import (
	"context"
	"errors"
	"time"
)

// Table names one of the fixed tables.
type Table string

// The tables. docs/internals/storage.md gives their rows.
const (
	Meta    Table = "meta"    // the head row and the change log
	Moves   Table = "moves"   // the positions of resources that move
	Tiles   Table = "tiles"   // generations: tiles, id pages and directories
	Scratch Table = "scratch" // what the stages of a refresh hand to one another
	Events  Table = "events"  // raw behaviour
	People  Table = "people"  // what refresh derives from behaviour
	Queries Table = "queries" // the query log
)

// Erasures is a table that only a shared store has. It belongs to the whole
// cluster, so it outlasts any one store, and no copy includes it.
const Erasures Table = "erasures"

// Tables lists every table of a store's own.
func Tables() []Table { return []Table{Meta, Moves, Tiles, Scratch, Events, People, Queries} }

// Salted reports whether the first byte of the table's keys is spread evenly,
// so that a driver can split the table by it.
func (t Table) Salted() bool { return t != Meta && t != Erasures }

// Expiring reports whether the table honours Row.Expires.
func (t Table) Expiring() bool { return t == Queries }

// Limits that callers keep to, so that every driver can serve them.
const (
	MaxKeyBytes = 4 << 10 // of a row key or a column name
	MaxRowBytes = 4 << 20 // of the columns that one Put writes to one row
)

// Column is a named value. A name is any non-empty bytes; a value may be empty.
type Column struct {
	Name  string
	Value []byte
}

// Row is a key, of any non-empty bytes, and some of its columns. Reads give
// the columns in name order.
type Row struct {
	Key     string
	Columns []Column
	// Expires, if set in an expiring table, is when these columns vanish.
	// Reads give the latest expiry of the columns returned.
	Expires time.Time
}

// Value returns the named column, or nil if the row lacks it.
func (r Row) Value(name string) []byte {
	for _, column := range r.Columns {
		if column.Name == name {
			return column.Value
		}
	}
	return nil
}

// Range is the keys or names from Start up to but not including End. An empty
// End means no limit, so the zero Range is everything.
type Range struct{ Start, End string }

// Only returns the range that holds just key.
func Only(key string) Range { return Range{key, key + "\x00"} }

// Prefix returns the range of everything that starts with prefix.
func Prefix(prefix string) Range {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return Range{prefix, prefix[:i] + string([]byte{prefix[i] + 1})}
		}
	}
	return Range{Start: prefix}
}

// Empty reports whether nothing can lie in r.
func (r Range) Empty() bool { return r.End != "" && r.Start >= r.End }

// ErrUnavailable is wrapped by the error of a call that failed because the
// database did not answer. The same call may succeed later.
var ErrUnavailable = errors.New("the store is unavailable")

// ErrDamaged is wrapped by the error of a call that met data which is not as
// it was written. Other calls may still succeed.
var ErrDamaged = errors.New("the store is damaged")

// ErrFull is wrapped by the error of a write that the disk has no room for.
// Reads go on, and the same write may succeed when there is room.
var ErrFull = errors.New("the store's disk is full")

// Store is a database driver, safe for concurrent use.
//
// A write that returns nil is durable and visible to every later read. A
// write that returns an error may have taken effect, or may yet do so.
// A store that is not Shared keeps its Scratch table only until it closes.
//
// A call gives up when its context ends. With no deadline it waits long
// enough for a database server to recover, and then fails. The driver keeps
// none of the caller's slices, and the caller owns what a read returns.
type Store interface {
	// Get returns the columns of one row whose names are in a range. A row
	// that does not exist has no columns.
	Get(ctx context.Context, table Table, key string, columns Range) (Row, error)

	// Scan calls visit with each whole row in a range, in key order, and
	// returns visit's error if there is one. It is no snapshot, but it never
	// omits a row that exists throughout. visit may use the store.
	Scan(ctx context.Context, table Table, keys Range, visit func(Row) error) error

	// Put sets the given columns and leaves each row's others alone. Each
	// row is written atomically. No two of the rows may set the same column
	// of the same key. Many rows in one call cost less than many calls.
	Put(ctx context.Context, table Table, rows ...Row) error

	// Swap sets a column to next if it now holds old, or is absent and old
	// is nil, and reports whether it did. Neither value may be empty. A
	// retry inside the driver can make a swap that succeeded report false,
	// so on false the caller reads the column to learn what happened.
	Swap(ctx context.Context, table Table, key, column string, old, next []byte) (bool, error)

	// Delete removes whole rows. A Put that starts after any of the three
	// deletes has returned is not affected by it.
	Delete(ctx context.Context, table Table, keys ...string) error

	// DeleteColumns removes the named columns of one row, and with no names nothing.
	DeleteColumns(ctx context.Context, table Table, key string, names ...string) error

	// DeleteRange removes every row in a range.
	DeleteRange(ctx context.Context, table Table, keys Range) error

	// Shared reports whether other processes may be using the same data.
	Shared() bool

	// Location returns the absolute path or the URL that opens the store. It is empty for one in memory.
	Location() string

	// Close releases the store. No call may be in progress or follow.
	Close() error
}

// Local is a Store that keeps its own files. The embedded store is one.
type Local interface {
	Store

	// Room reports on the disk that holds the files.
	Room() (Room, error)

	// Snapshot returns the store as it is now, without Scratch and for reading only. The
	// caller closes it before the store.
	Snapshot() Store

	// Verify tests the checksums of what a scan would not read, such as indexes.
	Verify(ctx context.Context) error

	// Pace has the upkeep of the files rest as many times as long as it works as a function says.
	Pace(restPerWork func() float64)
}

// Room is the space on a disk.
type Room struct {
	FreeBytes, SizeBytes uint64
	// Full says that writes fail with ErrFull, as they do a little before no byte is free.
	Full bool
}
