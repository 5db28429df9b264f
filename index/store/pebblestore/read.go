package pebblestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"lbs/index/store"
	"lbs/index/store/internal/expiry"
	"lbs/internal/base/pace"
)

func (d *driver) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	found := store.Row{Key: key}
	if columns.Empty() {
		return found, ctx.Err()
	}
	if columns == store.Only(columns.Start) && !table.Expiring() {
		return d.getColumn(ctx, table, key, columns.Start)
	}
	lower, upper := columnBounds(table, key, columns)
	err := d.rows(ctx, table, lower, upper, func(row store.Row) error {
		found = row
		return nil
	})
	return found, err
}

// getColumn stops at the first level that has the key, where an iterator would open them all.
func (d *driver) getColumn(ctx context.Context, table store.Table, key, name string) (store.Row, error) {
	reader, release := d.borrow(table)
	defer release()
	found := store.Row{Key: key}
	value, loan, err := reader.Get(columnKey(table, key, name))
	if errors.Is(err, pebble.ErrNotFound) {
		return found, ctx.Err()
	} else if err != nil {
		return found, readError(err)
	}
	found.Columns = []store.Column{{Name: name, Value: append([]byte{}, value...)}}
	return found, cmp.Or(readError(loan.Close()), ctx.Err())
}

func (d *driver) Scan(ctx context.Context, table store.Table, keys store.Range, visit func(store.Row) error) error {
	if keys.Empty() {
		return ctx.Err()
	}
	lower, upper := rowBounds(table, keys)
	return d.rows(ctx, table, lower, upper, visit)
}

// rows gathers the columns between two Pebble keys into rows.
func (d *driver) rows(ctx context.Context, table store.Table, lower, upper []byte, visit func(store.Row) error) error {
	var (
		row        store.Row
		escapedKey []byte
	)
	flush := func() error {
		if len(row.Columns) == 0 {
			return nil
		}
		whole := row
		whole.Key = unescape(escapedKey)
		row = store.Row{}
		return visit(whole)
	}
	err := d.iterate(ctx, table, lower, upper, func(key, stored []byte) error {
		escaped, name := splitKey(table, key)
		if !bytes.Equal(escaped, escapedKey) {
			if err := flush(); err != nil {
				return err
			}
			escapedKey = append(escapedKey[:0], escaped...)
		}
		value, expires, err := expiry.Split(table, stored)
		if err != nil || expiry.Passed(expires) {
			return err
		}
		if expires.After(row.Expires) {
			row.Expires = expires
		}
		row.Columns = append(row.Columns, store.Column{Name: string(name), Value: append([]byte{}, value...)})
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// iterate lends visit each key and value until it returns.
func (d *driver) iterate(ctx context.Context, table store.Table, lower, upper []byte, visit func(key, value []byte) error) error {
	return d.withIterator(table, lower, upper, func(iter *pebble.Iterator) error {
		iter.First()
		for i := 0; iter.Valid() && ctx.Err() == nil; i++ {
			pace.StepEvery(ctx, i)
			value, err := iter.ValueAndErr()
			if err != nil {
				return readError(err)
			}
			if err := visit(iter.Key(), value); err != nil {
				return err
			}
			iter.Next()
		}
		return cmp.Or(readError(iter.Error()), ctx.Err())
	})
}

func (d *driver) withIterator(table store.Table, lower, upper []byte, use func(*pebble.Iterator) error) error {
	reader, release := d.borrow(table)
	defer release()
	iter, err := reader.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return readError(err)
	}
	err = use(iter)
	return cmp.Or(err, readError(iter.Close()))
}
