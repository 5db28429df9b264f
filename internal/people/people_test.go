package people

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store/pebblestore"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

var (
	ann    = event.ID{Kind: event.User, Value: "ann"}
	bob    = event.ID{Kind: event.User, Value: "bob"}
	card   = event.ID{Kind: event.Customer, Value: "card"}
	phone  = event.ID{Kind: event.Device, Value: "phone"}
	tablet = event.ID{Kind: event.Device, Value: "tablet"}

	monday = time.Date(2024, 6, 3, 4, 0, 0, 0, time.UTC)
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func key(id event.ID) journal.Key { return journal.KeyOf(id.Kind, id.Value) }

func newRegistry(t *testing.T) *Registry {
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return New(s, 1<<20)
}

// visit is an event that came with some ids.
func visit(ids ...event.ID) event.Event {
	e := event.Event{Time: monday, ResourceID: "inn"}
	for _, id := range ids {
		*e.Field(id.Kind) = id.Value
	}
	return e
}

func recordAll(t *testing.T, r *Registry, events ...event.Event) {
	t.Helper()
	_, err := r.Record(t.Context(), events)
	must(t, err)
}

func wantLive(t *testing.T, r *Registry, id event.ID, want int) {
	t.Helper()
	rows, err := r.Live(t.Context(), []journal.Key{key(id)})
	must(t, err)
	if len(rows[0]) != want {
		t.Errorf("%v has %d events, want %d", id, len(rows[0]), want)
	}
}

func TestBadRequestNamesItsFieldAndStoresNothing(t *testing.T) {
	r := newRegistry(t)
	census, err := r.Census(t.Context(), nil)
	must(t, err)
	refused := func(field string, err error) {
		t.Helper()
		if invalid, ok := errors.AsType[*resource.FieldError](err); !ok || invalid.Field != field {
			t.Errorf("got %v, want an error in %s", err, field)
		}
	}
	_, err = r.Record(t.Context(), []event.Event{visit(ann), {UserID: "bob"}})
	refused("events[1].time", err)
	_, err = r.Record(t.Context(), slices.Repeat([]event.Event{visit(ann)}, MaxBatch+1))
	refused("events", err)
	wantLive(t, r, ann, 0)

	_, err = r.Erase(t.Context(), event.ID{Value: "null"}, EraseOptions{})
	refused("user_id", err)
	_, err = r.Erase(t.Context(), phone, EraseOptions{AccountOnly: true})
	refused("account_only", err)
	_, err = census.Identity(t.Context(), event.ID{Kind: event.Kinds, Value: "ann"})
	refused("id_kind", err)
	_, _, err = census.Demand(t.Context(), grid.Box{}, derived.FinestDemand+1)
	refused("resolution", err)
	_, _, err = census.Demand(t.Context(), grid.Box{South: math.NaN()}, 0)
	refused("south", err)
}

func TestErasureTakesOnePersonAndSurvivesAReplay(t *testing.T) {
	r := newRegistry(t)
	events := []event.Event{visit(ann, phone), visit(phone), visit(bob)}
	recordAll(t, r, events...)
	for _, step := range []struct {
		dryRun bool
		left   int
	}{{true, 2}, {false, 0}} {
		erased, err := r.Erase(t.Context(), event.ID{Value: " ann "}, EraseOptions{DryRun: step.dryRun})
		if err != nil || erased.IDs != 2 || erased.Entries != 2 {
			t.Errorf("%+v: erased %+v, %v", step, erased, err)
		}
		wantLive(t, r, phone, step.left)
	}
	recordAll(t, r, events...)
	wantLive(t, r, ann, 0)
	wantLive(t, r, phone, 0)
	wantLive(t, r, bob, 1)
}

func TestGuestIsErasedByTheIDThatItsAppSent(t *testing.T) {
	r := newRegistry(t)
	guest := event.ID{Kind: event.Device, Value: journal.GuestID(phone.Value)}
	recordAll(t, r, visit(guest))
	if erased, err := r.Erase(t.Context(), phone, EraseOptions{}); err != nil || erased.Entries != 1 {
		t.Errorf("erased %+v, %v", erased, err)
	}
	wantLive(t, r, guest, 0)
}

func TestEraseAgainAppliesEachErasureOnce(t *testing.T) {
	r := newRegistry(t)
	recordAll(t, r, visit(ann), visit(bob))
	for _, want := range []int{1, 0} {
		if ids, err := r.EraseAgain(t.Context(), journal.Tombstones{key(ann): monday.Add(time.Hour).UnixMicro()}); err != nil || ids != want {
			t.Errorf("erased %d ids, want %d: %v", ids, want, err)
		}
	}
	wantLive(t, r, ann, 0)
	wantLive(t, r, bob, 1)
}

func TestErasingOneAccountSparesWhatAnotherHasUsed(t *testing.T) {
	unlinked := event.ID{Kind: event.Cookie, Value: "unlinked"}
	s := subject{Subject: journal.Subject{IDs: map[journal.Key]bool{}}}
	s.includeOnly(&derived.Identity{
		IDs:   []event.ID{ann, bob, phone, tablet, unlinked},
		Links: []derived.Link{{A: 0, B: 2}, {A: 0, B: 3}, {A: 1, B: 3}},
	}, 0)
	if !maps.Equal(s.IDs, map[journal.Key]bool{key(phone): true}) || !slices.Equal(s.spared, []journal.Key{key(bob), key(tablet), key(unlinked)}) {
		t.Errorf("takes %x and spares %x", slices.Collect(maps.Keys(s.IDs)), s.spared)
	}
}

func TestChoicesOfAnotherHumanAreBorrowed(t *testing.T) {
	alone := derived.History{
		Followed: []journal.Key{key(ann), key(card), key(tablet)},
		Paired:   []journal.Pair{journal.PairOf(key(ann), key(card))},
	}
	sharing := derived.History{
		Followed: append(slices.Clone(alone.Followed), key(bob)),
		Paired:   append(slices.Clone(alone.Paired), journal.PairOf(key(bob), key(card))),
	}
	for _, c := range []struct {
		history       *derived.History
		asker, author event.ID
		borrowed      bool
	}{
		{&alone, ann, tablet, false},
		{&alone, tablet, card, false},
		{&sharing, ann, card, false},
		{&sharing, ann, bob, true},
		{&sharing, ann, tablet, true},
		{&sharing, tablet, ann, true},
		{&sharing, tablet, tablet, false},
	} {
		if own := authorshipOf(key(c.asker), c.history); own.borrows(key(c.author)) != c.borrowed {
			t.Errorf("among %d ids, that %v borrows from %v is not %v", len(c.history.Followed), c.asker, c.author, c.borrowed)
		}
	}
}

func TestTrailIsCutIntoSessionsOrLocalDays(t *testing.T) {
	trail := derived.Trail{Steps: []derived.Step{
		{Time: monday, Opens: true, Page: "a"},
		{Time: monday.Add(time.Minute)},
		{Time: monday.Add(11 * time.Hour), Opens: true, Page: "b"},
		{Time: monday.Add(12 * time.Hour), Page: "c"},
		{Time: monday.Add(12*time.Hour).AddDate(0, 0, 366), Opens: true, Page: "d"}, // the same day of the next year, by number
	}}
	for want, days := range map[string]*time.Location{"a|b c|d": nil, "a b c|d": time.UTC, "a b|c|d": time.FixedZone("China", 8*60*60)} {
		var sessions []string
		must(t, cut(&trail, days, func(s *Session) error {
			sessions = append(sessions, strings.Join(s.Pages, " "))
			return nil
		}))
		if got := strings.Join(sessions, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
