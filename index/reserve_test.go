package index_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func booking(bookingID, id string, from, to int) index.Reservation {
	dates := stay(from, to)
	return index.Reservation{BookingID: bookingID, ID: id, CheckIn: dates.CheckIn, CheckOut: dates.CheckOut}
}

// inn is a store whose one hotel has two units on each of three nights.
type inn struct {
	*index.Index
	t     *testing.T
	store store.Store
}

func newInn(t *testing.T) *inn {
	s := emptyStore(t)
	modeltest.Import(t, s, resource.Resource{ID: "inn"})
	modeltest.ImportNights(t, s, night("inn", 0, 300, 2), night("inn", 1, 340, 2), night("inn", 2, 100, 2))
	return &inn{modeltest.Open(t, s, index.Options{}), t, s}
}

func (h *inn) reserve(bookingID string, from, to int) {
	h.t.Helper()
	_, err := h.Reserve(h.t.Context(), booking(bookingID, "inn", from, to))
	must(h.t, err)
}

// expect checks the units of each night, before a refresh and after.
func (h *inn) expect(want ...int32) {
	h.t.Helper()
	for range 2 {
		must(h.t, h.Sync(h.t.Context()))
		nights, err := h.Calendar(h.t.Context(), "inn")
		must(h.t, err)
		if !slices.EqualFunc(nights, want, func(n resource.Night, units int32) bool { return *n.Units == units }) {
			h.t.Fatalf("got %s, want the units %v", modeltest.DescribeNights(nights), want)
		}
		_, err = refresh.Run(h.t.Context(), h.store, refresh.Options{CatalogueOnly: true})
		must(h.t, err)
	}
}

func TestABookingIsSafeToRepeatAfterRefreshesAndInACopy(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	h.reserve("a", 0, 2)
	h.reserve("b", 1, 3)
	if _, err := h.Reserve(ctx, booking("c", "inn", 0, 3)); !errors.Is(err, index.ErrSoldOut) {
		t.Errorf("a stay with a full night: %v", err)
	}
	h.expect(1, 0, 1)
	must(t, h.SetCalendar(ctx, resource.Night{ID: "inn", Date: firstNight, Price: new(999.0)}))

	copied := modeltest.Memory(t)
	_, err := refresh.Copy(ctx, h.store, copied, refresh.CopyOptions{})
	must(t, err)
	_, err = refresh.Run(ctx, copied, refresh.Options{Full: true})
	must(t, err)
	h = &inn{modeltest.Open(t, copied, index.Options{}), t, copied}
	if price, err := h.Reserve(ctx, booking("a", "inn", 0, 2)); err != nil || !reflect.DeepEqual(price, new(640.0)) {
		t.Errorf("a repeat: %v, %v", price, err)
	}
	h.expect(1, 0, 1)
	for range 2 {
		must(t, h.Release(ctx, "a"))
		h.expect(2, 1, 1)
	}
	h.reserve("c", 0, 3)
	h.expect(1, 0, 0)
	if status := h.Status(); status.Resources != 1 {
		t.Errorf("bookings count as resources: %+v", status)
	}
}

