package summary

import (
	"bytes"
	"cmp"
	"slices"
	"unique"

	"lbs/grid"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Source says what goes in a column. It outlives the query that made it, so it must hold nothing of that.
type Source struct {
	// Field is the part of a resource that it reads, as a filter would name it.
	Field string
	// ReadsCalendars is set if it needs Row.Calendar.
	ReadsCalendars bool

	name   unique.Handle[string]
	values func(*Row)
}

// NewSource returns the source that adds those values to each row. Two with one name must add the same.
func NewSource(name, field string, values func(*Row)) *Source {
	return &Source{Field: field, name: unique.Make(name), values: values}
}

// Is reports whether two sources make the same column.
func (s *Source) Is(other *Source) bool { return s.name == other.name }

// bytes returns about what s holds, with the text that asked for it. A column may be the last to refer to it.
func (s *Source) bytes() int {
	const fixedBytes = 256
	return fixedBytes + 2*len(s.name.Value())
}

// Calendars returns a resource's stored calendar.
type Calendars func(record.Record) calendar.Calendar

// Row is one member, while a column is being made.
type Row struct {
	Record   record.Record
	Calendar calendar.Calendar
	// Steps counts the work of making the column.
	Steps int

	member  uint16
	entries []entry
	tiles   []tile.Members
}

type entry struct {
	key    uint32
	member uint16
	text   []byte
}

// Add gives the member a value: a key to find it by, and any text. It may have several, or none.
func (r *Row) Add(key uint32, text []byte) { r.entries = append(r.entries, entry{key, r.member, text}) }

// Find returns the number of the member with an id, if that is at a spot in this summary.
func (r *Row) Find(spot grid.Spot, id []byte) (member int, found bool) {
	for _, members := range r.tiles {
		if first, end := members.At(spot); first < end {
			at, found := members.Find(spot, string(id))
			return member + at, found
		}
		member += members.Len()
	}
	return 0, false
}

// Column is distinct values in the order of their keys, each with the members that have it.
// Values are numbered from 0. Several may have one key, if their texts differ.
type Column struct {
	values  []value
	members []uint16
	// textEnds is nil if no value has a text.
	textEnds []uint32
	texts    []byte
	source   *Source
}

// value has the members from the end of the value before it up to its own.
type value struct{ key, end uint32 }

func (s *Summary) newColumn(source *Source, tiles []tile.Members, calendars Calendars, steps *int) Column {
	row := Row{tiles: tiles, entries: make([]entry, 0, len(s.Members))}
	for i := range s.OnSale.Between(0, len(s.Members)) {
		row.member, row.Record = uint16(i), tiles[s.Members[i].Tile].Record(int(s.Members[i].Number))
		if source.ReadsCalendars {
			row.Calendar = calendars(row.Record)
		}
		source.values(&row)
	}
	*steps += max(row.Steps, len(s.Members))
	compare := func(a, b entry) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return bytes.Compare(a.text, b.text)
	}
	slices.SortFunc(row.entries, compare)
	c := Column{source: source, members: make([]uint16, len(row.entries))}
	for i, e := range row.entries {
		c.members[i] = e.member
		if i+1 == len(row.entries) || compare(e, row.entries[i+1]) != 0 {
			c.values = append(c.values, value{e.key, uint32(i + 1)})
			c.texts = append(c.texts, e.text...)
			c.textEnds = append(c.textEnds, uint32(len(c.texts)))
		}
	}
	c.values = slices.Clone(c.values)
	if len(c.texts) == 0 {
		c.textEnds = nil
	}
	return c
}

// Len returns the number of values.
func (c *Column) Len() int { return len(c.values) }

// Key returns that of a value.
func (c *Column) Key(value int) uint32 { return c.values[value].key }

// Text returns that of a value, which must not be modified.
func (c *Column) Text(value int) []byte {
	switch {
	case c.textEnds == nil:
		return nil
	case value == 0:
		return c.texts[:c.textEnds[0]]
	}
	return c.texts[c.textEnds[value-1]:c.textEnds[value]]
}

// Members returns the numbers of those that have a value.
func (c *Column) Members(value int) []uint16 { return c.members[c.start(value):c.values[value].end] }

func (c *Column) start(value int) uint32 {
	if value == 0 {
		return 0
	}
	return c.values[value-1].end
}

// Between returns the members that have a key from low to high, inclusive.
func (c *Column) Between(low, high uint32) (found Set) {
	// Reading on is quicker than halving, which would wait for memory at each step.
	first := 0
	for first < len(c.values) && c.values[first].key < low {
		first++
	}
	end := first
	for end < len(c.values) && c.values[end].key <= high {
		end++
	}
	found.addAll(c.members[c.start(first):c.start(end)])
	return found
}

// Where returns the members that have a value which passes a test.
func (c *Column) Where(test func(value int) bool) (found Set) {
	for value := range c.values {
		if test(value) {
			found.addAll(c.Members(value))
		}
	}
	return found
}
