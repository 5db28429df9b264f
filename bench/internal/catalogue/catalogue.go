// Package catalogue is the harness's own copy of the resources: what brute
// force scans, and what the peers are loaded with.
package catalogue

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"lbs/index/resource"
	"lbs/internal/layout/category"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
)

// maxCommonTags keeps a set of common tags within one small integer.
const maxCommonTags = 8

// Source calls add with each resource.
type Source func(add func(*resource.Resource) error) error

// Catalogue never changes once it is read.
type Catalogue struct {
	Groups []*Group // by name
	// CommonTags are the tags that filters choose from, in lower case.
	CommonTags []string
	// Attribute is the one that filters test and peers index. Values are all of its, sorted and in lower case.
	Attribute     string
	Values        []string
	Quality       quality.Constants
	Calendar      Calendar
	hotels, zones *Group
	found         map[string][]*Group // by each name of their categories
}

// Group is the resources of one category. It holds no pointer for each, so
// that the collector's work during a measurement does not grow with it.
type Group struct {
	Name   string // in lower case
	Number int    // its place in Catalogue.Groups
	Lats   []float64
	areas  int // how many have one
	ends   []int
	bytes  []byte
}

// Read copies a source.
func Read(source Source, constants quality.Constants, attribute string) (*Catalogue, error) {
	c := &Catalogue{Quality: constants, Attribute: attribute, found: map[string][]*Group{}}
	byName := map[string]*Group{}
	tagCounts := map[string]int{}
	values := map[string]bool{}
	var scratch []byte
	err := source(func(r *resource.Resource) error {
		name := strings.ToLower(r.Category)
		g := byName[name]
		if g == nil {
			g = &Group{Name: name}
			byName[name] = g
		}
		scratch = record.Append(scratch[:0], r)
		g.bytes = append(g.bytes, record.Record(scratch).With(!r.Unavailable, r.Popularity)...)
		g.ends = append(g.ends, len(g.bytes))
		g.Lats = append(g.Lats, r.Position.Lat())
		if r.Area != nil {
			g.areas++
		}
		if g.areas > 0 && (c.zones == nil || g.areas > c.zones.areas) {
			c.zones = g
		}
		values[strings.ToLower(r.Attributes[attribute])] = true
		for _, tag := range r.Tags {
			tagCounts[strings.ToLower(tag)]++
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(byName) == 0 {
		return nil, errors.New("there are no resources: import some first, such as those of lbs bench gen")
	}
	for number, name := range slices.Sorted(maps.Keys(byName)) {
		byName[name].Number = number
		c.Groups = append(c.Groups, byName[name])
		for _, part := range slices.Compact(slices.Sorted(category.Names(name))) {
			c.found[part] = append(c.found[part], byName[name])
		}
	}
	delete(values, "")
	c.Values = slices.Sorted(maps.Keys(values))
	delete(tagCounts, "")
	tags := slices.SortedFunc(maps.Keys(tagCounts), func(a, b string) int {
		return cmp.Or(cmp.Compare(tagCounts[b], tagCounts[a]), cmp.Compare(a, b))
	})
	c.CommonTags = tags[:min(len(tags), maxCommonTags)]
	return c, nil
}

// SetCalendar gives the resources their nights, before the catalogue is used.
func (c *Catalogue) SetCalendar(calendar Calendar) {
	c.Calendar = calendar
	most := 0
	for _, g := range c.Groups {
		count := 0
		for r := range g.All() {
			if calendar.Has(r.ID()) {
				count++
			}
		}
		if count > most {
			most = count
			c.hotels = g
		}
	}
}

// Hotels returns the group that has the most calendars, or nil if none has any.
func (c *Catalogue) Hotels() *Group { return c.hotels }

// Zones returns the group that has the most areas, or nil if none has any.
func (c *Catalogue) Zones() *Group { return c.zones }

// Len returns how many resources there are.
func (c *Catalogue) Len() (n int) {
	for _, g := range c.Groups {
		n += g.Len()
	}
	return n
}

// At returns the resource with a number below Len, and its group.
func (c *Catalogue) At(number int) (*Group, record.Record) {
	groups := c.Groups
	for number >= groups[0].Len() {
		number -= groups[0].Len()
		groups = groups[1:]
	}
	return groups[0], groups[0].At(number)
}

// Within returns the groups that a query for a lower-case category searches.
func (c *Catalogue) Within(name string) []*Group {
	if name == "" {
		return c.Groups
	}
	return c.found[name]
}

// TagBits returns which of the common tags r has, the first in bit 0.
func (c *Catalogue) TagBits(r record.Record) (bits int) {
	for i, tag := range c.CommonTags {
		if HasTag(r, tag) {
			bits |= 1 << i
		}
	}
	return bits
}

// HasTag ignores case, as a filter does.
func HasTag(r record.Record, wanted string) bool {
	return r.AnyTag(func(tag []byte) bool { return strings.EqualFold(string(tag), wanted) })
}

// Value returns an attribute of r in lower case, or nothing.
func Value(r record.Record, attribute string) (found string) {
	r.AnyAttribute(func(name, value []byte) bool {
		if string(name) == attribute {
			found = strings.ToLower(string(value))
		}
		return found != ""
	})
	return found
}

// ValueNumber returns the place of a value in Values, counted from 1. It is 0 for any other.
func (c *Catalogue) ValueNumber(value string) int {
	if i, found := slices.BinarySearch(c.Values, value); found {
		return i + 1
	}
	return 0
}

// Len returns how many resources g holds.
func (g *Group) Len() int { return len(g.ends) }

// At returns the resource whose latitude is Lats[i].
func (g *Group) At(i int) record.Record {
	start := 0
	if i > 0 {
		start = g.ends[i-1]
	}
	return g.bytes[start:g.ends[i]]
}

// All yields every resource of g.
func (g *Group) All() iter.Seq[record.Record] {
	return func(yield func(record.Record) bool) {
		for i := 0; i < g.Len() && yield(g.At(i)); {
			i++
		}
	}
}
