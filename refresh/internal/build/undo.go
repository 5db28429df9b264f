package build

import (
	"context"

	"lbs/internal/base/wire"
	"lbs/internal/layout/history"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/mask"
	"lbs/internal/layout/record"
)

// An undo is an import whose rows are the revisions of an earlier one. It takes
// back each revision, but for what has been written since.

// undoCacheBytes holds the pages of calendars that a merge task of an undo looks into, in no order.
const undoCacheBytes = 64 << 20

// AddRevision stages a revision to take back.
func (s *Stager) AddRevision(ctx context.Context, r *history.Revision) error {
	hash := idpage.HashOf(r.ID)
	if r.Kind == history.Removed && hash%sampleEvery == 0 {
		s.sample(r.Before.Position(), string(r.Before.Category()))
	}
	s.item = r.Append(s.item[:0])
	return s.rows.Add(ctx, hash.Page(partitionBits), s.item)
}

func (in *inbox) addRevision(item []byte) error {
	r := wire.NewReader(item)
	revision := history.ReadRevision(&r)
	in.of(revision.ID).revision = &revision
	return r.Err()
}

// undo returns an id's live state with a revision taken back.
func (m *merger) undo(ctx context.Context, live state, r *history.Revision) (next state, err error) {
	next = live
	whole := true
	switch {
	case r.Kind == history.Unchanged:
	case live.Written > m.plan.Import.Undoes.Absorbed: // upserted or deleted since
		whole = false
	case r.Kind == history.Added:
		whole, err = m.undoAddition(ctx, &next, r)
	case r.Kind == history.Removed:
		whole = !live.Exists // or a later import has brought it back
		if whole {
			next.put(r.Before)
		}
	default:
		whole = undoChange(&next, r)
	}
	if !whole {
		m.counts.Overtaken++
	}
	if next.Exists {
		next.nights.undone = r.Nights
	}
	return next, err
}

// undoAddition removes the resource, unless it has been changed or given nights since.
func (m *merger) undoAddition(ctx context.Context, s *state, r *history.Revision) (whole bool, err error) {
	if !s.Exists {
		return true, nil
	}
	if s.Edited != 0 || s.Fingerprint != r.Fingerprint || s.Available != r.Available {
		return false, nil
	}
	s.nights.undone = r.Nights
	nights, err := s.nights.result(ctx, m.calendars, []byte(s.ID), m.plan.Horizon)
	if err != nil || nights != nil {
		return false, err
	}
	s.remove()
	return true, nil
}

// undoChange restores the fields that have not been written since.
func undoChange(s *state, r *history.Revision) (whole bool) {
	if !s.Exists {
		return false
	}
	current := s.record.With(s.Available, 0).Resource()
	reverted, whole := mask.Revert(&current, new(r.Before.Resource()), new(r.After.Resource()), s.Edited)
	s.put(record.Append(nil, &reverted).Keeping(s.record))
	return whole
}
