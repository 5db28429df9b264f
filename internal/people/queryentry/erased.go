package queryentry

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

	"lbs/index/store"
	"lbs/internal/people/journal"
)

// Where the query log keeps what this package reads.
const (
	// SettingsRow is in table Meta. Its SecretColumn keys the hashes of askers,
	// so that a copy of the log alone cannot be searched for an id.
	SettingsRow  = "streams.log"
	SecretColumn = "secret"
	// SegmentKind marks the rows of table Queries that hold a segment, in SegmentColumn.
	SegmentKind   = 's'
	SegmentColumn = "v"
	// kindAt is where a key of that table has its kind: after a salt and a period.
	kindAt = 5
)

// Asker returns the hash under which an id's requests are logged.
func Asker(secret []byte, id journal.Key) uint64 {
	var buffer [64]byte
	sum := sha256.Sum256(append(append(buffer[:0], secret...), id[:]...))
	return binary.LittleEndian.Uint64(sum[:])
}

// Erased has, by asker, the Unix time in microseconds up to which their entries are blank.
type Erased map[uint64]int64

// LoadErased returns the askers that a store's journal says are erased, and those of more tombstones.
func LoadErased(ctx context.Context, s store.Store, more journal.Tombstones) (Erased, error) {
	row, err := s.Get(ctx, store.Meta, SettingsRow, store.Only(SecretColumn))
	secret := row.Value(SecretColumn)
	if err != nil || secret == nil {
		return nil, err
	}
	tombstones, err := journal.New(s).Tombstones(ctx)
	if err != nil {
		return nil, err
	}
	tombstones.Include(more)
	erased := make(Erased, len(tombstones))
	for id, until := range tombstones {
		erased[Asker(secret, id)] = until
	}
	return erased, nil
}

// Blank takes out of an erased person's entry who and where they were, what they
// typed and what they were shown. It reports whether it did.
func (erased Erased) Blank(e *Entry, results [][]byte) bool {
	if until, found := erased[e.Asker]; !found || e.ID.Time().UnixMicro() > until {
		return false
	}
	*e = Entry{
		ID: e.ID, Generation: e.Generation, Asked: e.Asked, Served: e.Served, Cohort: e.Cohort,
		Stale: e.Stale, LaterPage: e.LaterPage, Variant: e.Variant, Category: e.Category, Promoted: e.Promoted, Erased: true,
	}
	clear(results)
	return true
}

// BlankRow blanks the entries of any row of table Queries, and reports whether that changed it.
func (erased Erased) BlankRow(row *store.Row) (changed bool, err error) {
	if len(erased) == 0 || len(row.Key) <= kindAt || row.Key[kindAt] != SegmentKind {
		return false, nil
	}
	segment := []byte{SegmentFormat}
	err = Each(row.Value(SegmentColumn), func(e *Entry, results [][]byte) error {
		changed = erased.Blank(e, results) || changed
		segment = e.Append(segment, len(results), func(rank int) []byte { return results[rank] })
		return nil
	})
	if err != nil || !changed {
		return false, err
	}
	row.Columns = []store.Column{{Name: SegmentColumn, Value: segment}}
	return true, nil
}
