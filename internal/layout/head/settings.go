package head

import (
	"maps"
	"slices"

	"lbs/index/resource"
)

// Settings say how lbs treats the catalogue's attributes. They are in the head
// because every server already follows it.
type Settings struct {
	// SearchAttributes are searched by a typed query, beside the name.
	SearchAttributes []string `json:"search_attributes,omitempty"`
	// PrivateAttributes are kept from callers who are not trusted with them.
	PrivateAttributes resource.Private `json:"private_attributes,omitempty"`
	// Files has the digest of each large setting, by its name: see package settingfile.
	Files map[string]string `json:"files,omitempty"`
}

// Equal reports whether two settings are the same.
func (s Settings) Equal(other Settings) bool {
	return maps.Equal(s.Files, other.Files) &&
		slices.Equal(s.SearchAttributes, other.SearchAttributes) && slices.Equal(s.PrivateAttributes, other.PrivateAttributes)
}
