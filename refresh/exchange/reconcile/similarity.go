package reconcile

import (
	"cmp"
	"slices"

	"lbs/index/resource"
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
	same := func(a, b *float64) bool { return a == b || a != nil && b != nil && *a == *b }
	for _, equal := range []bool{
		r.Name == storedName(row, stored), r.Category == stored.Category, same(r.Price, stored.Price), same(r.Rating, stored.Rating),
		r.RatingCount == stored.RatingCount, slices.Equal(r.Tags, stored.Tags), r.ExpiresAt.Equal(stored.ExpiresAt), r.Unavailable == stored.Unavailable,
	} {
		if equal {
			score++
		}
	}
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
