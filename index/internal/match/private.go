package match

import (
	"strings"
	"time"

	"lbs/grid"
	"lbs/index/internal/field"
	"lbs/index/resource"
	"lbs/internal/layout/category"
)

// Hiding refuses private categories, and takes private attributes off every other candidate. As the
// first condition, it keeps them from the other conditions, the order, the collector and the answer alike.
type Hiding struct {
	Attributes resource.Private
	Categories category.Set
}

// HiddenCategories returns those that the match refuses. Covers does not allow for them.
func (m *Match) HiddenCategories() category.Set {
	if len(m.Conditions) > 0 {
		if h, hides := m.Conditions[0].(*Hiding); hides {
			return h.Categories
		}
	}
	return nil
}

// Admits implements Condition.
func (h *Hiding) Admits(c *Candidate, _ time.Time) bool {
	if h.Categories.Finds(c.Record.Category()) {
		return false
	}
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
