package head

import (
	"errors"
	"fmt"
)

// Format is the version of the stored layout that this program serves and
// writes. A store of an earlier one is only upgraded or copied. The head's format
// is also that of its current generation: an upgrade changes both at once.
const Format = 3

var (
	// ErrNewerFormat is wrapped by the error for a store that a later release wrote.
	ErrNewerFormat = errors.New("the store was written by a newer lbs")
	// ErrNeedsUpgrade is wrapped by the error for a store of an earlier format.
	ErrNeedsUpgrade = errors.New("run lbs upgrade")
)

// Require returns an error unless format is the current one. The feature is
// what needs it, as in "a refresh".
func Require(format int, feature string) error {
	if format >= Format {
		return nil
	}
	return fmt.Errorf("%s needs store format %d, and this store is in format %d: %w", feature, Format, format, ErrNeedsUpgrade)
}
