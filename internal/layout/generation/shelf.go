package generation

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sort"

	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/keyed"
)

// Shelf is the rows of one kind, as pages in the order of their names. A name
// is any bytes. It is usually the first thing that its page holds, so that
// Find leads to the page of anything.
//
// A shelf is never modified once it is in a linked manifest. The next
// generation keeps a page by listing it again, and the rest are collected.
type Shelf []Page

// Page is one value on a shelf.
type Page struct {
	Name string
	Rows Rows
}

// Find returns the number of the last page whose name is not after name, or -1.
func (s Shelf) Find(name string) int {
	return sort.Search(len(s), func(i int) bool { return s[i].Name > name }) - 1
}

// FindKey is Find on a shelf of keyed pages.
func (s Shelf) FindKey(key keyed.Key) int {
	return sort.Search(len(s), func(i int) bool { return keyed.KeyNamed(s[i].Name) > key }) - 1
}

// WritePage adds a value, which is not empty, to the rows of a run. A run writes each name at most once.
func WritePage(ctx context.Context, rows *blob.Writer, kind Kind, run uint32, name string, value []byte) (Page, error) {
	page := Page{Name: name, Rows: Rows{Run: run, Parts: uint32(blob.Parts(len(value)))}}
	return page, rows.Add(ctx, pageKey(kind, run, name), value)
}

func (s Shelf) check() error {
	for i := 1; i < len(s); i++ {
		if s[i-1].Name >= s[i].Name {
			return wire.ErrCorrupt
		}
	}
	return nil
}

// shelfList is a shelf as the cache and the collector see it.
type shelfList struct {
	kind  Kind
	pages Shelf
}

func (d shelfList) name() string         { return "" }
func (d shelfList) len() int             { return len(d.pages) }
func (d shelfList) scannable() bool      { return false }
func (d shelfList) rows(number int) Rows { return d.pages[number].Rows }

func (d shelfList) key(number int) string {
	return pageKey(d.kind, d.pages[number].Rows.Run, d.pages[number].Name)
}

func (d shelfList) overlapping(number int, later valueList) (first, end int, sameBounds bool) {
	next := later.(shelfList).pages
	name := d.pages[number].Name
	first = max(0, next.Find(name))
	end = len(next)
	if number+1 < len(d.pages) {
		end = sort.Search(len(next), func(i int) bool { return next[i].Name >= d.pages[number+1].Name })
	}
	return first, end, first < len(next) && next[first].Name == name
}

// minPageBytes is the least that a page takes in the manifest.
const minPageBytes = 3

// appendShelves encodes the manifest's section of shelves:
//
//	[ kind(1) | pages: [ name run parts ]… ]…
func appendShelves(dst []byte, m *Manifest) []byte {
	for _, kind := range slices.Sorted(maps.Keys(m.Shelves)) {
		dst = append(dst, byte(kind))
		dst = binary.AppendUvarint(dst, uint64(len(m.Shelves[kind])))
		for _, page := range m.Shelves[kind] {
			dst = wire.AppendBytes(dst, page.Name)
			dst = appendRows(dst, page.Rows)
		}
	}
	return dst
}

func readShelves(r *wire.Reader, m *Manifest) {
	for r.More() {
		kind := Kind(r.Byte())
		shelf := make(Shelf, r.Count(minPageBytes))
		for i := range shelf {
			shelf[i] = Page{Name: r.Text(), Rows: readRows(r)}
		}
		m.Shelves[kind] = shelf
	}
}
