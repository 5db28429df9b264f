package generation

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"lbs/grid"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/head"
	"lbs/internal/layout/quality"
)

// section is a named part at the end of the stored manifest.
type section struct {
	name   string
	append func(dst []byte, m *Manifest) []byte
	// read is given the section's bytes alone, which it must use up and not keep.
	// The tilings are read by then, and nothing is linked.
	read func(r *wire.Reader, m *Manifest)
}

// sections has every section. To store more in the manifest, add a field and a line here.
var sections = []section{
	{"shelves", appendShelves, readShelves},
	{"searched", appendSearched, readSearched},
	{"traits", appendTraitsVersion, readTraitsVersion},
	{"totals", appendTotals, readTotals},
	{"bookings", appendBookings, readBookings},
	{"covers", appendCoverLengths, readCoverLengths},
	{"joins", appendJoins, readJoins},
}

func appendBookings(dst []byte, m *Manifest) []byte {
	return binary.AppendUvarint(dst, uint64(m.Bookings))
}

func readBookings(r *wire.Reader, m *Manifest) { m.Bookings = int(r.Uvarint()) }

// The least that each takes in the stored form.
const (
	minIDPageBytes = 2
	minTileBytes   = 20
)

// Encode returns the stored form. Lists and strings follow their length, and
// numbers with no width given are varints.
//
//	id | absorbed | 5 × quality constant(8) | people | [ run parts ] of each id page |
//	tilings: name, [ prefix(4) count best(4) members run, parts, lists run, two bounds(4 each) ]… |
//	format | [ name, bytes ] of each section
func (m *Manifest) Encode() []byte {
	var data []byte
	data = binary.AppendUvarint(data, uint64(m.ID))
	data = binary.AppendUvarint(data, m.Absorbed)
	for _, constant := range []float64{m.Quality.Scale, m.Quality.RatingMax, m.Quality.PriorRating, m.Quality.PriorReviews, m.Quality.HalfPopularity} {
		data = wire.AppendFloat64(data, constant)
	}
	data = wire.AppendBytes(data, m.People)
	data = binary.AppendUvarint(data, uint64(len(m.IDPages)))
	for _, page := range m.IDPages {
		data = appendRows(data, page)
	}
	data = binary.AppendUvarint(data, uint64(len(m.Tilings)))
	for _, tiling := range m.Tilings {
		data = appendTiling(data, tiling)
	}
	data = binary.AppendUvarint(data, uint64(m.Format))
	for _, s := range sections {
		data = wire.AppendBytes(data, s.name)
		data = wire.AppendBytes(data, s.append(nil, m))
	}
	return data
}

// Decode reads and links what Encode wrote. It takes any earlier format too, for
// the upgrade and the collector. One that names no format is of the first.
func Decode(data []byte) (*Manifest, error) {
	r := wire.NewReader(data)
	m := &Manifest{Format: 1, ID: uint32(r.Uvarint()), Absorbed: r.Uvarint(), Shelves: map[Kind]Shelf{}}
	m.Quality = quality.Constants{
		Scale: r.Float64(), RatingMax: r.Float64(), PriorRating: r.Float64(), PriorReviews: r.Float64(), HalfPopularity: r.Float64(),
	}
	m.People = slices.Clone(r.Bytes())
	m.IDPages = make([]Rows, r.Count(minIDPageBytes))
	for i := range m.IDPages {
		m.IDPages[i] = readRows(&r)
	}
	m.Tilings = make([]*Tiling, r.Count(minTileBytes))
	for i := range m.Tilings {
		m.Tilings[i] = readTiling(&r)
	}
	if r.More() {
		m.Format = int(r.Uvarint())
		if m.Format > head.Format {
			return nil, fmt.Errorf("format %d: %w", m.Format, wire.ErrCorrupt)
		}
	}
	for r.More() {
		if err := m.readSection(r.Text(), r.Bytes()); err != nil {
			return nil, err
		}
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return m, m.Link()
}

func (m *Manifest) readSection(name string, data []byte) error {
	i := slices.IndexFunc(sections, func(s section) bool { return s.name == name })
	if i < 0 {
		return fmt.Errorf("an unknown section %q: %w", name, wire.ErrCorrupt)
	}
	r := wire.NewReader(data)
	sections[i].read(&r, m)
	if err := r.Err(); err != nil {
		return fmt.Errorf("section %q: %w", name, err)
	}
	return nil
}

func appendTiling(dst []byte, tiling *Tiling) []byte {
	dst = wire.AppendBytes(dst, tiling.Name)
	dst = binary.AppendUvarint(dst, uint64(len(tiling.Tiles)))
	for i := range tiling.Tiles {
		tile := &tiling.Tiles[i]
		dst = binary.LittleEndian.AppendUint32(dst, uint32(tile.Prefix))
		dst = binary.AppendUvarint(dst, uint64(tile.Count))
		dst = wire.AppendFloat32(dst, tile.Best)
		dst = appendRows(dst, tile.Members)
		dst = binary.AppendUvarint(dst, uint64(tile.ListsRun))
		dst = wire.AppendFloat32(dst, tile.NearestBound)
		dst = wire.AppendFloat32(dst, tile.BestBound)
	}
	return dst
}

func readTiling(r *wire.Reader) *Tiling {
	tiling := &Tiling{Name: r.Text(), Tiles: make([]Tile, r.Count(minTileBytes))}
	for i := range tiling.Tiles {
		tiling.Tiles[i] = Tile{
			Prefix: grid.Prefix(r.Uint32()), Count: uint32(r.Uvarint()), Best: r.Float32(), Members: readRows(r),
			ListsRun: uint32(r.Uvarint()), NearestBound: r.Float32(), BestBound: r.Float32(),
		}
	}
	return tiling
}

func appendRows(dst []byte, rows Rows) []byte {
	dst = binary.AppendUvarint(dst, uint64(rows.Run))
	return binary.AppendUvarint(dst, uint64(rows.Parts))
}

func readRows(r *wire.Reader) Rows { return Rows{Run: uint32(r.Uvarint()), Parts: uint32(r.Uvarint())} }

// Save stores m under its id.
func (m *Manifest) Save(ctx context.Context, s store.Store) error {
	return blob.Put(ctx, s, store.Tiles, ManifestKey(m.ID), m.Encode())
}

// Load reads the manifest of a generation.
func Load(ctx context.Context, s store.Store, id uint32) (*Manifest, error) {
	if id == 0 {
		return Empty(), nil
	}
	data, err := blob.Get(ctx, s, store.Tiles, ManifestKey(id))
	if err != nil {
		return nil, fmt.Errorf("read generation %d: %w", id, err)
	}
	m, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("read generation %d: %w", id, err)
	}
	return m, nil
}
