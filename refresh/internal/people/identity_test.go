package people_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/internal/people"
	"lbs/internal/people/journal"
)

func TestAGuestsHistoryFollowsThem(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.load(visits(event.Event{DeviceID: "phone"}, "bar6", "bar6"))
	s.refresh()
	guest := s.identity(device("phone")).Person
	if !s.isStranger(user("phone")) {
		t.Error("a user id reached a device that is spelled alike")
	}
	s.record(event.Event{Time: monday, DeviceID: "phone", SessionID: "s"}, event.Event{Time: monday, UserID: "ann", SessionID: "s"})
	s.wantTop(user("ann"), "bar6")

	// The next to sign in there gets nothing of hers before a refresh has judged the device.
	s.refresh()
	s.record(event.Event{Time: monday, UserID: "bob", DeviceID: "phone"})
	s.wantTop(user("ann"), "bar6")
	if !s.isStranger(user("bob")) {
		t.Error("one account took on another's history")
	}
	if got := s.identity(user("ann")); got.Person != guest || len(got.IDs) != 3 || len(got.Links) != 2 {
		t.Errorf("got %+v, want person %v with three ids and two links", got, guest)
	}
}

func TestALongChainIsOnePerson(t *testing.T) {
	const length = 3000
	s := newSite(t, emptyStore(t))
	var (
		events          []event.Event
		users, sessions []event.ID
	)
	for i := range length {
		users, sessions = append(users, user(fmt.Sprint(i))), append(sessions, event.ID{Kind: event.Session, Value: fmt.Sprint(i)})
		for _, session := range sessions[max(0, i-1):] {
			events = append(events, event.Event{Time: monday.Add(time.Duration(len(events)) * time.Minute), UserID: users[i].Value, SessionID: session.Value})
		}
	}
	s.load(events)
	s.refresh()
	identity := s.identity(users[length/2])
	if !slices.Equal(identity.IDs, slices.Concat(users, sessions)) || len(identity.Links) != len(events) {
		t.Fatalf("%d ids and %d links, want %d in order and %d", len(identity.IDs), len(identity.Links), 2*length, len(events))
	}
	for i, link := range identity.Links {
		if a, b := identity.IDs[link.A], identity.IDs[link.B]; a != user(events[i].UserID) || b.Kind != event.Session || b.Value != events[i].SessionID {
			t.Fatalf("link %d is %v with %v, want that of %+v", i, a, b, events[i])
		}
	}
	// An event under the latest account reaches the first at once.
	s.record(visits(event.Event{UserID: users[length-1].Value}, "bar4")...)
	s.wantTop(users[0], "bar4")
}

func TestAKioskLinksNobody(t *testing.T) {
	s := newSite(t, emptyStore(t))
	var events []event.Event
	for i := range 11 {
		session := fmt.Sprint("s", i)
		events = append(events,
			event.Event{Time: monday, DeviceID: "kiosk", SessionID: session, ResourceID: fmt.Sprint("bar", i%10)},
			event.Event{Time: monday, UserID: fmt.Sprint(i), SessionID: session})
	}
	s.load(events)
	if report := s.refresh(); report.People.People != 11 {
		t.Errorf("%d people, want 11", report.People.People)
	}
	if shared, err := s.view().SharedIDs(t.Context()); err != nil || len(shared) != 1 || shared[0].ID != device("kiosk") || shared[0].Accounts != 11 {
		t.Errorf("shared ids: %+v, %v", shared, err)
	}
	s.wantTop(user("3"), "bar3")
	if erased, err := s.Erase(t.Context(), user("3")); err != nil || erased != (index.Erasure{IDs: 2, Events: 2}) {
		t.Errorf("erased %+v (%v), want two ids and two events, one of them filed under the kiosk", erased, err)
	}
	_, err := s.registry().Configure(t.Context(), func(settings *journal.Settings) { settings.MaxAccounts = 11 })
	must(t, err)
	if report := s.refresh(); report.People.People != 1 || report.People.Events != 20 {
		t.Errorf("under a higher limit: %+v, want one person with 20 events", report.People)
	}
}

