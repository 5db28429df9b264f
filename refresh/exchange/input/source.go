package input

import (
	"fmt"
	"regexp"
)

// sourceName has no colon, so that no source's ids start with another's name.
var sourceName = regexp.MustCompile(`^[\pL\pN_.-]{0,64}$`)

// CheckSource refuses a name that cannot be Options.Source.
func CheckSource(name string) error {
	if !sourceName.MatchString(name) {
		return fmt.Errorf("the name %.80q cannot be Options.Source: use up to 64 letters, digits, points, hyphens and underscores", name)
	}
	return nil
}

// SourcePrefix returns what every id of a source starts with. It is empty for no source.
func SourcePrefix(source string) string {
	if source == "" {
		return ""
	}
	return source + ":"
}

// SourceID returns the catalogue's id for a source's own, so that two suppliers
// who both count from 1 stay apart. An empty id stays empty.
func SourceID(source, id string) string {
	if id == "" {
		return ""
	}
	return SourcePrefix(source) + id
}
