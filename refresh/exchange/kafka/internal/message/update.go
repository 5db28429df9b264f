package message

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lbs/index/resource"
)

// part is a field of a resource, or with none the attribute of a column.
type part struct{ field, column string }

// update is a resource as a message gives it.
type update struct {
	given resource.Resource
	// A patch sets only the named parts. Anything else sets all but the withheld ones.
	patch, needsCurrent bool
	named, withheld     []part
}

func (u *update) apply(current *resource.Resource) (*resource.Resource, error) {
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
	case "name":
		to.Name = from.Name
	case "category":
		to.Category = from.Category
	case "lat", "lon", "position":
		to.Position = from.Position
	case "rating":
		to.Rating = from.Rating
	case "rating_count":
		to.RatingCount = from.RatingCount
	case "price":
		to.Price = from.Price
	case "tags":
		to.Tags = from.Tags
	case "available":
		to.Unavailable = from.Unavailable
	case "expires_at":
		to.ExpiresAt = from.ExpiresAt
	case "attributes":
		for name, value := range from.Attributes {
			if !slices.Contains(named, part{column: name}) {
				to.Attributes[name] = value
			}
		}
	case "":
		maps.DeleteFunc(to.Attributes, func(name, _ string) bool { return p.covers(name) })
		for name, value := range from.Attributes {
			if p.covers(name) {
				to.Attributes[name] = value
			}
		}
	}
}

// covers reports whether an attribute comes from the part's column. A nested
// object gives one attribute for each of its members.
func (p part) covers(attribute string) bool {
	return attribute == p.column || strings.HasPrefix(attribute, p.column+".")
}
