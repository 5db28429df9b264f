// Package changelog is the sequence of live writes.
//
// Entries are numbered from 1 with no gaps: a writer takes the next number by
// creating its row with a compare-and-set. So every process sees one order, a
// follower resumes after the last entry that it saw, and a write that lands
// late either is the next entry or is nothing. No clock has a say.
package changelog

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

// Entry is changes that take effect together. Its row holds a nonce(8) and then the changes.
type Entry struct {
	Number  uint64
	Changes []Change
}

// MaxEntryBytes limits the sum of an entry's change sizes.
const MaxEntryBytes = 3 << 20

const (
	keyPrefix = "log/"
	column    = "v"
	// The nonce lets a writer tell its own entry from an equal one.
	nonceBytes = 8
)

func key(number uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(keyPrefix), number))
}

// Append stores an entry, and reports false if another has its number.
func Append(ctx context.Context, s store.Store, entry Entry) (bool, error) {
	value := make([]byte, nonceBytes)
	rand.Read(value)
	for _, change := range entry.Changes {
		value = change.Append(value)
	}
	if taken, err := s.Swap(ctx, store.Meta, key(entry.Number), column, nil, value); taken || err != nil {
		return taken, err
	}
	row, err := s.Get(ctx, store.Meta, key(entry.Number), store.Only(column))
	return err == nil && bytes.Equal(row.Value(column), value), err
}

var errGap = errors.New("gap in the change log")

// Read returns the unbroken run of entries that follows a number. An entry
// that the head counts as trimmed may be a stray late write, so read the head
// afterwards before trusting them.
func Read(ctx context.Context, s store.Store, after uint64) ([]Entry, error) {
	var entries []Entry
	_, err := scan(ctx, s, after, After(after), func(entry Entry) error {
		entries = append(entries, entry)
		return nil
	})
	if err != nil && !errors.Is(err, errGap) {
		return nil, err
	}
	return entries, nil
}

// Between calls visit with the entries that follow a number, up to and including another. All must be there.
func Between(ctx context.Context, s store.Store, after, through uint64, visit func(Entry) error) error {
	if after >= through {
		return nil
	}
	last, err := scan(ctx, s, after, store.Range{Start: key(after + 1), End: key(through + 1)}, visit)
	if errors.Is(err, errGap) || err == nil && last < through {
		return fmt.Errorf("%w after entry %d", errGap, last)
	}
	return err
}

// scan visits the entries in some keys, which must follow a number without a gap, and returns the number of the last.
func scan(ctx context.Context, s store.Store, after uint64, keys store.Range, visit func(Entry) error) (last uint64, err error) {
	last = after
	err = s.Scan(ctx, store.Meta, keys, func(row store.Row) error {
		if row.Key != key(last+1) {
			return errGap
		}
		last++
		changes, err := decode(row.Value(column))
		if err != nil {
			return fmt.Errorf("change log entry %d: %w", last, err)
		}
		return visit(Entry{last, changes})
	})
	return last, err
}

func decode(value []byte) ([]Change, error) {
	var changes []Change
	r := wire.NewReader(value)
	for r.Uint64(); r.More(); {
		changes = append(changes, ReadChange(&r))
	}
	return changes, r.Err()
}

// Trim removes the entries up to and including a number.
func Trim(ctx context.Context, s store.Store, through uint64) error {
	return s.DeleteRange(ctx, store.Meta, store.Range{Start: key(0), End: key(through + 1)})
}

// After returns the keys, in the meta table, of the entries that follow a number.
func After(number uint64) store.Range {
	return store.Range{Start: key(number + 1), End: store.Prefix(keyPrefix).End}
}
