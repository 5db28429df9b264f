package derived

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sort"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/people/ranking"
)

// Directory is the part of the people table that a server always holds.
type Directory struct {
	Model         *ranking.Model
	CategoryStats ranking.CategoryStats
	// Pages has the address of the first place of each page.
	Pages []Address
	// Tiles cover the Earth in order, or are empty.
	Tiles []grid.Prefix
	// Regions cover it likewise.
	Regions Regions
}

// Address orders places, so that neighbours share a page and a resource leads to its own.
type Address struct {
	Cell grid.Cell
	Key  uint64
}

// AddressOf returns a place's address.
func AddressOf(p *ranking.Place) Address { return Address{p.Spot.Cell(), p.Key} }

// Compare orders addresses.
func (a Address) Compare(b Address) int {
	if a.Cell != b.Cell {
		return cmp.Compare(a.Cell, b.Cell)
	}
	return cmp.Compare(a.Key, b.Key)
}

// Page returns the only page that can hold an address, or -1.
func (d *Directory) Page(address Address) int {
	return sort.Search(len(d.Pages), func(i int) bool { return d.Pages[i].Compare(address) > 0 }) - 1
}

// Tile returns the number of a cell's tile, or -1.
func (d *Directory) Tile(cell grid.Cell) int {
	return sort.Search(len(d.Tiles), func(i int) bool { return d.Tiles[i].First() > cell }) - 1
}

// Directory writes the following.
//
//	[ weight(4) ] | [ from(4) to(4) level(1) ] | [ leading category(4) ] | [ cell(4) key(8) ] | [ prefix(4) ] |
//	[ category(4) visitors, weekend, 24 hours(1 each) ] | regions
func (w *Writer) Directory(ctx context.Context, d *Directory) error {
	weights := d.Model.Export()
	data := binary.AppendUvarint(nil, uint64(len(weights)))
	for _, weight := range weights {
		data = wire.AppendFloat32(data, weight)
	}
	put := func(n uint32) { data = binary.LittleEndian.AppendUint32(data, n) }
	data = binary.AppendUvarint(data, uint64(len(d.CategoryStats.Steps)))
	for _, step := range slices.SortedFunc(maps.Keys(d.CategoryStats.Steps), ranking.Step.Compare) {
		put(uint32(step.From))
		put(uint32(step.To))
		data = append(data, byte(d.CategoryStats.Steps[step]))
	}
	data = binary.AppendUvarint(data, uint64(len(d.CategoryStats.Leading)))
	for _, category := range d.CategoryStats.Leading {
		put(uint32(category))
	}
	data = binary.AppendUvarint(data, uint64(len(d.Pages)))
	for _, first := range d.Pages {
		put(uint32(first.Cell))
		data = binary.LittleEndian.AppendUint64(data, first.Key)
	}
	data = binary.AppendUvarint(data, uint64(len(d.Tiles)))
	for _, tile := range d.Tiles {
		put(uint32(tile))
	}
	data = binary.AppendUvarint(data, uint64(len(d.CategoryStats.FirstVisits)))
	for _, category := range slices.Sorted(maps.Keys(d.CategoryStats.FirstVisits)) {
		draw := d.CategoryStats.FirstVisits[category]
		put(uint32(category))
		data = append(data, byte(draw.Visitors), byte(draw.Weekend))
		for _, level := range draw.Hours {
			data = append(data, byte(level))
		}
	}
	return w.blob(ctx, kindDirectory, 0, d.Regions.append(data))
}

func decodeDirectory(data []byte) (*Directory, error) {
	r := wire.NewReader(data)
	weights := make([]float32, r.Count(4))
	for i := range weights {
		weights[i] = r.Float32()
	}
	d := &Directory{Model: ranking.ImportModel(weights), CategoryStats: ranking.CategoryStats{Steps: map[ranking.Step]ranking.Level{}}}
	for range r.Count(9) {
		step := ranking.Step{From: ranking.Category(r.Uint32()), To: ranking.Category(r.Uint32())}
		d.CategoryStats.Steps[step] = ranking.Level(r.Byte())
	}
	for range readBelow(&r, ranking.Segments) {
		d.CategoryStats.Leading = append(d.CategoryStats.Leading, ranking.Category(r.Uint32()))
	}
	d.Pages = make([]Address, r.Count(12))
	for i := range d.Pages {
		d.Pages[i] = Address{grid.Cell(r.Uint32()), r.Uint64()}
	}
	d.Tiles = make([]grid.Prefix, r.Count(4))
	for i := range d.Tiles {
		d.Tiles[i] = grid.Prefix(r.Uint32())
	}
	d.CategoryStats.FirstVisits = readDraws(&r)
	d.Regions = readRegions(&r)
	return d, r.Err()
}

func readDraws(r *wire.Reader) map[ranking.Category]*ranking.FirstVisitStats {
	const drawBytes = 30
	draws := map[ranking.Category]*ranking.FirstVisitStats{}
	for range r.Count(drawBytes) {
		category := ranking.Category(r.Uint32())
		draw := &ranking.FirstVisitStats{Visitors: ranking.Level(r.Byte()), Weekend: ranking.Level(r.Byte())}
		for hour := range draw.Hours {
			draw.Hours[hour] = ranking.Level(r.Byte())
		}
		draws[category] = draw
	}
	return draws
}

// Directory reads the directory. Before the first refresh it has only the default model.
func (r *Reader) Directory(ctx context.Context) (*Directory, error) {
	if r.Run == 0 {
		return &Directory{Model: ranking.DefaultModel()}, nil
	}
	data, err := r.blob(ctx, r.Run, kindDirectory, 0)
	if err != nil {
		return nil, err
	}
	return decodeDirectory(data)
}
