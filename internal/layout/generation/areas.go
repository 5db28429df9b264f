package generation

import (
	"context"
	"encoding/binary"
	"math/bits"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/internal/base/wire"
	"lbs/internal/layout/area"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/keyed"
	"lbs/internal/layout/record"
)

func appendCoverLengths(dst []byte, m *Manifest) []byte {
	return binary.AppendUvarint(dst, uint64(m.CoverLengths))
}

func readCoverLengths(r *wire.Reader, m *Manifest) { m.CoverLengths = uint32(r.Uvarint()) }

// AppendCovers appends the runs of covers under a point's prefixes. The pages that the cache lacks are read in one round.
func (r *Reader) AppendCovers(ctx context.Context, runs []area.Run, p grid.Point) ([]area.Run, error) {
	var (
		lacking []Slot
		waiting []int
	)
	shelf, spot := r.Shelves[Covers], p.Spot()
	for lengths := r.CoverLengths; lengths != 0; lengths &= lengths - 1 {
		length := bits.TrailingZeros32(lengths)
		run := area.Run{Prefix: spot.Cell().Prefix(length), Square: area.SquareOf(spot, length)}
		for number := shelf.FindKey(area.CoverKey(run.Prefix, grid.World.Last())); number >= 0; number-- {
			slot := r.PageSlot(Covers, number)
			run.Page = r.Cached(slot)
			if run.Page == nil {
				lacking = append(lacking, slot)
				waiting = append(waiting, len(runs))
			}
			runs = append(runs, run)
			if keyed.KeyNamed(shelf[number].Name) <= area.CoverKey(run.Prefix, 0) {
				break
			}
		}
	}
	if lacking == nil {
		return runs, nil
	}
	pages, err := r.Read(ctx, lacking...)
	for i, page := range pages {
		runs[waiting[i]].Page = page
	}
	return runs, err
}

// Area returns all that an id covers, given the cell of its resource, or nil.
func (r *Reader) Area(ctx context.Context, home grid.Cell, id []byte) (shape.Area, error) {
	key := area.KeyOf(home, id)
	number := r.Shelves[Areas].FindKey(key)
	if number < 0 {
		return nil, nil
	}
	slot := r.PageSlot(Areas, number)
	page := keyed.Page(r.Cached(slot))
	if page == nil {
		pages, err := r.Read(ctx, slot)
		if err != nil {
			return nil, err
		}
		page = pages[0]
	}
	return area.Read(page.Find(key, id)).Area, nil
}

// WholeRecords is Records with their areas, which the tiles do not hold. Those of locators with HasArea are read in one round.
func (r *Reader) WholeRecords(ctx context.Context, locators []idpage.Locator) ([]record.Record, error) {
	records, err := r.Records(ctx, locators)
	if err != nil {
		return nil, err
	}
	var (
		slots   []Slot
		waiting []int
	)
	keyOf := func(i int) keyed.Key { return area.KeyOf(locators[i].Spot.Cell(), records[i].ID()) }
	for i := range locators {
		if !locators[i].HasArea {
			continue
		}
		if number := r.Shelves[Areas].FindKey(keyOf(i)); number >= 0 {
			slots = append(slots, r.PageSlot(Areas, number))
			waiting = append(waiting, i)
		}
	}
	pages, err := r.Read(ctx, slots...)
	if err != nil {
		return nil, err
	}
	for j, i := range waiting {
		stored := area.Read(keyed.Page(pages[j]).Find(keyOf(i), records[i].ID()))
		records[i] = records[i].WithArea(stored.Area)
	}
	return records, nil
}

// passCacheBytes holds the pages of areas that some neighbouring tiles share.
const passCacheBytes = 8 << 20

// AreaRestorer returns a function that gives the members of tiles their areas, for a pass over many. It leaves r's cache alone.
func (r *Reader) AreaRestorer(ctx context.Context) func(grid.Spot, record.Record) (record.Record, error) {
	if len(r.Shelves[Areas]) == 0 {
		return func(_ grid.Spot, member record.Record) (record.Record, error) { return member, nil }
	}
	own := NewReader(r.store, r.Manifest, passCacheBytes, 0)
	return func(spot grid.Spot, member record.Record) (record.Record, error) {
		stored, err := own.Area(ctx, spot.Cell(), member.ID())
		return member.WithArea(stored), err
	}
}
