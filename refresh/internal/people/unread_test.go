package people_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/people"
	"lbs/internal/people/journal"
	"lbs/internal/testkit/faultstore"
)

// eitherWay runs a test with events that are recorded, and with events that are imported.
func eitherWay(t *testing.T, name string, test func(t *testing.T, send func(*site, ...event.Event))) {
	t.Run(name+" recorded", func(t *testing.T) { test(t, (*site).record) })
	t.Run(name+" imported", func(t *testing.T) { test(t, func(s *site, events ...event.Event) { s.load(events) }) })
}

func onMonday(events ...event.Event) []event.Event {
	for i := range events {
		events[i].Time = monday.Add(time.Duration(i) * time.Second)
	}
	return events
}

func TestErasureFollowsLinksThatNoRefreshHasRead(t *testing.T) {
	const ann, id, other = "secret-ann", "secret-new", "secret-other"
	for name, c := range map[string]struct {
		by     event.ID
		events []event.Event
	}{
		"a device beside her account":   {device(id), onMonday(event.Event{UserID: ann, DeviceID: id})},
		"a customer beside her account": {event.ID{Kind: event.Customer, Value: id}, onMonday(event.Event{UserID: ann, CustomerID: id})},
		"a guest beside her account":    {device(id), onMonday(event.Event{UserID: ann, DeviceID: journal.GuestID(id)})},
		"a device beside her session":   {device(id), onMonday(event.Event{DeviceID: id, SessionID: "secret-session"})},
		"a device of a new session":     {device(id), onMonday(event.Event{DeviceID: id, SessionID: other}, event.Event{UserID: ann, SessionID: other})},
		"her account, with that device": {secret, onMonday(event.Event{DeviceID: id, SessionID: other}, event.Event{UserID: ann, SessionID: other})},
	} {
		eitherWay(t, name, func(t *testing.T, send func(*site, ...event.Event)) {
			s := newSecretSite(t, emptyStore(t))
			send(s, c.events...)
			erased, err := s.registry().Erase(t.Context(), c.by, people.EraseOptions{})
			if err != nil || !slices.Contains(erased.Accounts, secret) || erased.Entries != 7+len(c.events) {
				t.Fatalf("erased %+v (%v)", erased, err)
			}
			s.wantNoTrace()
			s.refresh()
			s.wantNoTrace()
		})
	}
}

func TestAnErasureByAnUnreadLinkCompletesWhenRepeated(t *testing.T) {
	for n, failed := int64(1), true; failed; n += 2 {
		db := faultstore.Wrap(emptyStore(t))
		s := newSecretSite(t, db)
		s.load(onMonday(event.Event{UserID: "secret-ann", CustomerID: "secret-card"}))
		card := event.ID{Kind: event.Customer, Value: "secret-card"}
		failed = failFrom(db, n, func() { _, _ = s.Erase(t.Context(), card) })
		_, err := s.Erase(t.Context(), card)
		must(t, err)
		s.wantNoTrace()
	}
}

func TestAnUnreadKioskErasesNobody(t *testing.T) {
	eitherWay(t, "sessions", func(t *testing.T, send func(*site, ...event.Event)) {
		s := newSite(t, emptyStore(t))
		for i := range 11 {
			session := fmt.Sprint("s", i)
			send(s, onMonday(event.Event{DeviceID: "kiosk", SessionID: session}, event.Event{UserID: fmt.Sprint(i), SessionID: session})...)
		}
		_, err := s.Erase(t.Context(), device("kiosk"))
		if _, refused := errors.AsType[*resource.FieldError](err); !refused {
			t.Errorf("got %v, want a refusal", err)
		}
		if report := s.refresh(); report.People.Events != 22 {
			t.Errorf("%d events are left, want all 22", report.People.Events)
		}
	})
}

func TestAnUnreadLinkSparesOtherAccounts(t *testing.T) {
	card := event.ID{Kind: event.Customer, Value: "card"}
	for name, c := range map[string]struct {
		by      event.ID
		options people.EraseOptions
	}{
		"one that is cut from the id": {by: device("tablet")},
		"one that shared a device":    {by: user("ann")},
		"with account_only":           {card, people.EraseOptions{AccountOnly: true}},
	} {
		eitherWay(t, name, func(t *testing.T, send func(*site, ...event.Event)) {
			s := newSite(t, emptyStore(t))
			send(s, onMonday(
				event.Event{UserID: "ann", DeviceID: "tablet", SessionID: "s"},
				event.Event{UserID: "bob", DeviceID: "tablet"},
				event.Event{UserID: "bob", SessionID: "bob's"},
				event.Event{UserID: "bob", CustomerID: "card"})...)
			if c.by == device("tablet") {
				must(t, s.registry().SetCut(t.Context(), journal.PairOf(journal.KeyOf(event.User, "bob"), journal.KeyOf(event.Device, "tablet")), true))
			}
			// The first erasure takes the cut with it.
			for range 2 {
				erased, err := s.registry().Erase(t.Context(), c.by, c.options)
				if err != nil || strings.Contains(fmt.Sprint(erased.Accounts), "bob") {
					t.Fatalf("erased %+v (%v)", erased, err)
				}
			}
		})
	}
}
