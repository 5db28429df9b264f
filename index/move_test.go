package index_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/movelog"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// Positions go through two servers, between imports, live writes, refreshes and restarts.
func TestMoversMatchAScan(t *testing.T) {
	first := seed.Fresh(t)
	for i, worldShape := range modeltest.Shapes {
		t.Run(string(worldShape), func(t *testing.T) {
			t.Parallel()
			checkMovers(t, worldShape, first+uint64(i))
		})
	}
}

func checkMovers(t *testing.T, worldShape modeltest.Shape, first uint64) {
	workload := modeltest.Workload{Shape: worldShape, Seed: first, Resources: 600, Steps: 12, Movers: true}
	workload.Ask = func(world *modeltest.World, model modeltest.Model, ix *index.Index) []string {
		if world.IntN(2) == 0 {
			ids, err := model.Check(t.Context(), ix, world.Query(model), 2)
			must(t, err)
			return ids
		}
		s := drawScreen(t, world, model, model)
		s.checkCounts(ix)
		s.checkClusters(ix, world.IntN(20))
		return s.checkList(ix, world)
	}
	workload.Run(t, emptyStore(t))
}

var (
	depot    = grid.MustPoint(31.2, 121.4)
	doorstep = depot.Move(90, 5000)
)

func couriers(count int) []resource.Resource {
	fleet := make([]resource.Resource, count)
	for i := range fleet {
		fleet[i] = resource.Resource{ID: fmt.Sprint("c", i), Name: "Courier", Category: "courier", Position: depot}
	}
	return fleet
}

func mustMove(t *testing.T, ix *index.Index, positions ...index.Position) {
	t.Helper()
	if moved, err := ix.Move(t.Context(), positions...); err != nil || moved.Missing != nil || moved.Refused != nil {
		t.Fatalf("moved %+v: %v", moved, err)
	}
}

// wantAt checks a get and a search, on an index and on one that starts afresh.
func wantAt(t *testing.T, s store.Store, ix *index.Index, id string, want grid.Point) {
	t.Helper()
	must(t, ix.Sync(t.Context()))
	restarted := modeltest.Open(t, s, index.Options{})
	defer restarted.Close()
	for _, asked := range []*index.Index{ix, restarted} {
		got, err := asked.Get(t.Context(), id)
		must(t, err)
		answer, err := asked.Nearby(t.Context(), index.Query{Position: want, RadiusM: new(1.0), Filter: "id = " + id})
		must(t, err)
		if got.Position != want || len(answer.Results) != 1 {
			t.Fatalf("%s is at %v, and a search at %v finds %v", id, got.Position, want, idsOf(answer))
		}
	}
}

func TestOnlyANewCataloguePositionMovesAMover(t *testing.T) {
	s, ctx := emptyStore(t), t.Context()
	courier := couriers(1)[0]
	modeltest.Import(t, s, courier)
	ix := modeltest.Open(t, s, index.Options{})
	upsert := func() { must(t, ix.Upsert(ctx, courier)) }
	for _, write := range []func(){upsert, func() { modeltest.Import(t, s, courier) }} {
		mustMove(t, ix, index.Position{ID: "c0", Point: doorstep})
		courier.Name += "!"
		write()
		wantAt(t, s, ix, "c0", doorstep)

		// There and back again must not revive the position.
		for _, courier.Position = range []grid.Point{depot.Move(0, 100), depot} {
			write()
			wantAt(t, s, ix, "c0", courier.Position)
		}

		mustMove(t, ix, index.Position{ID: "c0", Point: doorstep})
		must(t, ix.Delete(ctx, "c0"))
		write()
		wantAt(t, s, ix, "c0", depot)
	}
}

func TestAnUndoLeavesAPositionThatCameSinceItsImport(t *testing.T) {
	s := emptyStore(t)
	fleet := couriers(2)
	modeltest.Import(t, s, fleet...)
	ix := modeltest.Open(t, s, index.Options{})
	mustMove(t, ix, index.Position{ID: "c1", Point: doorstep})
	for i := range fleet {
		fleet[i].Position = depot.Move(0, 100)
	}
	modeltest.Import(t, s, fleet...)
	must(t, ix.Sync(t.Context()))
	mustMove(t, ix, index.Position{ID: "c0", Point: doorstep})
	_, _, err := refresh.Undo(t.Context(), s, 0, refresh.Options{})
	must(t, err)
	wantAt(t, s, ix, "c0", doorstep)
	wantAt(t, s, ix, "c1", depot)
}

