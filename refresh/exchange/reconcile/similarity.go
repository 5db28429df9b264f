package reconcile

import (
	"cmp"
	"math/bits"

	"lbs/index/resource"
	"lbs/internal/layout/mask"
)

// couldBeSamePlace is false if a stored resource has another id or name than
// a row. An earlier lbs kept those as attributes if it did not know their headings.
func couldBeSamePlace(row *Row, stored *resource.Resource) bool {
	if row.Former == nil {
		return true
	}
	if id, has := stored.Attributes[row.Former.IDColumn]; has && !row.MadeUpID {
		return id == row.Value.ID
	}
	name := storedName(row, stored)
	return name == "" || name == row.Value.Name || name == row.Former.Name
}

func storedName(row *Row, stored *resource.Resource) string {
	if row.Former == nil {
		return stored.Name
	}
	return cmp.Or(stored.Attributes[row.Former.NameColumn], stored.Name)
}

// attributeWeight is above the number of fields: an attribute, such as a floor,
// says more of which place it is than a price does.
const attributeWeight = 10

// similarity counts what a row and a stored resource have in common. The file's own id outweighs all else.
func similarity(row *Row, stored *resource.Resource) (score int) {
	r := &row.Value
	// The name may be stored as an attribute, and each attribute counts by itself.
	named := *stored
	named.Name = storedName(row, stored)
	differing := mask.Between(r, &named).Touched() | mask.Position | mask.Attributes
	score = bits.OnesCount(uint(mask.Whole.Fields &^ differing))
	for name, value := range r.Attributes {
		if stored.Attributes[name] == value {
			score += attributeWeight
		}
	}
	if row.Former != nil && !row.MadeUpID && stored.Attributes[row.Former.IDColumn] == r.ID {
		score += attributeWeight * (len(stored.Attributes) + 1)
	}
	return score
}
