package index_test

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lbs/bench/oracle"
	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// zoneTrial is a catalogue with areas, beside its model.
type zoneTrial struct {
	*testing.T
	store  *faultstore.Store
	ix     *index.Index
	world  *modeltest.World
	model  modeltest.Model
	covers int // how many resources its queries have found
}

// withCover gives a resource an area, a reach, both or neither.
func (z *zoneTrial) withCover(r resource.Resource) resource.Resource {
	size := []float64{30, 1000, 3000, 200_000}[z.world.IntN(4)]
	r.Area, r.ReachM = nil, nil
	centre := r.Position
	if z.world.IntN(5) == 0 {
		centre = z.world.Position()
	}
	if z.world.IntN(3) > 0 && math.Abs(centre.Lat()) < 70 {
		r.Area = synthetic.DrawArea(z.world.Rand, centre, size)
	}
	if z.world.IntN(3) == 0 {
		r.ReachM = &size
	}
	return r
}

// mixture returns new resources, and old ones that are replaced, moved or redrawn.
func (z *zoneTrial) mixture(count int) (mixed []resource.Resource) {
	byID := modeltest.Model{}
	for _, r := range z.world.Resources(count) {
		byID.Put(z.withCover(r))
		old, exists := z.model[z.world.ID()]
		if !exists {
			continue
		}
		moved := old
		moved.Position, moved.Category = r.Position, r.Category
		byID.Put([]resource.Resource{moved, z.withCover(old), z.withCover(z.world.Resource(old.ID))}[z.world.IntN(3)])
	}
	for _, id := range byID.IDs() {
		mixed = append(mixed, byID[id])
	}
	return mixed
}

func (z *zoneTrial) change() {
	ctx := z.Context()
	id := z.model.IDs()[z.world.IntN(len(z.model))]
	switch z.world.IntN(7) {
	case 0, 1:
		resources := z.mixture(15)
		modeltest.Must(z, z.ix.Upsert(ctx, resources...))
		z.model.Put(resources...)
	case 2:
		modeltest.Must(z, z.ix.Delete(ctx, id))
		delete(z.model, id)
		id = z.model.IDs()[z.world.IntN(len(z.model))]
		modeltest.Must(z, z.ix.SetAvailability(ctx, id, z.model[id].Unavailable))
		z.model.SetAvailability(id, z.model[id].Unavailable)
	case 3:
		to := z.world.Position()
		move := func(r *resource.Resource) (*resource.Resource, error) {
			r.Position = to
			return r, nil
		}
		modeltest.Must(z, z.ix.Update(ctx, index.Edit{ID: id, Apply: move}))
		moved, _ := move(new(z.model[id]))
		z.model.Put(*moved)
	case 4:
		resources := z.mixture(50)
		modeltest.Import(z, z.store, resources...)
		if z.world.IntN(2) == 0 {
			z.model.Put(resources...)
		} else {
			_, _, err := refresh.Undo(ctx, z.store, 0, refresh.Options{})
			modeltest.Must(z, err)
		}
	case 5:
		z.killRefreshAndServer()
	default:
		_, err := refresh.Run(ctx, z.store, refresh.Options{Full: z.world.IntN(4) == 0, Grace: -1})
		modeltest.Must(z, err)
	}
	modeltest.Must(z, z.ix.Sync(ctx))
}

func (z *zoneTrial) killRefreshAndServer() {
	var writesLeft atomic.Int32
	writesLeft.Store(z.world.Int32N(20))
	killed := errors.New("killed")
	z.store.SetHook(func(table store.Table, write faultstore.Write) error {
		if table != store.Meta && writesLeft.Add(-1) < 0 {
			return killed
		}
		return write()
	})
	if _, err := refresh.Run(z.Context(), z.store, refresh.Options{Full: true}); !errors.Is(err, killed) {
		modeltest.Must(z, err)
	}
	z.store.SetHook(nil)
	z.ix = modeltest.Open(z, z.store, index.Options{CacheBytes: 200_000})
}

