package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
	ids, err := checkNights(nights)
	if err != nil {
		return err
	}
	changes := nightChanges(nights)
	return ix.catalogue.Write(ctx, decideEach(ids, func(state live.State) (changelog.Change, error) {
		if !state.Exists {
			return live.NoChange, live.NotFound(state.ID)
		}
		return changes[state.ID], checkRooms(ctx, state, changes[state.ID])
	})...)
}

// Bookmark is a stream's place. Nights have no versions, so it is what tells a repeat.
type Bookmark struct {
	// Name must be no resource's id, since the place is kept as that id's source version.
	Name string
	// Advance is given the last place, or "". It returns the next, and how many
	// of the nights come before the last. It may run more than once.
	Advance func(last string) (next string, repeats int)
}

// FeedCalendar is SetCalendar for a stream, which may bring a night before its
// resource. Such a night waits for it. The bookmark moves in the same write.
func (ix *Index) FeedCalendar(ctx context.Context, bookmark Bookmark, nights ...resource.Night) error {
	ids, err := checkNights(nights)
	if err := cmp.Or(err, checkID(bookmark.Name)); err != nil {
		return err
	}
	var changes map[string]changelog.Change
	advance := live.Decision{ID: bookmark.Name, Decide: func(state live.State) (changelog.Change, error) {
		next, repeats := bookmark.Advance(state.SourceVersion)
		changes = nightChanges(nights[repeats:])
		if len(changes) == 0 {
			return live.NoChange, nil
		}
		return changelog.Change{Kind: changelog.Delete, SourceVersion: next}, nil
	}}
	writes := decideEach(ids, func(state live.State) (changelog.Change, error) {
		return changes[state.ID], checkRooms(ctx, state, changes[state.ID])
	})
	return ix.catalogue.Write(ctx, slices.Insert(writes, 0, advance)...)
}

// checkNights returns the ids of valid nights, each once.
func checkNights(nights []resource.Night) (ids []string, err error) {
	if len(nights) > MaxNights {
		return nil, resource.Invalid("nights", "has %d items; the limit is %d", len(nights), MaxNights)
	}
	for i := range nights {
		if err := nights[i].Validate(); err != nil {
			return nil, resource.Within(fmt.Sprintf("nights[%d]", i), err)
		}
		ids = append(ids, nights[i].ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// RoomLimitError names a room type that would take its resource past resource.MaxRooms.
type RoomLimitError struct{ ID, Room string }

// Unwrap returns a *resource.FieldError.
func (e *RoomLimitError) Unwrap() error {
	return resource.Invalid("room", "%q is one type too many for %q; the limit is %d", e.Room, e.ID, resource.MaxRooms)
}

func (e *RoomLimitError) Error() string { return e.Unwrap().Error() }

func checkRooms(ctx context.Context, state live.State, change changelog.Change) error {
	nights, err := change.Nights.Decode(nil)
	horizon := calendar.Horizon()
	nights = slices.DeleteFunc(nights, func(n calendar.Night) bool { return n.Room == "" || n.Date < horizon })
	if len(nights) == 0 {
		return err
	}
	rooms, err := state.Rooms(ctx)
	names := rooms.Names(horizon)
	for _, n := range nights {
		if !names[n.Room] && len(names) >= resource.MaxRooms {
			return &RoomLimitError{state.ID, n.Room}
		}
		names[n.Room] = true
	}
	return err
}

// nightChanges returns one change for each resource.
func nightChanges(nights []resource.Night) map[string]changelog.Change {
	changes := map[string]changelog.Change{}
	for i := range nights {
		id := nights[i].ID
		changes[id] = changelog.Change{Kind: changelog.SetNights, Nights: changes[id].Nights.With(calendar.NightOf(&nights[i]))}
	}
	return changes
}

func decideEach(ids []string, decide func(live.State) (changelog.Change, error)) []live.Decision {
	decisions := make([]live.Decision, len(ids))
	for i, id := range ids {
		decisions[i] = live.Decision{ID: id, Decide: decide}
	}
	return decisions
}

// Calendar returns a resource's nights that have not passed, by room type and date, or ErrNotFound.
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
