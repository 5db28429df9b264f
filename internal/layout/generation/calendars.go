package generation

import (
	"context"

	"lbs/internal/layout/calendar"
	"lbs/internal/layout/keyed"
)

// calendarsAround is how many pages on each side a miss reads too, from a
// shared store. A search is likely to want them, and would wait for each in turn.
const calendarsAround = 4

// Calendar returns the calendar that an id has at a home, or nil.
func (r *Reader) Calendar(ctx context.Context, home calendar.Home, id []byte) (calendar.Calendar, error) {
	key := calendar.KeyOf(home, id)
	number := r.Shelves[Calendars].FindKey(key)
	if number < 0 || home == calendar.Nowhere {
		return nil, nil
	}
	if page := r.Cached(r.PageSlot(Calendars, number)); page != nil {
		return keyed.Page(page).Find(key, id), nil
	}
	first, end := number, number+1
	if r.store.Shared() {
		first = max(0, first-calendarsAround)
		end = min(len(r.Shelves[Calendars]), end+calendarsAround)
	}
	slots := make([]Slot, end-first)
	for i := range slots {
		slots[i] = r.PageSlot(Calendars, first+i)
	}
	pages, err := r.Read(ctx, slots...)
	if err != nil {
		return nil, err
	}
	return keyed.Page(pages[number-first]).Find(key, id), nil
}
