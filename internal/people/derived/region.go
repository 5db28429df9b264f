package derived

import (
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/uber/h3-go/v4"

	"lbs/grid"
	"lbs/internal/base/wire"
)

// Region is a range of cells with few enough choices for one task to learn from.
// Each ends where the next begins, and has at least one page and one tile.
type Region struct {
	First                grid.Cell
	FirstPage, FirstTile int
	// Run wrote its rows, when the newest event of anyone was at AsOf.
	Run  uint32
	AsOf time.Time
	// Size is the sum of its excerpts' sizes.
	Size int
}

// Regions cover the Earth in order.
type Regions []Region

// OfCell returns the index of a cell's region.
func (r Regions) OfCell(cell grid.Cell) int {
	return sort.Search(len(r), func(i int) bool { return r[i].First > cell }) - 1
}

// OfPage returns that of a page's.
func (r Regions) OfPage(page int) int {
	return max(0, sort.Search(len(r), func(i int) bool { return r[i].FirstPage > page })-1)
}

// OfTile returns that of a tile's.
func (r Regions) OfTile(tile int) int {
	return max(0, sort.Search(len(r), func(i int) bool { return r[i].FirstTile > tile })-1)
}

// Last returns a region's last cell.
func (r Regions) Last(region int) grid.Cell {
	if region+1 == len(r) {
		return grid.World.Last()
	}
	return r[region+1].First - 1
}

// append writes  [ first cell, page and tile, run, microseconds, size ].
func (r Regions) append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(r)))
	for _, region := range r {
		dst = appendNumbers(dst, int64(region.First), int64(region.FirstPage), int64(region.FirstTile),
			int64(region.Run), region.AsOf.UnixMicro(), int64(region.Size))
	}
	return dst
}

func readRegions(r *wire.Reader) Regions {
	regions := make(Regions, r.Count(6))
	for i := range regions {
		regions[i] = Region{
			First: grid.Cell(r.Uvarint()), FirstPage: readBelow(r, math.MaxInt32), FirstTile: readBelow(r, math.MaxInt32),
			Run: uint32(r.Uvarint()), AsOf: readTime(r), Size: readBelow(r, math.MaxInt),
		}
	}
	if len(regions) == 0 || regions[0].First != 0 {
		r.Fail()
	}
	return regions
}

// A region's tallies are numbered by its index and then by their resolution, or 0 for popularity.
func tallyNumber(region, resolution int) uint32 { return uint32(region<<4 | resolution) }

// appendTally writes  { key count }…  in order of key.
func appendTally[K ~int32 | ~int64](counts map[K]int32) (data []byte) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		data = appendNumbers(data, int64(key), int64(counts[key]))
	}
	return data
}

func addTally[K ~int32 | ~int64](sums map[K]int32, data []byte) error {
	r := wire.NewReader(data)
	for r.More() {
		key := K(r.Uvarint())
		sums[key] += int32(r.Uvarint())
	}
	return r.Err()
}

// Popularity writes that of a region's places, by number.
func (w *Writer) Popularity(ctx context.Context, region int, people map[int32]int32) error {
	return w.blob(ctx, kindTally, tallyNumber(region, 0), appendTally(people))
}

// Popularity reads what Writer.Popularity wrote.
func (r *Reader) Popularity(ctx context.Context, regions Regions, region int) (map[int32]int32, error) {
	data, err := r.blob(ctx, regions[region].Run, kindTally, tallyNumber(region, 0))
	if err != nil {
		return nil, err
	}
	people := map[int32]int32{}
	return people, addTally(people, data)
}

// Residents writes how many of a region's residents chose a place in each area of a resolution.
func (w *Writer) Residents(ctx context.Context, region, resolution int, people map[h3.Cell]int32) error {
	return w.blob(ctx, kindTally, tallyNumber(region, resolution), appendTally(people))
}

// Residents sums that over all regions.
func (r *Reader) Residents(ctx context.Context, regions Regions, resolution int) (map[h3.Cell]int32, error) {
	people := map[h3.Cell]int32{}
	for i, region := range regions {
		data, err := r.blob(ctx, region.Run, kindTally, tallyNumber(i, resolution))
		if err != nil {
			return nil, err
		}
		if err := addTally(people, data); err != nil {
			return nil, err
		}
	}
	return people, nil
}
