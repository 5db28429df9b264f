package meaning

import (
	"strings"

	"lbs/internal/layout/record"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// DisplayName returns a resource's name in the first of some languages, such as "zh-TW", in
// which it has one. Failing that it returns its own name, or any other if it has none.
func DisplayName(r record.Record, languages []string) string {
	own := string(r.Name())
	for _, language := range languages {
		primary, _, _ := strings.Cut(language, "-")
		if name := nameIn(r, language, primary); name != "" {
			return name
		}
		// A resource's own name states no language, but characters show theirs.
		if strings.EqualFold(primary, "zh") && lexicon.HasCharacters(own) {
			return own
		}
	}
	if own == "" {
		for _, name := range traits.Names(r) {
			return name
		}
	}
	return own
}

// nameIn returns the attribute name:TAG or name_TAG for a language's tag, or else for any of the same primary language.
func nameIn(r record.Record, tag, primary string) (name string) {
	closest := 0
	r.AnyAttribute(func(attribute, value []byte) bool {
		const prefix = len("name:")
		if len(attribute) <= prefix || len(value) == 0 || !words.IsName(attribute) || !strings.EqualFold(string(attribute[:prefix-1]), "name") {
			return false
		}
		its := strings.ReplaceAll(string(attribute[prefix:]), "_", "-")
		itsPrimary, _, _ := strings.Cut(its, "-")
		closeness := 0
		switch {
		case strings.EqualFold(its, tag):
			closeness = 4
		case scriptOf(its) != "" && scriptOf(its) == scriptOf(tag):
			closeness = 3
		case strings.EqualFold(its, primary):
			closeness = 2
		case strings.EqualFold(itsPrimary, primary) && scriptOf(its) == "Hans":
			closeness = 1
		}
		if closeness > closest {
			closest, name = closeness, string(value)
		}
		return false
	})
	return name
}

// scriptOf returns the form of Chinese that a language's tag implies, if any.
func scriptOf(tag string) string {
	switch tag = strings.ToLower(tag); {
	case strings.HasPrefix(tag, "zh-hant"), tag == "zh-tw", tag == "zh-hk", tag == "zh-mo":
		return "Hant"
	case strings.HasPrefix(tag, "zh-hans"), tag == "zh-cn", tag == "zh-sg":
		return "Hans"
	}
	return ""
}
