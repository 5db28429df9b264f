package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"lbs/index/internal/live"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
)

// MaxReservedUnits is how many units one reservation may take.
const MaxReservedUnits = 1000

// ErrSoldOut is wrapped by the error for a reservation that some night is too short of units for.
var ErrSoldOut = errors.New("sold out")

// Reservation asks for units of one room type of a resource.
type Reservation struct {
	// BookingID is the caller's own name for it, which makes it safe to repeat.
	BookingID string
	ID, Room  string
	// These are as in a Query.
	CheckIn, CheckOut string
	Units, Guests     int32
}

// Reserve takes units from every night of a stay, or from none. It returns the
// sum of the nights for one unit, or nil if one has no price.
//
// A repeat takes nothing more, and returns the first's price. A booking's id is
// refused for another stay, or once it is released, until 30 days after its check-out.
func (ix *Index) Reserve(ctx context.Context, r Reservation) (stayPrice *float64, err error) {
	wanted, err := r.booking()
	if err != nil {
		return nil, err
	}
	// Each decision passes what it finds to the next.
	var earlier *calendar.Booking
	recall := func(state live.State) (_ changelog.Change, err error) {
		if earlier, err = calendar.DecodeBooking(state.SourceVersion); earlier == nil || err != nil {
			return live.NoChange, err
		}
		wanted.Price = earlier.Price
		return live.NoChange, checkRepeat(r.BookingID, earlier, &wanted)
	}
	take := func(state live.State) (_ changelog.Change, err error) {
		if earlier != nil {
			return live.NoChange, nil
		}
		wanted.Price, err = quote(ctx, state, &wanted)
		return changeNights(&wanted), err
	}
	record := func(live.State) (changelog.Change, error) {
		if earlier != nil {
			return live.NoChange, nil
		}
		return remember(&wanted), nil
	}
	key := calendar.BookingKey(r.BookingID)
	err = ix.catalogue.Write(ctx,
		live.Decision{ID: key, Decide: recall}, live.Decision{ID: r.ID, NeedsRecord: true, Decide: take}, live.Decision{ID: key, Decide: record})
	if err != nil || math.IsNaN(wanted.Price) {
		return nil, err
	}
	return &wanted.Price, nil
}

func (r *Reservation) booking() (b calendar.Booking, err error) {
	b = calendar.Booking{ID: r.ID, Room: strings.TrimSpace(r.Room)}
	b.Stay, err = parseStay(r.CheckIn, r.CheckOut, r.Units, r.Guests)
	if b.Units > MaxReservedUnits {
		err = resource.Invalid("units", "%d is above the limit of %d", b.Units, MaxReservedUnits)
	}
	return b, cmp.Or(resource.ValidateBookingID(r.BookingID), checkID(r.ID), err)
}

func checkRepeat(bookingID string, earlier, wanted *calendar.Booking) error {
	switch {
	case earlier.Released:
		return resource.Invalid("booking_id", "%q has been released; a new booking needs a new id", bookingID)
	case earlier.ID != wanted.ID || earlier.Room != wanted.Room || earlier.Stay != wanted.Stay:
		return resource.Invalid("booking_id", "%q has been used for another stay", bookingID)
	}
	return nil
}

// quote returns the price of a new booking, or why it cannot be made.
func quote(ctx context.Context, state live.State, b *calendar.Booking) (price float64, err error) {
	if err := checkNotPast(b.CheckIn); err != nil {
		return 0, err
	}
	if !state.Exists {
		return 0, live.NotFound(b.ID)
	}
	if !state.Available || state.Record.Expires() && !state.Record.ExpiresAt().After(time.Now()) {
		return 0, fmt.Errorf("%w: %q is not on sale", ErrSoldOut, b.ID)
	}
	rooms, err := state.Rooms(ctx)
	if err != nil {
		return 0, err
	}
	all := rooms
	if !rooms.Find(b.Room) {
		if all.Next() {
			return 0, resource.Invalid("room", "%q has no room type %.60q; one that it has is %q", b.ID, b.Room, string(all.Name))
		}
		return 0, fmt.Errorf("%w: %q has no nights", ErrSoldOut, b.ID)
	}
	var night calendar.Night
	total, obstacle := rooms.Quote(&b.Stay, state.Record.Price(), &night)
	switch obstacle {
	case calendar.TooFewUnits:
		return 0, fmt.Errorf("%w: %q has %d left on %v", ErrSoldOut, b.ID, night.UnitsLeft(), night.Date)
	case calendar.TooManyGuests:
		return 0, resource.Invalid("guests", "the room holds %d", night.MaxGuests)
	case calendar.TooFewNights:
		return 0, resource.Invalid("check_out", "a stay from %v must have at least %d nights", night.Date, night.MinNights)
	}
	return total / calendar.PriceScale, nil
}

func changeNights(b *calendar.Booking) changelog.Change {
	return changelog.Change{Kind: changelog.SetNights, Nights: b.Changes()}
}

func remember(b *calendar.Booking) changelog.Change {
	return changelog.Change{Kind: changelog.Delete, SourceVersion: b.Encode()}
}

// otherResource refuses a release that has no decision on its booking's resource, which it names.
type otherResource struct{ id string }

func (o otherResource) Error() string { return fmt.Sprintf("the booking is of %q", o.id) }

// Release gives back what Reserve took, once. It takes no night above the count that was last written to it.
//
// An unknown booking is no error. Its id is refused for the next 30 days,
// so that a Reserve which is still on its way takes nothing.
func (ix *Index) Release(ctx context.Context, bookingID string) error {
	if err := resource.ValidateBookingID(bookingID); err != nil {
		return err
	}
	// A write names its ids beforehand, and only the booking knows its resource's.
	err := ix.release(ctx, bookingID, "")
	if other, ok := errors.AsType[otherResource](err); ok {
		return ix.release(ctx, bookingID, other.id)
	}
	return err
}

func (ix *Index) release(ctx context.Context, bookingID, id string) error {
	var giveBack changelog.Change
	decisions := []live.Decision{{ID: calendar.BookingKey(bookingID), Decide: func(state live.State) (changelog.Change, error) {
		giveBack = live.NoChange
		b, err := calendar.DecodeBooking(state.SourceVersion)
		switch {
		case err != nil || b != nil && b.Released:
			return live.NoChange, err
		case b == nil:
			return remember(&calendar.Booking{Released: true, Stay: calendar.Stay{CheckOut: resource.DateOf(time.Now().UTC())}}), nil
		case b.ID != id:
			return live.NoChange, otherResource{b.ID}
		}
		b.Released = true
		giveBack = changeNights(b)
		return remember(b), nil
	}}}
	if id != "" {
		decisions = append(decisions, live.Decision{ID: id, Decide: func(state live.State) (changelog.Change, error) {
			if !state.Exists {
				return live.NoChange, nil
			}
			return giveBack, nil
		}})
	}
	return ix.catalogue.Write(ctx, decisions...)
}
