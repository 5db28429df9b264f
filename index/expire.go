package index

import (
	"context"
	"slices"
	"time"

	"lbs/index/internal/live"
	"lbs/index/resource"
	"lbs/internal/layout/changelog"
)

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
