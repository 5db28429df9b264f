package people_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/testkit/faultstore"
	"lbs/refresh"
)

// Everything of the person to be erased has "secret" in it.
var (
	secret     = user("secret-ann")
	secretLogs = slices.Concat(
		visits(event.Event{UserID: "secret-ann", DeviceID: "secret-phone", Page: "/secret"}, "bar7", "bar7"),
		visits(event.Event{DeviceID: "secret-phone", SessionID: "secret-session"}, "bar7"))
)

// newSecretSite has her in two generations, in imported, archived and live events, and in a tag.
func newSecretSite(t *testing.T, db store.Store) *site {
	s := newSite(t, db)
	s.load(slices.Concat(secretLogs, visits(event.Event{UserID: "bob"}, "museum7", "museum7")), event.Tag{UserID: "secret-ann", Label: "secret-label", Weight: 1})
	s.refresh()
	s.record(event.Event{Time: monday, UserID: "secret-ann", Page: "/secret-archived"})
	s.refresh()
	s.record(event.Event{Time: monday, UserID: "secret-ann", CookieID: "secret-cookie"}, event.Event{Time: monday, CookieID: "secret-cookie", ResourceID: "bar7"})
	s.wantTop(secret, "bar7")
	return s
}

func (s *site) wantUnknown() {
	s.t.Helper()
	_, err := s.view().Identity(s.t.Context(), secret)
	if !errors.Is(err, people.ErrUnknown) || !s.isStranger(secret) || !s.isStranger(device("secret-phone")) {
		s.t.Fatalf("the erased person is still known (%v)", err)
	}
	listed := 0
	must(s.t, s.view().EachIdentity(s.t.Context(), func(*derived.Identity) error { listed++; return nil }))
	s.wantTop(user("bob"), "museum7")
	if listed != 1 {
		s.t.Fatalf("%d people are listed, want only bob", listed)
	}
}

func (s *site) wantNoTrace() {
	s.t.Helper()
	s.wantUnknown()
	for _, table := range store.Tables() {
		if data, _ := s.dump(table); bytes.Contains(data, []byte("secret")) {
			s.t.Fatalf("table %s still holds something of the erased person", table)
		}
	}
}

func TestErasureLeavesNoTrace(t *testing.T) {
	s := newSecretSite(t, emptyStore(t))
	if erased, err := s.Erase(t.Context(), device("secret-phone")); err != nil || erased != (index.Erasure{IDs: 4, Events: 7}) {
		t.Errorf("erased %+v (%v), want 4 ids and 7 entries", erased, err)
	}
	s.wantNoTrace()
	// Old logs that come again stay erased.
	s.load(secretLogs)
	s.refresh()
	s.wantNoTrace()
	// What she does from now on is a new start.
	s.record(event.Event{Time: time.Now(), UserID: "secret-ann", ResourceID: "cafe8"}, event.Event{Time: time.Now().Add(time.Hour), UserID: "secret-ann", ResourceID: "cafe8"})
	s.wantTop(secret, "cafe8")
	s.refresh()
	s.wantTop(secret, "cafe8")
}

func TestErasureHoldsAgainstARunningRefresh(t *testing.T) {
	for _, during := range []string{"sweep", "screen-1", "route-1", "people", "owners", "learn"} {
		s := newSecretSite(t, emptyStore(t))
		s.refreshWith(refresh.Options{Executor: func(ctx context.Context, stage refresh.Stage) (err error) {
			for task := 0; task < stage.Tasks && err == nil; task++ {
				err = refresh.NewWorker(s.store, stage.Run).Do(ctx, stage.Name, task)
			}
			if stage.Name == during && err == nil {
				_, err = s.Erase(ctx, secret)
			}
			return err
		}})
		s.wantNoTrace()
		s.refresh()
		s.wantNoTrace()
	}
}

