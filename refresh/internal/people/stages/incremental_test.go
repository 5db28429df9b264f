package stages_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/people"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
	"lbs/refresh/internal/people/stages"
)

var (
	must   = modeltest.Must
	usual  = stages.DefaultLimits
	centre = grid.MustPoint(31.23, 121.47)
	// tiny makes a few hundred events take many tasks, rounds, regions and layers.
	tiny = stages.Limits{TaskEntries: 40, JoinEdges: 6, RegionChoices: 40, Layers: 7, Changed: 100, Reworked: 100}
)

const places, users = 150, 40

// town is a store, and a random life to record in it.
type town struct {
	t      *testing.T
	random *rand.Rand
	store  store.Store
	*index.Index
	now time.Time
	// ran counts the stages by name.
	ran map[string]int
}

func newTown(t *testing.T) *town {
	t.Cleanup(func() { stages.DefaultLimits = usual })
	w := &town{t: t, random: seed.Rand(t), store: modeltest.Memory(t), now: time.Date(2024, 6, 3, 4, 0, 0, 0, time.UTC), ran: map[string]int{}}
	resources := make([]resource.Resource, places)
	for i := range resources {
		resources[i] = resource.Resource{
			ID: fmt.Sprint("r", i), Category: fmt.Sprint("c", i%4), Price: new(float64(10 + i)), Position: centre.Move(float64(i*47), float64(i*60)),
		}
	}
	modeltest.Import(t, w.store, resources...)
	w.Index = modeltest.Open(t, w.store, index.Options{})
	_, err := w.Index.Registry().Configure(t.Context(), func(s *journal.Settings) { s.MaxAccounts, s.MaxGuests = 3, 2 })
	must(t, err)
	return w
}

// id returns one that mostly belongs to a user, but may be a neighbour's, a guest's or a kiosk's.
func (w *town) id(kind event.Kind, user int) event.ID {
	switch chance := w.random.IntN(40); {
	case chance == 0:
		user = (user + 1) % users
	case chance < 4 && kind == event.Device:
		return event.ID{Kind: kind, Value: fmt.Sprint("kiosk", user%3)}
	case chance < 12 && !kind.Account():
		return event.ID{Kind: kind, Value: journal.GuestID(fmt.Sprint(user))}
	}
	if kind == event.Session {
		return event.ID{Kind: kind, Value: fmt.Sprint(user, "-", w.random.IntN(3))}
	}
	return event.ID{Kind: kind, Value: fmt.Sprint(user)}
}

func (w *town) events(n int) (events []event.Event) {
	types := []event.Type{event.View, event.Click, event.Visit, event.Visit, event.Order, event.Save, event.Dislike, event.Cancel}
	for range n {
		w.now = w.now.Add(time.Duration(w.random.IntN(30)) * time.Minute)
		user := w.random.IntN(users)
		e := event.Event{
			Time: w.now.Add(-time.Duration(w.random.IntN(3)) * 100 * time.Hour), Type: types[w.random.IntN(len(types))],
			ResourceID: fmt.Sprint("r", w.random.IntN(1+w.random.IntN(places+5))),
		}
		if w.random.IntN(5) < 3 {
			e.UserID = w.id(event.User, user).Value
		}
		for _, kind := range []event.Kind{event.Customer, event.Device, event.Device, event.Session, event.Session} {
			if w.random.IntN(3) == 0 {
				*e.Field(kind) = w.id(kind, user).Value
			}
		}
		if e.Validate() == nil {
			events = append(events, e)
		}
	}
	return events
}

func (w *town) load(events []event.Event, tags ...event.Tag) {
	staged, err := journal.New(w.store).NewImport()
	must(w.t, err)
	for i := range events {
		must(w.t, staged.AddEvent(&events[i]))
	}
	for i := range tags {
		must(w.t, staged.AddTag(&tags[i]))
	}
	must(w.t, errors.Join(staged.Commit(w.t.Context()), staged.Close()))
}

