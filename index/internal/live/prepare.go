package live

import (
	"context"
	"slices"

	"lbs/internal/base/pace"
	"lbs/internal/layout/generation"
)

// slotsPerWarmingRead keeps each read of Prepare within a query's patience.
const slotsPerWarmingRead = 128

// Prepare readies a generation that is about to be published, so that queries
// do not find the cache cold after a large refresh. It reads the rows that
// replace cached ones, and makes their summaries, as far as the cache has room for both.
func (c *Catalogue) Prepare(ctx context.Context, id uint32) error {
	manifest, err := generation.Load(ctx, c.store, id)
	if err != nil {
		return err
	}
	current := c.current.Load().Reader
	next := current.Next(ctx, manifest)
	full := next.CachedBytes() + c.options.CacheBytes - current.CachedBytes()
	for slots := range slices.Chunk(current.Replacements(manifest), slotsPerWarmingRead) {
		if next.CachedBytes() >= full {
			break
		}
		if _, err := next.Read(ctx, slots...); err != nil {
			return err
		}
	}
	for district, sources := range next.Outdated(current) {
		if next.CachedBytes() >= full {
			break
		}
		pace.Step(ctx)
		rows, err := next.Read(ctx, district.TileSlots(nil)...)
		if err != nil {
			return err
		}
		if _, err := next.Summarise(ctx, district, sources, rows, new(int)); err != nil {
			return err
		}
	}
	c.prepared.Store(next)
	return nil
}

// reader returns the reader of a published generation, with what it can keep of an earlier cache.
func (c *Catalogue) reader(ctx context.Context, id uint32, earlier *Snapshot) (*generation.Reader, error) {
	if prepared := c.prepared.Swap(nil); prepared != nil && prepared.ID == id {
		return prepared, nil
	}
	manifest, err := generation.Load(ctx, c.store, id)
	if err != nil {
		return nil, err
	}
	if earlier == nil {
		return generation.NewReader(c.store, manifest, c.options.CacheBytes, readPatience), nil
	}
	return earlier.Reader.Next(ctx, manifest), nil
}
