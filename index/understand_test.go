package index_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// Places and queries are drawn from few parts, so that most queries have several readings.
var (
	placeNames = strings.Split("星巴克,星巴克(豫园店),Starbucks,全家,FamilyMart,全家福饭店,老王面馆,老王面馆人民路店,Old Wang,豫园,豫园(北门),"+
		"豫园停车场,Paris,Paris Cafe,Parisian,Bath,人民医院,人民银行,工商银行ATM,Park Hyatt,The Bund,Hangzhou,西湖,西湖咖啡", ",")
	placeCategories = strings.Split("hotel,hotel,景点,rare,,cafe,美食 面馆,bank,购物,PPL,parking", ",")
	queryParts      = strings.Split("coffee,咖啡,取钱,银行,hotels,吃饭,noodles,停车,starbuks,工行,chaoshi,kafei,France,杭州,门票,qzvx,bath,24小时", ",")
	queryShapes     = []string{
		"%s", "%s", "%s", "%s near me", "附近的%s", "去%s怎么走", "%s open now", "%s near %s", "%[2]s附近的%[1]s", "%s %s", "%s%s", "cheap %s",
	}
)

func choose[T any](world *modeltest.World, choices ...T) T { return choices[world.IntN(len(choices))] }

func somePlace(world *modeltest.World, id string) resource.Resource {
	r := world.Resource(id)
	r.Name = choose(world, placeNames...)
	r.Category = choose(world, placeCategories...)
	r.Attributes = maps.Clone(r.Attributes)
	if r.Attributes == nil {
		r.Attributes = map[string]string{}
	}
	for _, attribute := range [][2]string{
		{"name_en", choose(world, placeNames...)}, {"country", choose(world, "FR", "us")},
		{"population", choose(world, "900", "90000", "3000000")}, {"importance", choose(world, "0.1", "0.7", "1")},
	} {
		if world.IntN(8) == 0 {
			r.Attributes[attribute[0]] = attribute[1]
		}
	}
	return r
}

func someWish(world *modeltest.World, model modeltest.Model) index.Query {
	q := world.Query(model)
	if world.IntN(2) == 0 {
		q = index.Query{Position: q.Position, K: q.K}
	}
	if !q.OpenNow {
		q.Time = time.Date(2099, 6, 1, world.IntN(24), 0, 0, 0, time.UTC)
	}
	shape := choose(world, queryShapes...)
	parts := []any{choose(world, choose(world, queryParts, placeNames)...), choose(world, choose(world, queryParts, placeNames, placeNames)...)}
	q.Text = fmt.Sprintf(shape, parts[:strings.Count(shape, "%")]...)
	q.Literal = false
	return q
}

var privateAttributes = []string{"brand", "importance", "name_en"}

func withoutPrivate(model modeltest.Model) modeltest.Model {
	seen := modeltest.Model{}
	for _, r := range model {
		r.Attributes = maps.Clone(r.Attributes)
		maps.DeleteFunc(r.Attributes, func(name, _ string) bool { return slices.Contains(privateAttributes, name) })
		if len(r.Attributes) == 0 {
			r.Attributes = nil
		}
		seen.Put(r)
	}
	return seen
}

func TestUnderstoodQueriesMatchAScan(t *testing.T) {
	for i, shape := range modeltest.Shapes {
		t.Run(string(shape), func(t *testing.T) {
			t.Parallel()
			s := emptyStore(t)
			world := modeltest.NewWorld(shape, seed.Fresh(t))
			model := modeltest.Model{}
			places := func(count int) []resource.Resource {
				var made []resource.Resource
				for _, number := range world.Perm(200)[:count] {
					r := somePlace(world, fmt.Sprint(1+number))
					if len(r.Attributes) == 0 {
						r.Attributes = nil
					}
					made = append(made, r)
				}
				model.Put(made...)
				return made
			}
			modeltest.Import(t, s, places(150)...)
			ix := modeltest.Open(t, s, index.Options{CacheBytes: int64(i%2) * 8000})
			_, err := ix.UpdateSettings(t.Context(), index.Settings{PrivateAttributes: privateAttributes})
			must(t, err)
			for range 2 {
				must(t, ix.Upsert(t.Context(), append(places(40), reviewed(world, model)...)...))
				checkWishes(t, ix, world, model)
				_, err := refresh.Run(t.Context(), s, refresh.Options{Grace: -1})
				must(t, err)
				must(t, ix.Sync(t.Context()))
				checkWishes(t, ix, world, model)
			}
		})
	}
}

