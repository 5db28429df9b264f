package check

import (
	"context"
	"hash/maphash"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/tile"
)

const slotsPerRead = 256

// checkGeneration reads every value that the manifest names, of every kind.
// Reading one checks its form. If all are there, it compares tiles with id pages.
func (c *checker) checkGeneration(ctx context.Context, r *generation.Reader) {
	whole := true
	for slots := range slices.Chunk(slices.Collect(r.StoredSlots()), slotsPerRead) {
		if c.failed != nil || len(c.report.Problems) == maxProblems {
			return
		}
		if _, err := r.Read(ctx, slots...); err == nil {
			continue
		}
		// One by one, so that each bad row is named.
		for _, slot := range slots {
			_, err := r.Read(ctx, slot)
			whole = c.note("the generation", err) && whole
		}
	}
	if !whole {
		return
	}
	expected, err := c.sumIDPages(ctx, r)
	if !c.note("the id pages", err) {
		return
	}
	for _, tiling := range r.Tilings {
		c.note("the tiles", c.compareTiles(ctx, r, tiling, expected[tiling]))
	}
}

// sums has, for each tile of a tiling, the sum of its resources' hashes. Sums
// let two lists in different orders be compared without holding either.
type sums []uint64

var hashSeed = maphash.MakeSeed()

func hashOf(l *idpage.Locator) uint64 {
	type facts struct {
		id, tiling  string
		spot        grid.Spot
		fingerprint uint64
		available   bool
	}
	return maphash.Comparable(hashSeed, facts{l.ID, l.Tiling, l.Spot, l.Fingerprint, l.Available})
}

// sumIDPages returns what the id pages say that each tile holds.
func (c *checker) sumIDPages(ctx context.Context, r *generation.Reader) (map[*generation.Tiling]sums, error) {
	expected := map[*generation.Tiling]sums{}
	for _, tiling := range r.Tilings {
		expected[tiling] = make(sums, len(tiling.Tiles))
	}
	add := func(l *idpage.Locator, name string) {
		if tiling := r.Tiling(name); tiling != nil {
			expected[tiling][tiling.Find(l.Spot.Cell())] += hashOf(l)
		} else {
			c.problem("resource %q has no tiles of its category, %q", l.ID, name)
		}
	}
	for first := 0; first < len(r.IDPages); first += slotsPerRead {
		slots := make([]generation.Slot, min(slotsPerRead, len(r.IDPages)-first))
		for i := range slots {
			slots[i] = r.IDPageSlot(first + i)
		}
		pages, err := r.Read(ctx, slots...)
		if err != nil {
			return nil, err
		}
		for offset, value := range pages {
			page := idpage.Page(value)
			for i := range page.Len() {
				l := page.Locator(i)
				if !l.Exists {
					continue
				}
				hash := idpage.HashOf(l.ID)
				if hash.Page(r.IDBits()) != first+offset || !page.Find(l.ID, hash).Exists {
					c.problem("resource %q cannot be found by its id", l.ID)
				}
				add(&l, generation.All)
				if l.Tiling != generation.All {
					add(&l, l.Tiling)
				}
			}
		}
	}
	return expected, nil
}

func (c *checker) compareTiles(ctx context.Context, r *generation.Reader, tiling *generation.Tiling, expected sums) error {
	numbers := make([]int, len(tiling.Tiles))
	for i := range numbers {
		numbers[i] = i
	}
	withArea := r.AreaRestorer(ctx)
	return r.EachTile(ctx, tiling, numbers, func(number int, members tile.Members) error {
		var sum uint64
		misplaced := false
		for i := range members.Len() {
			whole, err := withArea(members.Spot(i), members.Record(i))
			if err != nil {
				return err
			}
			l := idpage.Locator{ID: string(whole.ID())}
			l.Hold(whole)
			sum += hashOf(&l)
			misplaced = misplaced || l.Spot != members.Spot(i)
		}
		listed := &tiling.Tiles[number]
		switch {
		case members.Len() != int(listed.Count):
			c.problem("tile %v of category %q holds %d resources, and the manifest says %d", listed.Prefix, tiling.Name, members.Len(), listed.Count)
		case sum != expected[number] || misplaced:
			c.problem("tile %v of category %q does not hold the resources that the id pages describe", listed.Prefix, tiling.Name)
		}
		return nil
	})
}
