package generation

import (
	"fmt"
	"iter"
	"sort"

	"lbs/internal/base/wire"
)

// Slot is the number of one stored value, such as a tile's members or a page of
// ids, within one generation. Slots run from 0 with no gaps, so the cache finds a
// value by indexing an array. The same value may have another slot in the next
// generation.
//
// They are given out in the order of the table called kinds:
//
//	members of each tiling | shortlists of each tiling | id pages | the pages of each shelf
type Slot int32

// MembersSlot returns the slot of the members of the tile with that number.
func (t *Tiling) MembersSlot(number int) Slot { return t.slot + Slot(number) }

// ShortlistSlot returns the slot of a tile's shortlist. Shortlists are in the same order as members.
func (m *Manifest) ShortlistSlot(t *Tiling, number int) Slot {
	return m.firstSlots[Shortlist] + t.MembersSlot(number)
}

// IDPageSlot returns the slot of an id page.
func (m *Manifest) IDPageSlot(page int) Slot { return m.PageSlot(IDPage, page) }

// PageSlot returns the slot of a page of some kind, such as postings.
func (m *Manifest) PageSlot(kind Kind, number int) Slot { return m.firstSlots[kind] + Slot(number) }

// slotRange is the consecutive slots of one list of values: the members or the
// shortlists of one tiling, or all the pages of one kind.
type slotRange struct {
	valueList
	*kindOfRow
	first Slot
}

// assignSlots gives each list of values its range of slots.
func (m *Manifest) assignSlots() error {
	m.slotRanges = nil
	m.slots = 0
	knownShelves := 0
	for i := range kinds {
		k := &kinds[i]
		var lists []valueList
		if k.lists != nil {
			lists = k.lists(m)
		} else if shelf, present := m.Shelves[k.kind]; present {
			if err := shelf.check(); err != nil {
				return fmt.Errorf("the pages of kind %c: %w", k.kind, err)
			}
			lists = []valueList{shelfList{k.kind, shelf}}
			knownShelves++
		}
		m.firstSlots[k.kind] = Slot(m.slots)
		for _, list := range lists {
			m.slotRanges = append(m.slotRanges, slotRange{list, k, Slot(m.slots)})
			m.slots += list.len()
		}
	}
	if knownShelves < len(m.Shelves) {
		return fmt.Errorf("rows of an unknown kind: %w", wire.ErrCorrupt)
	}
	return nil
}

// valueRef names a value by its list and its number there, which lead to its rows in the store.
type valueRef struct {
	list   *slotRange
	number int
}

// valueAt returns the value that has a slot.
func (m *Manifest) valueAt(slot Slot) valueRef {
	after := sort.Search(len(m.slotRanges), func(i int) bool { return m.slotRanges[i].first > slot })
	list := &m.slotRanges[after-1]
	return valueRef{list, int(slot - list.first)}
}

func (v valueRef) slot() Slot  { return v.list.first + Slot(v.number) }
func (v valueRef) rows() Rows  { return v.list.rows(v.number) }
func (v valueRef) key() string { return v.list.key(v.number) }

// isStored is false for an empty tile or page, which has a slot and no row.
func (v valueRef) isStored() bool { return v.rows().Run != 0 }

// StoredSlots yields the slot of every value that has a row.
func (m *Manifest) StoredSlots() iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for value := range m.storedValues() {
			if !yield(value.slot()) {
				return
			}
		}
	}
}

func (m *Manifest) storedValues() iter.Seq[valueRef] {
	return func(yield func(valueRef) bool) {
		for i := range m.slotRanges {
			for number := range m.slotRanges[i].len() {
				value := valueRef{&m.slotRanges[i], number}
				if value.isStored() && !yield(value) {
					return
				}
			}
		}
	}
}