func (w *town) change() {
	ctx := w.t.Context()
	user := w.random.IntN(users)
	var err error
	switch w.random.IntN(9) {
	case 0, 1, 2:
		_, err = w.RecordEvents(ctx, w.events(1+w.random.IntN(6)))
	case 3, 4:
		w.load(w.events(1 + w.random.IntN(6)))
	case 5:
		w.load(nil, event.Tag{UserID: fmt.Sprint(user), Dimension: event.Behaviour, Label: "category:c1", Weight: w.random.Float64(), Date: w.now})
	case 6, 7:
		other := w.id([]event.Kind{event.Device, event.Session, event.Customer}[w.random.IntN(3)], user%8)
		pair := journal.PairOf(journal.KeyOf(event.User, fmt.Sprint(user%8)), journal.KeyOf(other.Kind, other.Value))
		err = w.Index.Registry().SetCut(ctx, pair, w.random.IntN(3) > 0)
	case 8:
		id := event.ID{Kind: event.User, Value: fmt.Sprint(user)}
		_, err = w.Index.Registry().Erase(ctx, id, people.EraseOptions{AccountOnly: w.random.IntN(2) == 0})
	}
	must(w.t, err)
}

var errStopped = errors.New("stopped")

// refresh runs with tiny limits. After each stage it calls between, which may stop it.
func (w *town) refresh(between func(stage string) error) (refresh.Report, error) {
	stages.DefaultLimits = tiny
	defer func() { must(w.t, w.Sync(w.t.Context())) }()
	return refresh.Run(w.t.Context(), w.store, refresh.Options{Grace: -1, Executor: func(ctx context.Context, stage refresh.Stage) error {
		w.ran[stage.Name]++
		worker := refresh.NewWorker(w.store, stage.Run)
		for _, task := range w.random.Perm(stage.Tasks) {
			if err := worker.Do(ctx, stage.Name, task); err != nil {
				return err
			}
		}
		return between(stage.Name)
	}})
}

func carryOn(string) error { return nil }

// describe returns all that an incremental refresh must get exactly right.
func describe(t *testing.T, s store.Store) (lines []string) {
	ctx := t.Context()
	ix, err := index.Open(ctx, s, index.Options{})
	must(t, err)
	defer ix.Close()
	census, err := ix.Census(ctx)
	must(t, err)
	shared, err := census.SharedIDs(ctx)
	must(t, err)
	lines = append(lines, fmt.Sprint(census.Summary().Counts, census.Summary().Newest, shared))
	must(t, census.EachIdentity(ctx, func(identity *derived.Identity) error {
		lines = append(lines, fmt.Sprint(*identity))
		for _, id := range identity.IDs {
			profile, err := census.Profile(ctx, id, time.Time{})
			if err != nil {
				return fmt.Errorf("%v: %w", id, err)
			}
			for _, dimension := range slices.Sorted(maps.Keys(profile.Dimensions)) {
				lines = append(lines, fmt.Sprint(id, profile.Person, dimension, profile.Dimensions[dimension]))
			}
		}
		return nil
	}))
	must(t, census.EachSession(ctx, event.ID{}, nil, func(session *people.Session) error {
		lines = append(lines, fmt.Sprint(*session))
		return nil
	}))
	snapshot, _ := ix.Snapshot(ctx)
	must(t, snapshot.Each(ctx, func(r resource.Resource) error {
		lines = append(lines, fmt.Sprint(r.ID, " has popularity ", r.Popularity))
		return nil
	}))
	return lines
}

