package generation

import (
	"iter"

	"lbs/internal/layout/blob"
)

// counterpart is the slots of a later generation, from first up to but not
// including end, that cover the same cells, ids or terms as an earlier value.
// A tile that was split has several.
type counterpart struct {
	first, end Slot
	// unchanged means that the later generation has the very same row, at first.
	unchanged bool
}

// listID is what a list of values is known by from one generation to the next.
type listID struct {
	kind Kind
	name string
}

// counterparts yields each stored value of m, with its counterpart in a later generation.
func (m *Manifest) counterparts(later *Manifest) iter.Seq2[valueRef, counterpart] {
	return func(yield func(valueRef, counterpart) bool) {
		laterLists := make(map[listID]*slotRange, len(later.slotRanges))
		for i := range later.slotRanges {
			list := &later.slotRanges[i]
			laterLists[listID{list.kind, list.name()}] = list
		}
		var list, laterList *slotRange
		for value := range m.storedValues() {
			if value.list != list {
				list = value.list
				laterList = laterLists[listID{list.kind, list.name()}]
			}
			if !yield(value, value.counterpartIn(laterList)) {
				return
			}
		}
	}
}

// counterpartIn takes nil for a list that has gone, as when a category has emptied.
func (v valueRef) counterpartIn(later *slotRange) counterpart {
	if later == nil {
		return counterpart{}
	}
	first, end, sameBounds := v.list.overlapping(v.number, later.valueList)
	return counterpart{
		first: later.first + Slot(first), end: later.first + Slot(end),
		unchanged: sameBounds && later.rows(first) == v.rows(),
	}
}

// Superseded yields the key of each row that m names and the next generation
// does not. A generation takes rows only from the one before it, so no later one
// names them either.
func (m *Manifest) Superseded(next *Manifest) iter.Seq[string] {
	return func(yield func(string) bool) {
		for value, counterpart := range m.counterparts(next) {
			if counterpart.unchanged {
				continue
			}
			key := value.key()
			for part := range int(value.rows().Parts) {
				if !yield(blob.PartKey(key, part)) {
					return
				}
			}
		}
	}
}
