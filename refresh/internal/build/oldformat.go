package build

import (
	"bytes"
	"context"

	"lbs/grid"
	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/refresh/internal/scratch"
)

// This file is all that reads a catalogue of an earlier format.
//
// Such a generation passes on none of its tiles or postings. Its records are
// carried to the merge stage instead, which inserts each as if it were new. Id
// pages and calendars are encoded alike in every format, and are built on as they are.

// currentRecord returns a record of any format as this program would write it.
// Servers of an earlier release add to the change log until the upgrade ends,
// so every logged record passes through here, as the carried ones do.
func currentRecord(r record.Record) record.Record {
	untrimmed := func(word []byte) bool { return len(bytes.TrimSpace(word)) < len(word) }
	if !untrimmed(r.Category()) && !r.AnyTag(untrimmed) {
		return r
	}
	return record.Append(nil, new(r.Resource())).Keeping(r).With(r.Available(), r.Popularity())
}

// carry shuffles every record of a generation by its id.
func carry(ctx context.Context, s store.Store, run uint32, base *generation.Manifest) (*scratch.Shuffle, error) {
	w := scratch.NewWriter(s, run, "carried", 0)
	if all := base.Tiling(generation.All); all != nil {
		reader := generation.NewReader(s, base, 0, 0)
		err := reader.EachTile(ctx, all, all.Span(0, grid.World.Last()), func(_ int, members tile.Members) error {
			for i := range members.Len() {
				r := members.Record(i)
				if err := w.Add(ctx, partitionOf(string(r.ID())), r); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	carried, err := w.Close(ctx)
	return &carried, err
}

// withoutTiles returns what an upgrade builds on: a generation's id pages and calendars.
func withoutTiles(old *generation.Manifest) (*generation.Manifest, error) {
	base := &generation.Manifest{
		Format: old.Format, ID: old.ID, Absorbed: old.Absorbed, Quality: old.Quality, People: old.People, IDPages: old.IDPages,
	}
	if calendars := old.Shelves[generation.Calendars]; len(calendars) > 0 {
		base.Shelves = map[generation.Kind]generation.Shelf{generation.Calendars: calendars}
	}
	return base, base.Link()
}

// sampleTiles says where a generation's resources lie, as an import's samples do.
func sampleTiles(m *generation.Manifest) []Position {
	var samples []Position
	passed := 0
	for _, tiling := range m.Tilings {
		for i := range tiling.Tiles {
			passed += int(tiling.Tiles[i].Count)
			for len(samples) < passed/sampleEvery {
				samples = append(samples, Position{tiling.Name, tiling.Prefix(i).First()})
			}
		}
	}
	return samples
}
