package input

import (
	"fmt"
	"hash/maphash"

	"lbs/refresh/exchange/input/internal/format"
)

// A column such as store_id may be the row's id, or that of something that many
// rows share. The first rows decide. A few repeats are faults in the file,
// which must not change every other row's id.
const (
	rowsToProveID   = 10_000
	rowsPerRepeatID = 20
)

// layOut is naming.layOut, with an id that was only guessed put to the test.
func (m *Mapper[T]) layOut(names []string) *layout {
	l := m.naming.layOut(names)
	if !l.has(fieldID) || l.ranks[fieldID] < rankByParts {
		return l
	}
	column := names[l.columns[fieldID]]
	if _, tested := m.naming.guessedIDs[column]; tested || m.scan == nil && !m.stream {
		return l
	}
	proved := !m.stream && m.tellsRowsApart(column)
	m.naming.guessedIDs[column] = proved
	switch {
	case proved:
		return l
	case m.stream:
		m.report.warnOnce(fmt.Sprintf("%.40q is not taken for the id unless it is in the key: if it is the id, give Options.Map id=COLUMN", column))
	default:
		m.report.warnOnce(fmt.Sprintf("%.40q is not taken for the id, since rows that differ share its values", column))
	}
	return m.layOut(names)
}

func (m *Mapper[T]) tellsRowsApart(column string) bool {
	seed := maphash.MakeSeed()
	contents := map[uint64]uint64{} // by the hash of the id
	rows, repeats := 0, 0
	m.scan(func(record *format.Record) bool {
		rows++
		if id := record.Get(column).Text; id != "" {
			var content uint64
			for _, value := range record.Values {
				content += maphash.String(seed, value.Text)
			}
			key := maphash.String(seed, id)
			if earlier, seen := contents[key]; seen && earlier != content {
				repeats++
			}
			contents[key] = content
		}
		return rows < rowsToProveID
	})
	return repeats*rowsPerRepeatID <= rows
}
