package match

import (
	"time"

	"lbs/internal/layout/summary"
)

// Selector is a condition that can rule out members of a summary by its columns, without their records.
type Selector interface {
	// Sources returns those of the columns. If there are none, Select is not called.
	Sources() []*summary.Source
	// Select returns at least the members that the condition admits. A column that it asks for may be missing.
	Select(v *summary.View, now time.Time) summary.Set
}

// editor is a condition that changes some fields of its candidates.
type editor interface {
	edits(field string) bool
}

// CanUse reports whether a source's column speaks of resources as the match
// shows them. One of a private attribute does not, nor may the time that a search takes depend on it.
func (m *Match) CanUse(source *summary.Source) bool {
	for _, condition := range m.Conditions {
		if e, ok := condition.(editor); ok && e.edits(source.Field) {
			return false
		}
	}
	return true
}
