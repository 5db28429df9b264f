package journal_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

var (
	noon  = time.Date(2024, 6, 3, 12, 0, 0, 0, time.UTC)
	ann   = journal.KeyOf(event.User, "ann")
	bob   = journal.KeyOf(event.User, "bob")
	phone = journal.KeyOf(event.Device, "phone")
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a journal on an empty store.
type fixture struct {
	*journal.Journal
	t     *testing.T
	store store.Store
}

func newFixture(t *testing.T) *fixture {
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return &fixture{journal.New(s), t, s}
}

func visit(user, place string) event.Event {
	return event.Event{Time: noon, UserID: user, ResourceID: place, Type: event.Visit}
}

func onPhone(e event.Event) event.Event {
	e.DeviceID = "phone"
	return e
}

func (f *fixture) record(events ...event.Event) {
	f.t.Helper()
	_, err := f.Record(f.t.Context(), events)
	must(f.t, err)
}

func (f *fixture) importEvents(events ...event.Event) {
	f.t.Helper()
	staged, err := f.NewImport()
	must(f.t, err)
	for i := range events {
		must(f.t, staged.AddEvent(&events[i]))
	}
	must(f.t, staged.Commit(f.t.Context()))
	must(f.t, staged.Close())
}

// reading is a way to go through entries.
type reading func(visit func(*journal.Entry) error) error

func (f *fixture) all(visit func(*journal.Entry) error) error {
	return f.EachEntry(f.t.Context(), visit)
}

func (f *fixture) live(id journal.Key) reading {
	return func(visit func(*journal.Entry) error) error {
		rows, err := f.Live(f.t.Context(), []journal.Key{id})
		for i := range rows[0] {
			must(f.t, visit(&rows[0][i]))
		}
		return err
	}
}

func (f *fixture) sweep(pass journal.Pass) reading {
	return func(visit func(*journal.Entry) error) error {
		return f.Sweep(f.t.Context(), pass, 0, journal.Buckets, visit)
	}
}

func (f *fixture) news(pass journal.Pass) reading {
	return func(visit func(*journal.Entry) error) error {
		return f.SweepNews(f.t.Context(), pass, 0, journal.Buckets, visit)
	}
}

// expect checks the places that a reading's entries name.
func (f *fixture) expect(read reading, want ...string) {
	f.t.Helper()
	var got []string
	must(f.t, read(func(e *journal.Entry) error {
		got = append(got, string(e.Resource))
		return nil
	}))
	slices.Sort(got)
	if !slices.Equal(got, want) {
		f.t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryTypeOfEventReadsBackAsItWasRecorded(t *testing.T) {
	f := newFixture(t)
	want := map[event.Type]event.Event{}
	for _, action := range []event.Type{event.View, event.Click, event.Visit, event.Order, event.Save, event.Dislike, event.Cancel} {
		want[action] = event.Event{
			Time: noon, UserID: "安", SessionID: "s", DeviceID: "d", CookieID: "c", OpenID: "o", CustomerID: "k",
			ResourceID: "cafe", Page: "/cafe", Type: action, EventID: string(action), RequestID: "r", Amount: new(12.5),
		}
		f.record(want[action])
	}
	got := map[event.Type]event.Event{}
	must(t, f.all(func(e *journal.Entry) error {
		got[e.Event().Type] = e.Event()
		return nil
	}))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnEventCountsOnceHoweverItArrives(t *testing.T) {
	f := newFixture(t)
	first, retry, others := visit("ann", "first"), visit("ann", "retry"), visit("bob", "other")
	for _, e := range []*event.Event{&first, &retry, &others} {
		e.EventID = "1"
	}
	f.record(first, visit("ann", "cafe"), visit("ann", "cafe"))
	f.record(retry, others)
	f.importEvents(visit("ann", "cafe"))
	f.expect(f.all, "cafe", "first", "other")
}

func TestAnEventStaysLiveUntilServersUseARunThatReadIt(t *testing.T) {
	f := newFixture(t)
	f.record(onPhone(visit("ann", "cafe")))
	f.expect(f.sweep(journal.Pass{Run: 1}), "cafe")
	// Run 1 was never published.
	f.expect(f.sweep(journal.Pass{Run: 2}), "cafe")
	f.expect(f.live(ann), "cafe")
	f.expect(f.live(phone), "cafe")

	f.expect(f.sweep(journal.Pass{Run: 3, Served: 2}), "cafe")
	f.expect(f.live(ann))
	f.expect(f.live(phone))
	f.expect(f.all, "cafe")
}

func TestNewsAreWhatTheServedRunDidNotRead(t *testing.T) {
	f := newFixture(t)
	f.record(visit("ann", "old live"))
	f.importEvents(visit("bob", "old import"))
	f.expect(f.sweep(journal.Pass{Run: 1}), "old import", "old live")
	f.record(visit("ann", "new live"))
	f.importEvents(visit("bob", "new import"))
	f.expect(f.news(journal.Pass{Run: 2, Served: 1}), "new import", "new live")
	// Run 2 was never published.
	f.expect(f.news(journal.Pass{Run: 3, Served: 1}), "new import", "new live")
	f.expect(f.news(journal.Pass{Run: 4, Served: 3}))
	f.expect(f.all, "new import", "new live", "old import", "old live")
}

func TestASweepRemovesWhatHasExpired(t *testing.T) {
	f := newFixture(t)
	kept := visit("ann", "kept")
	kept.Time = noon.Add(time.Hour)
	f.importEvents(visit("ann", "imported"), kept)
	f.record(visit("ann", "live"))
	f.expect(f.sweep(journal.Pass{Run: 1, Expiry: kept.Time.UnixMicro()}), "kept")
	f.expect(f.all, "kept")
}

func TestAPurgeTakesOnePersonAndRefusesTheirReplay(t *testing.T) {
	f := newFixture(t)
	theirs := []event.Event{onPhone(visit("ann", "signed in")), onPhone(visit("", "signed out"))}
	f.record(theirs[0], onPhone(visit("bob", "borrowed the phone")))
	f.importEvents(theirs[1], visit("bob", "other"))
	subject := journal.Subject{IDs: map[journal.Key]bool{ann: true}, Free: func(context.Context, journal.Key) (bool, error) { return true, nil }}
	purged, err := f.Purge(t.Context(), &subject)
	must(t, err)
	if purged != len(theirs) || !subject.IDs[phone] || subject.IDs[bob] {
		t.Errorf("purged %d entries under %d ids", purged, len(subject.IDs))
	}
	f.record(theirs...)
	f.record(visit("ann", "sent late"))
	f.importEvents(theirs...)
	f.expect(f.all, "borrowed the phone", "other")
	f.expect(f.live(ann))
	f.expect(f.live(phone), "borrowed the phone")
}

func TestTrimmingBoundsALiveRowAndLosesNothing(t *testing.T) {
	f := newFixture(t)
	var events []event.Event
	var places []string
	for i := range ranking.MaxHistory + 50 {
		e := visit("ann", fmt.Sprintf("%05d", i))
		e.Time = noon.Add(time.Duration(i) * time.Second)
		events = append(events, e)
		places = append(places, e.ResourceID)
	}
	f.record(events...)
	f.expect(f.live(ann), places[50:]...)
	f.expect(f.all, places...)
}

func TestAnotherWritersEventChangesTheStampAndTheVersion(t *testing.T) {
	f := newFixture(t)
	follower := journal.New(f.store)
	follow := func() (stamp uint32, version uint64) {
		must(t, follower.Follow(t.Context()))
		version, err := follower.Version(t.Context())
		must(t, err)
		return follower.Stamp(ann), version
	}
	stamp, version := follow()
	f.record(visit("ann", "cafe"))
	newStamp, newVersion := follow()
	if version != 0 || newStamp == stamp || newVersion == version {
		t.Errorf("the stamp went from %d to %d, and the version from %d to %d", stamp, newStamp, version, newVersion)
	}
	if stamp, version := follow(); stamp != newStamp || version != newVersion {
		t.Error("they changed with nothing written")
	}
}

func TestACutHoldsInEitherOrderUntilItIsUndone(t *testing.T) {
	f := newFixture(t)
	for _, want := range []bool{true, false} {
		must(t, f.SetCut(t.Context(), journal.PairOf(ann, phone), want))
		cut, err := f.IsCut(t.Context(), journal.PairOf(phone, ann))
		must(t, err)
		cuts, err := f.Cuts(t.Context())
		must(t, err)
		if cut != want || slices.Contains(cuts, journal.PairOf(phone, ann)) != want {
			t.Errorf("after setting %v, it is %v among %v", want, cut, cuts)
		}
	}
}

func TestABadSettingChangesNothing(t *testing.T) {
	f := newFixture(t)
	want, err := f.Configure(t.Context(), func(s *journal.Settings) { s.Timezone = "Asia/Shanghai" })
	must(t, err)
	_, refusal := f.Configure(t.Context(), func(s *journal.Settings) {
		s.MaxAccounts = 5
		s.Retention = time.Hour
	})
	got, err := f.Settings(t.Context())
	must(t, err)
	if refusal == nil || got != want || got.Timezone != "Asia/Shanghai" {
		t.Errorf("the error is %v, and the settings %+v", refusal, got)
	}
}
