package index_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

// marked lists a page's ids, with a star before those that are promoted.
func marked(results []index.Result) (ids []string) {
	for _, result := range results {
		ids = append(ids, map[bool]string{true: "*"}[result.Promoted]+result.Resource().ID)
	}
	return ids
}

// allPages pages through a query, and calls between after each page.
func allPages(t *testing.T, ix *index.Index, q index.Query, between func()) (ids []string) {
	t.Helper()
	for more := true; more; more = q.PageToken != "" {
		answer, err := ix.Nearby(t.Context(), q)
		must(t, err)
		ids = append(ids, marked(answer.Results)...)
		q.PageToken = answer.NextPageToken
		between()
	}
	return ids
}

// promotedOrder is all pages of a query that promotes tags:pool, by a scan.
func (s *screen) promotedOrder(q index.Query) (ids []string) {
	slots := slices.DeleteFunc(slices.Sorted(slices.Values(q.PromoteSlots)), func(slot int) bool { return slot > q.K })
	sponsored := *s
	sponsored.matches = slices.DeleteFunc(slices.Clone(s.matches), func(f found) bool { return !slices.Contains(f.Resource.Tags, "pool") })
	promoted := sponsored.order(&q)
	promoted = promoted[:min(len(promoted), len(slots))]
	isPromoted := func(f found) bool {
		return slices.ContainsFunc(promoted, func(p found) bool { return placeOf(p.Resource) == placeOf(f.Resource) })
	}
	ungrouped := q
	ungrouped.GroupBy = ""
	groups := map[string]int{}
	for i, f := range slices.Concat(promoted, slices.DeleteFunc(s.order(&ungrouped), isPromoted)) {
		group := valueOf(&f.Resource, q.GroupBy)
		groups[group]++
		if i >= len(promoted) && (group == "" || groups[group] <= q.GroupLimit) {
			ids = append(ids, f.Resource.ID)
		}
	}
	for i, f := range promoted {
		ids = slices.Insert(ids, min(slots[i]-1, len(ids)), "*"+f.Resource.ID)
	}
	return ids
}

func checkPromotion(t *testing.T, world *modeltest.World, model modeltest.Model, ix *index.Index) []string {
	s := drawScreen(t, world, model, model)
	q := s.query
	q.K = oneOf(world, 2, 10, 40)
	q.Promote, q.PromoteSlots = "tags:pool", oneOf(world, []int{1}, []int{4, 1}, []int{1, 2}, []int{3, 10, 11})
	if q.RadiusM != nil && world.IntN(2) == 0 {
		q.Sort, q.OrderBy = index.Nearest, "price"
	}
	if world.IntN(3) == 0 {
		q.GroupBy, q.GroupLimit = "category", oneOf(world, 1, 5)
	}
	got, want := allPages(t, ix, q, func() {}), s.promotedOrder(q)
	if !slices.Equal(got, want) {
		t.Fatalf("%+v: got\n%v, want\n%v", q, got, want)
	}
	if len(want) > 0 {
		rank := 1 + world.IntN(len(want))
		checkRank(t, ix, q, want[rank-1], rank)
	}
	return got
}

func TestPromotionAndRanksMatchAScan(t *testing.T) {
	ask := func(world *modeltest.World, model modeltest.Model, ix *index.Index) []string {
		return checkPromotion(t, world, model, ix)
	}
	modeltest.Workload{Shape: modeltest.Clustered, Seed: seed.Fresh(t), Resources: 200, Steps: 8, Ask: ask}.Run(t, emptyStore(t))
}

// street has h0, h1 and so on, 100 m apart, going north from the square. The last two have the tag "ad".
func street(t *testing.T, count int, options index.Options) (*index.Index, []resource.Resource) {
	hotels := make([]resource.Resource, count)
	for i := range hotels {
		hotels[i] = resource.Resource{ID: fmt.Sprint("h", i), Name: "Garden Inn", Category: "hotel", Position: square.Move(0, 100*float64(i))}
		if i >= count-2 {
			hotels[i].Tags, hotels[i].Attributes = []string{"ad"}, map[string]string{"commission": "9"}
		}
	}
	s := emptyStore(t)
	modeltest.Import(t, s, hotels...)
	return modeltest.Open(t, s, options), hotels
}

func TestAPromotedResultComesOnceThoughItsPromotionEnds(t *testing.T) {
	ix, hotels := street(t, 5, index.Options{})
	got := allPages(t, ix, index.Query{Position: square, K: 2, Promote: "tags:ad"}, func() {
		hotels[3].Tags = nil
		must(t, ix.Upsert(t.Context(), hotels[3]))
	})
	if want := []string{"*h3", "h0", "h1", "h2", "h4"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAPersonalListPromotesWithinItsQuotaOfVisits(t *testing.T) {
	ix, _ := street(t, 6, index.Options{})
	for _, id := range []string{"h0", "h4"} {
		_, err := ix.RecordEvents(t.Context(), []event.Event{{Time: time.Now(), UserID: "ann", ResourceID: id}})
		must(t, err)
	}
	q := index.Query{Position: square, Sort: index.Personal, User: event.ID{Value: "ann"}, MaxVisited: new(1), Promote: "tags:ad"}
	if got := allPages(t, ix, q, func() {}); len(got) != 5 || got[0] != "*h4" || slices.Contains(got, "h0") || slices.Contains(got, "h4") {
		t.Errorf("got %v", got)
	}
}

func TestATrackedListFillsAnEmptySlotFromAfar(t *testing.T) {
	ix, hotels := street(t, 9, index.Options{})
	tracker := ix.NewTracker()
	defer tracker.Close()
	q := index.Query{Position: square, K: 2, Promote: "tags:new"}
	_, err := tracker.Look(t.Context(), q)
	must(t, err)
	hotels[8].Tags = []string{"new"}
	must(t, ix.Upsert(t.Context(), hotels[8]))
	awaitChange(t, tracker)
	view, err := tracker.Look(t.Context(), q)
	must(t, err)
	if got := marked(view.Results); !slices.Equal(got, []string{"*h8", "h0"}) || view.SafeRadiusM != 0 {
		t.Errorf("got %v within %v m", got, view.SafeRadiusM)
	}
}
