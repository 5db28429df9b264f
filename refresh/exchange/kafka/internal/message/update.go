package message

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lbs/index/resource"
	"lbs/internal/layout/mask"
	"lbs/refresh/exchange/input"
)

// part is a field of a resource, as a mask names it, or with none the attribute of a column.
type part struct{ field, column string }

// update is a resource as a message gives it.
type update struct {
	given resource.Resource
	// A patch sets only the named parts. Anything else sets all but the withheld ones.
	patch, needsCurrent bool
	// standsAlone is true of a patch with an area, which is enough to make a resource of.
	standsAlone     bool
	named, withheld []part
}

func (u *update) apply(current *resource.Resource) (*resource.Resource, error) {
	if current == nil && u.standsAlone {
		created := u.given
		created.Position = created.Area.PointInside()
		return &created, nil
	}
	if current == nil && u.needsCurrent {
		return nil, fmt.Errorf("the message has no position, and there is no resource %q to change", u.given.ID)
	}
	switch {
	case u.patch:
		return u.combine(*current, &u.given, u.named)
	case current == nil || len(u.withheld) == 0:
		return new(u.given), nil
	}
	return u.combine(u.given, current, u.withheld)
}

// combine returns base with some parts taken from another resource.
func (u *update) combine(base resource.Resource, from *resource.Resource, parts []part) (*resource.Resource, error) {
	base.Attributes = maps.Collect(maps.All(base.Attributes))
	for _, p := range parts {
		p.copy(&base, from, u.named)
	}
	return &base, base.Validate()
}

func (p part) copy(to, from *resource.Resource, named []part) {
	switch p.field {
	case "attributes":
		for name, value := range from.Attributes {
			if !slices.Contains(named, part{column: name}) {
				to.Attributes[name] = value
			}
		}
	case "position":
		// A geometry is the area too, unless it is a point.
		if from.Area != nil {
			to.Area = from.Area
		}
		p.copyField(to, from)
	case "area":
		delete(to.Attributes, p.column)
		if text, isNoArea := from.Attributes[p.column]; isNoArea {
			to.Attributes[p.column] = text
		} else {
			to.Area = from.Area
		}
	case input.Closure:
		to.Unavailable = to.Unavailable || from.Unavailable
		fallthrough // The column is an attribute too.
	case "":
		maps.DeleteFunc(to.Attributes, func(name, _ string) bool { return p.covers(name) })
		for name, value := range from.Attributes {
			if p.covers(name) {
				to.Attributes[name] = value
			}
		}
	default:
		p.copyField(to, from)
	}
}

// copyField copies a field or a named attribute, and the column's own attribute if it has stayed one.
func (p part) copyField(to, from *resource.Resource) {
	m, _ := mask.Parse(p.field) // The id is no path, and never changes.
	if _, stayed := from.Attributes[p.column]; stayed {
		m.Attributes = append(m.Attributes, p.column)
	}
	*to = m.Apply(to, from)
}

// covers reports whether an attribute comes from the part's column. A nested
// object gives one attribute for each of its members.
func (p part) covers(attribute string) bool {
	return attribute == p.column || strings.HasPrefix(attribute, p.column+".")
}
