package match

import (
	"time"

	"lbs/grid"
	"lbs/index/internal/filter"
	"lbs/internal/layout/summary"
)

// AddFilter adds a filter expression, given as its text and as it was compiled.
func (m *Match) AddFilter(text string, compiled *filter.Compiled) {
	if compiled.Filter != nil {
		m.Conditions = append(m.Conditions, filterCondition{compiled, text})
		if compiled.IDs != nil {
			m.IDs = compiled.IDs
		}
	}
}

type filterCondition struct {
	compiled *filter.Compiled
	text     string
}

func (f filterCondition) Admits(c *Candidate, _ time.Time) bool {
	return f.compiled.Filter(c.Record, &c.Steps)
}

func (filterCondition) Covers(grid.Prefix) Coverage { return Some }

func (f filterCondition) Sources() []*summary.Source { return f.compiled.Selection.Sources }

func (f filterCondition) Select(v *summary.View, _ time.Time) summary.Set {
	return f.compiled.Selection.Select(v)
}

func (f filterCondition) Steps() int { return f.compiled.Steps }

func (f filterCondition) Key() string { return "filter " + f.text }