func TestBadReservationsAreRefused(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	strict := night("inn", 2, 100, 2)
	strict.MaxGuests, strict.MinNights = new(int32(2)), new(int32(2))
	must(t, h.SetCalendar(ctx, strict))
	h.reserve("taken", 0, 1)
	must(t, h.Release(ctx, "early"))
	crowd, suite := booking("a", "inn", 1, 3), booking("a", "inn", 0, 1)
	crowd.Guests = 3
	suite.Room = "suite"
	for want, r := range map[string]index.Reservation{
		"used for another stay":   booking("taken", "inn", 0, 2),
		"has been released":       booking("early", "inn", 0, 1),
		"booking_id: is required": booking("", "inn", 0, 1),
		"is in the past":          booking("a", "inn", -10, 1),
		"no such resource":        booking("a", "nobody", 0, 1),
		"at least 2 nights":       booking("a", "inn", 2, 3),
		"has 0 left":              booking("a", "inn", 1, 4),
		"the room holds 2":        crowd,
		`no room type "suite"`:    suite,
	} {
		if _, err := h.Reserve(ctx, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must(t, h.SetAvailability(ctx, "inn", false))
	if _, err := h.Reserve(ctx, booking("a", "inn", 0, 1)); !errors.Is(err, index.ErrSoldOut) {
		t.Errorf("a hotel that is sold out: %v", err)
	}
	h.expect(1, 2, 2)
}

func TestAReleaseTakesNoNightAboveItsFeedsCount(t *testing.T) {
	h := newInn(t)
	h.reserve("a", 0, 3)
	must(t, h.SetCalendar(t.Context(), night("inn", 0, 300, 0), night("inn", 1, 340, 5)))
	h.expect(0, 5, 1)
	must(t, h.Release(t.Context(), "a"))
	h.expect(0, 5, 2)
}

func TestReservationsHoldOverAnImportAndItsUndo(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	h.reserve("before", 0, 1)
	// The first is made while the rows are read, and the second once the import has read the log.
	hooked := faultstore.Wrap(h.store)
	source := func(add func(refresh.NightRow) error) error {
		h.reserve("during", 0, 3)
		hooked.SetHook(func(table store.Table, write faultstore.Write) error {
			if table != store.Tiles {
				return write()
			}
			_, err := h.Reserve(ctx, booking("late", "inn", 1, 3))
			return errors.Join(err, write())
		})
		return modeltest.NightsOf(night("inn", 0, 300, 9), night("inn", 1, 340, 9), night("inn", 2, 100, 1))(add)
	}
	_, err := refresh.ImportCalendar(ctx, hooked, source, refresh.ImportOptions{})
	must(t, err)
	h.expect(8, 7, 0)
	// The last night was sold twice, of the one unit that it turns out to have had.
	must(t, h.Release(ctx, "late"))
	h.reserve("since", 1, 2)
	h.expect(8, 7, 0)
	_, _, err = refresh.Undo(ctx, h.store, 0, refresh.Options{})
	must(t, err)
	h.expect(0, 0, 1)
	must(t, errors.Join(h.Release(ctx, "before"), h.Release(ctx, "during"), h.Release(ctx, "since")))
	h.expect(2, 2, 2)
}

func TestAReservationOutlastsTheUndoOfItsNight(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	priced := resource.Night{ID: "inn", Date: firstNight + 3, Price: new(20.0)}
	modeltest.ImportNights(t, h.store, priced)
	h.expect(2, 2, 2, 1)
	h.reserve("a", 3, 4)
	_, _, err := refresh.Undo(ctx, h.store, 0, refresh.Options{})
	must(t, err)
	h.expect(2, 2, 2)
	modeltest.ImportNights(t, h.store, priced)
	h.expect(2, 2, 2, 0)
	must(t, h.Release(ctx, "a"))
	h.expect(2, 2, 2, 1)
}

func TestRoomTypesAreLimitedAndRepeatedRowsReported(t *testing.T) {
	h, ctx := newInn(t), t.Context()
	var nights []resource.Night
	for room := range resource.MaxRooms + 1 {
		n := night("inn", 0, 100, 1)
		n.Room = fmt.Sprint(room)
		nights = append(nights, n)
	}
	dearer, same, terms := nights[7], nights[8], resource.Night{ID: "inn", Room: "9", Date: firstNight, MinNights: new(int32(2))}
	dearer.Price = new(120.0)
	report, err := refresh.ImportCalendar(ctx, h.store, modeltest.NightsOf(slices.Concat(nights[1:], []resource.Night{dearer, same, terms})...), refresh.ImportOptions{})
	if err != nil || report.RepeatedNights != 1 || !strings.Contains(report.RepeatedNight, `room "7"`) {
		t.Errorf("%+v: %v", report, err)
	}
	_, importErr := refresh.ImportCalendar(ctx, h.store, modeltest.NightsOf(nights[0]), refresh.ImportOptions{})
	for _, err := range []error{importErr, h.SetCalendar(ctx, nights[0])} {
		if _, refused := errors.AsType[*resource.FieldError](err); !refused || !strings.Contains(err.Error(), "the limit is 100") {
			t.Errorf("one type too many: %v", err)
		}
	}
	must(t, h.SetCalendar(ctx, nights[1:]...))
}

func TestBookingsDuringAnImportCountOnceWhereItGivesNoUnits(t *testing.T) {
	for _, refreshes := range []bool{false, true} {
		h, ctx := newInn(t), t.Context()
		h.reserve("cancelled", 2, 3)
		h.reserve("kept", 2, 3)
		// The import gives the first night units, the second only a price, and the third nothing.
		source := func(add func(refresh.NightRow) error) error {
			h.reserve("during", 0, 2)
			must(t, h.Release(ctx, "cancelled"))
			if refreshes {
				h.expect(1, 1, 1)
			}
			return modeltest.NightsOf(night("inn", 0, 300, 9), resource.Night{ID: "inn", Date: firstNight + 1, Price: new(350.0)})(add)
		}
		_, err := refresh.ImportCalendar(ctx, h.store, source, refresh.ImportOptions{})
		must(t, err)
		h.expect(8, 1, 1)
	}
}
