package people_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

func TestAnEventCountsAtOnceAndOnlyOnce(t *testing.T) {
	s, ann := newSite(t, emptyStore(t)), user("ann")
	if !s.isStranger(ann) {
		t.Fatal("a stranger does not get best")
	}
	events := visits(event.Event{UserID: "ann"}, "museum5", "museum5", "museum2")
	events[0].EventID = "first"
	s.record(events...)
	s.wantTop(ann, "museum5")
	want := scores(s.ask(personal(ann)))
	s.record(events...)
	if got := scores(s.ask(personal(ann))); !slices.Equal(got, want) {
		t.Errorf("a retry changed the answer from %v to %v", want, got)
	}
	// The events are now both live and in the history, then only in the history, then live again.
	s.refresh()
	want = scores(s.ask(personal(ann)))
	events[0].Time = events[0].Time.Add(time.Second)
	for round := range 3 {
		s.load(events)
		if report := s.refresh(); report.People.Events != 3 {
			t.Errorf("round %d: %d events, want 3", round, report.People.Events)
		}
		if round > 0 {
			s.record(events...)
		}
		if got := scores(s.ask(personal(ann))); !slices.Equal(got, want) {
			t.Errorf("round %d: the answer went from %v to %v", round, want, got)
		}
	}
}

// sharedStore stands for a database that other processes use too.
type sharedStore struct{ store.Store }

func (sharedStore) Shared() bool { return true }

func TestAnEventReachesEveryServerWithinASecond(t *testing.T) {
	a := newSite(t, sharedStore{emptyStore(t)})
	b := &site{t, a.store, modeltest.Open(t, a.store, index.Options{})}
	a.load(visits(event.Event{UserID: "ann", DeviceID: "phone"}, "cafe3"))
	a.refresh()
	must(t, b.Sync(t.Context()))
	b.wantTop(user("ann"), "cafe3")

	a.record(visits(event.Event{DeviceID: "phone"}, "bar4", "bar4", "bar4")...)
	time.Sleep(time.Second) // The promise itself: however slow the machine, the next answer must know.
	b.wantTop(user("ann"), "bar4")

	_, err := a.Erase(t.Context(), user("ann"))
	must(t, err)
	time.Sleep(time.Second)
	if !b.isStranger(user("ann")) || !b.isStranger(device("phone")) {
		t.Error("the other server still knows an erased person")
	}
}

func TestTasteTravels(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.load(visits(event.Event{UserID: "ann"}, "bar1", "bar5", "bar7"), event.Tag{UserID: "bob", Label: "category:museum", Weight: 1})
	s.refresh()
	for id, want := range map[string]string{"ann": "far-bar0", "bob": "far-museum0", "stranger": "far-cafe0"} {
		q := personal(user(id))
		q.Position = abroad
		got := idsOf(s.ask(q))
		if got[0] != want || slices.ContainsFunc(got, func(id string) bool { return !strings.HasPrefix(id, "far-") }) {
			t.Errorf("%s abroad gets %v, want %s first and nothing from home", id, got, want)
		}
	}
}

func TestAnOldTasteFades(t *testing.T) {
	s := newSite(t, emptyStore(t))
	for _, c := range []struct {
		user, want string
		daysAgo    int
	}{{"ann", "museum", 20}, {"bob", "bar", 700}} {
		old := visits(event.Event{UserID: c.user}, slices.Repeat([]string{"museum1"}, 15)...)
		for i := range old {
			old[i].Time = old[i].Time.AddDate(0, 0, -c.daysAgo)
		}
		s.record(append(old, visits(event.Event{UserID: c.user}, "bar1", "bar1", "bar1")...)...)
		s.wantTop(user(c.user), c.want+"1")
		q := personal(user(c.user))
		q.Position = abroad
		if got := idsOf(s.ask(q)); got[0] != "far-"+c.want+"0" {
			t.Errorf("%s abroad gets %v, want a %s first", c.user, got, c.want)
		}
	}
}

