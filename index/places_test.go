package index_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/bench/oracle"
	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/verdict"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// sources are in order of trust, which is not that of their ids.
var sources = []string{"z", "y"}

func byTrust(a, b string) int {
	trust := func(id string) int {
		source, _, _ := strings.Cut(id, ":")
		return slices.Index(append(sources, source), source)
	}
	return cmp.Or(cmp.Compare(trust(a), trust(b)), cmp.Compare(a, b))
}

func placeOf(r resource.Resource) string { return slices.Min(append([]string{r.ID}, r.SameAs...)) }

// onePerPlace keeps the first match of each place in an order, and on a tie the more trusted.
func onePerPlace(matches []found, order func(a, b found) int) []found {
	return oracle.OnePerPlace(matches, func(f found) string { return placeOf(f.Resource) }, func(a, b found) int {
		return cmp.Or(order(a, b), byTrust(a.Resource.ID, b.Resource.ID))
	})
}

// joinedCatalogue is an index and its model, in which most places have two or three records.
type joinedCatalogue struct {
	t     *testing.T
	store store.Store
	ix    *index.Index
	world *modeltest.World
	model modeltest.Model
}

func openJoined(t *testing.T, options index.Options, places ...[]resource.Resource) *joinedCatalogue {
	c := &joinedCatalogue{t: t, store: emptyStore(t), model: modeltest.Model{}}
	c.ix = modeltest.Open(t, c.store, options)
	_, err := c.ix.UpdateSettings(t.Context(), index.Settings{JoinSources: sources})
	must(t, err)
	for _, records := range places {
		c.model.Put(records...)
		for _, r := range records[1:] {
			must(t, verdict.Put(t.Context(), c.store, verdict.Verdict{IDs: [2]string{records[0].ID, r.ID}, Same: true}))
		}
	}
	modeltest.Import(t, c.store, slices.Concat(places...)...)
	c.learnPlaces()
	if joined := c.joinedIDs(); len(joined) <= len(c.model)-len(places) {
		t.Fatalf("only %d of %d records are joined", len(joined), len(c.model))
	}
	return c
}

func drawJoined(t *testing.T, shape modeltest.Shape, count int, options index.Options) *joinedCatalogue {
	world := modeltest.NewWorld(shape, seed.Fresh(t))
	// Without expiry, totals answer more.
	lasting := world.IntN(2) == 0
	var places [][]resource.Resource
	for _, first := range world.Resources(count) {
		records := []resource.Resource{first}
		for _, source := range sources[:world.IntN(3)] {
			other := oneOf(world, first, world.Resource(""))
			other.ID = source + ":" + first.ID
			other.Category = oneOf(world, first.Category, first.Category, other.Category)
			other.Position = first.Position.Move(360*world.Float64(), oneOf(world, 0.0, 30, 30, 1500)*world.Float64())
			records = append(records, other)
		}
		for i := 0; lasting && i < len(records); i++ {
			records[i].ExpiresAt = time.Time{}
		}
		places = append(places, records)
	}
	c := openJoined(t, options, places...)
	c.world = world
	return c
}

// learnPlaces takes into the model which records a refresh has joined. What queries make of them is then the model's to say.
func (c *joinedCatalogue) learnPlaces() {
	must(c.t, c.ix.Sync(c.t.Context()))
	for ids := range slices.Chunk(c.model.IDs(), index.MaxBatch) {
		stored, err := c.ix.GetAll(c.t.Context(), ids...)
		must(c.t, err)
		for _, id := range ids {
			r := c.model[id]
			r.SameAs = stored[id].SameAs
			c.model.Put(r)
		}
	}
}

func (c *joinedCatalogue) joinedIDs() []string {
	return slices.DeleteFunc(c.model.IDs(), func(id string) bool { return c.model[id].SameAs == nil })
}

func (c *joinedCatalogue) put(r resource.Resource) {
	must(c.t, c.ix.Upsert(c.t.Context(), r))
	r.SameAs = c.model[r.ID].SameAs
	c.model.Put(r)
}

func (c *joinedCatalogue) delete(id string) {
	must(c.t, c.ix.Delete(c.t.Context(), id))
	for _, otherID := range c.model[id].SameAs {
		other := c.model[otherID]
		other.SameAs = append([]string(nil), slices.DeleteFunc(slices.Clone(other.SameAs), func(same string) bool { return same == id })...)
		c.model.Put(other)
	}
	delete(c.model, id)
}