// failFrom makes every write fail from the nth on, as if the process had died, and reports whether one did.
func failFrom(db *faultstore.Store, n int64, do func()) bool {
	var writes atomic.Int64
	db.SetHook(func(_ store.Table, write faultstore.Write) error {
		if writes.Add(1) >= n {
			return faultstore.ErrInjected
		}
		return write()
	})
	defer db.SetHook(nil)
	do()
	return writes.Load() >= n
}

func TestAnErasureCutShortCompletesWhenRepeated(t *testing.T) {
	for n, failed := int64(1), true; failed; n += 2 {
		db := faultstore.Wrap(emptyStore(t))
		s := newSecretSite(t, db)
		var err error
		if failed = failFrom(db, n, func() { _, err = s.Erase(t.Context(), secret) }); failed != (err != nil) {
			t.Fatalf("write %d: failed is %t, yet the error is %v", n, failed, err)
		}
		_, err = s.Erase(t.Context(), secret)
		must(t, err)
		s.wantNoTrace()
	}
}

func TestARefreshCutShortLosesNoEvent(t *testing.T) {
	db := faultstore.Wrap(emptyStore(t))
	s := newSecretSite(t, db)
	events := 8
	for n, failed := int64(1), true; failed; n += 7 {
		s.record(event.Event{Time: monday.Add(time.Duration(n)), UserID: "bob", SessionID: "s", EventID: fmt.Sprint(n), Page: "/"})
		failed = failFrom(db, n, func() { _, _ = refresh.Run(t.Context(), db, refresh.Options{Grace: -1}) })
		must(t, s.Sync(t.Context()))
		s.wantTop(secret, "bar7")
		events++
	}
	s.refresh()
	if got := s.view().Summary().Events; got != events {
		t.Errorf("%d events, want %d", got, events)
	}
}

func TestRetentionRemovesOldEvents(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.load(secretLogs)
	s.record(event.Event{Time: monday, UserID: "secret-ann", SessionID: "secret-session"}, event.Event{Time: time.Now(), UserID: "bob", ResourceID: "museum7"})
	s.refresh()
	s.wantTop(secret, "bar7")
	_, err := s.registry().Configure(t.Context(), func(settings *journal.Settings) { settings.Retention = 30 * 24 * time.Hour })
	must(t, err)
	s.refreshWith(refresh.Options{Grace: -1})
	s.wantNoTrace()
}

func TestRefreshSkipsWhatIsNotNewAndLeavesNoLitter(t *testing.T) {
	s := newSecretSite(t, emptyStore(t))
	s.refreshWith(refresh.Options{Grace: -1})
	s.refreshWith(refresh.Options{Grace: -1, Full: true})
	_, before := s.dump(store.Events, store.People, store.Scratch)
	if live, err := s.registry().Live(t.Context(), []journal.Key{journal.KeyOf(event.Cookie, "secret-cookie")}); err != nil || len(live[0]) > 0 {
		t.Errorf("two refreshes left %d live events (%v)", len(live[0]), err)
	}
	must(t, s.SetAvailability(t.Context(), "cafe9", false))
	if report := s.refreshWith(refresh.Options{Grace: -1}); report.People != nil || !report.Published {
		t.Errorf("with no new event: %+v", report)
	}
	s.wantTop(secret, "bar7")
	s.refreshWith(refresh.Options{Grace: -1, Full: true})
	if _, after := s.dump(store.Events, store.People, store.Scratch); after != before {
		t.Errorf("the tables went from %d cells to %d", before, after)
	}
}

func TestEventsMayComeBeforeTheirResources(t *testing.T) {
	db := emptyStore(t)
	early := &site{t: t, store: db}
	early.load(visits(event.Event{UserID: "ann"}, "bar7", "bar7"))
	if report, err := refresh.Run(t.Context(), db, refresh.Options{}); err != nil || report.People.Unplaced != 2 {
		t.Fatalf("%+v, %v", report.People, err)
	}
	s := newSite(t, db)
	s.refresh()
	s.wantTop(user("ann"), "bar7")
}
