// Package mask changes some fields of a resource and leaves the rest, for a
// live update, an import that merges, and an undo.
package mask

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"lbs/index/resource"
)

// Field is a set of a resource's fields.
type Field uint16

// The fields that can be changed. Their bits are stored, so a new one goes last.
const (
	Name Field = 1 << iota
	Category
	Position
	Rating
	RatingCount
	Price
	Tags
	Available
	ExpiresAt
	Attributes // all of them
	endOfFields
)

// Whole names every field.
var Whole = Mask{Fields: endOfFields - 1}

// paths has the fields by their names in the API, without the underscores that JSON's camel case drops.
var paths = map[string]Field{
	"name": Name, "category": Category, "lat": Position, "lon": Position, "position": Position, "rating": Rating,
	"ratingcount": RatingCount, "price": Price, "tags": Tags, "available": Available, "expiresat": ExpiresAt, "attributes": Attributes,
}

// MaxPaths is how many fields and attributes one mask may name.
const MaxPaths = 1000

// Mask says what to take from one resource into another.
type Mask struct {
	Fields     Field
	Attributes []string // single ones
	// These change single tags, without regard to case, after any Tags are taken.
	AddedTags, RemovedTags []string
}

// path is one item of a mask. An attribute's name with a comma goes between backticks.
var path = regexp.MustCompile("(?:`[^`]*`|[^,])+")

// Parse reads paths with commas between them, as in price,attributes.stars.
func Parse(text string) (Mask, error) {
	var m Mask
	items := path.FindAllString(text, MaxPaths+1)
	if len(items) > MaxPaths {
		return m, resource.Invalid("update_mask", "has more than the limit of %d paths", MaxPaths)
	}
	for _, item := range items {
		item = strings.TrimSpace(item)
		field, known := paths[strings.ToLower(strings.ReplaceAll(item, "_", ""))]
		switch attribute, _ := strings.CutPrefix(item, "attributes."); {
		case known:
			m.Fields |= field
		case attribute != item && attribute != "":
			m.Attributes = append(m.Attributes, unquoted(attribute))
		case item != "":
			return m, resource.Invalid("update_mask", "%.60q cannot be updated: name any of name, category, lat, lon, rating, rating_count, "+
				"price, tags, available, expires_at, attributes and attributes.NAME", item)
		}
	}
	return m, nil
}

func unquoted(name string) string {
	if len(name) > 2 && name[0] == '`' && name[len(name)-1] == '`' {
		return name[1 : len(name)-1]
	}
	return name
}

// Filled returns the mask of what r has a value for. Its position and its
// availability always have one, so they are left for the caller to add.
func Filled(r *resource.Resource) Mask {
	m := Mask{Attributes: slices.Collect(maps.Keys(r.Attributes))}
	add := func(field Field, filled bool) {
		if filled {
			m.Fields |= field
		}
	}
	add(Name, r.Name != "")
	add(Category, r.Category != "")
	add(Rating, r.Rating != nil)
	add(RatingCount, r.RatingCount != 0)
	add(Price, r.Price != nil)
	add(Tags, len(r.Tags) > 0)
	add(ExpiresAt, !r.ExpiresAt.IsZero())
	return m
}

// Has is true if the mask names a field.
func (m Mask) Has(field Field) bool { return m.Fields&field != 0 }

// IsEmpty is true if the mask names nothing.
func (m Mask) IsEmpty() bool { return m.Touched() == 0 }

// Apply returns current with the masked fields of given. One that given lacks
// is cleared. It changes neither, and the result may share their slices and maps.
func (m Mask) Apply(current, given *resource.Resource) resource.Resource {
	next := *current
	take(m.Has(Name), &next.Name, given.Name)
	take(m.Has(Category), &next.Category, given.Category)
	take(m.Has(Position), &next.Position, given.Position)
	take(m.Has(Rating), &next.Rating, given.Rating)
	take(m.Has(RatingCount), &next.RatingCount, given.RatingCount)
	take(m.Has(Price), &next.Price, given.Price)
	take(m.Has(Tags), &next.Tags, given.Tags)
	take(m.Has(Available), &next.Unavailable, given.Unavailable)
	take(m.Has(ExpiresAt), &next.ExpiresAt, given.ExpiresAt)
	take(m.Has(Attributes), &next.Attributes, given.Attributes)
	next.Tags = m.retag(next.Tags)
	if len(m.Attributes) == 0 {
		return next
	}
	attributes := make(map[string]string, len(next.Attributes)+len(m.Attributes))
	maps.Copy(attributes, next.Attributes)
	for _, name := range m.Attributes {
		if value, ok := given.Attributes[name]; ok {
			attributes[name] = value
		} else {
			delete(attributes, name)
		}
	}
	next.Attributes = attributes
	return next
}

func take[T any](masked bool, field *T, value T) {
	if masked {
		*field = value
	}
}

// Stated returns which of Position and Available an import's row really gives.
func Stated(row *resource.Resource, placed, statesAvailability bool) (fields Field) {
	if placed {
		fields |= Position
	}
	if statesAvailability || row.Unavailable {
		fields |= Available
	}
	return fields
}

// Merge returns current with all that an import's row has a value for.
func Merge(current, row *resource.Resource, stated Field) resource.Resource {
	m := Filled(row)
	m.Fields |= stated
	return m.Apply(current, row)
}