// change writes to one joined record.
func (c *joinedCatalogue) change() {
	world := c.world
	r := c.model[oneOf(world, c.joinedIDs()...)]
	fresh := world.Resource(r.ID)
	switch world.IntN(7) {
	case 0:
		c.delete(r.ID)
		return
	case 1:
		c.delete(r.ID)
	case 2:
		must(c.t, c.ix.SetAvailability(c.t.Context(), r.ID, r.Unavailable))
		c.model.SetAvailability(r.ID, r.Unavailable)
		return
	case 3:
		r.Position = oneOf(world, fresh.Position, r.Position.Move(360*world.Float64(), 200))
	case 4:
		r.Category = fresh.Category
	case 5:
		r.Price, r.Tags = fresh.Price, fresh.Tags
	default:
		r = fresh
	}
	c.put(r)
}

func (c *joinedCatalogue) check() {
	s := drawScreen(c.t, c.world, c.model, c.model)
	s.checkCounts(c.ix)
	s.checkClusters(c.ix, c.world.IntN(20))
	s.checkList(c.ix, c.world)
}

func TestJoinedPlacesMatchAScan(t *testing.T) {
	for i, shape := range modeltest.Shapes {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			checkJoinedPlaces(t, shape, int64(i/3)*8000)
		})
	}
}

func checkJoinedPlaces(t *testing.T, shape modeltest.Shape, cacheBytes int64) {
	c := drawJoined(t, shape, 200, index.Options{CacheBytes: cacheBytes})
	for step := range 6 {
		for range 8 {
			c.check()
		}
		checkPromotion(t, c.world, c.model, c.ix)
		for range 15 {
			c.change()
		}
		switch step {
		case 1:
			// Another server comes by the same places from the log.
			c.ix = modeltest.Open(t, c.store, index.Options{CacheBytes: cacheBytes})
		case 3:
			_, err := refresh.Run(t.Context(), c.store, refresh.Options{})
			must(t, err)
			c.learnPlaces()
		}
	}
}

// Totals and summaries answer these, with places across the edges of areas, districts and categories.
func TestCountsOfADenseTownMatchAScan(t *testing.T) {
	world := modeltest.NewWorld(modeltest.Clustered, seed.Fresh(t))
	inTown := func() grid.Point { return square.Move(360*world.Float64(), 2000*math.Sqrt(world.Float64())) }
	var places [][]resource.Resource
	for i := range 1300 {
		first := resource.Resource{ID: fmt.Sprint("z:", i), Category: "hotel", Position: inTown(), Unavailable: i%50 == 0}
		second := resource.Resource{ID: fmt.Sprint("y:", i), Category: "hotel", Position: first.Position.Move(360*world.Float64(), 300*world.Float64())}
		if i%10 == 1 {
			second.Category = "inn"
		}
		if i%200 == 2 {
			first.ExpiresAt = time.Unix(1e9, 0)
		}
		places = append(places, []resource.Resource{first, second})
	}
	c := openJoined(t, index.Options{}, places...)
	c.world = world
	for range 25 {
		s := &screen{t: t, query: index.Query{Position: inTown(), Categories: oneOf(world, nil, []string{"hotel"}, []string{"hotel", "inn"}, []string{"inn"})}}
		box := grid.Box{South: -90, West: -180, North: 90, East: 180}
		if world.IntN(2) == 0 {
			s.query.RadiusM, s.query.MinDistanceM = new(1000+1500*world.Float64()), oneOf(world, 0.0, 600)
		} else {
			box.South, box.West = inTown().Lat(), inTown().Lon()
			s.query.BBox = fmt.Sprintf("%v,%v,180,90", box.West, box.South)
		}
		for _, match := range c.model.Scan(s.query) {
			if at := match.Resource.Position; at.Lat() >= box.South && at.Lon() >= box.West {
				s.matches = append(s.matches, found{Match: match})
			}
		}
		s.checkCounts(c.ix)
		s.checkClusters(c.ix, 8+world.IntN(8))
		c.change()
	}
}

func TestTheSamePlacesHoldThroughoutTheSafeRadius(t *testing.T) {
	c := drawJoined(t, modeltest.Clustered, 60, index.Options{})
	tracker := c.ix.NewTracker()
	defer tracker.Close()
	for range 200 {
		q := c.world.Query(c.model)
		q.K, q.Literal = 1+c.world.IntN(6), true
		view, err := tracker.Look(t.Context(), q)
		must(t, err)
		held := placesOf(t, view.Results)
		for centre, bearing := q.Position, 0.0; bearing < 360; bearing += 45 {
			if view.SafeRadiusM > 0 {
				q.Position = centre.Move(bearing, view.SafeRadiusM)
			}
			want := map[string]bool{}
			for _, match := range c.model.Scan(q) {
				if len(want) < q.K {
					want[placeOf(match.Resource)] = true
				}
			}
			if !maps.Equal(held, want) {
				t.Fatalf("%+v, %v m from %v: held %v, want %v", q, view.SafeRadiusM, centre, held, want)
			}
		}
	}
}

