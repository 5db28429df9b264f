package input

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"lbs/index/resource"
	"lbs/internal/layout/category"
	"lbs/refresh/exchange/input/internal/spelling"
)

var (
	// osmKeys say what an OpenStreetMap object is. A museum with a café is a museum.
	osmKeys = []string{"tourism", "amenity", "shop", "leisure", "historic", "healthcare", "craft", "office"}
	// kindsOfRecord are values of a column such as "type" that say what the row is, and not what the place is.
	kindsOfRecord = []string{"node", "way", "relation", "multipolygon", "site", "business", "place"}
	// vagueCategories are what Google puts in the list of nearly every place.
	vagueCategories = []string{"point_of_interest", "establishment"}
)

// overridesCategory is true if Options.Category outranks the column that might hold one.
func (r *row) overridesCategory() bool {
	return r.options.Category != "" && r.layout.ranks[fieldCategory] >= rankHint
}

func (r *row) readCategory(res *resource.Resource) {
	text, rank := r.text(fieldCategory), r.layout.ranks[fieldCategory]
	chosen := text
	switch {
	case r.overridesCategory(), rank >= rankLastResort && slices.Contains(kindsOfRecord, text):
		chosen = ""
	case rank == rankCompound:
		chosen = cmp.Or(r.osmCategory(res), r.joinLevels())
	case isHint(rank), strings.HasPrefix(text, `["`), strings.HasPrefix(text, "['"), strings.HasPrefix(text, "[{"):
		chosen = firstCategory(r.column(fieldCategory), text)
	}
	if chosen != text && !isHint(rank) {
		setAttribute(res, r.column(fieldCategory), text)
	}
	res.Category = cmp.Or(chosen, r.options.Category)
	if res.Category == "" && (!r.layout.has(fieldCategory) || rank >= rankHint) {
		res.Category = r.osmCategory(res)
	}
}

// joinLevels makes a path of columns such as big_category and small_category.
func (r *row) joinLevels() string {
	var levels []string
	for _, column := range r.layout.levels {
		level := firstCategory(r.layout.names[column], strings.TrimSpace(r.values[column].Text))
		if level != "" && !slices.Contains(levels, level) && fitsCategory(strings.Join(levels, levelSeparator)+levelSeparator+level) {
			levels = append(levels, level)
		}
	}
	return strings.Join(levels, levelSeparator)
}

const levelSeparator = " > "

// firstCategory takes the first of a list that says something: of words, or of objects that
// name one each. Under a heading in the singular, a;b is a path and not a list.
func firstCategory(heading, list string) string {
	var all []string
	var objects []struct{ Title, Name, Alias string }
	switch {
	case strings.HasPrefix(list, "[{") && json.Unmarshal(spelling.AsJSON(list), &objects) == nil:
		for _, object := range objects {
			all = append(all, cmp.Or(object.Title, object.Name, object.Alias))
		}
	case category.IsPath(list) && !strings.HasPrefix(list, "[") && !strings.HasSuffix(strings.ToLower(heading), "s") && fitsCategory(list):
		return list
	default:
		all = readTags(list)
	}
	for _, item := range all {
		if !slices.Contains(vagueCategories, item) && !spelling.IsNothing(item) && fitsCategory(item) {
			return item
		}
	}
	return ""
}

func fitsCategory(text string) bool {
	return len(text) <= resource.MaxCategoryBytes && !strings.ContainsFunc(text, unicode.IsControl)
}

func (r *row) osmCategory(res *resource.Resource) string {
	for _, key := range osmKeys {
		value := res.Attributes[key]
		if value == "" || value == "no" {
			continue
		}
		r.report.noteMapped(fieldCategory.String(), key)
		if value == "yes" {
			return key
		}
		return value
	}
	return ""
}
