package record

import (
	"math"
	"slices"

	"lbs/grid/shape"
	"lbs/internal/base/wire"
)

// An area is large, so a record has it only on its way into a generation and out again. The
// records that are searched do not, and so the field is never sent in the form that it has here.

// ReachM returns the radius that the resource covers, or NaN if it has none.
func (r Record) ReachM() float64 { return float(r.field(tagReach)) }

// Area returns the polygons that r holds, or nil.
func (r Record) Area() shape.Area { return r.field(tagArea) }

// Covered returns all that the resource covers, by its reach and by the area that r holds, or nil.
func (r Record) Covered() shape.Area {
	reach := r.ReachM()
	if math.IsNaN(reach) {
		return r.Area()
	}
	return append(shape.Circle(r.Position(), reach), r.Area()...)
}

// WithArea returns r with the polygons of an area in the place of its own. It copies r only if either has any.
func (r Record) WithArea(area shape.Area) Record {
	from := seek(r[fixedBytes:], tagArea)
	after := seek(from, tagArea+1)
	var field []byte
	if polygons := area.Polygons(); polygons != nil {
		field = wire.AppendBytes([]byte{tagArea}, polygons)
	}
	if field == nil && len(after) == len(from) {
		return r
	}
	return slices.Concat(r[:len(r)-len(from)], field, after)
}
