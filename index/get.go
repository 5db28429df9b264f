package index

import (
	"context"
	"fmt"

	"lbs/index/internal/live"
	"lbs/index/resource"
)

// Get returns a resource, even one that is sold out or expired, or ErrNotFound.
func (ix *Index) Get(ctx context.Context, id string) (resource.Resource, error) {
	if err := checkID(id); err != nil {
		return resource.Resource{}, err
	}
	found, err := ix.GetAll(ctx, id)
	if err == nil && len(found) == 0 {
		err = live.NotFound(id)
	}
	return found[id], err
}

// GetAll returns the resources that exist among up to MaxBatch ids, as of one
// moment. Sold out and expired ones are among them.
func (ix *Index) GetAll(ctx context.Context, ids ...string) (map[string]resource.Resource, error) {
	found, _, err := ix.GetWithETags(ctx, ids...)
	return found, err
}

// GetWithETags is GetAll with the etag of each resource, for IfMatch.
func (ix *Index) GetWithETags(ctx context.Context, ids ...string) (found map[string]resource.Resource, etags map[string]string, err error) {
	if len(ids) > MaxBatch {
		return nil, nil, resource.Invalid("ids", "has %d items; the limit is %d", len(ids), MaxBatch)
	}
	for i, id := range ids {
		if err := checkID(id); err != nil {
			return nil, nil, resource.Within(fmt.Sprintf("ids[%d]", i), err)
		}
	}
	_, err = ix.catalogue.Read(ctx, func(s *Snapshot) (err error) {
		found, etags, err = s.Get(ctx, ids...)
		return err
	})
	return found, etags, err
}