// placesOf fails if a place comes twice.
func placesOf(t *testing.T, results []index.Result) map[string]bool {
	t.Helper()
	places := map[string]bool{}
	for _, result := range results {
		r := result.Resource()
		if places[placeOf(r)] {
			t.Fatalf("the place of %s comes twice in %v", r.ID, marked(results))
		}
		places[placeOf(r)] = true
	}
	return places
}

func TestPersonalAndSimilarListsHaveEachPlaceOnce(t *testing.T) {
	c := drawJoined(t, modeltest.Clustered, 150, index.Options{})
	var visits []event.Event
	for i := range 200 {
		visits = append(visits, event.Event{Time: time.Now().Add(-time.Duration(i) * time.Hour), UserID: fmt.Sprint("u", i%5), ResourceID: oneOf(c.world, c.joinedIDs()...)})
	}
	_, err := c.ix.RecordEvents(t.Context(), visits)
	must(t, err)
	_, err = refresh.Run(t.Context(), c.store, refresh.Options{})
	must(t, err)
	c.learnPlaces()
	for id, r := range c.model {
		stored, err := c.ix.Get(t.Context(), id)
		must(t, err)
		r.Popularity = stored.Popularity
		c.model.Put(r)
	}
	for i := range 40 {
		c.change()
		q := c.world.Query(c.model)
		q.K, q.Literal = 25, true
		want := map[string]bool{}
		for _, match := range c.model.Scan(q) {
			want[placeOf(match.Resource)] = true
		}
		if i%2 == 0 || q.Categories == nil {
			q.Sort, q.User = index.Personal, event.ID{Value: "u1"}
		} else {
			q.SimilarTo = oneOf(c.world, c.joinedIDs()...)
			delete(want, placeOf(c.model[q.SimilarTo]))
		}
		var results []index.Result
		for more := true; more; more = q.PageToken != "" {
			answer, err := c.ix.Nearby(t.Context(), q)
			must(t, err)
			results, q.PageToken = append(results, answer.Results...), answer.NextPageToken
		}
		if got := placesOf(t, results); !maps.Equal(got, want) {
			t.Fatalf("%+v: listed %v, want %v", q, got, want)
		}
	}
}

// peonyInn is one record of the Peony Inn, some metres north of the square.
func peonyInn(id string, metres, price float64) resource.Resource {
	return resource.Resource{ID: id, Name: "Peony Inn " + id[:1], Category: "hotel", Position: square.Move(0, metres), Price: &price}
}

func TestAPlaceIsShownByItsFirstRecordInTheOrder(t *testing.T) {
	c := openJoined(t, index.Options{}, []resource.Resource{peonyInn("z:1", 30, 300), peonyInn("y:1", 20, 200), peonyInn("x:1", 10, 200)})
	cheapest := index.Query{Position: square, RadiusM: new(99.0), OrderBy: "price"}
	expect := func(q index.Query, want string) {
		t.Helper()
		answer, err := c.ix.Nearby(t.Context(), q)
		must(t, err)
		if len(answer.Results) != 1 || fmt.Sprint(idsOf(answer), answer.Results[0].Resource().SameAs) != want {
			t.Fatalf("%+v: got %v, want %s", q, idsOf(answer), want)
		}
	}
	expect(index.Query{Position: square}, "[x:1] [z:1 y:1]")
	expect(cheapest, "[y:1] [z:1 x:1]")
	if why := whyOf(t, c.ix, cheapest, "z:1"); why.HiddenBy != "same_as" || why.Rank != 1 || why.Listed.Resource().ID != "y:1" {
		t.Errorf("got %+v", why)
	}
	suggestions, _, err := c.ix.Suggest(t.Context(), index.Typing{Text: "peony", Position: &square})
	if err != nil || len(suggestions) != 1 || len(suggestions[0].Place.Resource().SameAs) != 2 {
		t.Errorf("suggested %v: %v", suggestions, err)
	}
	must(t, c.ix.SetAvailability(t.Context(), "y:1", false))
	expect(cheapest, "[x:1] [z:1 y:1]")
	if why := whyOf(t, c.ix, cheapest, "y:1"); !slices.Equal(why.Failed, []string{"available"}) || why.Rank != 1 || why.Listed.Resource().ID != "x:1" {
		t.Errorf("the record that is sold out has %+v", why)
	}
	c.delete("x:1")
	expect(cheapest, "[z:1] [y:1]")
}

