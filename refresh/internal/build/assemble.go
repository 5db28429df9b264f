package build

import (
	"context"
	"maps"
	"slices"

	"lbs/grid"
	"lbs/internal/base/pace"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/tile"
	"lbs/refresh/internal/stage"
)

// tileAll runs the tile stage, and gives next its tilings. A tile whose
// shortlist must be recomputed has next's id as its ListsRun.
func (w *Worker) tileAll(ctx context.Context, job *Job, in *input, next *generation.Manifest, result *Result) error {
	changes := map[string]*retiled{}
	for _, tiling := range job.Base.Tilings {
		changes[tiling.Name] = new(retiled)
	}
	err := stage.Run(ctx, w.runner, job.Executor, stageTile, len(in.Plan.Cuts)+1, in, func(_ int, output *map[string]retiled) {
		for name, part := range *output {
			if changes[name] == nil {
				changes[name] = new(retiled)
			}
			whole := changes[name]
			whole.Tiles = append(whole.Tiles, part.Tiles...)
			whole.Disturbed = append(whole.Disturbed, part.Disturbed...)
			whole.Everywhere = whole.Everywhere || part.Everywhere
			result.Tiles += len(part.Tiles)
		}
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		tiling := &generation.Tiling{Name: name, Tiles: changes[name].Tiles}
		if base := job.Base.Tiling(name); base != nil {
			tiling.Tiles = overlay(base.Tiles, tiling.Tiles)
		}
		if tiling.Count() > 0 {
			next.Tilings = append(next.Tilings, tiling)
		}
	}
	if err := next.Link(); err != nil {
		return err
	}
	for _, tiling := range next.Tilings {
		markOutdated(ctx, tiling, changes[tiling.Name], next.ID)
	}
	return nil
}

// overlay returns the fresh tiles, and the old ones that none of them overlaps.
func overlay(old, fresh []generation.Tile) []generation.Tile {
	tiles := make([]generation.Tile, 0, len(old)+len(fresh))
	for _, tile := range fresh {
		for ; len(old) > 0 && old[0].Prefix.First() <= tile.Prefix.Last(); old = old[1:] {
			if old[0].Prefix.Last() < tile.Prefix.First() {
				tiles = append(tiles, old[0])
			}
		}
		tiles = append(tiles, tile)
	}
	return append(tiles, old...)
}

// reachSlack in metres covers the difference between two processors' rounding.
const reachSlack = 1

// markOutdated marks each tile that is new, or whose bounds reach a new or better place.
func markOutdated(ctx context.Context, tiling *generation.Tiling, change *retiled, run uint32) {
	for i := range tiling.Tiles {
		if entry := &tiling.Tiles[i]; entry.ListsRun == 0 || change.Everywhere {
			entry.ListsRun = run
		}
	}
	if change.Everywhere || len(change.Disturbed) == 0 {
		return
	}
	reach := measureReach(tiling)
	for _, place := range change.Disturbed {
		pace.Step(ctx)
		if place.Penalty == quality.Hidden {
			// A list stays true when a place on it goes or gets worse, only shorter.
			// Renewing that of the place's own tile keeps up with an area that thins.
			tiling.Tiles[tiling.Find(place.Spot.Cell())].ListsRun = run
			continue
		}
		origin := grid.NewOrigin(place.Spot.Point())
		reach.mark(&origin, place, tiling.Root(), run)
	}
}

// reach is a tiling with, for each fork, the farthest bounds of the tiles below.
type reach struct {
	tiling *generation.Tiling
	forks  []bounds
}

type bounds struct{ nearest, best float32 }

func measureReach(tiling *generation.Tiling) *reach {
	r := &reach{tiling, make([]bounds, len(tiling.Tiles))}
	var measure func(generation.Branch) bounds
	measure = func(b generation.Branch) bounds {
		if _, isTile := b.Tile(); !isTile {
			low, high := measure(tiling.Halves(b)[0]), measure(tiling.Halves(b)[1])
			r.forks[b.Fork()] = bounds{max(low.nearest, high.nearest), max(low.best, high.best)}
		}
		return r.of(b)
	}
	measure(tiling.Root())
	return r
}

func (r *reach) of(b generation.Branch) bounds {
	if number, isTile := b.Tile(); isTile {
		return bounds{r.tiling.Tiles[number].NearestBound, r.tiling.Tiles[number].BestBound}
	}
	return r.forks[b.Fork()]
}

func (r *reach) mark(origin *grid.Origin, place tile.Entry, b generation.Branch, run uint32) {
	limit := r.of(b)
	farthest := float64(max(limit.nearest, limit.best-place.Penalty)) + reachSlack
	if number, isTile := b.Tile(); isTile {
		if origin.ToSpot(b.Prefix.Centre().Spot()) < farthest {
			r.tiling.Tiles[number].ListsRun = run
		}
	} else if origin.ToPrefix(b.Prefix) < farthest {
		for _, half := range r.tiling.Halves(b) {
			r.mark(origin, place, half, run)
		}
	}
}
