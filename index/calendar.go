package index

import (
	"context"
	"fmt"

	"lbs/index/internal/live"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
)

// MaxNights is how many nights one call may write.
const MaxNights = 10_000

// SetCalendar changes some nights of resources that exist, in order, and leaves
// their other nights alone. Like Upsert, it takes effect whole or not at all.
// A calendar stays with its resource until that is deleted.
func (ix *Index) SetCalendar(ctx context.Context, nights ...resource.Night) error {
	return ix.writeNights(ctx, nights, true)
}

// FeedCalendar is SetCalendar for a stream, which may bring a night before its
// resource. Such a night waits for it.
func (ix *Index) FeedCalendar(ctx context.Context, nights ...resource.Night) error {
	return ix.writeNights(ctx, nights, false)
}

// writeNights writes one change for each resource.
func (ix *Index) writeNights(ctx context.Context, nights []resource.Night, mustExist bool) error {
	if len(nights) > MaxNights {
		return resource.Invalid("nights", "has %d items; the limit is %d", len(nights), MaxNights)
	}
	changes := map[string]calendar.Changes{}
	decide := func(state live.State) (changelog.Change, error) {
		if mustExist && !state.Exists {
			return live.NoChange, live.NotFound(state.ID)
		}
		return changelog.Change{Kind: changelog.SetNights, Nights: changes[state.ID]}, nil
	}
	var decisions []live.Decision
	for i := range nights {
		night := &nights[i]
		if err := night.Validate(); err != nil {
			return resource.Within(fmt.Sprintf("nights[%d]", i), err)
		}
		if changes[night.ID] == nil {
			decisions = append(decisions, live.Decision{ID: night.ID, Decide: decide})
		}
		changes[night.ID] = changes[night.ID].With(calendar.NightOf(night))
	}
	return ix.catalogue.Write(ctx, decisions...)
}

// Calendar returns a resource's nights that have not passed, by date, or ErrNotFound.
func (ix *Index) Calendar(ctx context.Context, id string) (nights []resource.Night, err error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	_, err = ix.catalogue.Read(ctx, func(s *Snapshot) (err error) {
		nights, err = s.Calendar(ctx, id)
		return err
	})
	return nights, err
}
