package overlay

import "lbs/internal/layout/record"

// Place returns that of the item's record, or nil if it has none or is joined to no other.
func (item *Item) Place() record.Place {
	if item.Record == nil {
		return nil
	}
	return item.Record.Place()
}
