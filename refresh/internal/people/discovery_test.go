package people_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/people/journal"
)

func TestMaxVisitedHoldsOnEveryPage(t *testing.T) {
	s := newSite(t, emptyStore(t))
	been := []string{"bar0", "bar1", "bar2", "cafe3", "cafe4", "museum5", "museum6", "far-bar0", "far-bar1", "far-bar2"}
	s.record(visits(event.Event{UserID: "ann"}, been...)...)
	for _, most := range []int{0, 1, 3} {
		q := personal(user("ann"))
		q.K, q.MaxVisited = 7, &most
		var fresh []string
		for page := 0; page == 0 || q.PageToken != ""; page++ {
			answer, err := s.Nearby(t.Context(), q)
			must(t, err)
			unseen := slices.DeleteFunc(idsOf(answer.Results), func(id string) bool { return slices.Contains(been, id) })
			if visited := len(answer.Results) - len(unseen); visited > most || page == 0 && visited != most {
				t.Errorf("at most %d: page %d is %v", most, page, idsOf(answer.Results))
			}
			fresh = append(fresh, unseen...)
			q.PageToken = answer.NextPageToken
		}
		slices.Sort(fresh)
		if len(fresh) != 50 || len(slices.Compact(fresh)) != 50 {
			t.Errorf("at most %d: the pages do not hold each new place once: %v", most, fresh)
		}
	}
}

func countPrefixed(ids []string, prefix string) int {
	return len(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, prefix) }))
}

func TestNoCategoryOrChainFillsAPage(t *testing.T) {
	s := newSite(t, emptyStore(t))
	for i := range 8 {
		must(t, s.Upsert(t.Context(), resource.Resource{ID: fmt.Sprint("chain", i), Name: fmt.Sprintf("星巴克(%d号店)", i), Category: "Cafe", Position: home.Move(0, float64(10+i))}))
	}
	s.record(visits(event.Event{UserID: "ann"}, "far-cafe0", "far-cafe1", "far-cafe2", "far-cafe3")...)
	q := personal(user("ann"))
	if got := idsOf(s.ask(q)); countPrefixed(got, "c") > 7 || countPrefixed(got[:3], "c") != 3 {
		t.Errorf("someone who likes cafes gets %v", got)
	}
	q.Categories = []string{"cafe"}
	if got := idsOf(s.ask(q)); countPrefixed(got, "chain") > 4 || got[0] != "chain0" {
		t.Errorf("a page of cafes is %v", got)
	}
}

func TestPersonalPagesRespectGroups(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.record(visits(event.Event{UserID: "ann"}, "bar1", "bar2", "bar3")...)
	q := personal(user("ann"))
	q.K, q.GroupBy, q.GroupLimit = 2, "category", 2
	if got := s.allPages(q); len(got) != 6 || countPrefixed(got, "bar") != 2 || countPrefixed(got, "cafe") != 2 {
		t.Errorf("got %v, want two of each category", got)
	}
}

func TestAPlaceWithNoVisitorsRanksByWhatItIs(t *testing.T) {
	for name, describe := range map[string]func(*resource.Resource){
		"name":      func(r *resource.Resource) { r.Name = r.ID + "重庆火锅" },
		"tags":      func(r *resource.Resource) { r.Tags = []string{"vegan", "quiet"} },
		"attribute": func(r *resource.Resource) { r.Attributes = map[string]string{"cuisine": "sichuan"} },
	} {
		s := newSite(t, emptyStore(t))
		liked := resource.Resource{ID: "liked", Category: "food", Position: abroad}
		alike := resource.Resource{ID: "alike", Category: "food", Position: home.Move(0, 70)}
		describe(&liked)
		describe(&alike)
		must(t, s.Upsert(t.Context(), liked, alike, resource.Resource{ID: "nearer", Name: "Noodles", Category: "food", Position: home.Move(0, 50)}))
		s.record(visits(event.Event{UserID: "ann"}, "liked", "liked")...)
		s.throughRefreshes(func() {
			if got := idsOf(s.ask(personal(user("ann")))); got[0] != "alike" {
				t.Errorf("by %s: got %v", name, got)
			}
		})
	}
}

func TestTheDistanceWeightTradesHabitForNearness(t *testing.T) {
	s := newSite(t, emptyStore(t))
	s.load(visits(event.Event{UserID: "ann"}, "bar9", "bar9", "bar9"))
	s.refresh()
	s.wantTop(user("ann"), "bar9")
	s.configure(func(settings *journal.Settings) { settings.DistanceWeight = 10 })
	s.refresh()
	s.wantTop(user("ann"), "bar0")
	q := personal(user("ann"))
	q.DistanceWeight = new(0.0)
	if got := idsOf(s.ask(q)); got[0] != "bar9" {
		t.Errorf("with no weight on distance: %v", got)
	}
}

func TestSimilarPlaces(t *testing.T) {
	s := newSite(t, emptyStore(t))
	hotel := func(id string, metres, price float64, tags ...string) resource.Resource {
		return resource.Resource{ID: id, Category: "hotel", Position: home.Move(90, metres), Price: &price, Tags: tags}
	}
	original := hotel("original", 0, 900, "spa", "pool")
	original.Unavailable = true
	must(t, s.Upsert(t.Context(), original, hotel("hostel", 50, 40), hotel("twin", 900, 950, "spa", "pool"),
		hotel("shared", 800, 900), hotel("plain", 600, 900), hotel("remote", 900_000, 900)))
	var events []event.Event
	for i := range 3 {
		events = append(events, visits(event.Event{UserID: fmt.Sprint(i)}, "original", "shared")...)
	}
	for i := range 20 {
		events = append(events, visits(event.Event{UserID: fmt.Sprint("other", i)}, "cafe9")...)
	}
	s.load(events)
	s.refresh()

	q := index.Query{SimilarTo: "original", Unplaced: true, K: 2, Time: monday}
	if got := s.allPages(q); fmt.Sprint(got) != "[twin shared plain hostel remote]" {
		t.Errorf("got %v", got)
	}
	if results := s.ask(q); results[0].Reason != "has much in common with it" || results[1].Reason != "often chosen by the same people" {
		t.Errorf("got %v", scores(results))
	}
	q.Filter = "price < 100"
	if got := s.allPages(q); fmt.Sprint(got) != "[hostel]" {
		t.Errorf("with a filter: %v", got)
	}
	if got := s.allPages(index.Query{SimilarTo: "twin", Unplaced: true, Time: monday}); slices.Contains(got, "twin") || len(got) != 4 {
		t.Errorf("like a place that is on offer: %v", got)
	}
	if _, err := s.Nearby(t.Context(), index.Query{SimilarTo: "missing", Position: home}); !errors.Is(err, index.ErrNotFound) {
		t.Errorf("like a place that does not exist: %v", err)
	}
}

func TestATypoRanksBelowAnExactMatch(t *testing.T) {
	s := newSite(t, emptyStore(t))
	must(t, s.Upsert(t.Context(),
		resource.Resource{ID: "loose", Name: "Harbor Grill", Category: "Bar", Position: home.Move(0, 100)},
		resource.Resource{ID: "exact", Name: "Harbour Grill", Category: "Bar", Position: home.Move(0, 130)}))
	s.record(visits(event.Event{UserID: "ann"}, "bar1")...)
	q := personal(user("ann"))
	q.Text = "harbour grill"
	if got := idsOf(s.ask(q)); fmt.Sprint(got) != "[exact loose]" {
		t.Errorf("got %v", got)
	}
}
