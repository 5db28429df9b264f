package refresh

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"lbs/index/store"
	"lbs/internal/layout/head"
)

// CopyOptions configures a copy.
type CopyOptions struct {
	// Restart lets the copy erase a destination that an earlier one left unfinished.
	Restart bool
	// Erasures says who was erased after the source was made, where Copy cannot find that out:
	// it is the original store's directory or URL, the path of its log of erasures, or NoErasures.
	Erasures string
	// Progress, if set, hears of the bytes of each row as it is read.
	Progress func(bytes int)
}

// Copy copies a store into an empty one, and returns the number of rows. The
// source may be in use: the copy is its catalogue at one point of the change
// log, with every write that was acknowledged before the call. The destination
// refuses to open until the copy is whole.
//
// If the source is itself a copy, such as a backup, those whom its original has
// erased since are erased in the destination. Where that cannot be known, Copy
// writes nothing and fails with ErrErasuresNotFound.
func Copy(ctx context.Context, from, to store.Store, options CopyOptions) (rows int, err error) {
	h, err := head.Load(ctx, from)
	if err != nil {
		return 0, err
	}
	erased, err := laterErasures(ctx, h, from, to, options.Erasures)
	if err != nil {
		return 0, err
	}
	rows, err = Restore(ctx, to, func(visit func(Batch) error) error { return dumpWithout(ctx, from, erased, visit) }, options)
	if err != nil {
		return 0, err
	}
	if err := eraseAgain(ctx, to, erased); err != nil {
		return 0, err
	}
	// The destination's servers would not find these erasures again: they were named, or are on this machine's disk.
	if options.Erasures != "" || to.Shared() && !from.Shared() {
		return rows, markInService(ctx, to)
	}
	return rows, nil
}

const copyWriters = 4

// Restore fills an empty store with what Dump gave, in the same order, and
// returns the number of rows. The store refuses to open until it is whole. It
// applies no erasures, and so is for making a backup: Copy restores one.
func Restore(ctx context.Context, to store.Store, dump func(visit func(Batch) error) error, options CopyOptions) (rows int, err error) {
	writers, writing := errgroup.WithContext(ctx)
	writers.SetLimit(copyWriters)
	r := restoration{to: to, options: options, writers: writers, writing: writing}
	err = dump(func(batch Batch) error { return r.add(ctx, batch) })
	// A failed write also ends the dump, and is then the cause.
	if failed := writers.Wait(); failed != nil {
		return 0, fmt.Errorf("the destination: %w", failed)
	}
	if err != nil {
		return 0, err
	}
	if r.head == nil {
		return 0, errors.New("the source ended before its head row")
	}
	return r.rows, r.unlock(*r.head)
}

type restoration struct {
	to      store.Store
	options CopyOptions
	writers *errgroup.Group
	// writing ends when one of the writers fails.
	writing context.Context

	// unlock is nil before the first batch, so a source that cannot be read leaves the destination alone.
	unlock func(head store.Row) error
	head   *store.Row

	rows      int
	lastTable store.Table
	lastKey   string
}

func (r *restoration) add(ctx context.Context, batch Batch) (err error) {
	if !slices.Contains(store.Tables(), batch.Table) {
		return fmt.Errorf("the source has a table %q, which this lbs does not know; use the source's version", batch.Table)
	}
	if r.unlock == nil {
		r.unlock, err = prepareDestination(ctx, r.to, r.options.Restart)
		if err != nil {
			return fmt.Errorf("the destination: %w", err)
		}
	}
	if len(batch.Rows) == 1 && isHead(batch.Table, batch.Rows[0]) {
		r.head = &batch.Rows[0]
		return nil
	}
	for _, row := range batch.Rows {
		r.count(batch.Table, row)
	}
	r.writers.Go(func() error { return r.to.Put(r.writing, batch.Table, batch.Rows...) })
	return r.writing.Err()
}

func (r *restoration) count(table store.Table, row store.Row) {
	if table != r.lastTable || row.Key != r.lastKey {
		r.rows++
	}
	r.lastTable = table
	r.lastKey = row.Key
	if r.options.Progress == nil {
		return
	}
	bytes := 0
	for _, column := range row.Columns {
		bytes += columnBytes(row, column)
	}
	r.options.Progress(bytes)
}

func isHead(table store.Table, row store.Row) bool { return table == store.Meta && row.Key == head.Key }

// isEmpty is true too of a store that has only been opened.
func isEmpty(ctx context.Context, s store.Store) (bool, error) {
	if h, err := head.Load(ctx, s); err != nil || len(h.Running) > 0 {
		return false, err
	}
	found := errors.New("found a row")
	for _, table := range store.Tables() {
		err := s.Scan(ctx, table, store.Range{}, func(row store.Row) error {
			if isHead(table, row) {
				return nil
			}
			return found
		})
		if errors.Is(err, found) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

func prepareDestination(ctx context.Context, s store.Store, restart bool) (unlock func(head store.Row) error, err error) {
	empty, err := isEmpty(ctx, s)
	restart = restart && errors.Is(err, head.ErrPartialCopy)
	switch {
	case restart:
	case err != nil:
		return nil, err
	case !empty:
		return nil, errors.New("it is not empty; name a new folder or table prefix")
	}
	unlock, err = head.LockForCopy(ctx, s)
	if err != nil || !restart {
		return unlock, err
	}
	for _, table := range store.Tables() {
		ranges := []store.Range{{}}
		if table == store.Meta {
			ranges = []store.Range{{End: head.Key}, {Start: store.Only(head.Key).End}}
		}
		for _, keys := range ranges {
			if err := s.DeleteRange(ctx, table, keys); err != nil {
				return nil, err
			}
		}
	}
	return unlock, nil
}
