// Package summary lets a search pass over a thousand or two resources without
// reading their records.
//
// A Summary is made in memory from the tiles of one district, and never stored.
// It has each member's position, and a Column for each thing that queries have
// asked about there: a price, the tags, one attribute, the hours. Whoever asks
// says what goes in the column, with a Source, so this package knows no field.
package summary

import (
	"slices"
	"unique"
	"unsafe"

	"lbs/grid"
	"lbs/internal/layout/tile"
)

// MaxColumns is more than one query may ask for. The oldest of the others make room.
const MaxColumns = 32

// Summary describes the members of some tiles, which it numbers in order. It never changes.
type Summary struct {
	Members []Member
	// OnSale is the members that are not sold out. No column has any other.
	OnSale  Set
	columns []Column
	// names are those of the columns' sources. Here they are found without a wait for memory.
	names [MaxColumns]unique.Handle[string]
}

// Member says where a resource is, on the map and in its tile.
type Member struct {
	Spot    grid.Spot
	Penalty float32
	// Tile counts from the summary's first, and Number from that tile's first member.
	Tile, Number uint16
}

// New returns the summary, with no columns, of tiles that have up to MaxMembers in all.
func New(tiles []tile.Members) *Summary {
	count := 0
	for _, members := range tiles {
		count += members.Len()
	}
	s := &Summary{Members: make([]Member, 0, count)}
	for t, members := range tiles {
		for i := range members.Len() {
			if members.Record(i).Available() {
				s.OnSale.Add(len(s.Members))
			}
			s.Members = append(s.Members, Member{members.Spot(i), members.Penalty(i), uint16(t), uint16(i)})
		}
	}
	return s
}

// Lacks returns how many of some sources s has no column of. A nil summary has none.
func (s *Summary) Lacks(sources []*Source) (count int) {
	for _, source := range sources {
		if s == nil || s.column(source.name) == nil {
			count++
		}
	}
	return count
}

func (s *Summary) column(name unique.Handle[string]) *Column {
	for i := range s.columns {
		if s.names[i] == name {
			return &s.columns[i]
		}
	}
	return nil
}

// With returns s with a column for each of some distinct sources, given its tiles. It adds its work to steps.
func (s *Summary) With(sources []*Source, tiles []tile.Members, calendars Calendars, steps *int) *Summary {
	with := &Summary{Members: s.Members, OnSale: s.OnSale}
	for _, source := range sources {
		if known := s.column(source.name); known != nil {
			with.add(*known)
		} else {
			with.add(s.newColumn(source, tiles, calendars, steps))
		}
	}
	for _, other := range s.columns {
		with.add(other)
	}
	return with
}

// add adds a column, if it is new and there is room.
func (s *Summary) add(c Column) {
	if len(s.columns) < MaxColumns && s.column(c.source.name) == nil {
		s.names[len(s.columns)] = c.source.name
		s.columns = append(s.columns, c)
	}
}

// WithoutCalendars returns s without the columns that were made from calendars.
func (s *Summary) WithoutCalendars() *Summary {
	without := &Summary{Members: s.Members, OnSale: s.OnSale}
	for _, c := range s.columns {
		if !c.source.ReadsCalendars {
			without.add(c)
		}
	}
	return without
}

// Prefetch reads the start of some sources' columns, which s must have, so that the
// waits for memory overlap. It returns a number that the caller must not discard.
func (s *Summary) Prefetch(sources []*Source) byte {
	sum := byte(s.Members[0].Tile)
	for _, source := range sources {
		if c := s.column(source.name); len(c.values) > 0 {
			sum += byte(c.values[0].key) + byte(c.members[0])
		}
	}
	return sum
}

// Sources returns those of its columns.
func (s *Summary) Sources() []*Source {
	sources := make([]*Source, len(s.columns))
	for i := range s.columns {
		sources[i] = s.columns[i].source
	}
	return sources
}

// Bytes returns how much memory s holds. A nil summary holds none.
func (s *Summary) Bytes() int {
	if s == nil {
		return 0
	}
	size := int(unsafe.Sizeof(*s)) + bytesOf(s.Members) + bytesOf(s.columns)
	for i := range s.columns {
		c := &s.columns[i]
		size += bytesOf(c.values) + bytesOf(c.members) + bytesOf(c.textEnds) + bytesOf(c.texts) + c.source.bytes()
	}
	return size
}

func bytesOf[T any](items []T) int {
	var item T
	return cap(items) * int(unsafe.Sizeof(item))
}

// View is a summary as one query may use it.
type View struct {
	*Summary
	// Usable are the sources whose columns speak of the candidates as that query sees them.
	Usable []*Source
	// Steps counts the work of those who use it, beyond one pass over its columns.
	Steps int
}

// Column returns that of a source, or nil if it is not usable.
func (v *View) Column(source *Source) *Column {
	if source == nil || !slices.ContainsFunc(v.Usable, source.Is) {
		return nil
	}
	return v.column(source.name)
}
