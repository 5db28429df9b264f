package pebblestore

import (
	"bytes"
	"context"
	"log/slog"
	"time"

	"lbs/index/store"
	"lbs/index/store/internal/expiry"
	"lbs/internal/base/pace"
)

func (d *driver) sweepHourly(ctx context.Context) {
	for wait := time.Minute; pace.Sleep(ctx, wait); wait = time.Hour {
		for _, table := range store.Tables() {
			if !table.Expiring() {
				continue
			}
			if err := d.sweep(ctx, table); err != nil && ctx.Err() == nil {
				slog.Warn("cannot free expired rows", "table", table, "error", err)
			}
		}
	}
}

// sweepBatch is how many expired columns one write removes.
const sweepBatch = 10_000

// sweep frees the space of expired columns, which reads already skip.
func (d *driver) sweep(ctx context.Context, table store.Table) error {
	var expired [][]byte
	lower, upper := rowBounds(table, store.Range{})
	err := d.iterate(ctx, table, lower, upper, func(key, stored []byte) error {
		_, expires, err := expiry.Split(table, stored)
		if !expiry.Passed(expires) {
			return err
		}
		expired = append(expired, bytes.Clone(key))
		if len(expired) == sweepBatch {
			err = d.deleteKeys(ctx, table, expired)
			expired = expired[:0]
		}
		return err
	})
	if err != nil {
		return err
	}
	return d.deleteKeys(ctx, table, expired)
}
