package match

import (
	"fmt"
	"time"

	"lbs/internal/text/words"
)

// Text is the condition of the search box.
type Text struct {
	Placeless
	Query      *words.Query
	Attributes words.Attributes
	typed      string
}

// stepsPerText is the cost of folding the names of one resource.
const stepsPerText = 12

// AddText adds what someone typed, given as it was typed and as it was parsed.
func (m *Match) AddText(typed string, query *words.Query, attributes words.Attributes) {
	m.Text = &Text{Query: query, Attributes: attributes, typed: typed}
	m.Conditions = append(m.Conditions, m.Text)
	m.MaxLooseness += query.MaxPenalty()
}

// Admits implements Condition.
func (t *Text) Admits(c *Candidate, _ time.Time) bool {
	penalty, ok := t.Query.Match(c.Record, &t.Attributes)
	c.Looseness += penalty
	return ok
}

// Steps implements Condition.
func (t *Text) Steps() int { return stepsPerText + t.Query.Words() }

// Key implements Condition.
func (t *Text) Key() string { return fmt.Sprintf("q%q", t.typed) }
