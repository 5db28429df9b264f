package people_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

// reasonFor returns why a place is among someone's results, or "" if it is not.
func (s *site) reasonFor(id event.ID, place string) string {
	s.t.Helper()
	q := personal(id)
	q.K = 100
	for _, result := range s.ask(q) {
		if result.Resource().ID == place {
			return result.Reason
		}
	}
	return ""
}

func (s *site) hasVisited(id event.ID, place string) bool {
	s.t.Helper()
	q := personal(id)
	q.K, q.ExcludeVisited = 100, true
	return !slices.Contains(idsOf(s.ask(q)), place)
}

func (s *site) popularity(place string) int32 {
	s.t.Helper()
	r, err := s.Get(s.t.Context(), place)
	must(s.t, err)
	return r.Popularity
}

// throughRefreshes checks while events are live, while they are also in the history, and once they are only there.
func (s *site) throughRefreshes(check func()) {
	s.t.Helper()
	check()
	for range 2 {
		s.refreshWith(refresh.Options{Full: true})
		check()
	}
}

func guest(id string) event.Event { return event.Event{DeviceID: journal.GuestID(id)} }

func TestNothingIsLearnedFromFewerThanThreePeople(t *testing.T) {
	for _, c := range []struct {
		users, guests, minPeople int
		learned                  bool
	}{{1, 0, 3, false}, {2, 0, 3, false}, {2, 20, 3, false}, {3, 0, 3, true}, {3, 0, 4, false}, {1, 0, 1, true}} {
		s := newSite(t, emptyStore(t))
		s.configure(func(settings *journal.Settings) { settings.MinPeople = c.minPeople })
		// Others go on from ann's cafe to a bar, and then abroad.
		events := visits(event.Event{UserID: "ann"}, "cafe0")
		for i := range c.users {
			events = append(events, visits(event.Event{UserID: fmt.Sprint(i)}, "cafe0", "bar9", "far-bar0")...)
		}
		for i := range c.guests {
			events = append(events, visits(guest(fmt.Sprint(i)), "cafe0", "bar9", "far-bar0")...)
		}
		s.load(events)
		s.refresh()
		if reason := s.reasonFor(user("ann"), "bar9"); strings.Contains(reason, "chosen") != c.learned {
			t.Errorf("%+v: the bar is offered as %q", c, reason)
		}
		areas, _, err := s.view().Demand(t.Context(), grid.Box{South: 55.5, North: 55.8, West: 12.4, East: 12.7}, 0)
		if err != nil || (len(areas) > 0) != c.learned {
			t.Errorf("%+v: the demand abroad is %v (%v)", c, areas, err)
		}
		if got, want := s.popularity("bar9"), c.users+min(c.guests, 5); int(got) != want {
			t.Errorf("%+v: popularity %d, want %d", c, got, want)
		}
	}
}

func TestGuestsTogetherAddLittlePopularity(t *testing.T) {
	s := newSite(t, emptyStore(t))
	var events []event.Event
	for i := range 1000 {
		events = append(events, visits(guest(fmt.Sprint(i)), "bar9")...)
	}
	s.record(events...)
	for _, most := range []int{5, 0} {
		s.configure(func(settings *journal.Settings) { settings.MaxGuests = most })
		s.refresh()
		if got := s.popularity("bar9"); int(got) != most {
			t.Errorf("popularity %d, want %d", got, most)
		}
	}
}

func TestAGuestIDNeitherWritesNorReadsItsAccount(t *testing.T) {
	for _, refreshBetween := range []bool{false, true} {
		s := newSite(t, emptyStore(t))
		ann, phone := user("ann"), device(journal.GuestID("phone"))
		s.record(visits(guest("phone"), "cafe7")...)
		s.wantTop(phone, "cafe7")
		s.record(visits(event.Event{UserID: "ann", DeviceID: phone.Value}, "museum7")...)
		if refreshBetween {
			s.refresh()
		}
		// These claim to be from before the link, and are more than a person could do.
		flood := make([]event.Event, 1500)
		for i := range flood {
			flood[i] = event.Event{Time: monday.Add(-time.Hour + time.Duration(i)*time.Second), DeviceID: phone.Value, ResourceID: "bar7"}
		}
		s.record(flood...)
		s.throughRefreshes(func() {
			for place, want := range map[string][2]bool{"cafe7": {true, true}, "museum7": {true, false}, "bar7": {false, true}} {
				if got := [2]bool{s.hasVisited(ann, place), s.hasVisited(phone, place)}; got != want {
					t.Fatalf("whether the account and the guest have visited %s: %v, want %v", place, got, want)
				}
			}
		})
		if bots := s.view().Summary().Bots; bots != 0 || s.popularity("museum7") != 1 {
			t.Errorf("%d bots, and the account's visit counts for %d", bots, s.popularity("museum7"))
		}
	}
}

