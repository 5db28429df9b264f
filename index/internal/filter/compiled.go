package filter

import (
	"slices"
	"sort"

	"lbs/internal/layout/record"
)

// Compiled is an expression ready for use, with what lets a search pass records
// by without asking it. That of a blank one is the zero value.
type Compiled struct {
	Filter Filter
	// Selection has at least what Filter matches.
	Selection Selection
	// If IDs is not nil, it has the id of every match, in order.
	IDs []string
	// Steps is what one call of Filter may cost.
	Steps int

	// onlyIDs is true if it asks nothing but for one of the IDs.
	onlyIDs bool
}

func withIDs(ids []string) Compiled {
	slices.Sort(ids)
	ids = slices.Compact(ids)
	matches := func(r record.Record, _ *int) bool {
		id := r.ID()
		at := sort.Search(len(ids), func(i int) bool { return ids[i] >= string(id) })
		return at < len(ids) && ids[at] == string(id)
	}
	return Compiled{Filter: matches, IDs: ids, Steps: textSteps, onlyIDs: true}
}

func not(inner Compiled) Compiled {
	matches := inner.Filter
	return Compiled{Filter: func(r record.Record, steps *int) bool { return !matches(r, steps) }, Steps: inner.Steps}
}

func and(a, b Compiled) Compiled {
	left, right := a.Filter, b.Filter
	both := Compiled{
		Filter:    func(r record.Record, steps *int) bool { return left(r, steps) && right(r, steps) },
		Selection: a.Selection.and(b.Selection), IDs: a.IDs, Steps: a.Steps + b.Steps,
	}
	if both.IDs == nil {
		both.IDs = b.IDs
	}
	return both
}

func or(a, b Compiled) Compiled {
	if a.onlyIDs && b.onlyIDs {
		return withIDs(slices.Concat(a.IDs, b.IDs))
	}
	left, right := a.Filter, b.Filter
	either := Compiled{
		Filter:    func(r record.Record, steps *int) bool { return left(r, steps) || right(r, steps) },
		Selection: a.Selection.or(b.Selection), Steps: a.Steps + b.Steps,
	}
	if a.IDs != nil && b.IDs != nil {
		either.IDs = withIDs(slices.Concat(a.IDs, b.IDs)).IDs
	}
	return either
}
