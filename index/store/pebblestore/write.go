package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"lbs/index/store"
	"lbs/index/store/internal/expiry"
	"lbs/internal/base/pace"
)

// keyAllowance is a guess at the bytes that a column takes beside its value.
const keyAllowance = 80

// newBatch starts a write that adds some bytes to the store, if the disk has room for them.
func (d *driver) newBatch(ctx context.Context, table store.Table, adds int) (*pebble.Batch, error) {
	if !d.writable {
		return nil, errors.New("a snapshot takes no writes")
	}
	if err := cmp.Or(ctx.Err(), d.db.dropLeftScratch(), d.db.disk.admit(adds)); err != nil {
		return nil, err
	}
	db, err := d.db.forWriting(table)
	if err != nil {
		return nil, err
	}
	return db.NewBatchWithSize(adds), nil
}

// commit applies what fill adds to a batch.
func (d *driver) commit(ctx context.Context, table store.Table, adds int, fill func(*pebble.Batch) error) error {
	batch, err := d.newBatch(ctx, table, adds)
	if err != nil {
		return err
	}
	if err := fill(batch); err != nil {
		return errors.Join(err, batch.Close())
	}
	return d.db.write(func() error { return cmp.Or(batch.Commit(durability(table)), batch.Close()) })
}

func (d *driver) Put(ctx context.Context, table store.Table, rows ...store.Row) error {
	size := 0
	for _, row := range rows {
		for _, column := range row.Columns {
			size += len(column.Value) + keyAllowance
		}
	}
	return d.commit(ctx, table, size, func(batch *pebble.Batch) error {
		for i, row := range rows {
			pace.StepEvery(ctx, i)
			for _, column := range row.Columns {
				value := expiry.Join(table, column.Value, row.Expires)
				if err := batch.Set(columnKey(table, row.Key, column.Name), value, nil); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (d *driver) Swap(ctx context.Context, table store.Table, key, column string, old, next []byte) (bool, error) {
	// Replacing a value counts as adding nothing, so that a nearly full store can still collect its garbage.
	adds := 0
	if old == nil {
		adds = len(next) + keyAllowance
	}
	batch, err := d.newBatch(ctx, table, adds)
	if err != nil {
		return false, err
	}
	if err := batch.Set(columnKey(table, key, column), expiry.Join(table, next, time.Time{}), nil); err != nil {
		return false, errors.Join(err, batch.Close())
	}
	// On a full disk the write outlasts this call, and must keep later swaps waiting.
	old = bytes.Clone(old)
	matched := false
	err = d.db.write(func() error {
		d.swaps.Lock()
		defer d.swaps.Unlock()
		row, err := d.Get(ctx, table, key, store.Only(column))
		matched = err == nil && bytes.Equal(row.Value(column), old)
		if matched {
			err = batch.Commit(durability(table))
		}
		return cmp.Or(err, batch.Close())
	})
	if err != nil {
		return false, err
	}
	return matched, nil
}

// rowsPerDelete keeps a batch to about a millisecond: its commit cannot rest, and other writes wait for it.
const rowsPerDelete = 512

// Delete takes the rows in order, in which each is near the last.
func (d *driver) Delete(ctx context.Context, table store.Table, keys ...string) error {
	for some := range slices.Chunk(slices.Sorted(slices.Values(keys)), rowsPerDelete) {
		if err := d.deleteRows(ctx, table, some); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// deleteRows removes columns one by one: many range tombstones slow every read.
func (d *driver) deleteRows(ctx context.Context, table store.Table, keys []string) error {
	return d.commit(ctx, table, 0, func(batch *pebble.Batch) error {
		return d.withIterator(table, nil, nil, func(iter *pebble.Iterator) error {
			for i, key := range keys {
				pace.StepEvery(ctx, i)
				iter.SetBounds(columnBounds(table, key, store.Range{}))
				for iter.First(); iter.Valid(); iter.Next() {
					if err := batch.Delete(iter.Key(), nil); err != nil {
						return err
					}
				}
				if err := iter.Error(); err != nil {
					return readError(err)
				}
			}
			return nil
		})
	})
}

func (d *driver) DeleteColumns(ctx context.Context, table store.Table, key string, names ...string) error {
	keys := make([][]byte, len(names))
	for i, name := range names {
		keys[i] = columnKey(table, key, name)
	}
	return d.deleteKeys(ctx, table, keys)
}

func (d *driver) deleteKeys(ctx context.Context, table store.Table, keys [][]byte) error {
	if len(keys) == 0 {
		return ctx.Err()
	}
	return d.commit(ctx, table, 0, func(batch *pebble.Batch) error {
		for _, key := range keys {
			if err := batch.Delete(key, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *driver) DeleteRange(ctx context.Context, table store.Table, keys store.Range) error {
	if keys.Empty() {
		return ctx.Err()
	}
	lower, upper := rowBounds(table, keys)
	// A range with nothing in it is spared the tombstone and the sync.
	reader, release := d.borrow(table)
	occupied, err := isOccupied(reader, lower, upper)
	release()
	if err != nil || !occupied {
		return cmp.Or(err, ctx.Err())
	}
	err = d.commit(ctx, table, 0, func(batch *pebble.Batch) error { return batch.DeleteRange(lower, upper, nil) })
	if err != nil || table != store.Scratch {
		return err
	}
	return d.db.freeEmptyScratch(ctx)
}

func isOccupied(reader pebble.Reader, lower, upper []byte) (bool, error) {
	iter, err := reader.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return false, readError(err)
	}
	occupied := iter.First()
	return occupied, readError(iter.Close())
}