// wantAsFull compares the store with a copy that has had a full refresh, in few tasks and one region.
func (w *town) wantAsFull() {
	w.t.Helper()
	stages.DefaultLimits = usual
	reference := modeltest.Memory(w.t)
	_, err := refresh.Copy(w.t.Context(), w.store, reference, refresh.CopyOptions{})
	must(w.t, err)
	_, err = refresh.Run(w.t.Context(), reference, refresh.Options{Full: true})
	must(w.t, err)
	got, want := describe(w.t, w.store), describe(w.t, reference)
	if !slices.Equal(got, want) {
		only := func(a, b []string) string {
			return strings.Join(slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) }), "\n")
		}
		w.t.Fatalf("it has\n%s\nwhere a full refresh has\n%s", only(got, want), only(want, got))
	}
	for user := range 5 {
		_, err := w.Nearby(w.t.Context(), index.Query{Position: centre, Sort: index.Personal, User: event.ID{Value: fmt.Sprint(user)}, Time: w.now})
		must(w.t, err)
	}
}

func TestIncrementalRefreshesEqualAFullOne(t *testing.T) {
	w := newTown(t)
	w.load(w.events(250))
	incremental := 0
	// Chance decides which refreshes are incremental, so an unlucky seed takes more rounds.
	for round := 0; round < 14 || incremental < 4 && round < 40; round++ {
		for range 1 + w.random.IntN(4) {
			w.change()
		}
		// A refresh that dies, or that changes overtake, must leave nothing out of the next.
		stopAt := w.random.IntN(30)
		report, err := w.refresh(func(string) error {
			stopAt--
			if stopAt != 0 {
				return nil
			}
			w.change()
			return []error{nil, errStopped}[w.random.IntN(2)]
		})
		if stopAt <= 0 && (err == nil || errors.Is(err, errStopped)) {
			report, err = w.refresh(carryOn)
		}
		must(t, err)
		if report.People != nil && report.People.Incremental {
			incremental++
		}
		w.wantAsFull()
	}
	if incremental < 4 || w.ran["contract-1"] == 0 {
		t.Errorf("%d incremental refreshes, with the stages %v, prove little", incremental, w.ran)
	}
}

func TestALongChainIsMergedInRounds(t *testing.T) {
	const length = 300
	w := newTown(t)
	var events []event.Event
	for i := range 2 * length {
		events = append(events, event.Event{Time: w.now, UserID: fmt.Sprint(i / 2), SessionID: fmt.Sprint((i + 1) / 2)})
	}
	w.load(events)
	report, err := w.refresh(carryOn)
	must(t, err)
	if report.People.People != 1 || w.ran["contract-3"] == 0 {
		t.Errorf("%d people, after the stages %v", report.People.People, w.ran)
	}
}

func TestACrowdedPlaceIsCountedWhole(t *testing.T) {
	const visitors = 400
	w := newTown(t)
	var events []event.Event
	for i := range visitors {
		events = append(events, event.Event{Time: w.now, UserID: fmt.Sprint(i), ResourceID: "r7"})
	}
	w.load(events)
	for extra := range 2 {
		_, err := w.refresh(carryOn)
		must(t, err)
		if want := fmt.Sprint("r7 has popularity ", visitors+extra); !slices.Contains(describe(t, w.store), want) {
			t.Errorf("want that %s", want)
		}
		w.load([]event.Event{{Time: w.now, UserID: "late", ResourceID: "r7"}})
	}
}

func TestTheModelIsFittedOnlyWhenEnoughHasChanged(t *testing.T) {
	w := newTown(t)
	w.load(w.events(100))
	_, err := w.refresh(carryOn)
	must(t, err)
	before := tiny
	defer func() { tiny = before }()
	tiny.Changed = 0.1
	tiny.Layers = 3
	for i := range 14 {
		w.load([]event.Event{{Time: w.now.Add(time.Duration(i) * time.Second), UserID: "newcomer", ResourceID: "r1"}})
		_, err := w.refresh(carryOn)
		must(t, err)
		if i == 5 && (w.ran["train"] != 1 || w.ran["sweep"] < 3) {
			t.Fatalf("after a few events, the stages were %v", w.ran)
		}
	}
	if w.ran["train"] != 2 {
		t.Errorf("the stages were %v", w.ran)
	}
}