func TestAPlaceHasTheNightsAndTheReachOfAnyRecord(t *testing.T) {
	delivers := peonyInn("x:1", 0, 1)
	delivers.Area = synthetic.DrawArea(seed.Rand(t), square.Move(90, 9000), 1000)
	c := openJoined(t, index.Options{}, []resource.Resource{peonyInn("z:1", 0, 1), peonyInn("y:1", 0, 1), delivers})
	modeltest.ImportNights(t, c.store, night("z:1", 0, 300, 1), night("y:1", 0, 200, 1), night("x:1", 0, 400, 1), night("x:1", 1, 400, 1))
	must(t, c.ix.Sync(t.Context()))
	cheapest := stay(0, 1)
	cheapest.Position, cheapest.RadiusM, cheapest.OrderBy = square, new(9.0), "price"
	// A sell-out brings all the records into the overlay, which must not part them from their calendars and areas.
	for soldOut, want := range []string{"[y:1] [x:1] [x:1]", "[z:1] [x:1] [x:1]"} {
		must(t, c.ix.SetAvailability(t.Context(), "y:1", soldOut == 0))
		var got []any
		for _, q := range []index.Query{cheapest, stay(0, 2), {Position: square.Move(90, 9000), Covering: true}} {
			got = append(got, allPages(t, c.ix, q, func() {}))
		}
		if fmt.Sprint(got...) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// The work limit is far below the catalogue's size, so only totals can answer.
func TestWideCountsOfJoinedPlacesReadNoRecords(t *testing.T) {
	var places [][]resource.Resource
	for i := range 600 {
		places = append(places, []resource.Resource{peonyInn(fmt.Sprint("z:", i), 50*float64(i), 1), peonyInn(fmt.Sprint("y:", i), 50*float64(i)+20, 1)})
	}
	places = append(places, []resource.Resource{{ID: "c1", Category: "courier", Position: square}})
	c := openJoined(t, index.Options{MaxWork: 200}, places...)
	_, err := c.ix.UpdateSettings(t.Context(), index.Settings{PrivateCategories: []string{"courier"}})
	must(t, err)
	must(t, c.ix.SetAvailability(t.Context(), "z:7", false))
	c.delete("y:8")
	must(t, c.ix.SetAvailability(t.Context(), "z:8", false))
	for _, q := range []index.Query{{Unplaced: true}, {Unplaced: true, BBox: "73,18,135,54", Categories: []string{"hotel"}}, {Position: grid.MustPoint(31, 121), RadiusM: new(5e5)}} {
		q.HidePrivate = true
		counts, err := c.ix.Count(t.Context(), q, index.Facets{})
		must(t, err)
		pins, err := c.ix.Clusters(t.Context(), q, 2)
		must(t, err)
		if counts.Total != 599 || len(pins.Clusters) != 1 || pins.Clusters[0].Count != 599 {
			t.Errorf("%+v: counted %d, with the pins %+v", q, counts.Total, pins.Clusters)
		}
	}
}

func TestARivalPlaceMayOvertakeByItsOtherRecord(t *testing.T) {
	c := openJoined(t, index.Options{}, []resource.Resource{{ID: "near", Position: square.Move(0, 100)}}, []resource.Resource{peonyInn("z:1", 120, 1), peonyInn("y:1", -130, 1)})
	tracker := c.ix.NewTracker()
	defer tracker.Close()
	view, err := tracker.Look(t.Context(), index.Query{Position: square, K: 1})
	// At 15 m to the south, y:1 is as near.
	if err != nil || view.SafeRadiusM <= 0 || view.SafeRadiusM > 15 {
		t.Errorf("a safe radius of %v m: %v", view.SafeRadiusM, err)
	}
}

func TestAPrivateRecordNeitherHidesItsPlaceNorIsNamed(t *testing.T) {
	secret := peonyInn("z:1", 0, 1)
	secret.Category = "safe house"
	c := openJoined(t, index.Options{}, []resource.Resource{secret, peonyInn("y:1", 10, 1), peonyInn("x:1", 20, 1)})
	_, err := c.ix.UpdateSettings(t.Context(), index.Settings{PrivateCategories: []string{"Safe House"}})
	must(t, err)
	q := index.Query{Position: square, HidePrivate: true}
	for _, want := range []string{"[y:1] [x:1] 1", "[x:1] [] 1"} {
		answer, err := c.ix.Nearby(t.Context(), q)
		must(t, err)
		counts, err := c.ix.Count(t.Context(), q, index.Facets{})
		must(t, err)
		if got := fmt.Sprint(idsOf(answer), answer.Results[0].Resource().SameAs, counts.Total); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		secret.ID = "y:1"
		c.put(secret)
	}
}
