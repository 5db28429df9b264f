package match

import (
	"time"

	"lbs/grid"
	"lbs/index/internal/filter"
	"lbs/internal/layout/record"
)

// AddFilter adds a filter expression, given as its text and as it was compiled.
func (m *Match) AddFilter(text string, compiled *filter.Compiled) {
	m.filter = text
	if compiled.Filter != nil {
		m.Conditions = append(m.Conditions, filterCondition{compiled})
		m.Prefilter, m.Marks, m.IDs = compiled.Prefilter, compiled.Marks, compiled.IDs
		if m.Stay != nil {
			m.Prefilter.Price = record.Levels{}
		}
	}
}

type filterCondition struct{ compiled *filter.Compiled }

func (f filterCondition) Admits(c *Candidate, _ time.Time) bool {
	return f.compiled.Filter(c.Record, &c.Steps)
}

func (filterCondition) Covers(grid.Prefix) Coverage { return Some }

func (f filterCondition) Steps() int { return f.compiled.Steps }

// Key is empty, because a filter's text has a place of its own in Match.AppendKey.
func (filterCondition) Key() string { return "" }
