package generation

import (
	"lbs/internal/layout/area"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/tile"
)

// Kind is a kind of row. It is the letter that follows the run in the row's key.
type Kind byte

// The kinds of row. The letter 'g' is taken by the manifest itself.
const (
	Members   Kind = 'm'
	Shortlist Kind = 's'
	IDPage    Kind = 'i'
	Postings  Kind = 'p'
	Calendars Kind = 'c'
	Areas     Kind = 'a'
	Covers    Kind = 'v'
)

// kindOfRow is all that a generation needs to know about a kind.
type kindOfRow struct {
	kind Kind
	// check returns an error unless a value is safe to use. It runs once, as the value is read.
	check func(value []byte) error
	// lists returns a manifest's values of this kind. If it is nil, they
	// are the pages of the kind's Shelf, which is what a new kind should be.
	lists func(m *Manifest) []valueList
}

// kinds has every kind, in the order of their slots. To add one, give it a
// letter and a line here. Its keys, its place in the manifest and the cache,
// its passing to the next generation and its collection all follow.
var kinds = []kindOfRow{
	{Members, func(value []byte) error { return tile.Members(value).Check() }, membersLists},
	{Shortlist, func(value []byte) error { return tile.Shortlist(value).Check() }, shortlistLists},
	{IDPage, func(value []byte) error { return idpage.Page(value).Check() }, idLists},
	{Postings, func(value []byte) error { return postings.Page(value).Check() }, nil},
	{Calendars, func(value []byte) error { return calendar.Page(value).Check() }, nil},
	{Areas, area.CheckAreas, nil},
	{Covers, area.CheckCovers, nil},
}

// packedFrom is the first format in which some kinds are stored more tightly than they are searched.
const packedFrom = 3

// unpackers turn the stored values of those kinds into what the cache holds, and stand in for their checks.
var unpackers = map[Kind]func(packed []byte) ([]byte, error){
	Members:  tile.UnpackMembers,
	Postings: postings.Unpack,
}

// valueList is stored values of one kind, in order.
type valueList interface {
	// name tells it from the kind's other lists.
	name() string
	len() int
	// rows has run 0 for a value that is empty, and so not stored.
	rows(number int) Rows
	key(number int) string
	// scannable reports whether the keys of one salt and run are in the order of their numbers.
	scannable() bool
	// overlapping returns the values of the same list, in a later generation, that
	// cover the same cells, ids or terms as one here. sameBounds is true if one value covers just those.
	overlapping(number int, later valueList) (first, end int, sameBounds bool)
}

// tileList is the members, or the shortlists, of one tiling.
type tileList struct {
	kind   Kind
	tiling *Tiling
}

func membersLists(m *Manifest) []valueList   { return tileLists(m, Members) }
func shortlistLists(m *Manifest) []valueList { return tileLists(m, Shortlist) }

func tileLists(m *Manifest, kind Kind) []valueList {
	lists := make([]valueList, len(m.Tilings))
	for i, tiling := range m.Tilings {
		lists[i] = tileList{kind, tiling}
	}
	return lists
}

func (d tileList) name() string    { return d.tiling.Name }
func (d tileList) len() int        { return len(d.tiling.Tiles) }
func (d tileList) scannable() bool { return true }

func (d tileList) rows(number int) Rows {
	if d.kind == Shortlist {
		return Rows{Run: d.tiling.Tiles[number].ListsRun, Parts: 1}
	}
	return d.tiling.Tiles[number].Members
}

func (d tileList) key(number int) string {
	return tileKey(d.kind, d.rows(number).Run, d.tiling.Name, d.tiling.Prefix(number))
}

func (d tileList) overlapping(number int, later valueList) (first, end int, sameBounds bool) {
	prefix := d.tiling.Prefix(number)
	next := later.(tileList).tiling
	first = next.Find(prefix.First())
	if next.Prefix(first) == prefix {
		return first, first + 1, true
	}
	return first, next.Find(prefix.Last()) + 1, false
}

// idList is the id pages.
type idList struct{ manifest *Manifest }

func idLists(m *Manifest) []valueList { return []valueList{idList{m}} }

func (d idList) name() string         { return "" }
func (d idList) len() int             { return len(d.manifest.IDPages) }
func (d idList) scannable() bool      { return true }
func (d idList) rows(number int) Rows { return d.manifest.IDPages[number] }

func (d idList) key(number int) string {
	return IDPageKey(d.rows(number).Run, number, d.manifest.IDBits())
}

func (d idList) overlapping(number int, later valueList) (first, end int, sameBounds bool) {
	first = number * later.len() / d.len()
	end = max(first+1, (number+1)*later.len()/d.len())
	return first, end, later.len() == d.len()
}
