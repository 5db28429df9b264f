package people_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people/ranking"
)

func act(who string, what event.Type, place string, hour int) event.Event {
	return event.Event{Time: monday.Add(time.Duration(hour) * time.Hour), UserID: who, Type: what, ResourceID: place}
}

func TestADislikeHidesAPlaceUntilItIsSaved(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.record(act("ann", event.Visit, "bar7", 0), act("ann", event.Dislike, "bar7", 1), act("bob", event.Dislike, "cafe0", 1))
	// Neither a visit nor a long history ends it.
	later := []event.Event{act("ann", event.Visit, "bar7", 2)}
	for hour := range ranking.MaxHistory + 1 {
		later = append(later, act("ann", event.Visit, "museum1", 3+hour))
	}
	s.record(later...)
	s.throughRefreshes(func() {
		if s.reasonFor(user("ann"), "bar7") != "" || s.reasonFor(user("bob"), "cafe0") != "" || s.reasonFor(user("bob"), "bar7") == "" {
			t.Fatal("a disliked place is shown, or is hidden from someone else")
		}
	})
	s.record(act("bob", event.Save, "cafe0", 2))
	s.throughRefreshes(func() {
		if reason := s.reasonFor(user("bob"), "cafe0"); reason != "you saved this" {
			t.Fatalf("the saved place is offered as %q", reason)
		}
	})
}

func TestACancelUndoesOneOrder(t *testing.T) {
	s := newSite(t, emptyStore(t))
	booked, cancelled := act("ann", event.Order, "bar7", 0), act("ann", event.Cancel, "bar7", 0)
	booked.EventID, cancelled.EventID = "booking", "booking"
	s.record(booked, act("bob", event.Order, "cafe7", 0), act("bob", event.Order, "cafe7", 1))
	s.refresh()
	s.record(cancelled, act("bob", event.Cancel, "cafe7", 2))
	s.throughRefreshes(func() {
		if !s.isStranger(user("ann")) || !s.hasVisited(user("bob"), "cafe7") {
			t.Fatal("a cancelled order still counts, or one cancel undid two")
		}
	})
	profile, err := s.view().Profile(t.Context(), user("bob"), time.Time{})
	must(t, err)
	if spend := profile.Dimensions[event.Consumption]["spend"]; s.popularity("bar7") != 0 || spend < 29 || spend > 30 {
		t.Errorf("popularity %d and spend %v, want 0 and one price of 30", s.popularity("bar7"), spend)
	}
}

func TestAReusedEventIDIsIgnoredBeforeAndAfterARefresh(t *testing.T) {
	s := newSite(t, emptyStore(t))
	first, second := act("ann", event.Visit, "bar7", 1), act("ann", event.Visit, "cafe7", 0)
	first.EventID, second.EventID = "1", "1"
	s.record(first)
	s.throughRefreshes(func() {
		s.record(second)
		if !s.hasVisited(user("ann"), "bar7") || s.hasVisited(user("ann"), "cafe7") {
			t.Fatal("the second event replaced or joined the first")
		}
	})
}

// countingStore counts the columns that are read from the events table.
type countingStore struct {
	store.Store
	columns atomic.Int64
}

func (s *countingStore) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	row, err := s.Store.Get(ctx, table, key, columns)
	if table == store.Events {
		s.columns.Add(int64(len(row.Columns)))
	}
	return row, err
}

func TestAQueryReadsLittleHoweverManyLiveEventsItsPersonHas(t *testing.T) {
	db := &countingStore{Store: emptyStore(t)}
	s := newSite(t, db)
	const total, mostRead = 50_000, 3300
	events := make([]event.Event, total)
	for i := range events {
		events[i] = event.Event{Time: monday.Add(time.Duration(i-total) * time.Minute), UserID: "ann", ResourceID: "museum7"}
	}
	for some := range slices.Chunk(events, 10_000) {
		s.record(some...)
	}
	s.record(act("ann", event.Visit, "bar7", 0))
	db.columns.Store(0)
	known := s.hasVisited(user("ann"), "bar7")
	if read := db.columns.Load(); read > mostRead || !known || !s.hasVisited(user("ann"), "museum7") {
		t.Errorf("the query read %d events; it knows the latest: %t", read, known)
	}
	if learned := s.refresh().People.Events; learned != total+1 {
		t.Errorf("a refresh found %d events, want %d", learned, total+1)
	}
}