// covering returns the ids of some categories that cover a point, on sale or not.
func (z *zoneTrial) covering(p grid.Point, categories ...string) (ids []string) {
	judge, err := oracle.New(oracle.Query{Position: p, Covering: true, Categories: categories})
	modeltest.Must(z, err)
	for id, r := range z.model {
		r.Unavailable, r.ExpiresAt = false, time.Time{}
		if _, ok := judge.Match(record.Append(nil, &r)); ok {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (z *zoneTrial) ask() {
	ctx := z.Context()
	q := z.world.Query(z.model)
	q.Position, q.Literal = z.world.Position(), true
	q.Covering, q.WithArea = true, true
	covering := z.covering(q.Position)
	matches := slices.DeleteFunc(z.model.Scan(q), func(m modeltest.Match) bool { return !slices.Contains(covering, m.Resource.ID) })
	z.covers += len(matches)

	counts, err := z.ix.Count(ctx, q, index.Facets{})
	modeltest.Must(z, err)
	pins, err := z.ix.Clusters(ctx, q, 3)
	modeltest.Must(z, err)
	pinned := 0
	for _, pin := range pins.Clusters {
		pinned += pin.Count
	}
	if counts.Total != len(matches) || pinned != len(matches) {
		z.Fatalf("%+v counts %d and pins %d, want %d", q, counts.Total, pinned, len(matches))
	}
	for range 3 {
		answer, err := z.ix.Nearby(ctx, q)
		modeltest.Must(z, err)
		modeltest.Must(z, modeltest.Compare(q, answer, matches))
		matches, q.PageToken = matches[len(answer.Results):], answer.NextPageToken
		if q.PageToken == "" {
			break
		}
	}

	var hotels []string
	snapshot, _ := z.ix.Snapshot(ctx)
	modeltest.Must(z, snapshot.EachAreaAt(ctx, "hotel", q.Position, nil, func(id []byte) { hotels = append(hotels, string(id)) }))
	slices.Sort(hotels)
	if want := z.covering(q.Position, "hotel"); !slices.Equal(hotels, want) {
		z.Fatalf("the hotels that cover %v are %v, want %v", q.Position, hotels, want)
	}
}

func TestCoveringMatchesAScan(t *testing.T) {
	for _, lie := range []modeltest.Shape{modeltest.Clustered, modeltest.CoLocated, modeltest.Polar} {
		t.Run(string(lie), func(t *testing.T) { checkCovering(t, lie) })
	}
}

func checkCovering(t *testing.T, lie modeltest.Shape) {
	z := &zoneTrial{T: t, store: faultstore.Wrap(emptyStore(t)), world: modeltest.NewWorld(lie, seed.Fresh(t)), model: modeltest.Model{}}
	first := z.mixture(150)
	z.model.Put(first...)
	modeltest.Import(t, z.store, first...)
	z.ix = modeltest.Open(t, z.store, index.Options{})
	for range 14 {
		z.change()
		for range 3 {
			z.ask()
		}
	}
	contents, err := modeltest.Contents(t.Context(), z.ix)
	if err != nil || !reflect.DeepEqual(contents, z.model) {
		t.Errorf("an export has other resources than were written: %v", err)
	}
	if report, err := refresh.Check(t.Context(), z.store); err != nil || len(report.Problems) > 0 {
		t.Errorf("the store has problems: %v %v", report.Problems, err)
	}
	if z.covers == 0 {
		t.Error("nothing ever covered a query")
	}
}

// zoneAt returns an area of a tenth of a degree on each side.
func zoneAt(t *testing.T, south, west float64) shape.Area {
	t.Helper()
	area, err := shape.ParseArea(fmt.Sprintf("POLYGON((%[1]v %[2]v,%[3]v %[2]v,%[3]v %[4]v,%[1]v %[4]v,%[1]v %[2]v))", west, south, west+0.1, south+0.1), datum.WGS84)
	modeltest.Must(t, err)
	return area
}

func TestAFarResourceThatCoversIsInEveryKindOfList(t *testing.T) {
	s := modeltest.Memory(t)
	here := grid.MustPoint(10.05, 10.05)
	modeltest.Import(t, s,
		resource.Resource{ID: "near", Name: "Pizza", Position: here},
		resource.Resource{ID: "far", Name: "Pizza", Position: grid.MustPoint(40, 40), Area: zoneAt(t, 10, 10)})
	ix := modeltest.Open(t, s, index.Options{})
	for _, q := range []index.Query{{}, {Sort: index.Best}, {Sort: index.Personal}, {SimilarTo: "near"}, {Text: "pizza"}, {GroupBy: "name"}, {OrderBy: "price"}} {
		q.Position, q.Covering = here, true
		answer, err := ix.Nearby(t.Context(), q)
		if err != nil || len(answer.Results) != 1 || answer.Results[0].Resource().ID != "far" || answer.Results[0].Resource().Area != nil {
			t.Errorf("%+v finds %v: %v", q, answer.Results, err)
		}
	}
}

func TestATrackerOfWhatCoversHasNoSafeRadiusAndHearsOfAFarArea(t *testing.T) {
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{})
	tracker := ix.NewTracker()
	defer tracker.Close()
	q := index.Query{Position: grid.MustPoint(10.05, 10.05), Covering: true}
	view, err := tracker.Look(t.Context(), q)
	if err != nil || view.SafeRadiusM != 0 {
		t.Fatalf("the safe radius is %v: %v", view.SafeRadiusM, err)
	}
	modeltest.Must(t, ix.Upsert(t.Context(), resource.Resource{ID: "far", Position: grid.MustPoint(40, 40), Area: zoneAt(t, 10, 10)}))
	awaitChange(t, tracker)
	if view, err = tracker.Look(t.Context(), q); err != nil || len(view.Results) != 1 {
		t.Errorf("the tracker finds %v: %v", view.Results, err)
	}
}

func TestImportsMergeAndGuardAreas(t *testing.T) {
	s := modeltest.Memory(t)
	var shops, zones []resource.Resource
	for i := range 10 {
		shops = append(shops, resource.Resource{ID: fmt.Sprint(i), Name: "shop", Position: grid.MustPoint(1, 1)})
		zones = append(zones, resource.Resource{ID: fmt.Sprint(i + 1), Position: grid.MustPoint(2.05, 2.05), Area: zoneAt(t, 2, 2)})
	}
	modeltest.Import(t, s, shops...)
	merge := func(rows []resource.Resource) {
		unplaced := func(add func(refresh.Row) error) (err error) {
			for _, r := range rows {
				err = errors.Join(err, add(refresh.Row{Resource: r, Unplaced: true}))
			}
			return err
		}
		_, err := refresh.Import(t.Context(), s, unplaced, refresh.ImportOptions{Merge: true})
		modeltest.Must(t, err)
	}
	merge(zones)
	merge([]resource.Resource{{ID: "1", Price: new(5.0)}})
	got, err := modeltest.Contents(t.Context(), modeltest.Open(t, s, index.Options{}))
	modeltest.Must(t, err)
	want := resource.Resource{ID: "1", Name: "shop", Position: shops[1].Position, Price: new(5.0), Area: zones[0].Area}
	if !reflect.DeepEqual(got["1"], want) || !reflect.DeepEqual(got["10"], zones[9]) {
		t.Errorf("the merges made %+v and %+v", got["1"], got["10"])
	}
	_, err = refresh.Import(t.Context(), s, refresh.Resources(slices.Values(shops)), refresh.ImportOptions{})
	if err == nil || !strings.Contains(err.Error(), "its area") {
		t.Errorf("an import that drops every area gives %v", err)
	}
}

func TestTheGuardTellsRedrawnAreasFromShiftedOnes(t *testing.T) {
	s := modeltest.Memory(t)
	importAll := func(text string) error {
		area, err := shape.ParseArea(text, datum.WGS84)
		modeltest.Must(t, err)
		var zones []resource.Resource
		for i := range 10 {
			zones = append(zones, resource.Resource{ID: fmt.Sprint(i), Position: area.PointInside(), Area: area})
		}
		_, err = refresh.Import(t.Context(), s, refresh.Resources(slices.Values(zones)), refresh.ImportOptions{})
		return err
	}
	modeltest.Must(t, importAll("POLYGON((0 0,0.1 0,0.1 0.1,0 0))"))
	modeltest.Must(t, importAll("POLYGON((0 0,0.2 0,0.2 0.1,0 0))"))
	if err := importAll("POLYGON((0.005 0,0.205 0,0.205 0.1,0.005 0))"); err == nil || !strings.Contains(err.Error(), "moved over") {
		t.Errorf("an import that shifts every area gives %v", err)
	}
}

func TestAReachFollowsAMoverAndAnAreaStays(t *testing.T) {
	s := modeltest.Memory(t)
	depot, away := grid.MustPoint(10.05, 10.05), grid.MustPoint(12, 12)
	modeltest.Import(t, s,
		resource.Resource{ID: "reach", Position: depot, ReachM: new(3000.0)},
		resource.Resource{ID: "area", Position: depot, Area: zoneAt(t, 10, 10)})
	ix := modeltest.Open(t, s, index.Options{})
	_, err := ix.Move(t.Context(), resource.Position{ID: "reach", Point: away}, resource.Position{ID: "area", Point: away})
	modeltest.Must(t, err)
	for want, at := range map[string]grid.Point{"area": depot, "reach": away.Move(90, 2000)} {
		for _, sort := range []index.Sort{index.Nearest, index.Personal} {
			answer, err := ix.Nearby(t.Context(), index.Query{Position: at, Covering: true, Sort: sort, Why: want})
			if err != nil || len(answer.Results) != 1 || answer.Results[0].Resource().ID != want || len(answer.Why.Failed) > 0 {
				t.Errorf("sort %v at %v finds %v, and explains %+v: %v", sort, at, answer.Results, answer.Why, err)
			}
		}
	}
}
