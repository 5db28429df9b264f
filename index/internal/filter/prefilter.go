package filter

import (
	"lbs/index/internal/field"
	"lbs/internal/layout/record"
)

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
