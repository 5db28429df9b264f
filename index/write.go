package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"lbs/index/internal/live"
	"lbs/index/resource"
	"lbs/internal/base/safely"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

// MaxBatch is how many resources one call may write.
const MaxBatch = live.MaxBatch

// Writer writes resources. An Index is one, and IfMatch makes one whose writes are conditional.
type Writer struct {
	log *live.Catalogue
	// conditions change nothing, and may refuse a write.
	conditions []live.Decision
}

func (w Writer) write(ctx context.Context, decisions ...live.Decision) error {
	return w.log.Write(ctx, slices.Concat(w.conditions, decisions)...)
}

// Upsert adds resources, or replaces those with the same ids.
//
// Like every write, it takes effect whole or not at all. When it returns nil
// it is durable and shows in this index. When it fails for want of the store,
// it may still take effect.
func (w Writer) Upsert(ctx context.Context, resources ...resource.Resource) error {
	return w.writeEach(ctx, "resources", len(resources), func(i int) (live.Decision, error) {
		r := &resources[i]
		if err := r.Validate(); err != nil {
			return live.Decision{}, err
		}
		return always(r.ID, changelog.Change{Kind: changelog.Put, Record: record.Append(nil, r)}), nil
	})
}

// Delete removes resources. An unknown id is no error.
func (w Writer) Delete(ctx context.Context, ids ...string) error {
	return w.writeEach(ctx, "ids", len(ids), func(i int) (live.Decision, error) {
		return always(ids[i], changelog.Change{Kind: changelog.Delete}), checkID(ids[i])
	})
}

// SetAvailability sells a resource out or restocks it, and changes nothing else of it.
func (w Writer) SetAvailability(ctx context.Context, id string, available bool) error {
	if err := checkID(id); err != nil {
		return err
	}
	change := changelog.Change{Kind: changelog.SellOut}
	if available {
		change.Kind = changelog.Restock
	}
	decide := func(state live.State) (changelog.Change, error) {
		if !state.Exists {
			return live.NoChange, live.NotFound(id)
		}
		return change, nil
	}
	return w.write(ctx, live.Decision{ID: id, NeedsRecord: true, Decide: decide})
}

// Edit changes a resource in the light of its current state.
type Edit struct {
	ID string
	// SourceVersion, if set, orders the edits from another system, as bytes.
	// One that is not above the id's last is skipped, even after a delete.
	SourceVersion string
	// Order, if set, judges instead, where bytes cannot. Given the id's last
	// source version, it returns the next one, or false to skip the edit.
	Order func(last string) (next string, news bool)
	// Apply returns the next state, or nil to delete. current is nil if there
	// is no such resource. It may run more than once, and must not use the index.
	// If it panics, Update changes nothing and returns an error.
	Apply func(current *resource.Resource) (*resource.Resource, error)
	// Sets, if it is not empty, names all that Apply writes. Otherwise that is whatever
	// it changes. An import under way, or an undo, leaves just those fields alone.
	Sets mask.Mask
}

// ErrSkipEdit is what an Edit's Apply returns to leave that resource as it is.
var ErrSkipEdit = errors.New("skip this edit")

// Update applies edits in order, with no other live write between them.
func (w Writer) Update(ctx context.Context, edits ...Edit) error {
	return w.writeEach(ctx, "edits", len(edits), func(i int) (live.Decision, error) {
		return live.Decision{ID: edits[i].ID, NeedsRecord: true, Decide: edits[i].decideSafely}, checkID(edits[i].ID)
	})
}

// decideSafely turns a panic of the caller's code into the caller's error, since
// it runs in the goroutine that commits for everyone.
func (e Edit) decideSafely(state live.State) (change changelog.Change, err error) {
	err = safely.Call(func() (err error) {
		change, err = e.decide(state)
		return err
	})
	return change, err
}

func (e Edit) decide(state live.State) (changelog.Change, error) {
	version, news := e.order(state.SourceVersion)
	if !news {
		return live.NoChange, nil
	}
	var current *resource.Resource
	if state.Exists {
		current = new(state.Whole().Resource())
	}
	next, err := e.Apply(current)
	switch {
	case errors.Is(err, ErrSkipEdit):
		return live.NoChange, nil
	case err != nil:
		return live.NoChange, err
	case next == nil:
		return changelog.Change{Kind: changelog.Delete, SourceVersion: version}, nil
	case next.ID != e.ID:
		return live.NoChange, resource.Invalid("id", "%q is not that of its edit, %q", next.ID, e.ID)
	}
	if err := next.Validate(); err != nil {
		return live.NoChange, err
	}
	change := changelog.Change{Kind: changelog.Put, Record: record.Append(nil, next).Keeping(state.Record), SourceVersion: version}
	if !state.Exists || e.Sets.Fields == mask.Whole.Fields {
		return change, nil
	}
	change.Kind = changelog.Update
	change.Base = state.Fingerprint
	change.Mask = &e.Sets
	if e.Sets.IsEmpty() {
		// Apply may have changed current in place.
		change.Mask = new(mask.Between(new(state.Whole().Resource()), next))
	}
	return change, nil
}

// order returns the source version that the edit leaves, and whether it comes after the last.
func (e Edit) order(last string) (version string, news bool) {
	if e.Order != nil {
		return e.Order(last)
	}
	return e.SourceVersion, e.SourceVersion == "" || e.SourceVersion > last
}

func always(id string, change changelog.Change) live.Decision {
	return live.Decision{ID: id, Decide: func(live.State) (changelog.Change, error) { return change, nil }}
}

func checkID(id string) error { return (&resource.Resource{ID: id}).Validate() }

// writeEach writes one decision for each item of a request's list field.
func (w Writer) writeEach(ctx context.Context, field string, count int, prepare func(i int) (live.Decision, error)) error {
	if count > MaxBatch {
		return resource.Invalid(field, "has %d items; the limit is %d", count, MaxBatch)
	}
	decisions := make([]live.Decision, count)
	for i := range count {
		decision, err := prepare(i)
		if err != nil {
			return resource.Within(fmt.Sprintf("%s[%d]", field, i), err)
		}
		decisions[i] = decision
	}
	return w.write(ctx, decisions...)
}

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

// RemoveExpired deletes the resources that expired before a moment, and their
// source versions too, so that nothing is left of them. It reads the whole
// catalogue, and returns how many it found.
func (ix *Index) RemoveExpired(ctx context.Context, before time.Time) (int, error) {
	expired := func(at time.Time) bool { return !at.IsZero() && at.Before(before) }
	var ids []string
	_, err := ix.catalogue.Read(ctx, func(s *Snapshot) error {
		ids = ids[:0]
		return s.Each(ctx, func(r resource.Resource) error {
			if expired(r.ExpiresAt) {
				ids = append(ids, r.ID)
			}
			return nil
		})
	})
	if err != nil {
		return 0, err
	}
	// A resource may have been renewed since the pass.
	decide := func(state live.State) (change changelog.Change, _ error) { //nolint:unparam // Other decisions can fail.
		if state.Exists && state.Record.Expires() && expired(state.Record.ExpiresAt()) {
			change.Kind = changelog.Forget
		}
		return change, nil
	}
	for batch := range slices.Chunk(ids, MaxBatch) {
		err := ix.writeEach(ctx, "ids", len(batch), func(i int) (live.Decision, error) {
			return live.Decision{ID: batch[i], NeedsRecord: true, Decide: decide}, nil
		})
		if err != nil {
			return 0, err
		}
	}
	return len(ids), nil
}
