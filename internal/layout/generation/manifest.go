// Package generation is one immutable, whole state of the catalogue: the
// manifest that names its rows, their keys, and a cached reader for them.
package generation

import (
	"fmt"
	"math"
	"math/bits"

	"lbs/internal/base/wire"
	"lbs/internal/layout/head"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/quality"
)

// Manifest lists every row of a generation, with the run that wrote it. It is
// read-only once linked.
type Manifest struct {
	// Format is that of its rows.
	Format int
	ID     uint32
	// Absorbed is the last log entry whose changes are in the tiles.
	Absorbed uint64
	Quality  quality.Constants
	// IDPages has a power of two of entries. An empty page has run 0.
	IDPages []Rows
	// Bookings is how many of those the id pages hold.
	Bookings int
	// Tilings are ordered by name.
	Tilings []*Tiling
	// People describes the generation's personal model, which has its own rows.
	People []byte
	// Shelves has the rows of every other kind.
	Shelves map[Kind]Shelf
	// CoverLengths has a bit for each length of prefix that the shelf of covers has had.
	CoverLengths uint32
	// Searched are the settings' search attributes that the postings were made with.
	Searched []string
	// TraitsVersion is the traits.Version that they were made with.
	TraitsVersion uint64
	Joins         Joins
	// Postings is the directory of that shelf, which Link makes.
	Postings postings.Directory

	byName                  map[string]*Tiling
	tiles, districts, slots int
	slotRanges              []slotRange
	firstSlots              [math.MaxUint8 + 1]Slot // by kind
}

// Empty returns generation 0.
func Empty() *Manifest {
	m := &Manifest{Format: head.Format, Quality: quality.Defaults(), IDPages: make([]Rows, 1)}
	_ = m.Link() // It has nothing that could be wrong.
	return m
}

// Link prepares a manifest for use, after its exported fields are set. If they
// change it must be called again, and slots from before mean nothing.
func (m *Manifest) Link() error {
	if bits.OnesCount(uint(len(m.IDPages))) != 1 {
		return fmt.Errorf("%d id pages: %w", len(m.IDPages), wire.ErrCorrupt)
	}
	m.byName = make(map[string]*Tiling, len(m.Tilings))
	m.tiles = 0
	m.districts = 0
	for _, tiling := range m.Tilings {
		if err := tiling.link(m.districts); err != nil {
			return fmt.Errorf("the tiles of category %q: %w", tiling.Name, err)
		}
		m.byName[tiling.Name] = tiling
		tiling.slot = Slot(m.tiles)
		m.tiles += len(tiling.Tiles)
		m.districts += len(tiling.districts)
	}
	// The postings of an earlier format are never searched.
	if m.Format == head.Format {
		if err := m.linkPostings(); err != nil {
			return err
		}
	}
	return m.assignSlots()
}

// Tiling returns the named tiling, or nil if no resource is in it.
func (m *Manifest) Tiling(name string) *Tiling { return m.byName[name] }

// IDBits returns how many bits of an id's hash choose its page.
func (m *Manifest) IDBits() int { return bits.TrailingZeros(uint(len(m.IDPages))) }

// TileCount returns the number of tiles in all the tilings.
func (m *Manifest) TileCount() int { return m.tiles }

// ResourceCount returns the number of resources, sold out or not.
func (m *Manifest) ResourceCount() int {
	if all := m.Tiling(All); all != nil {
		return all.Count()
	}
	return 0
}
