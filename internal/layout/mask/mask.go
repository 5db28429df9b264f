// Package mask changes some fields of a resource and leaves the rest, for a
// live update, an import that merges, and an undo.
package mask

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// Field is a set of a resource's fields.
type Field uint16

// Some of the fields, whose bits are in record.Table.
var (
	Name        = named("name")
	Position    = named("lat")
	RatingCount = named("rating_count")
	Price       = named("price")
	Tags        = named("tags")
	Available   = named("available")
	Attributes  = named("attributes") // all of them
)

func named(name string) Field { return Field(record.Named(name).Bit) }

// fieldsWhere returns the fields that pass a test, of those that can be changed.
func fieldsWhere(test func(*record.Field) bool) (fields Field) {
	for i := range record.Table {
		if f := &record.Table[i]; f.Bit != 0 && test(f) {
			fields |= Field(f.Bit)
		}
	}
	return fields
}

// Whole names every field.
var Whole = Mask{Fields: fieldsWhere(func(*record.Field) bool { return true })}

// fieldAt returns the field of a path, which may be in JSON's camel case, or 0.
func fieldAt(path string) Field {
	if strings.EqualFold(path, "position") {
		return Position
	}
	path = strings.ReplaceAll(path, "_", "")
	return fieldsWhere(func(f *record.Field) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, "_", ""), path) })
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
		field := fieldAt(item)
		switch attribute, _ := strings.CutPrefix(item, "attributes."); {
		case field != 0:
			m.Fields |= field
		case attribute != item && attribute != "":
			m.Attributes = append(m.Attributes, unquoted(attribute))
		case item != "":
			changeable := record.Names(func(f *record.Field) bool { return f.Bit != 0 })
			return m, resource.Invalid("update_mask", "%.60q cannot be updated: name any of %s and attributes.NAME", item, changeable)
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
	filled := fieldsWhere(func(f *record.Field) bool { return f.IsSet(r) })
	return Mask{Fields: filled &^ (Position | Available | Attributes), Attributes: slices.Collect(maps.Keys(r.Attributes))}
}

// Has is true if the mask names a field.
func (m Mask) Has(field Field) bool { return m.Fields&field != 0 }

// IsEmpty is true if the mask names nothing.
func (m Mask) IsEmpty() bool { return m.Touched() == 0 }

// Apply returns current with the masked fields of given. One that given lacks
// is cleared. It changes neither, and the result may share their slices and maps.
func (m Mask) Apply(current, given *resource.Resource) resource.Resource {
	next := *current
	for i := range record.Table {
		if f := &record.Table[i]; m.Has(Field(f.Bit)) {
			f.Copy(&next, given)
		}
	}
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

// Merge returns current with all that an import's row has a value for, and with the fields that it states.
func Merge(current, row *resource.Resource, stated Field) resource.Resource {
	m := Filled(row)
	m.Fields |= stated
	return m.Apply(current, row)
}