// reviewed changes only the reviews of some resources, by which they gain or lose their fame.
func reviewed(world *modeltest.World, model modeltest.Model) (changed []resource.Resource) {
	for _, id := range model.IDs() {
		if r := model[id]; r.Rating != nil && world.IntN(3) == 0 {
			r.RatingCount = choose[int32](world, 1, 9000)
			changed = append(changed, r)
		}
	}
	model.Put(changed...)
	return changed
}

// checkWishes compares the pages, the count, the pins and the tracked list of some queries with a scan.
func checkWishes(t *testing.T, ix *index.Index, world *modeltest.World, whole modeltest.Model) {
	t.Helper()
	tracker := ix.NewTracker()
	defer tracker.Close()
	for range 12 * *seeds {
		q, model := someWish(world, whole), whole
		if world.IntN(3) == 0 {
			q.HidePrivate = true
			model = withoutPrivate(whole)
		}
		ids, err := model.Check(t.Context(), ix, q, 2)
		must(t, err)
		reading := model.Read(q)
		matches := model.ScanAs(q, reading)
		counts, err := ix.Count(t.Context(), q, index.Facets{})
		must(t, err)
		pins, err := ix.Clusters(t.Context(), q, 0)
		must(t, err)
		pinned := 0
		for _, cluster := range pins.Clusters {
			pinned += cluster.Count
		}
		if u := counts.Understood; counts.Total != len(matches) || pinned != len(matches) || !slices.Equal(u.Kinds, reading.Kinds()) ||
			u.Brand != reading.Brand || !slices.Equal(u.Ignored, reading.Ignored) || (u.Near == nil) != (reading.Anchor == nil) {
			t.Fatalf("%+v: counted %d and pinned %d as %+v, want %d as %+v", q, counts.Total, pinned, u, len(matches), reading)
		}
		q.K = 1
		view, err := tracker.Look(t.Context(), q)
		must(t, err)
		if got := idsOf(index.Answer{Results: view.Results}); !slices.Equal(got, ids[:min(1, len(ids))]) || !reflect.DeepEqual(view.Understood, counts.Understood) {
			t.Fatalf("%+v: tracked %v as %+v, and listed %v", q, got, view.Understood, ids)
		}
	}
}

var shanghai = grid.MustPoint(31.23, 121.47)

func openWith(t *testing.T, resources ...resource.Resource) *index.Index {
	t.Helper()
	s := emptyStore(t)
	modeltest.Import(t, s, resources...)
	return modeltest.Open(t, s, index.Options{})
}

