package index

import (
	"context"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Tile is the stored state of one tile, as of the last refresh.
type Tile struct {
	Prefix grid.Prefix
	// The row keys in the tiles table. MembersKey is empty if there are no members.
	ShortlistKey, MembersKey string
	Members                  int
	Nearest, Best            List
}

// List is a shortlist, seen from its tile's centre.
type List struct {
	// BoundM is the cost below which every resource is listed. It may be infinite.
	BoundM  float64
	Results []Result
}

// Describe returns the tile that holds a position, in the tiling of a category
// or, if that is empty, of all categories.
func (ix *Index) Describe(ctx context.Context, position grid.Point, category string) (described Tile, err error) {
	_, err = ix.catalogue.Read(ctx, func(s *Snapshot) (err error) {
		described, err = describe(ctx, s, position, category)
		return err
	})
	return described, err
}

func describe(ctx context.Context, s *Snapshot, position grid.Point, category string) (Tile, error) {
	tiling := s.Reader.Tiling(idpage.TilingOf(category))
	if tiling == nil {
		return Tile{}, resource.Invalid("category", "%q has no tiles: import or refresh first", category)
	}
	number := tiling.Find(position.Cell())
	entry := &tiling.Tiles[number]
	described := Tile{
		Prefix: entry.Prefix, Members: int(entry.Count),
		ShortlistKey: blob.PartKey(generation.ShortlistKey(entry.ListsRun, tiling.Name, entry.Prefix), 0),
		Nearest:      List{BoundM: float64(entry.NearestBound)}, Best: List{BoundM: float64(entry.BestBound)},
	}
	if entry.Count > 0 {
		described.MembersKey = blob.PartKey(generation.MembersKey(entry.Members.Run, tiling.Name, entry.Prefix), 0)
	}
	rows, err := s.Reader.Read(ctx, s.Reader.ShortlistSlot(tiling, number))
	if err != nil {
		return Tile{}, err
	}
	list := tile.Shortlist(rows[0])
	homes := make([]generation.Slot, list.Len())
	for i := range homes {
		homes[i] = tiling.MembersSlot(tiling.Find(list.Entry(i).Spot.Cell()))
	}
	if rows, err = s.Reader.Read(ctx, homes...); err != nil {
		return Tile{}, err
	}
	for i, row := range rows {
		members := tile.Members(row)
		for j, end := members.At(list.Entry(i).Spot); j < end; j++ {
			if r := members.Record(j); r.Available() {
				distance := grid.Distance(entry.Prefix.Centre(), r.Position())
				described.Nearest.add(s, r, distance, distance)
				described.Best.add(s, r, distance, distance+float64(members.Penalty(j)))
			}
		}
	}
	return described, nil
}

// add lists a resource in order if it is within the bound, and keeps at most MaxK.
func (l *List) add(s *Snapshot, r record.Record, distance, cost float64) {
	if cost < l.BoundM {
		result := Result{DistanceM: distance, Score: s.Reader.Quality.Score(cost), record: s.Shown(r), cost: cost}
		at := sort.Search(len(l.Results), func(i int) bool { return l.Results[i].cost > cost })
		l.Results = slices.Insert(l.Results, at, result)[:min(len(l.Results)+1, MaxK)]
	}
}
