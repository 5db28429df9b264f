package index

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"lbs/index/resource"
	"lbs/internal/layout/head"
	"lbs/internal/layout/idpage"
)

// Settings say how lbs treats the catalogue's attributes. The store keeps them.
type Settings = head.Settings

// Limits on each list of settings, which every server reads ten times a second.
const (
	maxSettingNames     = 64
	maxSettingNameBytes = 128
)

// UpdateSettings replaces each list that is not nil; an empty one clears it.
// Every other index sees the change within a second. It returns all the settings.
func (ix *Index) UpdateSettings(ctx context.Context, update Settings) (Settings, error) {
	searched, searchedErr := attributeNames("search_attributes", update.SearchAttributes)
	private, privateErr := attributeNames("private_attributes", update.PrivateAttributes)
	categories, categoriesErr := categoryNames("private_categories", update.PrivateCategories)
	sources, sourcesErr := sourceNames(update.JoinSources)
	if err := cmp.Or(searchedErr, privateErr, categoriesErr, sourcesErr); err != nil {
		return Settings{}, err
	}
	h, err := head.Update(ctx, ix.store, func(h *head.Head) bool {
		before := h.Settings
		replaceIfGiven(&h.Settings.SearchAttributes, searched)
		replaceIfGiven(&h.Settings.PrivateAttributes, private)
		replaceIfGiven(&h.Settings.PrivateCategories, categories)
		replaceIfGiven(&h.Settings.JoinSources, sources)
		return !h.Settings.Equal(before)
	})
	if err != nil {
		return Settings{}, err
	}
	return h.Settings, ix.Sync(ctx)
}

func replaceIfGiven[List ~[]string](setting *List, given []string) {
	if given != nil {
		*setting = given
	}
}

// categoryNames is attributeNames for categories, which it spells as tilings are.
func categoryNames(field string, names []string) ([]string, error) {
	names, err := attributeNames(field, names)
	for i := range names {
		names[i] = idpage.TilingOf(names[i])
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// attributeNames checks a list and returns it trimmed and sorted. Nil stays nil.
func attributeNames(field string, names []string) ([]string, error) {
	if len(names) > maxSettingNames {
		return nil, resource.Invalid(field, "has %d names; the limit is %d", len(names), maxSettingNames)
	}
	names = slices.Clone(names)
	for i := range names {
		name := strings.TrimSpace(names[i])
		switch {
		case name == "":
			return nil, resource.Invalid(field, "has an empty name")
		case len(name) > maxSettingNameBytes:
			return nil, resource.Invalid(field, "has a name of %d bytes; the limit is %d", len(name), maxSettingNameBytes)
		case !utf8.ValidString(name):
			return nil, resource.Invalid(field, "is not UTF-8")
		}
		names[i] = name
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// sourceNames is attributeNames for a list whose order matters.
func sourceNames(names []string) ([]string, error) {
	const field = "join_sources"
	distinct, err := attributeNames(field, names)
	if err != nil {
		return nil, err
	}
	if len(distinct) < len(names) {
		return nil, resource.Invalid(field, "names a source twice")
	}
	names = slices.Clone(names)
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		if strings.ContainsAny(names[i], ": ") {
			return nil, resource.Invalid(field, "%q is no source: that is what comes before the colon in an id", names[i])
		}
	}
	return names, nil
}