func TestLaterPagesKeepTheFirstPagesReading(t *testing.T) {
	garden := shanghai.Move(90, 5000)
	ix := openWith(t,
		resource.Resource{ID: "garden", Name: "豫园", Position: garden, Attributes: map[string]string{"cost": "7"}},
		resource.Resource{ID: "a", Category: "bank", Position: garden.Move(0, 100)},
		resource.Resource{ID: "b", Category: "bank", Position: garden.Move(0, 200)},
		resource.Resource{ID: "c", Category: "bank", Position: shanghai})
	_, err := ix.UpdateSettings(t.Context(), index.Settings{PrivateAttributes: []string{"cost"}})
	must(t, err)
	q := index.Query{Position: shanghai, Text: "豫园附近的银行", K: 1, HidePrivate: true}
	first, err := ix.Nearby(t.Context(), q)
	must(t, err)
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "namesake", Name: "豫园", Position: shanghai}))
	if now := searchFor(t, ix, q); !slices.Equal(now, []string{"c"}) {
		t.Fatalf("a new first page has %v", now)
	}
	q.PageToken = first.NextPageToken
	second, err := ix.Nearby(t.Context(), q)
	must(t, err)
	for i, answer := range []index.Answer{first, second} {
		near := answer.Understood.Near.Resource()
		if got := idsOf(answer); got[0] != []string{"a", "b"}[i] || near.ID != "garden" || near.Attributes != nil || answer.Position != garden {
			t.Errorf("page %d has %v, near %+v", i+1, got, near)
		}
	}
}

func TestATrackerHearsOfAFamousPlaceFarAway(t *testing.T) {
	paris := func(id, population string, at grid.Point) resource.Resource {
		return resource.Resource{ID: id, Name: "Paris", Position: at, Attributes: map[string]string{"population": population}}
	}
	ix := openWith(t, paris("small", "30000", shanghai.Move(0, 900_000)))
	tracker := ix.NewTracker()
	defer tracker.Close()
	_, err := tracker.Look(t.Context(), index.Query{Position: shanghai, Text: "paris", K: 1})
	must(t, err)
	must(t, ix.Upsert(t.Context(), paris("large", "2000000", grid.MustPoint(-48, 2))))
	awaitChange(t, tracker)
}

func TestFaultySynonymsLeaveTheOldOnes(t *testing.T) {
	ix := openWith(t, resource.Resource{ID: "a", Name: "Lantern", Category: "cafe"})
	must(t, ix.SetSynonyms(t.Context(), "kopi, coffee\n"))
	err := ix.SetSynonyms(t.Context(), "cha, tea\nlonely\n")
	if refusal, ok := errors.AsType[*resource.FieldError](err); !ok || refusal.Field != "synonyms" || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("want a refusal of line 2, got %v", err)
	}
	if got := searchFor(t, ix, index.Query{Text: "kopi near me"}); len(got) != 1 {
		t.Errorf("by the old synonyms, found %v", got)
	}
	must(t, ix.SetSynonyms(t.Context(), ""))
	if got := searchFor(t, ix, index.Query{Text: "kopi"}); len(got) != 0 {
		t.Errorf("with none, found %v", got)
	}
}

// A scan would answer all of these too, so only the work shows that each trait has its term, and that readings are few.
func TestUnderstoodQueriesExamineFewResources(t *testing.T) {
	var resources []resource.Resource
	for i := range 3000 {
		name := []string{"Riverside Hotel", "中国银行", "Garden Cafe"}[i%3]
		resources = append(resources, resource.Resource{ID: fmt.Sprint(i), Name: name, Position: shanghai.Move(float64(i), float64(3*i))})
	}
	resources[2000].Name = "星巴克"
	resources[2001].Name = "豫园"
	ix := openWith(t, resources...)
	for typed, want := range map[string]int{
		"取钱": 10, "coffee near me": 10, "boc": 10, "starbucks": 1, "豫园附近的酒店": 10, "riverside hotel": 10, "24小时酒店": 10,
		"nowhere at all": 0, strings.Repeat("附近的银行", 9): 10, strings.Repeat("hotel near cafe in ", 12): 0,
	} {
		q := index.Query{Position: shanghai, Text: typed}
		searchFor(t, ix, q) // A cold search reads ahead.
		answer, err := ix.Nearby(t.Context(), q)
		must(t, err)
		if len(answer.Results) != want || answer.Stats.Examined > 150 {
			t.Errorf("%q: %d results, want %d; %+v, %+v", typed, len(answer.Results), want, answer.Understood, answer.Stats)
		}
	}
}
