package derived

import (
	"context"
	"encoding/binary"
	"slices"

	"golang.org/x/sync/errgroup"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
)

// Writer writes one run's rows in batches. Write people in order of id, so that
// neighbours share a Put. It is not safe for concurrent use.
type Writer struct {
	store store.Store
	run   uint32
	blobs blob.Writer
	rows  []store.Row
	rowAt map[string]int
	size  int
}

// NewWriter returns a writer, whose rows are all stored once Flush returns.
func NewWriter(s store.Store, run uint32) *Writer {
	return &Writer{store: s, run: run, blobs: blob.Writer{Store: s, Table: store.People}, rowAt: map[string]int{}}
}

// add keeps value.
func (w *Writer) add(ctx context.Context, key, column string, value []byte) error {
	at, known := w.rowAt[key]
	if !known {
		at, w.rowAt[key] = len(w.rows), len(w.rows)
		w.rows = append(w.rows, store.Row{Key: key})
	}
	w.rows[at].Columns = append(w.rows[at].Columns, store.Column{Name: column, Value: value})
	const cellAllowance = 64
	w.size += len(value) + cellAllowance
	if w.size >= store.MaxRowBytes/2 {
		return w.flushRows(ctx)
	}
	return nil
}

// addParts spreads a value of any size over columns that end in a part number.
func (w *Writer) addParts(ctx context.Context, key, column string, value []byte) error {
	part := uint32(0)
	for piece := range slices.Chunk(value, partBytes) {
		if err := w.add(ctx, key, string(binary.BigEndian.AppendUint32([]byte(column), part)), piece); err != nil {
			return err
		}
		part++
	}
	return nil
}

// joinParts calls visit with each value that addParts wrote, its person, and the rest of its name.
func joinParts(columns []store.Column, visit func(person PersonID, name string, value []byte) error) error {
	for len(columns) > 0 {
		if len(columns[0].Name) < 12 {
			return wire.ErrCorrupt
		}
		name, value := columns[0].Name[:len(columns[0].Name)-4], columns[0].Value
		for columns = columns[1:]; len(columns) > 0 && len(columns[0].Name) == len(name)+4 && columns[0].Name[:len(name)] == name; columns = columns[1:] {
			value = append(value, columns[0].Value...)
		}
		if err := visit(PersonID(binary.BigEndian.Uint64([]byte(name))), name[8:], value); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) flushRows(ctx context.Context) error {
	rows := w.rows
	clear(w.rowAt)
	w.rows, w.size = nil, 0
	if len(rows) == 0 {
		return nil
	}
	return w.store.Put(ctx, store.People, rows...)
}

// Flush stores what has been written.
func (w *Writer) Flush(ctx context.Context) error {
	if err := w.flushRows(ctx); err != nil {
		return err
	}
	return w.blobs.Flush(ctx)
}

func (w *Writer) blob(ctx context.Context, kind byte, number uint32, value []byte) error {
	return w.blobs.Add(ctx, pageKey(w.run, kind, number), value)
}

// markKey is the last of all a run's keys.
func markKey(run uint32) string { return rowKey(0xff, run, kindMark, 0) }

// Begin marks a run as one that has rows. Call it before writing any.
func Begin(ctx context.Context, s store.Store, run uint32) error {
	return s.Put(ctx, store.People, store.Row{Key: markKey(run), Columns: []store.Column{{Name: "v", Value: []byte{}}}})
}

// Collect removes a run's rows. For a run that has none it costs one read.
func Collect(ctx context.Context, s store.Store, run uint32) error {
	mark, err := s.Get(ctx, store.People, markKey(run), store.Range{})
	if err != nil || len(mark.Columns) == 0 {
		return err
	}
	ranges := generation.RunRanges(run)
	if err := s.DeleteRange(ctx, store.People, ranges[0]); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(16)
	for _, keys := range ranges[1:] {
		group.Go(func() error {
			if keys.End == ranges[len(ranges)-1].End {
				keys.End = markKey(run)
			}
			return s.DeleteRange(ctx, store.People, keys)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return s.Delete(ctx, store.People, markKey(run))
}