func TestACutHoldsAgainstEveryPath(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.load(slices.Concat(
		visits(event.Event{UserID: "ann", DeviceID: "tablet", SessionID: "s1"}, "cafe4"),
		visits(event.Event{DeviceID: "tablet", SessionID: "s1"}, "cafe4"),
		visits(event.Event{UserID: "bob", DeviceID: "tablet", SessionID: "s2"}, "bar4", "bar4")))
	s.refresh()
	cut := journal.PairOf(journal.KeyOf(event.User, "ann"), journal.KeyOf(event.Device, "tablet"))
	for _, apart := range []bool{true, false} {
		must(t, s.registry().SetCut(t.Context(), cut, apart))
		s.refresh()
		ann := s.identity(user("ann"))
		if together := ann.Person == s.identity(user("bob")).Person; together == apart || slices.Contains(ann.IDs, device("tablet")) == apart {
			t.Errorf("with the cut %t, ann is %+v", apart, ann)
		}
		if apart {
			s.record(event.Event{Time: monday, UserID: "ann", DeviceID: "tablet"})
			s.wantTop(user("ann"), "cafe4")
		}
	}
}

func TestProfileFadesFromTheNewestEvent(t *testing.T) {
	s := newSite(t, emptyStore(t))
	halfLifeAgo := monday.AddDate(0, 0, -90)
	s.load([]event.Event{
		{Time: monday, UserID: "ann", CookieID: "c", ResourceID: "cafe0"},
		{Time: halfLifeAgo, UserID: "ann", ResourceID: "bar0", Type: event.Order, Amount: new(200.0)},
	},
		event.Tag{UserID: "ann", Label: "student", Weight: 1, Date: halfLifeAgo},
		event.Tag{UserID: "ann", Dimension: event.Social, Label: "sharer", Weight: 0.1, Date: halfLifeAgo.AddDate(0, 0, -1)},
		event.Tag{UserID: "ann", Dimension: event.Social, Label: "sharer", Weight: 0.6, Date: halfLifeAgo})
	s.load(nil, event.Tag{UserID: "ann", Dimension: event.Social, Label: "sharer", Weight: 0.8, Date: halfLifeAgo})
	s.refresh()
	for asOf, fade := range map[time.Time]float64{{}: 1, monday.AddDate(0, 0, 90): 0.5} {
		profile, err := s.view().Profile(t.Context(), event.ID{Kind: event.Cookie, Value: "c"}, asOf)
		must(t, err)
		for name, want := range map[[2]string]float64{
			{event.Behaviour, "category:cafe"}: fade, {event.Behaviour, "category:bar"}: 0.75 * fade, {event.Behaviour, "hour:04"}: 1.5 * fade,
			{event.Consumption, "spend"}: 100 * fade, {event.Consumption, "price:20-50"}: fade, {event.Consumption, "price:50-100"}: 0.75 * fade,
			{event.Attributes, "student"}: 1, {event.Social, "sharer"}: 0.4 * fade,
		} {
			if got := profile.Dimensions[name[0]][name[1]]; math.Abs(got-want) > 1e-6 {
				t.Errorf("as of %v, %v is %v, want %v", asOf, name, got, want)
			}
		}
	}
	if _, err := s.view().Profile(t.Context(), user("c"), time.Time{}); !errors.Is(err, people.ErrUnknown) {
		t.Errorf("got %v, want ErrUnknown", err)
	}
}

func TestDemandCountsPeopleInABox(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.load(slices.Concat(visits(event.Event{UserID: "ann"}, "cafe0", "cafe0", "far-bar0"), visits(event.Event{UserID: "bob"}, "cafe0")))
	s.configure(func(settings *journal.Settings) { settings.MinPeople = 1 })
	s.refresh()
	for _, c := range []struct {
		box                       grid.Box
		resolution, areas, people int
	}{
		{grid.Box{South: 31, North: 31.5, West: 121.2, East: 121.7}, 8, 7, 2},
		{grid.Box{South: -90, North: 90, West: -180, East: 180}, 3, 14, 3},
		{grid.Box{South: -90, North: 90, West: 100, East: -100}, 3, 7, 2},
	} {
		areas, resolution, err := s.view().Demand(t.Context(), c.box, 0)
		must(t, err)
		count, smoothed := 0, 0.0
		for _, area := range areas {
			count, smoothed = count+int(area.People), smoothed+float64(area.Smoothed)
		}
		if resolution != c.resolution || len(areas) != c.areas || count != c.people || math.Abs(smoothed-float64(count)) > 1e-5 {
			t.Errorf("%+v: resolution %d, %d areas, %d people, %v smoothed", c, resolution, len(areas), count, smoothed)
		}
	}
}
