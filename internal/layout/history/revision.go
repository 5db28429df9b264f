package history

import (
	"context"
	"encoding/binary"
	"fmt"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
)

// Kind is what an import did to a resource, apart from its nights.
type Kind byte

// The kinds of revision.
const (
	Unchanged Kind = iota
	Added
	Changed
	Removed
)

// Revision is what an import did to one id:
//
//	kind(1) | id | the kind's fields | nights before | nights after
//
// Ids, records and calendars follow their lengths.
type Revision struct {
	Kind Kind
	ID   string
	// Fingerprint(8) and Available(1) are those of an Added resource.
	Fingerprint uint64
	Available   bool
	// Before is the whole of a Removed resource. Of a Changed one, Before and After have the fields that differ.
	Before, After record.Record
	Nights        calendar.Difference
}

// Append encodes r.
func (r *Revision) Append(dst []byte) []byte {
	dst = wire.AppendBytes(append(dst, byte(r.Kind)), r.ID)
	switch r.Kind {
	case Added:
		dst = wire.AppendBool(binary.LittleEndian.AppendUint64(dst, r.Fingerprint), r.Available)
	case Changed:
		dst = wire.AppendBytes(wire.AppendBytes(dst, r.Before), r.After)
	case Removed:
		dst = wire.AppendBytes(dst, r.Before)
	}
	return r.Nights.Append(dst)
}

// ReadRevision undoes Append.
func ReadRevision(from *wire.Reader) Revision {
	readRecord := func() record.Record {
		stored := record.Record(from.Bytes())
		if stored.Check() != nil {
			from.Fail()
		}
		return stored
	}
	r := Revision{Kind: Kind(from.Byte()), ID: from.Text()}
	switch r.Kind {
	case Unchanged:
	case Added:
		r.Fingerprint = from.Uint64()
		r.Available = from.Bool()
	case Changed:
		r.Before = readRecord()
		r.After = readRecord()
	case Removed:
		r.Before = readRecord()
	default:
		from.Fail()
	}
	r.Nights = calendar.ReadDifference(from)
	return r
}

// chunkBytes of revisions make one value.
const chunkBytes = 128 << 10

// Writer stores one part of an import's revisions. A task that runs twice must add the same ones in the same order.
type Writer struct {
	key               string
	rows              blob.Writer
	chunk             []byte
	chunks, revisions int
}

// NewWriter returns the writer of one part.
func NewWriter(s store.Store, run uint32, part int) *Writer {
	return &Writer{key: generation.HistoryKey(run, part), rows: blob.Writer{Store: s, Table: store.Tiles}}
}

// Add copies a revision.
func (w *Writer) Add(ctx context.Context, r *Revision) error {
	w.chunk = r.Append(w.chunk)
	w.revisions++
	if len(w.chunk) < chunkBytes {
		return nil
	}
	return w.flush(ctx)
}

func (w *Writer) flush(ctx context.Context) error {
	chunk := w.chunk
	if len(chunk) == 0 {
		return nil
	}
	w.chunk = chunk[:0]
	w.chunks++
	return w.rows.Add(ctx, string(binary.BigEndian.AppendUint32([]byte(w.key), uint32(w.chunks))), chunk)
}

// Close stores what is left, and returns the number of revisions.
func (w *Writer) Close(ctx context.Context) (int, error) {
	if err := w.flush(ctx); err != nil {
		return 0, err
	}
	return w.revisions, w.rows.Flush(ctx)
}

// Each calls visit with every revision of the import.
func (e *Entry) Each(ctx context.Context, s store.Store, visit func(*Revision) error) error {
	for part, stored := range e.Parts {
		seen := 0
		err := blob.Scan(ctx, s, store.Tiles, store.Prefix(generation.HistoryKey(e.Run, part)), func(_ string, chunk []byte) error {
			for r := wire.NewReader(chunk); r.More(); seen++ {
				revision := ReadRevision(&r)
				if !r.More() && r.Err() != nil { // Damage ends the chunk.
					return fmt.Errorf("import %d: %w", e.Number, r.Err())
				}
				if err := visit(&revision); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if seen != stored {
			return fmt.Errorf("%w: part %d of import %d has %d of %d revisions", blob.ErrMissing, part, e.Number, seen, stored)
		}
	}
	return nil
}
