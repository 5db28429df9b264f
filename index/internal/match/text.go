package match

import (
	"time"

	"lbs/internal/text/meaning"
	"lbs/internal/text/words"
)

// Text is the condition of the search box.
type Text struct {
	Placeless
	*meaning.Rule
	Attributes words.Attributes
}

// stepsPerText is the cost of folding the names of one resource.
const stepsPerText = 12

// AddText adds the rule of a reading.
func (m *Match) AddText(rule *meaning.Rule, attributes words.Attributes) {
	m.Text = &Text{Rule: rule, Attributes: attributes}
	m.Conditions = append(m.Conditions, m.Text)
	m.MaxLooseness += rule.MaxLooseness()
}

// FavoursFame reports whether some candidates may count as nearer than they are.
func (m *Match) FavoursFame() bool { return m.Text != nil && len(m.Text.Famous.Phrases) > 0 }

// Admits implements Condition.
func (t *Text) Admits(c *Candidate, _ time.Time) bool {
	looseness, reach, ok := t.Match(c.Record, &t.Attributes)
	c.Looseness += looseness
	c.Reach = reach
	return ok
}

// Steps implements Condition.
func (t *Text) Steps() int { return stepsPerText + t.Query.Words() }

// Key has no more than the parameter, since a page token carries the reading itself.
func (*Text) Key() string { return "q" }
