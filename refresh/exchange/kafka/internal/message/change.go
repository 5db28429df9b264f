package message

import (
	"cmp"
	"errors"
	"fmt"

	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/refresh/internal/guard"
)

// ErrClash is wrapped by the error for a good record that could undo the work
// of another, because of how the topics are keyed.
var ErrClash = errors.New("the topic's ids or keys clash")

// Change is a record's edit.
type Change struct {
	index.Edit
	// Partial is set if the record leaves some of the resource to earlier ones.
	Partial bool
	// Forced may be set before the edit runs, which then never fails with ErrClash.
	Forced bool
	// Fault says, once the edit has run, why it could not apply.
	Fault error
}

// effect returns a resource's next state, or nil for none. An error leaves it as it is.
type effect func(current *resource.Resource) (*resource.Resource, error)

func newChange(id string, a arrival, apply effect) *Change {
	change := &Change{Edit: index.Edit{ID: id}}
	var judged verdict
	var trespasses bool
	change.Order = func(stored string) (next string, _ bool) {
		last, _ := decodeVersion(stored)
		arrived := a
		if a.patch && last.owner != a.owner {
			arrived.owner = last.owner
			arrived.base = cmp.Or(last.base, stored)
		}
		// Another table's positions may make it look stale, and must not hide the clash.
		trespasses = a.claims && !change.Forced && last.owner != 0 && last.owner != a.owner
		next, judged = arrived.judge(stored)
		return next, judged != stale || trespasses
	}
	change.Apply = func(current *resource.Resource) (*resource.Resource, error) {
		change.Fault = nil
		next, err := apply(current)
		if err == nil && trespasses && current != nil && isAnotherPlace(current, next) {
			return nil, fmt.Errorf("%w: it would overwrite or delete %q, which another topic wrote; give each its own Config.TopicSource", ErrClash, id)
		}
		if judged == stale || judged == newsIfGone && current != nil {
			return nil, index.ErrSkipEdit
		}
		if err != nil {
			change.Fault = err
			return nil, index.ErrSkipEdit
		}
		return next, nil
	}
	return change
}

func isAnotherPlace(current, next *resource.Resource) bool {
	return next == nil || next.Name != current.Name || new(guard.Tally).Note(record.Append(nil, current), record.Append(nil, next))
}
