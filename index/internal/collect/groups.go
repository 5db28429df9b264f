package collect

import (
	"lbs/index/internal/field"
	"lbs/index/internal/match"
	"lbs/internal/layout/record"
)

// Groups lets through the first few resources that share each value of a field.
// It must be shown them in order, from the very first.
//
// Wants lets a search pass over the groups that are full.
type Groups struct {
	field field.Field
	limit int
	shown map[string]int
	// Buffers.
	value, key []byte
}

// NewGroups returns groups of up to limit resources, by a field that has one value.
func NewGroups(by field.Field, limit int) *Groups {
	return &Groups{field: by, limit: limit, shown: map[string]int{}}
}

// Admit counts a resource, and reports whether its group had room. One with no value is in no group.
func (g *Groups) Admit(r record.Record) bool {
	if !g.hasRoom(r, new(int)) {
		return false
	}
	if len(g.value) > 0 {
		g.shown[string(g.key)]++
	}
	return true
}

// hasRoom leaves the resource's value and key in the buffers.
func (g *Groups) hasRoom(r record.Record, steps *int) bool {
	g.value = g.field.AppendValue(g.value[:0], r)
	g.key = g.field.AppendKey(g.key[:0], g.value, steps)
	return len(g.value) == 0 || g.shown[string(g.key)] < g.limit
}

// Wants reports whether a candidate's group has room.
func (g *Groups) Wants(c *match.Candidate) bool { return g.hasRoom(c.Record, &c.Steps) }
