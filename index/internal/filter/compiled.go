package filter

import (
	"slices"
	"sort"

	"lbs/index/internal/field"
	"lbs/internal/layout/record"
)

// Compiled is an expression ready for use, with what lets a search pass records
// by without asking it. That of a blank one is the zero value.
type Compiled struct {
	Filter Filter
	// Prefilter passes at least what Filter does.
	Prefilter record.Prefilter
	// If Marks is not nil, every match has one of them.
	Marks []record.Marks
	// If IDs is not nil, it has the id of every match, in order.
	IDs []string
	// Steps is what one call of Filter may cost.
	Steps int
	// Attributes are those that it names.
	Attributes []string

	// onlyIDs is true if it asks nothing but for one of the IDs.
	onlyIDs bool
}

// maxMarks alternatives are as many as are quicker to test than the filter itself.
const maxMarks = 16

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
	return Compiled{Filter: func(r record.Record, steps *int) bool { return !matches(r, steps) }, Steps: inner.Steps, Attributes: inner.Attributes}
}

func and(a, b Compiled) Compiled {
	left, right := a.Filter, b.Filter
	both := Compiled{
		Filter:    func(r record.Record, steps *int) bool { return left(r, steps) && right(r, steps) },
		Prefilter: a.Prefilter.And(b.Prefilter), Marks: a.Marks, IDs: a.IDs,
		Steps: a.Steps + b.Steps, Attributes: append(a.Attributes, b.Attributes...),
	}
	if both.IDs == nil {
		both.IDs = b.IDs
	}
	if both.Marks == nil {
		both.Marks = b.Marks
	} else if b.Marks != nil && len(a.Marks)*len(b.Marks) <= maxMarks {
		both.Marks = nil
		for _, one := range a.Marks {
			for _, other := range b.Marks {
				both.Marks = append(both.Marks, one.Plus(other))
			}
		}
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
		Prefilter: a.Prefilter.Or(b.Prefilter),
		Steps:     a.Steps + b.Steps, Attributes: append(a.Attributes, b.Attributes...),
	}
	if a.IDs != nil && b.IDs != nil {
		either.IDs = withIDs(slices.Concat(a.IDs, b.IDs)).IDs
	}
	if a.Marks != nil && b.Marks != nil && len(a.Marks)+len(b.Marks) <= maxMarks {
		either.Marks = slices.Concat(a.Marks, b.Marks)
	}
	return either
}

// prefilterOf returns the prefilter of a comparison. What a summary says nothing about passes.
func prefilterOf(f *field.Field, operator string, value literal) record.Prefilter {
	switch {
	case value.isWildcard(operator):
	case f.Kind == field.Tags:
		return record.Prefilter{Tags: record.TagBits(value.text)}
	case f.Name == field.Price:
		return record.Prefilter{Price: operators[operator].levels(value.number.value)}
	case f.Name == field.Rating:
		return record.Prefilter{Rating: operators[operator].levels(value.number.value)}
	}
	return record.Prefilter{}
}

// levels returns those of the amounts that can compare so with a number.
func (o outcomes) levels(number float64) record.Levels {
	low, high := record.LevelOf(number), record.LevelOf(number)
	if o&below != 0 {
		low = 0
	}
	if o&above != 0 {
		high = record.HighestLevel
	}
	return record.Between(low, high)
}
