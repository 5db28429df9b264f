package index

import (
	"errors"
	"fmt"

	"lbs/index/internal/live"
	"lbs/internal/layout/changelog"
)

// ErrStale is wrapped by the error for a write whose etag is not the resource's.
var ErrStale = errors.New("the etag is stale")

// IfMatch returns a Writer whose writes fail with ErrStale, and change nothing, unless
// each of these ids has that etag, as GetWithETags gives it. An empty etag is no condition.
func (w Writer) IfMatch(etags map[string]string) Writer {
	conditional := Writer{log: w.log}
	for id, etag := range etags {
		if etag == "" {
			continue
		}
		check := func(state live.State) (changelog.Change, error) {
			if !state.Exists || state.ETag() != etag {
				return live.NoChange, fmt.Errorf("%w: %q has been changed or deleted since it was read", ErrStale, id)
			}
			return live.NoChange, nil
		}
		conditional.conditions = append(conditional.conditions, live.Decision{ID: id, Decide: check})
	}
	return conditional
}