func TestPagesHoldExactlyWhatMatches(t *testing.T) {
	for round, shape := range modeltest.Shapes {
		db := emptyStore(t)
		world := modeltest.NewWorld(shape, seed.Fresh(t))
		model := modeltest.Model{}
		resources := world.Resources(300)
		model.Put(resources...)
		modeltest.Import(t, db, resources...)
		s := &site{t, db, modeltest.Open(t, db, index.Options{CacheBytes: []int64{0, 40_000}[round%2]})}
		visited := map[[2]string]bool{}
		visitedByAnyone := map[string]bool{}
		behave := func(count int) (events []event.Event) {
			for range count {
				e := event.Event{Time: monday.Add(time.Duration(world.IntN(1e6)) * time.Second), UserID: fmt.Sprint(world.IntN(8)), ResourceID: world.ID()}
				if world.IntN(4) == 0 {
					e.Type = event.View
				} else {
					visited[[2]string{e.UserID, e.ResourceID}] = true
					visitedByAnyone[e.ResourceID] = true
				}
				events = append(events, e)
			}
			return events
		}
		s.load(behave(400))
		s.refresh()
		for step := range 40 {
			// Places that the people's lists name now move, change category, sell out or go.
			changed := world.Resource(world.ID())
			// A visit to a place that the catalogue lacked counts only from the next refresh.
			if _, exists := model[changed.ID]; exists || !visitedByAnyone[changed.ID] {
				model.Put(changed)
				must(t, s.Upsert(t.Context(), changed))
			}
			gone := world.ID()
			delete(model, gone)
			must(t, s.Delete(t.Context(), gone))
			s.record(behave(2)...)
			if step == 20 {
				s.refresh()
			}
			q := world.Query(model)
			q.Sort, q.User, q.ExcludeVisited, q.K = index.Personal, user(fmt.Sprint(world.IntN(9))), world.IntN(3) == 0, max(q.K, 7)
			var want []string
			for _, match := range model.Scan(q) {
				if !q.ExcludeVisited || !visited[[2]string{q.User.Value, match.Resource.ID}] {
					want = append(want, match.Resource.ID)
				}
			}
			got := s.allPages(q)
			slices.Sort(want)
			if !slices.Equal(slices.Sorted(slices.Values(got)), want) {
				t.Fatalf("%s, step %d, %+v:\ngot  %v\nwant %v", shape, step, q, slices.Sorted(slices.Values(got)), want)
			}
		}
	}
}

func (s *site) allPages(q index.Query) (ids []string) {
	for last := 1.0; ; {
		answer, err := s.Nearby(s.t.Context(), q)
		must(s.t, err)
		for _, result := range answer.Results {
			if result.Score > last || result.Reason == "" {
				s.t.Fatalf("%+v: score %v after %v, with reason %q", q, result.Score, last, result.Reason)
			}
			ids, last = append(ids, result.Resource().ID), result.Score
		}
		if q.PageToken = answer.NextPageToken; q.PageToken == "" {
			return ids
		}
	}
}

func TestPopularityCountsPeopleButNotBots(t *testing.T) {
	s := newSite(t, emptyStore(t))
	events := visits(event.Event{UserID: "regular"}, "cafe0", "cafe0", "cafe0")
	for i := range 30 {
		events = append(events, visits(event.Event{UserID: fmt.Sprint(i)}, "cafe2")...)
	}
	for i := range 1500 {
		events = append(events, event.Event{Time: monday.Add(time.Duration(i) * time.Second), UserID: "crawler", ResourceID: "cafe1"})
	}
	s.load(events)
	if report := s.refresh(); report.People.Bots != 1 {
		t.Errorf("%d bots, want 1", report.People.Bots)
	}
	for id, want := range map[string]int32{"cafe0": 1, "cafe1": 0, "cafe2": 30} {
		if r, err := s.Get(t.Context(), id); err != nil || r.Popularity != want {
			t.Errorf("%s has popularity %d (%v), want %d", id, r.Popularity, err, want)
		}
	}
	if got := idsOf(s.ask(index.Query{Position: home, Sort: index.Best})); got[0] != "cafe2" {
		t.Errorf("best is %v, want the popular cafe2 first", got)
	}
}

// A cluster runs each task in a process of its own, in any order, and some twice.
func TestAClusterLearnsWhatOneProcessDoes(t *testing.T) {
	country, population := synthetic.NewCountry(7), synthetic.Population{Resources: 8000, People: 120, Events: 3000, End: monday}
	events := slices.Collect(country.Events(population))
	var answers [2][]string
	for i, db := range []store.Store{modeltest.Memory(t), emptyStore(t)} {
		modeltest.Import(t, db, slices.Collect(country.Resources(population.Resources))...)
		s := &site{t, db, modeltest.Open(t, db, index.Options{})}
		var options refresh.Options
		if i == 0 {
			s.load(events)
		} else {
			slices.Reverse(events)
			s.load(events[:1000])
			s.record(events[1000:]...)
			options.Executor = func(ctx context.Context, stage refresh.Stage) error {
				for task := stage.Tasks; task >= 0; task-- {
					if err := refresh.NewWorker(db, stage.Run).Do(ctx, stage.Name, task%stage.Tasks); err != nil {
						return err
					}
				}
				return nil
			}
		}
		if report := s.refreshWith(options); !report.People.Fitted {
			t.Fatalf("no model was fitted: %+v", report.People)
		}
		for person := range 30 {
			q := index.Query{Position: country.Home(person), Sort: index.Personal, User: user(synthetic.UserID(person)), Time: monday}
			results := s.ask(q)
			answers[i] = append(append(answers[i], s.identity(q.User).Person.String()), scores(results)...)
			if person < len(synthetic.Tastes) && !slices.Contains(synthetic.Tastes[person].Categories, results[0].Resource().Category) {
				t.Errorf("%v is offered a %s first", q.User, results[0].Resource().Category)
			}
		}
	}
	if !slices.Equal(answers[0], answers[1]) {
		t.Errorf("the answers differ:\n%v\n%v", answers[0], answers[1])
	}
}
