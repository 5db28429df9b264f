package crossing

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"time"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/movelog"
)

// Entry is crossings that were stored together. As in the change log, entries
// are numbered from 1 with no gaps, and a writer takes the next by compare-and-set.
//
//	nonce(8) | stored(8) | shares(1) | cursor | crossings
type Entry struct {
	Number uint64
	Stored time.Time
	// Shares are those that its writer owned, and Cursor how far it had judged their positions.
	Shares    ShareSet
	Cursor    movelog.Cursor
	Crossings []Crossing
}

// MaxEntryCrossings keeps an entry within a row, even with the longest ids.
const MaxEntryCrossings = 4000

const entryColumn = "v"

var (
	// ErrTrimmed is the error of a read of entries that are no longer kept.
	ErrTrimmed = errors.New("some crossings after the cursor are no longer kept; read with no cursor to go on from the oldest that is")
	// ErrEnough ends a read early, with no error.
	ErrEnough = errors.New("enough entries have been read")
)

func entryKey(number uint64) string {
	return string(binary.BigEndian.AppendUint64([]byte(logPrefix), number))
}

// Append stores an entry, and reports false if another has its number.
func Append(ctx context.Context, s store.Store, entry *Entry) (bool, error) {
	// The nonce lets a writer tell its own entry from an equal one.
	value := make([]byte, 8)
	rand.Read(value)
	value = appendTime(value, entry.Stored.UnixNano())
	value = append(value, byte(entry.Shares))
	value = appendCursor(value, entry.Cursor)
	for i := range entry.Crossings {
		value = entry.Crossings[i].appendTo(value)
	}
	if taken, err := s.Swap(ctx, table, entryKey(entry.Number), entryColumn, nil, value); taken || err != nil {
		return taken, err
	}
	row, err := s.Get(ctx, table, entryKey(entry.Number), store.Range{})
	return err == nil && bytes.Equal(row.Value(entryColumn), value), err
}

func decodeEntry(number uint64, row store.Row) (*Entry, error) {
	r := wire.NewReader(row.Value(entryColumn))
	r.Uint64() // the nonce
	entry := &Entry{Number: number, Stored: time.Unix(0, readTime(&r)), Shares: ShareSet(r.Byte()), Cursor: readCursor(&r)}
	for r.More() {
		entry.Crossings = append(entry.Crossings, readCrossing(&r))
	}
	if err := r.Err(); err != nil {
		return nil, fmt.Errorf("entry %d of the crossings: %w", number, err)
	}
	return entry, nil
}

// Read visits the entries that follow a number. If it fails, what it has visited is not to be trusted.
func Read(ctx context.Context, s store.Store, after uint64, visit func(*Entry) error) error {
	last := after
	keys := store.Range{Start: entryKey(after + 1), End: store.Prefix(logPrefix).End}
	err := s.Scan(ctx, table, keys, func(row store.Row) error {
		if row.Key != entryKey(last+1) {
			return ErrEnough
		}
		last++
		entry, err := decodeEntry(last, row)
		if err != nil {
			return err
		}
		return visit(entry)
	})
	if err != nil && !errors.Is(err, ErrEnough) {
		return err
	}
	// Entries are counted as trimmed before they go, so this shows whether the scan can have missed any.
	state, err := Load(ctx, s)
	if err == nil && after < state.Trimmed {
		return ErrTrimmed
	}
	return err
}

// Has reports whether an entry is in the log.
func Has(ctx context.Context, s store.Store, number uint64) (bool, error) {
	row, err := s.Get(ctx, table, entryKey(number), store.Range{})
	return len(row.Columns) > 0, err
}

// End returns the number of the last entry.
func (st *State) End(ctx context.Context, s store.Store) (uint64, error) {
	return st.lastThat(ctx, s, func(*Entry) bool { return true })
}

// lastThat returns the last of the run of entries, from the first that is kept, that pass a test.
// Its steps double while they pass, and then halve.
func (st *State) lastThat(ctx context.Context, s store.Store, passes func(*Entry) bool) (uint64, error) {
	last := st.Trimmed
	overshot := false
	for step := uint64(1); step > 0; {
		row, err := s.Get(ctx, table, entryKey(last+step), store.Range{})
		if err != nil {
			return 0, err
		}
		// An entry that is missing does not decode. One that is damaged is reported by Read.
		entry, err := decodeEntry(last+step, row)
		if err == nil && passes(entry) {
			last += step
		} else {
			overshot = true
		}
		if overshot {
			step /= 2
		} else {
			step *= 2
		}
	}
	return last, nil
}

// Trim removes the entries that have been kept long enough, unless an owner would need them.
func (st *State) Trim(ctx context.Context, s store.Store, now time.Time) error {
	through, err := st.lastThat(ctx, s, func(entry *Entry) bool {
		return now.Sub(entry.Stored) > st.Keep && (len(st.Fences) == 0 || entry.Number <= st.checkpointed())
	})
	if err != nil || through == st.Trimmed {
		return err
	}
	swapped, err := s.Swap(ctx, table, stateKey, trimmedColumn, st.row.Value(trimmedColumn), strconv.AppendUint(nil, through, 10))
	if !swapped {
		return err
	}
	return s.DeleteRange(ctx, table, store.Range{Start: entryKey(0), End: entryKey(through + 1)})
}

// Check reads all that fences have stored, and returns any damage.
func Check(ctx context.Context, s store.Store) error {
	state, err := Load(ctx, s)
	if err != nil {
		return err
	}
	for share := range Shares {
		if _, err := state.Checkpoint(ctx, s, share); err != nil {
			return err
		}
		if _, err := Judged(ctx, s, share); err != nil {
			return err
		}
	}
	last := state.Trimmed
	err = s.Scan(ctx, table, store.Range{Start: entryKey(last + 1), End: store.Prefix(logPrefix).End}, func(row store.Row) error {
		last++
		if row.Key != entryKey(last) {
			return fmt.Errorf("%w: entry %d of the crossings is missing", wire.ErrCorrupt, last)
		}
		_, err := decodeEntry(last, row)
		return err
	})
	if now, _ := Load(ctx, s); now != nil && now.Trimmed != state.Trimmed {
		return nil // What seemed to be missing was being trimmed.
	}
	return err
}
