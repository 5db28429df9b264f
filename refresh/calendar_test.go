package refresh_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/changelog"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func (s *scene) expectNights(allowed ...modeltest.Calendars) {
	s.t.Helper()
	ix := modeltest.Open(s.t, s.real, index.Options{})
	defer ix.Close()
	var err error
	for _, calendars := range allowed {
		if err = calendars.Check(s.t.Context(), ix, s.model); err == nil {
			return
		}
	}
	s.t.Fatal(err)
}

func TestLiveNightsWinOverAnImportThatBeganBeforeThem(t *testing.T) {
	s, ctx, want := newScene(t), t.Context(), modeltest.Calendars{}
	ids := s.model.IDs()
	earlier, imported, absorbed, later := s.world.Nights(ids...), s.world.Nights(ids...), s.world.Nights(ids[:70]...), s.world.Nights(ids[50:]...)
	must(t, s.index.SetCalendar(ctx, earlier...))
	source := func(add func(refresh.NightRow) error) error {
		must(t, s.index.SetCalendar(ctx, absorbed...))
		// It is deleted and comes back, so the import's nights were of the one that has gone.
		must(t, s.index.Delete(ctx, ids[0]))
		must(t, s.index.Upsert(ctx, s.model[ids[0]]))
		for range 2 {
			_, err := refresh.Run(ctx, s.real, refresh.Options{Full: true, Grace: -1})
			must(t, err)
		}
		must(t, s.index.SetCalendar(ctx, later...))
		return modeltest.NightsOf(imported...)(add)
	}
	_, err := refresh.ImportCalendar(ctx, s.real, source, refresh.ImportOptions{Options: refresh.Options{Grace: -1, Executor: apart(s.real)}})
	must(t, err)
	want.Set(slices.Concat(earlier, imported, absorbed, later)...)
	delete(want, ids[0])
	s.expectNights(want)
	expectNoGarbage(t, s.real)
}

func TestAnImportOfNightsNamesAnUnknownResource(t *testing.T) {
	s, ctx, want := newScene(t), t.Context(), modeltest.Calendars{}
	good := resource.Night{ID: "1", Date: modeltest.FirstNight, Price: new(300.0)}
	past, unknown := good, good
	past.Date -= 30
	unknown.ID = "nobody"
	source := modeltest.NightsOf(good, past, unknown)
	if _, err := refresh.ImportCalendar(ctx, s.real, source, refresh.ImportOptions{}); err == nil || !strings.Contains(err.Error(), `"nobody" at row 3`) {
		t.Errorf("got %v", err)
	}
	s.expectNights(want)
	report, err := refresh.ImportCalendar(ctx, s.real, source, refresh.ImportOptions{SkipConflicts: true})
	if err != nil || report.Rows != 3 || report.Nights != 1 || report.PastNights != 1 || report.UnknownNights != 1 {
		t.Errorf("%+v: %v", report, err)
	}
	want.Set(good)
	s.expectNights(want)
}

func TestCalendarsAreCopiedAndGoWithReplacedResources(t *testing.T) {
	s, ctx, want := newScene(t), t.Context(), modeltest.Calendars{}
	stored, live := s.world.Nights(s.model.IDs()...), s.world.Nights("1", "3")
	want.Set(slices.Concat(stored, live)...)
	modeltest.ImportNights(t, s.real, stored...)
	must(t, s.index.SetCalendar(ctx, live...))
	copied := &scene{t: t, real: modeltest.Memory(t), model: s.model}
	_, err := refresh.Copy(ctx, s.real, copied.real, refresh.CopyOptions{})
	must(t, err)
	copied.expectNights(want)

	kept := s.model["3"]
	_, err = refresh.Import(ctx, s.real, refresh.Resources(slices.Values([]resource.Resource{kept})), refresh.ImportOptions{Replace: true, Force: true})
	must(t, err)
	modeltest.Import(t, s.real, s.model["1"], s.model["4"])
	s.model = modeltest.Model{"1": s.model["1"], "3": kept, "4": s.model["4"]}
	s.expectNights(modeltest.Calendars{"3": want["3"]})
}

func TestARefreshForgetsOnlyTheBookingsThatHaveLapsed(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	modeltest.Import(t, s, resource.Resource{ID: "inn"})
	modeltest.ImportNights(t, s, resource.Night{ID: "inn", Date: modeltest.FirstNight, Units: new(int32(9))})
	// No reservation can be made in the past, so these go straight into the log.
	endedAgo := func(bookingID string, days resource.Date) changelog.Change {
		b := calendar.Booking{ID: "inn", Stay: calendar.Stay{CheckOut: calendar.Horizon() - days}}
		return changelog.Change{Kind: changelog.Delete, ID: calendar.BookingKey(bookingID), SourceVersion: b.Encode()}
	}
	_, err := changelog.Append(ctx, s, changelog.Entry{Number: 1, Changes: []changelog.Change{
		endedAgo("lapsed", calendar.BookingDays+1), endedAgo("recent", calendar.BookingDays-1),
	}})
	must(t, err)
	_, err = refresh.Run(ctx, s, noGrace)
	must(t, err)
	ix := modeltest.Open(t, s, index.Options{})
	if snapshot, _ := ix.Snapshot(ctx); snapshot.Reader.Bookings != 1 {
		t.Errorf("the generation counts %d bookings", snapshot.Reader.Bookings)
	}
	for bookingID, wantRefused := range map[string]bool{"lapsed": false, "recent": true} {
		_, err := ix.Reserve(ctx, index.Reservation{
			BookingID: bookingID, ID: "inn", CheckIn: modeltest.FirstNight.String(), CheckOut: (modeltest.FirstNight + 1).String(),
		})
		if refused := err != nil; refused != wantRefused {
			t.Errorf("using %q again: %v", bookingID, err)
		}
	}
}

func TestAnImportOfNightsMayBeKilledAtAnyWrite(t *testing.T) {
	s, ctx, state := newScene(t), context.WithoutCancel(t.Context()), modeltest.Calendars{}
	ids := s.model.IDs()
	var written []resource.Night
	for last, finished := int32(0), false; !finished; last++ {
		// Each attempt has a move and live nights to absorb, too.
		moved, live, imported := s.world.Resource(ids[last]), s.world.Nights(ids[:3]...), s.world.Nights(ids[:40]...)
		s.model.Put(moved)
		must(t, errors.Join(s.index.Upsert(ctx, moved), s.index.SetCalendar(ctx, live...)))
		state.Set(live...)
		written = append(written, live...)
		after := modeltest.Calendars{}
		after.Set(slices.Concat(written, imported)...)

		var writes atomic.Int32
		dying := faultstore.Wrap(s.real)
		dying.SetHook(func(_ store.Table, write faultstore.Write) error {
			if writes.Add(1) > last {
				return faultstore.ErrInjected
			}
			return write()
		})
		report, err := refresh.ImportCalendar(ctx, dying, modeltest.NightsOf(imported...), refresh.ImportOptions{Options: noGrace})
		if !errors.Is(err, faultstore.ErrInjected) {
			must(t, err)
		}
		finished = err == nil && report.Published
		if finished {
			state = after
		}
		s.expectNights(state)
	}
	_, err := refresh.Run(ctx, s.real, noGrace)
	must(t, err)
	s.expectNights(state)
	expectNoGarbage(t, s.real)
}
