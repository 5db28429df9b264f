// Package calendar is the nights that resources have on sale, as they are logged and stored.
//
// A calendar is large and changes often, so it is no part of its resource's
// record. Calendars are in pages of their own, in the order of their resources'
// cells, so that a search of one area reads few pages.
package calendar

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"lbs/index/resource"
)

// Night is one night of one room type, or a change to one.
//
// A reservation is logged as a difference, not as the count that it leaves. So it
// holds over an import that turns out to come before it, and through an undo.
type Night struct {
	Date resource.Date
	// Units is the count that was last written.
	Units int32
	// Price is in thousandths, so that a sum of nights is exact.
	Price int64
	// Reserved is how many of the Units have been reserved since they were written.
	// A change first gives back up to Released of those, and then adds its own.
	Reserved, Released int32
	// MaxGuests and MinNights are 0 if they have not been given.
	MaxGuests, MinNights int32
	Room                 string
}

const (
	// Unset is the units or the price of a night that has been given none.
	Unset = -1
	// PriceScale is how many of a Night's price make one of the currency.
	PriceScale = 1000
	// NightBytes is what a Night takes in memory.
	NightBytes = 48
)

// Horizon returns the earliest night that has not passed. Yesterday's by UTC is
// still tonight in the west, and is what a guest books after midnight.
func Horizon() resource.Date { return resource.DateOf(time.Now().UTC()) - 1 }

// NightOf converts a valid night.
func NightOf(n *resource.Night) Night {
	night := Night{Room: strings.TrimSpace(n.Room), Date: n.Date, Units: Unset, Price: Unset}
	if n.Units != nil {
		night.Units = *n.Units
	}
	if n.Price != nil {
		night.Price = int64(math.Round(*n.Price * PriceScale))
	}
	if n.MaxGuests != nil {
		night.MaxGuests = *n.MaxGuests
	}
	if n.MinNights != nil {
		night.MinNights = max(*n.MinNights, 1)
	}
	return night
}

// Of returns n as a night of a resource.
func (n *Night) Of(id string) resource.Night {
	night := resource.Night{ID: id, Room: n.Room, Date: n.Date}
	if n.isOffered() {
		night.Units = new(n.UnitsLeft())
	}
	if n.Price != Unset {
		night.Price = new(float64(n.Price) / PriceScale)
	}
	if n.MaxGuests > 0 {
		night.MaxGuests = new(n.MaxGuests)
	}
	if n.MinNights > 0 {
		night.MinNights = new(n.MinNights)
	}
	return night
}

// IsBlank is true of a night that has been given nothing, which is not shown.
func (n *Night) IsBlank() bool { return !n.isOffered() && n.MaxGuests == 0 && n.MinNights == 0 }

// isWorthStoring is also true of a blank night with reservations, as an undo can leave. They count again once it has a price.
func (n *Night) isWorthStoring() bool { return !n.IsBlank() || n.Reserved > 0 }

func (n *Night) isOffered() bool { return n.Units != Unset || n.Price != Unset }

// stock is the count before reservations, which is one for a night that has been given a price and no units.
func (n *Night) stock() int32 {
	if n.Units == Unset && n.Price != Unset {
		return 1
	}
	return max(n.Units, 0)
}

// UnitsLeft returns how many can still be reserved.
func (n *Night) UnitsLeft() int32 { return max(n.stock()-n.Reserved, 0) }

// Apply makes a change to n. If n is a change too, it becomes the two in one.
func (n *Night) Apply(change *Night) {
	if change.Units != Unset {
		n.Units = change.Units
		n.Reserved, n.Released = 0, 0
	}
	if change.Price != Unset {
		n.Price = change.Price
	}
	returned := min(change.Released, n.Reserved)
	n.Reserved += change.Reserved - returned
	n.Released += change.Released - returned
	n.MaxGuests = cmp.Or(change.MaxGuests, n.MaxGuests)
	n.MinNights = cmp.Or(change.MinNights, n.MinNights)
}

func compareNights(a, b Night) int {
	if a.Room != b.Room {
		return strings.Compare(a.Room, b.Room)
	}
	return cmp.Compare(a.Date, b.Date)
}

// Settle takes changes in the order in which they were made, and returns the state
// of each night from the horizon on, by room type and date. It reuses the slice.
func Settle(changes []Night, horizon resource.Date) []Night {
	return settle(changes, horizon, (*Night).Apply)
}

// Contradictions returns those of some changes that give a night another value than an earlier one did. It reuses the slice.
func Contradictions(changes []Night) (found []Night) {
	settle(changes, 0, func(n, change *Night) {
		earlier, restored := *n, *change
		n.Apply(change)
		restored.Apply(&earlier)
		if restored != *n {
			found = append(found, *change)
		}
	})
	return found
}

func settle(changes []Night, horizon resource.Date, apply func(n, change *Night)) []Night {
	if !slices.IsSortedFunc(changes, compareNights) {
		slices.SortStableFunc(changes, compareNights)
	}
	settled := changes[:0]
	for i := range changes {
		last := len(settled) - 1
		switch change := &changes[i]; {
		case change.Date < horizon:
		case last >= 0 && settled[last].Date == change.Date && settled[last].Room == change.Room:
			apply(&settled[last], change)
		default:
			settled = append(settled, *change)
		}
	}
	return settled
}
