package live

import (
	"context"
	"slices"
	"sync"

	"lbs/index/internal/movers"
	"lbs/internal/layout/idpage"
)

// Deletion says that a resource did not exist at a version of the catalogue.
// The positions given at that version or later are those of a new resource.
type Deletion struct {
	ID      string
	Version idpage.Version
}

// deletions wait for the fences.
type deletions struct {
	mu sync.Mutex
	// wanted is false until the first are taken, and until then none are kept.
	wanted  bool
	waiting []Deletion
}

// TakeDeletions returns those that the log has made since the last call, and those of movers by imports.
func (c *Catalogue) TakeDeletions() []Deletion {
	d := &c.deletions
	d.mu.Lock()
	defer d.mu.Unlock()
	taken := d.waiting
	d.waiting = nil
	d.wanted = true
	return taken
}

// note keeps those between two snapshots. relisted is as in publish.
func (d *deletions) note(previous, next *Snapshot, relisted []movers.Listing) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.wanted {
		return
	}
	for _, deletion := range next.deletions {
		// The entries that follow a new generation are applied again.
		if !previous.Version().Includes(deletion.Version) {
			d.waiting = append(d.waiting, deletion)
		}
	}
	for _, listed := range relisted {
		if listed.Record == nil {
			d.waiting = append(d.waiting, Deletion{listed.ID, next.Version()})
		}
	}
}

// RestartDeletions drops those that are waiting, and returns one for each
// of some former movers that does not exist now. It may change the slice.
func (c *Catalogue) RestartDeletions(ctx context.Context, ids []string) (deleted []Deletion, err error) {
	if err := c.Write(ctx); err != nil {
		return nil, err
	}
	c.TakeDeletions()
	ids = slices.DeleteFunc(ids, func(id string) bool {
		_, moves := c.movers.Listed(id)
		return moves
	})
	s := c.Current()
	err = s.listings(ctx, ids, func(listed movers.Listing) {
		if listed.Record == nil {
			deleted = append(deleted, Deletion{listed.ID, s.Version()})
		}
	})
	return deleted, err
}
