package build

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"lbs/index/resource"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
	"lbs/refresh/internal/guard"
)

// fault is a row that fails its import, unless such rows are to be skipped.
type fault struct {
	File, Line int
	Message    string
}

func firstFault(a, b *fault) *fault {
	if a == nil || b != nil && cmp.Or(b.File-a.File, b.Line-a.Line) < 0 {
		return b
	}
	return a
}

func (in *inbox) refuse(r row, format string, args ...any) {
	message := fmt.Sprintf("%q at %s ", r.record.ID(), in.plan.Import.origin(r)) + fmt.Sprintf(format, args...)
	in.fault = firstFault(in.fault, &fault{r.file, r.line, message})
}

func (r *row) placed() bool { return r.stated&mask.Position != 0 }

// addRow takes in the import's next row. Those of one id come in order.
func (in *inbox) addRow(item []byte) error {
	next, err := decodeRow(item)
	if err != nil {
		return err
	}
	n := in.of(string(next.record.ID()))
	switch earlier := n.row; {
	case earlier.record == nil:
	case earlier.placed() && next.placed() && earlier.record.Position() != next.record.Position():
		in.counts.Conflicting++
		in.refuse(next, "is at another position than at %s; give each place its own id, "+
			"or use ImportOptions.SkipConflicts to keep the first", in.plan.Import.origin(earlier))
		return nil
	case in.plan.Import.Merge:
		in.counts.Repeated++
		next.record, err = in.merged(earlier.record, next)
		next.stated |= earlier.stated
	default:
		in.counts.Repeated++
	}
	n.row = next
	return err
}

// merged returns a record with what a row has a value for.
func (in *inbox) merged(current record.Record, r row) (record.Record, error) {
	next := mask.Merge(new(current.Resource()), new(r.record.Resource()), r.stated)
	encoded, err := in.encode(&next, r)
	if err != nil {
		return nil, err
	}
	return encoded.Keeping(current), nil
}

// encode returns the record of what a row and a stored resource make together, which can be too large.
func (in *inbox) encode(next *resource.Resource, r row) (record.Record, error) {
	if err := next.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", in.plan.Import.origin(r), err)
	}
	return record.Append(nil, next), nil
}

// applyImport returns an id's live state as the import leaves it.
//
// The import counts as made when it began. So the live writes made since are
// applied again after it, and win in the fields that they name.
func (m *merger) applyImport(ctx context.Context, live state, n *news) (state, error) {
	meanwhile := n.loggedAfter(m.plan.Import.Since)
	listed := n.row.record != nil
	switch {
	case n.revision != nil:
		return m.undo(ctx, live, n.revision)
	case n.imported != nil:
		return m.applyNights(live, n.imported, meanwhile)
	case slices.ContainsFunc(meanwhile, replacesWhole):
		if listed {
			m.counts.Overtaken++
		}
	case listed:
		return m.applyRow(live, n.row, meanwhile)
	case m.plan.Import.replaces(&live.Locator):
		live.remove()
	}
	return live, nil
}

func replacesWhole(logged loggedChange) bool {
	return logged.change.Kind == changelog.Put || logged.change.Removes()
}

func (in *inbox) applyRow(live state, r row, meanwhile []loggedChange) (_ state, err error) {
	// A row with an area has a point inside it, which only a new resource takes.
	if !live.Exists && !r.placed() && r.record.Area() == nil {
		in.counts.Unknown++
		in.refuse(r, "has no position, and there is no such resource to merge it into; give it one, or use ImportOptions.SkipConflicts to leave it out")
		return live, nil
	}
	imported := r.record
	switch imp := in.plan.Import; {
	case live.Exists && imp.Merge:
		imported, err = in.merged(live.record, r)
	case live.Exists && len(imp.Hidden) > 0:
		imported, err = in.encode(imp.Hidden.Keep(new(live.record.Resource()), new(r.record.Resource())), r)
	}
	if err != nil {
		return live, err
	}
	listed := live
	listed.put(imported)
	if live.Exists && in.plan.Import.KeepAvailability && r.stated&mask.Available == 0 {
		listed.Available = live.Available
	}
	next := listed
	for _, logged := range meanwhile {
		next.record = next.Apply(&logged.change, logged.entry, next.record)
	}
	if !next.sameResource(&listed) {
		in.counts.Overtaken++
	}
	if next.sameResource(&live) {
		in.counts.Unchanged++
		return live, nil
	}
	return next, nil
}

// refusal returns why the import must change nothing, or nil.
func (imp *Import) refusal(first *fault, wrecks *guard.Tally) error {
	if first != nil && !imp.SkipConflicts {
		return resource.Invalid("id", "%s", first.Message)
	}
	if imp.Force || !wrecks.TooMany() {
		return nil
	}
	advice := "Check that the source is whole."
	switch {
	case wrecks.Moved.Count+wrecks.Recategorised.Count > wrecks.Removed.Count:
		advice = "If these are other places with the same ids, set them apart with Options.Source."
		if wrecks.Moved.Count > wrecks.Recategorised.Count {
			advice = "Check the coordinates. " + advice
		}
	case wrecks.Blanked.Count > wrecks.Removed.Count:
		advice = "To keep the values that the rows lack, use ImportOptions.Merge."
	}
	return resource.Invalid("rows", "would wreck %v. %s To import them as they are, use ImportOptions.Force", wrecks, advice)
}

// replaces is true of a resource that goes unless the import lists it.
func (imp *Import) replaces(locator *idpage.Locator) bool {
	return imp.Replace && locator.Exists && strings.HasPrefix(locator.ID, imp.ReplacePrefix) &&
		(imp.ReplaceTiling == generation.All || imp.ReplaceTiling == locator.Tiling)
}
