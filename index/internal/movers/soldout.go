package movers

import "lbs/internal/layout/record"

// SoldOut returns the catalogue's records of the movers that are sold out, by id. The grid has none of them.
func (v *View) SoldOut() map[string]record.Record {
	if v.table == nil {
		return nil
	}
	v.table.mu.RLock()
	defer v.table.mu.RUnlock()
	records := map[string]record.Record{}
	for id, m := range v.table.byID {
		if m.leaf == nil && !m.listed.Record.Available() {
			records[id] = m.listed.Record
		}
	}
	return records
}
