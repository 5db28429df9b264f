// Package guard tells a mistaken import or feed from ordinary work.
//
// New prices, names, sell-outs and corrected positions are ordinary. A resource
// is wrecked if it is removed, moves far, changes category or loses a value.
// That happens to a few in any import. When it happens to many, the source is
// probably cut short, lacks columns, or uses its ids for other places.
package guard

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/paulmach/orb/planar"

	"lbs/grid"
	"lbs/grid/geometry"
	"lbs/internal/base/fold"
	"lbs/internal/layout/category"
	"lbs/internal/layout/record"
)

const (
	// FarM is how far a resource must move to be wrecked. A corrected position
	// moves less; a wrong datum, or another place with the same id, more.
	FarM = 250
	// Few is how many resources may be wrecked whatever their share.
	Few = 5
	// oneIn is the share that may be wrecked beyond those.
	oneIn = 5
)

// Tally counts what some changes do to stored resources.
type Tally struct {
	// Touched resources were named or removed, changed or not. Wrecked are among them.
	Touched, Wrecked int
	// One resource can suffer several harms.
	Removed, Moved, Recategorised, Blanked Harm
	// Hidden are the categories whose resources it counts, and does not name.
	Hidden category.Set
}

// Harm counts the resources that are wrecked in one way.
type Harm struct {
	Count int
	// ID is the least of their ids that is not hidden, and Detail what happens to that one.
	ID, Detail string
}

// Note counts a change to a stored resource, and reports whether it wrecks it.
// after is nil if the resource is removed.
func (t *Tally) Note(before, after record.Record) (wrecked bool) {
	t.Touched++
	harm := func(kind *Harm, detail string) {
		one := Harm{Count: 1}
		if !t.Hidden.Finds(before.Category()) {
			one.ID, one.Detail = string(before.ID()), detail
		}
		kind.include(one)
		wrecked = true
	}
	if after == nil {
		harm(&t.Removed, "")
	} else {
		if metres := distance(before.Position(), after.Position()); metres > FarM && !isRedrawn(before, after) {
			harm(&t.Moved, fmt.Sprintf(" by %.1f km", metres/1000))
		}
		lost := lostNumber(before, after)
		// Most changes are of numbers alone.
		if !before.SameTexts(after) {
			if from, to := before.Category(), after.Category(); isAnotherCategory(from, to) {
				harm(&t.Recategorised, fmt.Sprintf(" from %q to %q", from, to))
			}
			lost = cmp.Or(lostText(before, after), lost)
		}
		if lost != "" {
			harm(&t.Blanked, " its "+lost)
		}
	}
	if wrecked {
		t.Wrecked++
	}
	return wrecked
}

// distance spares the arithmetic for the many resources that stay where they are.
func distance(from, to grid.Point) float64 {
	if from == to {
		return 0
	}
	return grid.Distance(from, to)
}

// isRedrawn is true of an area that is new, or has grown or shrunk, and so taken along the point that stands
// in for it. One that is only shifted, as by a wrong datum, keeps its size.
func isRedrawn(before, after record.Record) bool {
	const leastChange = 0.01
	old, next := before.Area(), after.Area()
	overlap := old.Contains(after.Position()) || next.Contains(before.Position())
	if old == nil || next == nil || !overlap {
		return old == nil && overlap
	}
	growth := planar.Area(next.MultiPolygon()) / planar.Area(old.MultiPolygon())
	return math.Abs(growth-1) > leastChange
}

func isAnotherCategory(from, to []byte) bool {
	return len(from) > 0 && len(to) > 0 && !bytes.Equal(from, to) && fold.Key(string(from)) != fold.Key(string(to))
}

// lostNumber names a number that before has and after has not, or is empty.
func lostNumber(before, after record.Record) string {
	switch {
	// Suppliers often give no price for what is sold out.
	case math.IsNaN(after.Price()) && !math.IsNaN(before.Price()) && after.Available():
		return "price"
	case math.IsNaN(after.Rating()) && !math.IsNaN(before.Rating()):
		return "rating"
	case after.RatingCount() == 0 && before.RatingCount() > 0:
		return "count of ratings"
	}
	return ""
}

// lostText is lostNumber for the other fields.
func lostText(before, after record.Record) string {
	anyTag := func([]byte) bool { return true }
	switch {
	case len(before.Name()) > 0 && len(after.Name()) == 0:
		return "name"
	case len(before.Category()) > 0 && len(after.Category()) == 0:
		return "category"
	case before.AnyTag(anyTag) && !after.AnyTag(anyTag):
		return "tags"
	case before.Area() != nil && after.Area() == nil:
		return "area"
	case before.Covered() != nil && after.Covered() == nil:
		return "reach"
	}
	if name, lost := lostAttribute(before, after); lost {
		return fmt.Sprintf("attribute %.60q", name)
	}
	return ""
}

var ofCoverage = regexp.MustCompile(`(?i)^(reach.?m|lat|latitude|lon|lng|longitude)$`)

// lostAttribute passes over those that have become the resource's area, its reach or the position beside them.
// An earlier release kept such columns as attributes.
func lostAttribute(before, after record.Record) (name []byte, lost bool) {
	name, lost = before.AttributeMissingFrom(after)
	if !lost || before.Covered() != nil || after.Covered() == nil {
		return name, lost
	}
	lost = before.AnyAttribute(func(key, value []byte) bool {
		name = key
		return after.Attribute(string(key)) == nil && !ofCoverage.Match(key) && !geometry.MayHavePolygons(string(value))
	})
	return name, lost
}

// Include adds another tally's counts.
func (t *Tally) Include(other *Tally) {
	t.Touched += other.Touched
	t.Wrecked += other.Wrecked
	t.Removed.include(other.Removed)
	t.Moved.include(other.Moved)
	t.Recategorised.include(other.Recategorised)
	t.Blanked.include(other.Blanked)
}

func (h *Harm) include(other Harm) {
	if h.ID == "" || other.ID != "" && other.ID < h.ID {
		h.ID = other.ID
		h.Detail = other.Detail
	}
	h.Count += other.Count
}

// TooMany reports whether over a fifth of the touched resources are wrecked,
// and more than a few; or whether most are removed, however few.
func (t *Tally) TooMany() bool {
	return t.Wrecked > Few && oneIn*t.Wrecked > t.Touched || 2*t.Removed.Count > t.Touched
}

// String says what was wrecked, to follow "would wreck". It is empty if nothing was.
func (t *Tally) String() string {
	if t.Wrecked == 0 {
		return ""
	}
	var harms []string
	describe := func(h Harm, what string) {
		if h.ID != "" {
			what += fmt.Sprintf(" (%q%s)", h.ID, h.Detail)
		}
		if h.Count > 0 {
			harms = append(harms, fmt.Sprintf("%d %s", h.Count, what))
		}
	}
	describe(t.Removed, "removed")
	describe(t.Moved, fmt.Sprintf("moved over %d m", FarM))
	describe(t.Recategorised, "in another category")
	describe(t.Blanked, "losing a value")
	return fmt.Sprintf("%d of %d stored resources: %s", t.Wrecked, t.Touched, strings.Join(harms, ", "))
}