func TestASoldOutMoverIsListedAtItsNewestPosition(t *testing.T) {
	s := emptyStore(t)
	fleet := couriers(40)
	for i := range fleet {
		fleet[i].Position = depot.Move(180, 1000*float64(i))
		fleet[i].Unavailable = true
	}
	modeltest.Import(t, s, fleet...)
	ix := modeltest.Open(t, s, index.Options{})
	mustMove(t, ix, index.Position{ID: "c0", Point: grid.MustPoint(-10, -10)})
	for box, want := range map[string]int{"-11,-11,-9,-9": 1, "120,30,122,32": 39, "": 40} {
		if _, total, err := ix.SoldOut(t.Context(), index.Query{Unplaced: true, BBox: box}); err != nil || total != want {
			t.Errorf("%q has %d, want %d: %v", box, total, want, err)
		}
	}
}

func TestAMoverIsNotFoundOnceItsTTLHasPassed(t *testing.T) {
	s := emptyStore(t)
	modeltest.Import(t, s, couriers(2)...)
	ix := modeltest.Open(t, s, index.Options{})
	mustMove(t, ix, index.Position{ID: "c0", Point: doorstep, TTL: time.Nanosecond}, index.Position{ID: "c1", Point: doorstep, TTL: time.Hour})
	for _, asked := range []*index.Index{ix, modeltest.Open(t, s, index.Options{})} {
		for ahead, want := range map[time.Duration][]string{-time.Hour: {"c1"}, 0: {"c1"}, 2 * time.Hour: nil} {
			q := index.Query{Position: depot, Time: time.Now().Add(ahead)}
			answer, err := asked.Nearby(t.Context(), q)
			must(t, err)
			counts, err := asked.Count(t.Context(), q, index.Facets{})
			must(t, err)
			if !slices.Equal(idsOf(answer), want) || counts.Total != len(want) {
				t.Errorf("%v from now: found %v and counted %d, want %v", ahead, idsOf(answer), counts.Total, want)
			}
		}
	}
	if got, err := ix.Get(t.Context(), "c0"); err != nil || got.Position != doorstep || !got.ExpiresAt.IsZero() {
		t.Errorf("got %+v, %v; want it where it was last seen, with no expiry to write back", got, err)
	}
	mustMove(t, ix, index.Position{ID: "c0", Point: depot})
	wantAt(t, s, ix, "c0", depot)
}

func TestABadPositionFailsAlone(t *testing.T) {
	s := emptyStore(t)
	modeltest.Import(t, s, couriers(3)...)
	ix := modeltest.Open(t, s, index.Options{MaxMovers: 2, MaxBacklog: 1})
	must(t, ix.SetAvailability(t.Context(), "c0", true)) // This fills the backlog.
	moved, err := ix.Move(t.Context(),
		index.Position{ID: "c0", Time: time.Now().Add(time.Hour)}, index.Position{ID: "nobody"}, index.Position{ID: "c0", Point: depot.Move(0, 9)},
		index.Position{}, index.Position{ID: "c1", AccuracyM: math.NaN()}, index.Position{ID: "c0", Point: doorstep},
		index.Position{ID: "c1", Point: doorstep}, index.Position{ID: "c2", Point: doorstep},
	)
	must(t, err)
	fields := map[int]string{}
	for i, reason := range moved.Refused {
		if bad, ok := errors.AsType[*resource.FieldError](reason); ok {
			fields[i] = bad.Field
		}
	}
	if want := map[int]string{0: "time", 3: "id", 4: "accuracy_m"}; !reflect.DeepEqual(fields, want) ||
		!errors.Is(moved.Refused[7], index.ErrTooManyMovers) || len(moved.Refused) != 4 || !slices.Equal(moved.Missing, []int{1}) {
		t.Errorf("got %+v", moved)
	}
	wantAt(t, s, ix, "c0", doorstep)
	wantAt(t, s, ix, "c2", depot)
	if status := ix.Status(); status.Changes != 1 || status.Movers != 2 {
		t.Errorf("the status is %+v", status)
	}
}

