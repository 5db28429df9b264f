package target

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"lbs/cmd/lbs/internal/present"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/base/pace"
	"lbs/internal/layout/head"
	"lbs/refresh"
)

// upgradePoll is how often a server that waits for lbs upgrade looks at the store.
const upgradePoll = 200 * time.Millisecond

// inCurrentFormat calls use with a store that this program can serve. An upgrade
// cannot be taken back, so a command that only reads gets an upgraded copy.
func (f *StoreFlags) inCurrentFormat(ctx context.Context, s store.Store, writes bool, use func(store.Store) error) error {
	h, err := head.Load(ctx, s)
	if err != nil {
		return err
	}
	f.StoredFormat = h.Format
	switch {
	case h.Format == head.Format:
	case s.Shared() && f.AwaitsUpgrade:
		err = awaitUpgrade(ctx, s)
	case s.Shared() || writes:
		err = refresh.EnsureFormat(ctx, s, refresh.Options{Progress: present.StageBars()})
	default:
		slog.Warn("reading an upgraded copy of the store; lbs upgrade would save that time", "format", h.Format)
		return withUpgradedCopy(ctx, s, use)
	}
	if err != nil {
		return err
	}
	return use(s)
}

func awaitUpgrade(ctx context.Context, s store.Store) error {
	slog.Warn("the store is in an earlier format; waiting for lbs upgrade")
	for pace.Sleep(ctx, upgradePoll) {
		if h, err := head.Load(ctx, s); err != nil || h.Format == head.Format {
			return err
		}
	}
	return ctx.Err()
}

func withUpgradedCopy(ctx context.Context, s store.Store, use func(store.Store) error) (err error) {
	dir, err := os.MkdirTemp("", "lbs-upgraded-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	copied, err := pebblestore.Open(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	dump := func(visit func(refresh.Batch) error) error { return refresh.Dump(ctx, s, visit) }
	if _, err := refresh.Restore(ctx, copied, dump, refresh.CopyOptions{}); err != nil && !errors.Is(err, head.ErrEmpty) {
		return err
	}
	if _, err := refresh.Upgrade(ctx, copied, refresh.Options{Progress: present.StageBars()}); err != nil {
		return err
	}
	if _, err := head.Create(ctx, copied); err != nil {
		return err
	}
	// A snapshot refuses writes, which would be lost with the copy.
	snapshot := copied.(store.Local).Snapshot()
	return errors.Join(use(snapshot), snapshot.Close())
}
