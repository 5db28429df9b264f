package match

import (
	"strings"
	"time"

	"lbs/grid"
	"lbs/index/internal/field"
	"lbs/index/resource"
)

// Hiding takes private attributes off every candidate. As the first condition,
// it keeps them from the other conditions, the order, the collector and the answer alike.
type Hiding struct{ Attributes resource.Private }

// Admits implements Condition.
func (h *Hiding) Admits(c *Candidate, _ time.Time) bool {
	c.Record = c.Record.Without(h.Attributes)
	return true
}

func (h *Hiding) edits(name string) bool {
	attribute, isAttribute := strings.CutPrefix(name, field.AttributePrefix)
	return isAttribute && h.Attributes.Has(attribute)
}

// Covers implements Condition.
func (*Hiding) Covers(grid.Prefix) Coverage { return All }

// Steps implements Condition.
func (*Hiding) Steps() int { return 1 }

// Key is empty, so that a change of the settings ends nobody's paging.
func (*Hiding) Key() string { return "" }