// newTabletSite has two accounts that once shared a tablet. Ann also has a phone, and an account with a shop.
func newTabletSite(t *testing.T) *site {
	s := newSite(t, emptyStore(t))
	s.load(slices.Concat(
		visits(event.Event{UserID: "ann", DeviceID: "tablet"}, "bar7", "bar7", "bar7"),
		visits(event.Event{UserID: "ann", DeviceID: "secret-phone", CustomerID: "shopper"}, "bar8"),
		visits(event.Event{DeviceID: "secret-phone"}, "bar6"),
		visits(event.Event{CustomerID: "shopper"}, "cafe6"),
		visits(event.Event{UserID: "bob", DeviceID: "tablet"}, "museum7", "museum7", "museum7")))
	s.refresh()
	return s
}

func TestOnlyAnAccountsOwnPlacesAreShownAsTheirs(t *testing.T) {
	s := newTabletSite(t)
	s.record(visits(event.Event{UserID: "ann"}, "bar5")...)
	s.throughRefreshes(func() {
		for _, place := range []string{"bar7", "bar5", "cafe6"} {
			if reason := s.reasonFor(user("bob"), place); strings.Contains(reason, "you") || s.hasVisited(user("bob"), place) {
				t.Fatalf("bob is told of ann's %s: %q", place, reason)
			}
			if !s.hasVisited(user("ann"), place) {
				t.Fatalf("%s is not ann's own", place)
			}
		}
		if reason := s.reasonFor(user("bob"), "museum7"); !strings.Contains(reason, "you") {
			t.Fatalf("bob's own place is offered as %q", reason)
		}
	})
	if s.identity(user("ann")).Person != s.identity(user("bob")).Person {
		t.Error("the accounts are no longer merged")
	}
}

func TestADryRunListsTheAccountsAndOneCanGoAlone(t *testing.T) {
	s := newTabletSite(t)
	before, _ := s.dump(store.Tables()...)
	listed, err := s.registry().Erase(t.Context(), user("bob"), people.EraseOptions{DryRun: true})
	must(t, err)
	if after, _ := s.dump(store.Tables()...); fmt.Sprint(listed.Accounts) != "[user:bob user:ann customer:shopper]" || listed.Entries != 9 || !slices.Equal(before, after) {
		t.Errorf("a dry run gave %+v, or changed the store", listed)
	}
	s.ask(personal(user("bob"))) // Now he is cached.
	erased, err := s.registry().Erase(t.Context(), user("ann"), people.EraseOptions{AccountOnly: true})
	if err != nil || fmt.Sprint(erased.Accounts) != "[user:ann]" || erased.Entries != 5 {
		t.Errorf("erased %+v (%v), want ann with 5 events", erased, err)
	}
	s.throughRefreshes(func() {
		if data, _ := s.dump(store.Tables()...); !s.isStranger(user("ann")) || strings.Contains(string(data), "secret") {
			t.Fatal("ann or her phone is still known")
		}
		if !s.hasVisited(user("bob"), "museum7") || s.reasonFor(user("bob"), "bar7") != "best nearby" || slices.Contains(s.identity(user("bob")).IDs, user("ann")) {
			t.Fatalf("bob has lost his own history, or kept hers: %v", scores(s.ask(personal(user("bob")))))
		}
	})
}

func TestNothingDatedBeforeAnErasureReturns(t *testing.T) {
	s := newSecretSite(t, emptyStore(t))
	_, err := s.Erase(t.Context(), secret)
	must(t, err)
	s.record(secretLogs...)
	s.wantNoTrace()
	// The same log with other columns, and with only some of her ids.
	for _, who := range []event.Event{{UserID: "secret-ann", Page: "/other"}, {DeviceID: "secret-phone"}, {CookieID: "secret-new", SessionID: "secret-session"}} {
		s.load(visits(who, "bar7"), event.Tag{UserID: "secret-ann", Label: "secret-label", Weight: 2, Date: monday})
		s.record(visits(who, "bar6")...)
	}
	s.throughRefreshes(s.wantNoTrace)
}

func TestAGuestIsErasedByTheIDThatTheAppSent(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.record(visits(guest("phone"), "bar7", "bar7")...)
	if erased, err := s.Erase(t.Context(), device("phone")); err != nil || erased != (index.Erasure{IDs: 1, Events: 2}) {
		t.Errorf("erased %+v (%v)", erased, err)
	}
	if !s.isStranger(device(journal.GuestID("phone"))) {
		t.Error("the guest is still known")
	}
}
