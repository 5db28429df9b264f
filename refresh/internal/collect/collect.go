// Package collect removes the rows that nothing can read any more.
package collect

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/history"
	"lbs/internal/people/derived"
	"lbs/refresh/internal/run"
	"lbs/refresh/internal/scratch"
)

const (
	keysPerDelete   = 4096
	parallelDeletes = 16
)

// Garbage removes the rows of ended runs, the imports that can no longer be
// undone, the generations that were replaced over a grace period ago and that no
// run holds, and the log entries that nothing needs. The head forgets each only
// once its rows are gone, so a collection may be cut short or run twice.
func Garbage(ctx context.Context, s store.Store, grace time.Duration) error {
	h, err := head.Update(ctx, s, func(h *head.Head) (changed bool) {
		for _, r := range slices.Clone(h.Running) {
			changed = run.Dead(s, r) && h.Stop(r.ID, &h.Abandoned) || changed
		}
		return changed
	})
	if err != nil {
		return err
	}
	if err := removeRuns(ctx, s, &h); err != nil {
		return err
	}
	if err := history.Expire(ctx, s); err != nil {
		return err
	}
	var removed []uint32
	generations := append(slices.Clip(h.Retired), h.Current)
	for ; len(generations) > 1 && time.Since(generations[1].Published) >= grace && !h.Held(generations[0].ID); generations = generations[1:] {
		if err := removeGeneration(ctx, s, generations[0].ID, generations[1].ID); err != nil {
			return err
		}
		removed = append(removed, generations[0].ID)
	}
	if len(removed)+len(h.Finished)+len(h.Abandoned) == 0 {
		return nil
	}
	// The head must count entries as trimmed before they are: see changelog.Read.
	after, err := head.Update(ctx, s, func(next *head.Head) bool {
		next.Finished = slices.DeleteFunc(next.Finished, func(id uint32) bool { return slices.Contains(h.Finished, id) })
		next.Abandoned = slices.DeleteFunc(next.Abandoned, func(id uint32) bool { return slices.Contains(h.Abandoned, id) })
		next.Retired = slices.DeleteFunc(next.Retired, func(g head.Generation) bool { return slices.Contains(removed, g.ID) })
		unneeded := generations[0].Absorbed
		for _, r := range next.Running {
			unneeded = min(unneeded, r.Floor)
		}
		next.Trimmed = max(next.Trimmed, unneeded)
		return true
	})
	if err != nil || after.Trimmed == 0 {
		return err
	}
	return changelog.Trim(ctx, s, after.Trimmed)
}

func removeRuns(ctx context.Context, s store.Store, h *head.Head) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDeletes)
	remove := func(table store.Table, ranges []store.Range) {
		for _, keys := range ranges {
			group.Go(func() error { return s.DeleteRange(ctx, table, keys) })
		}
	}
	for _, id := range slices.Concat(h.Finished, h.Abandoned) {
		remove(store.Scratch, scratch.Ranges(id))
	}
	for _, id := range h.Abandoned {
		remove(store.Tiles, generation.RunRanges(id))
		remove(store.Meta, []store.Range{store.Only(history.Key(id))})
		group.Go(func() error { return derived.Collect(ctx, s, id) })
	}
	return group.Wait()
}

func removeGeneration(ctx context.Context, s store.Store, id, nextID uint32) error {
	if id == 0 {
		return nil
	}
	old, err := generation.Load(ctx, s, id)
	var next *generation.Manifest
	if err == nil {
		next, err = generation.Load(ctx, s, nextID)
	}
	// Generations go in order, each manifest after its rows. So if either is
	// missing, an earlier collection got that far.
	if err != nil && !errors.Is(err, blob.ErrMissing) {
		return err
	}
	if err == nil {
		if err := removeRows(ctx, s, old.Superseded(next)); err != nil {
			return err
		}
		if err := removePeople(ctx, s, old, next); err != nil {
			return err
		}
	}
	return s.DeleteRange(ctx, store.Tiles, store.Prefix(generation.ManifestKey(id)))
}

func removePeople(ctx context.Context, s store.Store, old, next *generation.Manifest) error {
	people, err := derived.ParseSummary(old.People)
	if err != nil {
		return err
	}
	kept, err := derived.ParseSummary(next.People)
	if err != nil {
		return err
	}
	for _, layer := range people.Layers() {
		if slices.Contains(kept.Layers(), layer) {
			continue
		}
		if err := derived.Collect(ctx, s, layer.Run); err != nil {
			return err
		}
	}
	return nil
}

func removeRows(ctx context.Context, s store.Store, keys iter.Seq[string]) error {
	batch := make([]string, 0, keysPerDelete)
	for key := range keys {
		batch = append(batch, key)
		if len(batch) == keysPerDelete {
			if err := s.Delete(ctx, store.Tiles, batch...); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return s.Delete(ctx, store.Tiles, batch...)
}
