package record

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index/resource"
)

// The protobuf tags, as in resource.proto: field number << 3 | wire type. Each is stored as a varint,
// which is one byte up to field 15.
const (
	tagLat         = 1<<3 | 1
	tagLon         = 2<<3 | 1
	tagAvailable   = 3 << 3
	tagExpiresAt   = 4<<3 | 2
	tagPrice       = 5<<3 | 1
	tagRating      = 6<<3 | 1
	tagRatingCount = 7 << 3
	tagPopularity  = 8 << 3
	tagID          = 9<<3 | 2
	tagTag         = 10<<3 | 2
	tagCategory    = 11<<3 | 2
	tagName        = 12<<3 | 2
	tagAttribute   = 13<<3 | 2
	tagReach       = 14<<3 | 1
	tagArea        = 15<<3 | 2

	tagSeconds = 1 << 3
	tagNanos   = 2 << 3
	tagKey     = 1<<3 | 2
	tagValue   = 2<<3 | 2
)

// Field is a field of a resource.
type Field struct {
	// Name is the same in the API, in files, and in masks, filters and orders.
	Name string
	// In points to the field in a resource. The pointer's type says how the
	// field is stored, read from a file, exported and compared.
	In func(*resource.Resource) any
	// Bit stands for it in stored masks. It is 0 for a field that no update changes.
	Bit uint16
	// Derived is set if a refresh computes it. It is then neither imported nor exported.
	Derived bool

	tag uint
}

// The types behind Field.In for the fields that a resource holds in another form than the API.
type (
	latitude    grid.Point
	longitude   grid.Point
	unavailable bool
)

// Table is every field, in the order of an export's columns.
var Table = []Field{
	{Name: "id", tag: tagID, In: func(r *resource.Resource) any { return &r.ID }},
	{Name: "name", tag: tagName, Bit: 1 << 0, In: func(r *resource.Resource) any { return &r.Name }},
	{Name: "category", tag: tagCategory, Bit: 1 << 1, In: func(r *resource.Resource) any { return &r.Category }},
	{Name: "lat", tag: tagLat, Bit: 1 << 2, In: func(r *resource.Resource) any { return (*latitude)(&r.Position) }},
	{Name: "lon", tag: tagLon, Bit: 1 << 2, In: func(r *resource.Resource) any { return (*longitude)(&r.Position) }},
	{Name: "rating", tag: tagRating, Bit: 1 << 3, In: func(r *resource.Resource) any { return &r.Rating }},
	{Name: "rating_count", tag: tagRatingCount, Bit: 1 << 4, In: func(r *resource.Resource) any { return &r.RatingCount }},
	{Name: "price", tag: tagPrice, Bit: 1 << 5, In: func(r *resource.Resource) any { return &r.Price }},
	{Name: "tags", tag: tagTag, Bit: 1 << 6, In: func(r *resource.Resource) any { return &r.Tags }},
	{Name: "available", tag: tagAvailable, Bit: 1 << 7, In: func(r *resource.Resource) any { return (*unavailable)(&r.Unavailable) }},
	{Name: "expires_at", tag: tagExpiresAt, Bit: 1 << 8, In: func(r *resource.Resource) any { return &r.ExpiresAt }},
	{Name: "attributes", tag: tagAttribute, Bit: 1 << 9, In: func(r *resource.Resource) any { return &r.Attributes }},
	{Name: "reach_m", tag: tagReach, Bit: 1 << 10, In: func(r *resource.Resource) any { return &r.ReachM }},
	{Name: "area", tag: tagArea, Bit: 1 << 11, In: func(r *resource.Resource) any { return &r.Area }},
	{Name: "popularity", tag: tagPopularity, Derived: true, In: func(r *resource.Resource) any { return &r.Popularity }},
}

var (
	// optionalFields are those after a record's fixed bytes, in the order that they are stored.
	optionalFields = slices.DeleteFunc(
		slices.SortedFunc(slices.Values(Table), func(a, b Field) int { return cmp.Compare(a.tag, b.tag) }),
		func(f Field) bool { return f.tag <= tagAvailable })
	firstUnknownTag = (optionalFields[len(optionalFields)-1].tag>>3 + 1) << 3

	// empty is never changed.
	empty resource.Resource
)

// Named returns the field of a name, or nil.
func Named(name string) *Field {
	if at := slices.IndexFunc(Table, func(f Field) bool { return f.Name == name }); at >= 0 {
		return &Table[at]
	}
	return nil
}

// Names lists some of the fields, for a message.
func Names(wanted func(*Field) bool) string {
	var names []string
	for i := range Table {
		if wanted(&Table[i]) {
			names = append(names, Table[i].Name)
		}
	}
	return strings.Join(names, ", ")
}

// Copy gives one resource the value that another has. They then share any slice or map.
func (f *Field) Copy(to, from *resource.Resource) {
	reflect.ValueOf(f.In(to)).Elem().Set(reflect.ValueOf(f.In(from)).Elem())
}

// Same reports whether two resources have the same value.
func (f *Field) Same(a, b *resource.Resource) bool {
	switch value := f.In(a).(type) {
	case *time.Time:
		return value.Equal(*f.In(b).(*time.Time))
	case *[]string:
		return slices.Equal(*value, *f.In(b).(*[]string))
	case *map[string]string:
		return maps.Equal(*value, *f.In(b).(*map[string]string))
	case *shape.Area:
		return slices.Equal(*value, *f.In(b).(*shape.Area))
	default:
		return reflect.DeepEqual(value, f.In(b))
	}
}

// IsSet reports whether a resource has a value other than the zero one.
func (f *Field) IsSet(r *resource.Resource) bool { return !f.Same(r, &empty) }

// Value returns the field as a file has it: a coordinate is a float64, an amount a
// *float64 that may be nil, no time is nil, and a list or a map is never nil.
func (f *Field) Value(r *resource.Resource) any {
	switch value := f.In(r).(type) {
	case *latitude:
		return grid.Point(*value).Lat()
	case *longitude:
		return grid.Point(*value).Lon()
	case *unavailable:
		return !bool(*value)
	case *time.Time:
		if value.IsZero() {
			return nil
		}
		return value.UTC()
	case *[]string:
		return append([]string{}, *value...)
	case *map[string]string:
		if *value == nil {
			return map[string]string{}
		}
	}
	return reflect.ValueOf(f.In(r)).Elem().Interface()
}

// Number returns a function that reads the field in a record, where an absent amount is NaN. It is nil unless the field is an amount or a count.
func (f *Field) Number() func(Record) float64 {
	tag := f.tag
	switch f.In(&empty).(type) {
	case **float64:
		return func(r Record) float64 { return float(r.field(tag)) }
	case *int32:
		return func(r Record) float64 { return float64(int32(varint(r.field(tag)))) }
	}
	return nil
}

// Text is Number for a field that is one text.
func (f *Field) Text() func(Record) []byte {
	if _, isText := f.In(&empty).(*string); !isText {
		return nil
	}
	tag := f.tag
	return func(r Record) []byte { return r.field(tag) }
}