func TestATrackerHearsOfMovers(t *testing.T) {
	s := emptyStore(t)
	modeltest.Import(t, s, couriers(1)...)
	ix, other := modeltest.Open(t, s, index.Options{}), modeltest.Open(t, s, index.Options{})
	tracker := ix.NewTracker()
	defer tracker.Close()
	await := func(want int) {
		t.Helper()
		for patience := time.After(time.Minute); ; {
			view, err := tracker.Look(t.Context(), index.Query{Position: doorstep, RadiusM: new(100.0)})
			must(t, err)
			if len(view.Results) == want {
				return
			}
			select {
			case <-tracker.Changed():
			case <-patience:
				t.Fatalf("the list still has %d", len(view.Results))
			}
		}
	}
	// The other server's positions arrive only after the tracker has looked.
	mustMove(t, other, index.Position{ID: "c0", Point: doorstep})
	await(1)
	mustMove(t, other, index.Position{ID: "c0", Point: depot})
	await(0)
	mustMove(t, other, index.Position{ID: "c0", Point: doorstep})
	await(1)
	must(t, other.SetAvailability(t.Context(), "c0", false))
	await(0)
	must(t, other.SetAvailability(t.Context(), "c0", true))
	await(1)
	mustMove(t, other, index.Position{ID: "c0", Point: doorstep, TTL: 300 * time.Millisecond})
	await(0)
}

// Whatever moves, joins or is refreshed meanwhile, a query meets each resource once. By the end a snapshot has replaced the first logs.
func TestEveryMoverIsMetOnceWhileTheyMove(t *testing.T) {
	const fleet = 3000
	s, ctx := emptyStore(t), t.Context()
	modeltest.Import(t, s, couriers(fleet)...)
	servers := []*index.Index{modeltest.Open(t, s, index.Options{}), modeltest.Open(t, s, index.Options{})}
	var (
		done    atomic.Bool
		readers sync.WaitGroup
	)
	defer readers.Wait()
	defer done.Store(true)
	for _, filter := range []string{"", "NOT tags:x"} {
		readers.Go(func() {
			for ; !done.Load(); time.Sleep(5 * time.Millisecond) {
				if counts, err := servers[0].Count(ctx, index.Query{Unplaced: true, Filter: filter}, index.Facets{}); err != nil || counts.Total != fleet {
					t.Errorf("counted %d of %d: %v", counts.Total, fleet, err)
					return
				}
			}
		})
	}
	world := modeltest.NewWorld(modeltest.Clustered, seed.Fresh(t))
	last := map[string]grid.Point{}
	for round := 0; !hasSnapshot(t, s); round++ {
		positions := make([]index.Position, index.MaxBatch)
		for i := range positions {
			positions[i] = index.Position{ID: fmt.Sprint("c", world.IntN(min(fleet, 50*(round+1)))), Point: world.Position()}
			last[positions[i].ID] = positions[i].Point
		}
		mustMove(t, servers[round%2], positions...)
		must(t, servers[round%2].SetAvailability(ctx, positions[0].ID, true))
		if round%100 == 30 {
			_, err := refresh.Run(ctx, s, refresh.Options{})
			must(t, err)
		}
	}
	// The second call removes what the first found replaced.
	trimmer := movelog.Trimmer{Store: s}
	must(t, errors.Join(trimmer.Trim(ctx, nil), trimmer.Trim(ctx, nil)))
	copied := modeltest.Memory(t)
	_, err := refresh.Copy(ctx, s, copied, refresh.CopyOptions{})
	must(t, err)
	if report, err := refresh.Check(ctx, copied); err != nil || report.Problems != nil {
		t.Errorf("the copy has %v: %v", report.Problems, err)
	}
	for _, ix := range append(servers, modeltest.Open(t, s, index.Options{}), modeltest.Open(t, copied, index.Options{})) {
		must(t, ix.Sync(ctx))
		contents, err := modeltest.Contents(ctx, ix)
		must(t, err)
		for id, want := range last {
			if got := contents[id].Position; got != want {
				t.Fatalf("%s is at %v, want %v", id, got, want)
			}
		}
	}
}

func hasSnapshot(t *testing.T, s store.Store) bool {
	replaced, err := movelog.Replaced(t.Context(), s)
	must(t, err)
	return slices.ContainsFunc(slices.Collect(maps.Values(replaced)), func(number uint64) bool { return number > 0 })
}

func TestQueriesExamineFewMovers(t *testing.T) {
	s := emptyStore(t)
	fleet := couriers(index.MaxBatch)
	fleet[7].Name = "Zebedee"
	modeltest.Import(t, s, append(fleet, resource.Resource{ID: "inn", Category: "hotel", Position: depot})...)
	ix := modeltest.Open(t, s, index.Options{})
	positions := make([]index.Position, len(fleet))
	for i := range fleet {
		positions[i] = index.Position{ID: fleet[i].ID, Point: doorstep.Move(float64(i), float64(3*i))}
	}
	mustMove(t, ix, positions...)
	for _, q := range []index.Query{
		{Categories: []string{"hotel"}}, {Categories: []string{"courier"}},
		{Categories: []string{"courier"}, Text: "cour"}, {Categories: []string{"courier"}, Text: "zebedee", Literal: true},
	} {
		q.Position = depot
		answer, err := ix.Nearby(t.Context(), q)
		must(t, err)
		if found := len(answer.Results); found == 0 || answer.Stats.Examined > 4*found {
			t.Errorf("%v %q examined %d to find %d", q.Categories, q.Text, answer.Stats.Examined, found)
		}
	}
}

