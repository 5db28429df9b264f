package input

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"lbs/index/resource"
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
	category := text
	switch {
	case r.overridesCategory(), rank >= rankLastResort && slices.Contains(kindsOfRecord, text):
		category = ""
	case isHint(rank), strings.HasPrefix(text, `["`), strings.HasPrefix(text, "[{"):
		category = firstCategory(text)
	}
	if category != text {
		setAttribute(res, r.column(fieldCategory), text)
	}
	res.Category = cmp.Or(category, r.options.Category)
	if res.Category == "" && (!r.layout.has(fieldCategory) || rank >= rankHint) {
		r.readOSMCategory(res)
	}
}

// firstCategory takes the first of a list that says something: of words, or of objects that name one each.
func firstCategory(list string) string {
	var all []string
	var objects []struct{ Title, Name, Alias string }
	if json.Unmarshal([]byte(list), &objects) != nil {
		objects = nil
		all = readTags(list)
	}
	for _, object := range objects {
		all = append(all, cmp.Or(object.Title, object.Name, object.Alias))
	}
	for _, category := range all {
		if !slices.Contains(vagueCategories, category) && !spelling.IsNothing(category) && len(category) <= resource.MaxCategoryBytes {
			return category
		}
	}
	return ""
}

func (r *row) readOSMCategory(res *resource.Resource) {
	for _, key := range osmKeys {
		switch value := res.Attributes[key]; value {
		case "", "no":
			continue
		case "yes":
			res.Category = key
		default:
			res.Category = value
		}
		r.report.noteMapped(fieldCategory.String(), key)
		return
	}
}
