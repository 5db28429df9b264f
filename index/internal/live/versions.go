package live

import (
	"context"

	"lbs/index/internal/overlay"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
)

// idPagesPerRead keeps a pass over the ids to a few megabytes at a time.
const idPagesPerRead = 256

// EachSourceVersion calls visit for every resource that exists, with what the
// last edit from another system left of it.
func (s *Snapshot) EachSourceVersion(ctx context.Context, visit func(id, version string)) error {
	// A reader of its own keeps the pass from emptying the cache.
	reader := s.Reader.Uncached()
	for first := 0; first < len(reader.IDPages); first += idPagesPerRead {
		slots := make([]generation.Slot, min(idPagesPerRead, len(reader.IDPages)-first))
		for i := range slots {
			slots[i] = reader.IDPageSlot(first + i)
		}
		pages, err := reader.Read(ctx, slots...)
		if err != nil {
			return err
		}
		for _, page := range pages {
			for i := range idpage.Page(page).Len() {
				stored := idpage.Page(page).Locator(i)
				if stored.Exists && overlay.Find(&s.Overlay, stored.ID) == nil {
					visit(stored.ID, stored.SourceVersion)
				}
			}
		}
	}
	for _, id := range s.Overlay.IDs() {
		if item := overlay.Find(&s.Overlay, id); item != nil && item.Exists {
			visit(id, item.SourceVersion)
		}
	}
	return nil
}
