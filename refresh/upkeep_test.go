package refresh_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/head"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

func TestThinnedTilesAreJoinedWithoutAFullRefresh(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	world, model := modeltest.NewWorld(modeltest.Clustered, seed.Fresh(t)), modeltest.Model{}
	all := world.Resources(4000)
	model.Put(all[:200]...)
	modeltest.Import(t, s, all...)
	ix := modeltest.Open(t, s, index.Options{})
	before := ix.Status().Tiles
	for gone := range slices.Chunk(all[200:], 950) {
		ids := modeltest.Model{}
		ids.Put(gone...)
		must(t, ix.Delete(ctx, ids.IDs()...))
		_, err := refresh.Run(ctx, s, noGrace)
		must(t, errors.Join(err, ix.Sync(ctx)))
	}
	for range 50 {
		_, err := model.Check(ctx, ix, world.Query(model), 2)
		must(t, err)
	}
	expectNoGarbage(t, s)
	joined := ix.Status().Tiles
	_, err := refresh.Run(ctx, s, refresh.Options{Full: true})
	must(t, errors.Join(err, ix.Sync(ctx)))
	// Tiles join at half of the size at which they split.
	if fewest := ix.Status().Tiles; joined > 3*fewest || joined > before*3/4 {
		t.Errorf("%d tiles became %d, and a full refresh leaves %d", before, joined, fewest)
	}
}

// storedBytes leaves out Pebble's write-ahead logs, which have a fixed size.
func storedBytes(t *testing.T, dir string) (total int64) {
	files, err := os.ReadDir(dir)
	must(t, err)
	for _, file := range files {
		if info, err := file.Info(); err == nil && filepath.Ext(file.Name()) != ".log" {
			total += info.Size()
		}
	}
	return total
}

func eventually(t *testing.T, holds func() bool) bool {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func maintain(t *testing.T, s store.Store, ix *index.Index) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { refresh.Maintain(ctx, s, ix, refresh.Schedule{Options: noGrace}) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

func TestDiskAndCacheFallBackAfterManyRefreshes(t *testing.T) {
	const resources, rounds, changes = 3000, 30, 100
	dir, ctx, random := t.TempDir(), t.Context(), seed.Rand(t)
	s, err := pebblestore.Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	all := slices.Collect(synthetic.NewCountry(1).Resources(resources))
	modeltest.Import(t, s, all...)
	ix := modeltest.Open(t, s, index.Options{CacheBytes: 16 << 20})
	cacheEverything := func() int64 {
		_, err := ix.Nearby(ctx, index.Query{Filter: "name:nowhere"})
		must(t, err)
		return ix.Status().CachedBytes
	}
	fresh := cacheEverything()
	for range rounds {
		changed := make([]resource.Resource, changes)
		for i := range changed {
			changed[i] = all[random.IntN(resources)]
			changed[i].Price = new(random.Float64())
		}
		must(t, ix.Upsert(ctx, changed...))
		_, err := refresh.Run(ctx, s, refresh.Options{CatalogueOnly: true, Grace: time.Hour, Prepare: ix.Prepare})
		must(t, errors.Join(err, ix.Sync(ctx)))
		if cached := cacheEverything(); cached > 2*fresh {
			t.Fatalf("the cache grew from %d to %d bytes", fresh, cached)
		}
	}
	peak := storedBytes(t, dir)
	maintain(t, s, ix)
	if !eventually(t, func() bool { return storedBytes(t, dir) < peak/2 }) {
		t.Errorf("the disk went from %d to %d bytes", peak, storedBytes(t, dir))
	}
}

func TestRowsThatARunWritesAfterItIsGivenUpAreCollected(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	executor := func(ctx context.Context, stage refresh.Stage) error {
		if stage.Name == "list" {
			// As if another process had taken it for dead, and had collected its rows.
			_, err := head.Update(ctx, s.real, func(h *head.Head) bool { return h.Stop(stage.Run, new([]uint32)) })
			must(t, err)
		}
		return apart(s.real)(ctx, stage)
	}
	if _, err := refresh.Run(ctx, s.real, refresh.Options{Executor: executor, Grace: -1}); err == nil {
		t.Fatal("a run that was given up has published")
	}
	_, err := refresh.Run(ctx, s.real, noGrace)
	must(t, err)
	s.expect(s.model)
	expectNoGarbage(t, s.real)
}