func TestPrivateCategoriesMatchAScanWithoutThem(t *testing.T) {
	s := emptyStore(t)
	_, err := modeltest.Open(t, s, index.Options{}).UpdateSettings(t.Context(), index.Settings{PrivateCategories: []string{"Rare", "inn"}})
	must(t, err)
	workload := modeltest.Workload{Shape: modeltest.Clustered, Seed: seed.Fresh(t), Resources: 600, Steps: 10, Movers: true}
	workload.Ask = func(world *modeltest.World, model modeltest.Model, ix *index.Index) []string {
		public := maps.Clone(model)
		maps.DeleteFunc(public, func(_ string, r resource.Resource) bool {
			return slices.Contains([]string{"rare", "stay;rare", "Stay > Hotel > Inn"}, r.Category)
		})
		plain := index.Query{Position: world.Position(), RadiusM: new(oneOf(world, 2000, 3e7)), HidePrivate: true}
		(&screen{t: t, query: plain, matches: foundOf(public.Scan(plain))}).checkClusters(ix, world.IntN(14))
		s := drawScreen(t, world, public, public)
		s.query.HidePrivate = true
		s.checkCounts(ix)
		s.checkClusters(ix, world.IntN(20))
		return s.checkList(ix, world)
	}
	workload.Run(t, s)
}

func foundOf(matches []modeltest.Match) (all []found) {
	for _, match := range matches {
		all = append(all, found{Match: match})
	}
	return all
}

// A reach, a calendar and an area stay with a mover, which leaves the place that it was joined to.
func TestAMoverKeepsWhatIsStoredByItsHome(t *testing.T) {
	s, ctx := emptyStore(t), t.Context()
	ix := modeltest.Open(t, s, index.Options{})
	_, err := ix.UpdateSettings(ctx, index.Settings{JoinSources: []string{"a", "b"}})
	must(t, err)
	van := resource.Resource{ID: "a:1", Name: "Zebedee Camper", Category: "van", Position: depot, ReachM: new(300.0)}
	twin := resource.Resource{ID: "b:1", Name: van.Name, Category: "van", Position: depot}
	ferry := resource.Resource{ID: "ferry", Position: depot}
	ferry.Area, err = shape.ParseArea("POLYGON((1 1, 2 1, 2 2, 1 2, 1 1))", datum.WGS84)
	must(t, err)
	must(t, ix.Upsert(ctx, van, twin, ferry))
	night := modeltest.FirstNight
	must(t, ix.SetCalendar(ctx, resource.Night{ID: van.ID, Date: night, Units: new(int32(1))}))
	_, err = refresh.Run(ctx, s, refresh.Options{})
	must(t, err)
	must(t, ix.Sync(ctx))
	want := func(q index.Query, ids ...string) {
		t.Helper()
		answer, err := ix.Nearby(ctx, q)
		must(t, err)
		counts, err := ix.Count(ctx, q, index.Facets{})
		must(t, err)
		if !slices.Equal(idsOf(answer), ids) || counts.Total != len(ids) {
			t.Errorf("%+v finds %v and counts %d, want %v", q, idsOf(answer), counts.Total, ids)
		}
	}
	vans := index.Query{Position: depot, Categories: []string{"van"}}
	want(vans, "a:1")
	mustMove(t, ix, index.Position{ID: van.ID, Point: doorstep})
	want(vans, "b:1", "a:1")
	want(index.Query{Position: doorstep, CheckIn: night.String(), CheckOut: (night + 1).String()}, "a:1")
	for range 2 {
		want(index.Query{Position: doorstep.Move(0, 299), Covering: true}, "a:1")
		want(index.Query{Position: doorstep.Move(0, 301), Covering: true})
		want(index.Query{Position: depot, Covering: true})
		want(index.Query{Position: grid.MustPoint(1.5, 1.5), Covering: true}, "ferry")
		mustMove(t, ix, index.Position{ID: ferry.ID, Point: doorstep})
	}
}
