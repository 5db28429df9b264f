// Package match says which resources a query admits. Searches, counts,
// personal candidates and trackers all ask it, so eligibility is written once.
//
// A new kind of condition implements Condition. Paging, tracking and the work
// limit then follow from it.
package match

import (
	"slices"
	"time"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/layout/category"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
)

// Match is the conditions of one query. A copy with other fields is a variation of the query.
type Match struct {
	// Now is the query's clock.
	Now time.Time
	// Tilings are the categories asked for, spelled as tilings are: distinct, in order, and
	// generation.All stands alone. Each also finds the paths that it is a part of.
	Tilings []string
	// Position is the caller's. Set it with PlaceAt.
	Position grid.Point
	Origin   grid.Origin
	// MinDistance and Radius are metres from the position, and inclusive.
	MinDistance, Radius float64

	// Conditions are asked in order, so a cheap one should come first. None may
	// depend on the position: a tracker's safe radius relies on that.
	Conditions []Condition
	// IDs, if not nil, holds the id of every record that the conditions admit.
	IDs []string
	// Text, if not nil, is one of the conditions, whose postings find every record that they admit.
	Text *Text
	// MaxLooseness is the most that the conditions add to a candidate's Looseness.
	MaxLooseness float64
	// Stay, if set, is one of the conditions.
	Stay *Stay
	// Open, if set, is one of the conditions.
	Open *Open
}

// Condition is one thing that a query asks of a resource.
type Condition interface {
	// Admits judges a candidate, and may fill in its fields.
	Admits(c *Candidate, now time.Time) bool
	// Covers says how much of a prefix it may admit, judged by place alone.
	Covers(prefix grid.Prefix) Coverage
	// Steps says how dear one call of Admits is at least, in comparisons of a short text.
	Steps() int
	// Key begins with the parameter that asks for it, and after a space differs whenever
	// the verdicts may. It binds a page token to its query, and names it in Failed.
	Key() string
}

// Candidate is a resource that is being judged.
type Candidate struct {
	Record record.Record
	// Distance is in metres from the caller.
	Distance float64
	// Looseness is the metres that an inexact match adds to its cost.
	Looseness float64
	// Reach, if it is over 1, shortens the distance to a famous place: see traits.Shortened.
	Reach float64
	// AlongRoute and OffRoute are in metres, if the query has a route.
	AlongRoute, OffRoute float64
	// StayPrice is the sum of the nights, if the query has dates. It is NaN if one has no price.
	StayPrice float64
	// Room is the type that has that price.
	Room string
	// Steps counts the work on it that only its own values can tell, as when a text is long.
	Steps int
}

// Coverage is how much of a prefix a match admits.
type Coverage int8

// The coverages, from least to most. Some is always a safe answer.
const (
	None Coverage = iota
	Some
	All
)

// Placeless is the Covers of a condition that does not depend on where a resource is.
type Placeless struct{}

// Covers returns Some.
func (Placeless) Covers(grid.Prefix) Coverage { return Some }

// PlaceAt sets the caller's position.
func (m *Match) PlaceAt(position grid.Point) {
	m.Position = position
	m.Origin = grid.NewOrigin(position)
}

// AllCategories reports whether the match names no category.
func (m *Match) AllCategories() bool { return m.Tilings[0] == generation.All }

// HasTiling reports whether the resources of a category's tiling can match.
func (m *Match) HasTiling(name string) bool {
	if m.AllCategories() {
		return true
	}
	for found := range category.Names(name) {
		if slices.Contains(m.Tilings, found) {
			return true
		}
	}
	return false
}

// Admits judges any record, or nil for a resource that is gone, and describes it in c.
func (m *Match) Admits(r record.Record, c *Candidate) bool {
	return r != nil && m.HasTiling(idpage.TilingOf(string(r.Category()))) && m.AdmitsMember(r, c)
}

// AdmitsMember is Admits for a record that was found in one of the match's tilings.
func (m *Match) AdmitsMember(r record.Record, c *Candidate) bool {
	// Filled in place, since copying a fresh struct stalls the processor.
	*c = Candidate{}
	if !r.Available() || r.Expires() && !r.ExpiresAt().After(m.Now) {
		return false
	}
	c.Record = r
	c.Distance = m.Origin.Distance(r.Position())
	if c.Distance < m.MinDistance || c.Distance > m.Radius {
		return false
	}
	for _, condition := range m.Conditions {
		if !condition.Admits(c, m.Now) {
			return false
		}
	}
	return true
}

// Covers says how many of the available, unexpired members of a prefix the
// match admits. nearest is a distance that none of the prefix is nearer than.
func (m *Match) Covers(prefix grid.Prefix, nearest float64) Coverage {
	if nearest > m.Radius {
		return None
	}
	coverage := All
	if m.HasRing() {
		coverage = m.ringCovers(prefix, nearest)
	}
	for i := 0; i < len(m.Conditions) && coverage != None; i++ {
		coverage = min(coverage, m.Conditions[i].Covers(prefix))
	}
	return coverage
}

func (m *Match) ringCovers(prefix grid.Prefix, nearest float64) Coverage {
	farthest := Farthest(&m.Origin, prefix)
	switch {
	case farthest < m.MinDistance:
		return None
	case farthest <= m.Radius && max(0, nearest) >= m.MinDistance:
		return All
	}
	return Some
}

// Steps says how dear it is to judge one record of ordinary size.
func (m *Match) Steps() int {
	steps := 0
	for _, condition := range m.Conditions {
		steps += condition.Steps()
	}
	return steps
}

// AppendKey appends what must stay the same from one page to the next.
func (m *Match) AppendKey(dst []byte) []byte {
	for _, x := range [...]float64{m.Position.Lat(), m.Position.Lon(), m.Radius, m.MinDistance} {
		dst = wire.AppendFloat64(dst, x)
	}
	for _, name := range m.Tilings {
		dst = wire.AppendBytes(dst, name)
	}
	for _, condition := range m.Conditions {
		dst = append(dst, condition.Key()...)
	}
	return dst
}
