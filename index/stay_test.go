package index_test

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"lbs/bench/oracle"
	"lbs/grid"
	"lbs/index"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

var firstNight = modeltest.FirstNight

func TestStaysMatchAScan(t *testing.T) {
	t.Run("clustered", func(t *testing.T) { checkStays(t, modeltest.Clustered, 0) })
	t.Run("co-located, with a small cache", func(t *testing.T) { checkStays(t, modeltest.CoLocated, 100_000) })
}

// checkStays asks for lists, counts and clusters with dates and every other
// condition, between changes to nights, moves, deletes, imports and refreshes.
func checkStays(t *testing.T, worldShape modeltest.Shape, cacheBytes int64) {
	workload := modeltest.Workload{
		Shape: worldShape, Seed: seed.Fresh(t), Resources: 600, Steps: 24, CacheBytes: cacheBytes, Calendars: true,
		Ask: func(world *modeltest.World, model modeltest.Model, ix *index.Index) []string {
			checkIn := firstNight + resource.Date(world.IntN(modeltest.BusyNights-1))
			asked := oracle.Stay{
				CheckIn: checkIn, CheckOut: checkIn + oneOf[resource.Date](world, 1, 1, 2, 3),
				Units: oneOf[int32](world, 1, 1, 2, 3), Guests: oneOf[int32](world, 0, 1, 2, 3),
			}
			onSale, offers := world.Calendars.During(model, asked)
			s := drawScreen(t, world, model, onSale)
			s.query.CheckIn, s.query.CheckOut = checkIn.String(), asked.CheckOut.String()
			s.query.Units, s.query.Guests = asked.Units, asked.Guests
			answer, err := ix.Nearby(t.Context(), s.query)
			must(t, err)
			for _, result := range answer.Results {
				got := oracle.Offer{Room: result.Room, Price: *cmp.Or(result.StayPrice, new(math.NaN()))}
				if id := result.Resource().ID; got.Room != offers[id].Room || cmp.Compare(got.Price, offers[id].Price) != 0 {
					t.Fatalf("%+v: the stay at %s is %v, want %v", s.query, id, got, offers[id])
				}
			}
			s.checkCounts(ix)
			s.checkClusters(ix, world.IntN(20))
			return s.checkList(ix, world)
		},
	}
	workload.Run(t, emptyStore(t))
}

func night(id string, day int, price float64, units int32) resource.Night {
	return resource.Night{ID: id, Date: firstNight + resource.Date(day), Price: &price, Units: &units}
}

func stay(from, to int) index.Query {
	return index.Query{CheckIn: (firstNight + resource.Date(from)).String(), CheckOut: (firstNight + resource.Date(to)).String()}
}

func TestSellingTheLastRoomRemovesOnlyTheStaysThatIncludeIt(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	modeltest.Import(t, s, resource.Resource{ID: "inn"}, resource.Resource{ID: "no calendar"})
	modeltest.ImportNights(t, s, night("inn", 0, 0.1, 1), night("inn", 1, 0.2, 1), night("inn", 2, 300, 1), night("inn", 3, 400, 1))
	ix := modeltest.Open(t, s, index.Options{})
	tracker := ix.NewTracker()
	defer tracker.Close()
	if view, err := tracker.Look(ctx, stay(1, 3)); err != nil || len(view.Results) != 1 {
		t.Fatalf("%+v: %v", view, err)
	}
	must(t, ix.SetCalendar(ctx, resource.Night{ID: "inn", Date: firstNight + 2, Units: new(int32(0))}))
	awaitChange(t, tracker)
	for range 2 {
		for dates, want := range map[[2]int]float64{{0, 2}: 0.3, {3, 4}: 400, {1, 3}: 0, {2, 3}: 0, {0, 4}: 0, {3, 5}: 0} {
			answer, err := ix.Nearby(ctx, stay(dates[0], dates[1]))
			must(t, err)
			got := 0.0
			for _, result := range answer.Results {
				got += *result.StayPrice
			}
			if got != want {
				t.Errorf("the stay %v costs %v, want %v", dates, got, want)
			}
		}
		_, err := refresh.Run(ctx, s, refresh.Options{})
		must(t, errors.Join(err, ix.Sync(ctx)))
	}
	if nights, err := ix.Calendar(ctx, "inn"); err != nil || len(nights) != 4 || !reflect.DeepEqual(nights[2], night("inn", 2, 300, 0)) {
		t.Errorf("%v: %v", nights, err)
	}
}

// A search notes each calendar's prices, and skips the hotels that are too dear by them.
func TestADearHotelComesFirstOnceItIsCheap(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	modeltest.Import(t, s, resource.Resource{ID: "a inn"}, resource.Resource{ID: "b palace"}, resource.Resource{ID: "c hostel", Price: new(20.0)})
	modeltest.ImportNights(t, s, night("a inn", 0, 100, 1), night("a inn", 1, 100, 1), night("b palace", 0, 900, 1), night("c hostel", 0, 500, 1),
		resource.Night{ID: "c hostel", Date: firstNight + 1, Units: new(int32(1))})
	ix := modeltest.Open(t, s, index.Options{})
	expect := func(day int, order, want string) {
		t.Helper()
		q := stay(day, day+1)
		q.K, q.OrderBy, q.RadiusM = 1, order, new(10.0)
		answer, err := ix.Nearby(ctx, q)
		must(t, err)
		if got := answer.Results[0].Resource().ID; got != want {
			t.Errorf("night %d by %s: got %s, want %s", day, order, got, want)
		}
	}
	expect(0, "price", "a inn")
	expect(0, "price desc", "b palace")
	expect(1, "price", "c hostel")
	must(t, ix.SetCalendar(ctx, night("b palace", 0, 50, 1)))
	expect(0, "price", "b palace")
	_, err := refresh.Run(ctx, s, refresh.Options{})
	must(t, errors.Join(err, ix.Sync(ctx)))
	expect(0, "price", "b palace")
}

func TestBadDatesAndNightsAreRefused(t *testing.T) {
	ix, ctx := modeltest.Open(t, modeltest.Memory(t), index.Options{}), t.Context()
	must(t, ix.Upsert(ctx, resource.Resource{ID: "inn", Position: grid.MustPoint(31, 121)}))
	for want, q := range map[string]index.Query{
		"is not after check_in":  stay(2, 2),
		"the limit is 90":        stay(0, index.MaxStayNights+1),
		"check_out: is required": {CheckIn: "2027-02-01"},
		"check_in: is required":  {CheckOut: "2027-02-01"},
		"is not a date":          {CheckIn: "2027-02-30", CheckOut: "2027-03-02"},
		"units: needs":           {Units: 2},
		"guests: needs":          {Guests: 2},
		"is in the past":         stay(-10, 1),
	} {
		if _, err := ix.Nearby(ctx, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, bad := range map[string]resource.Night{
		"nights[1].price":            night("inn", 1, -1, 1),
		"nights[1].units: -1":        night("inn", 1, 1, -1),
		"two years ahead":            night("inn", resource.MaxDaysAhead, 1, 1),
		"unless there is a price":    {ID: "inn", Date: firstNight},
		`no such resource: "nobody"`: night("nobody", 1, 1, 1),
	} {
		if err := ix.SetCalendar(ctx, night("inn", 0, 100, 1), bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must(t, ix.SetCalendar(ctx, night("inn", -10, 100, 1)))
	for _, offsetHours := range []int{-12, 14} {
		tonight := int(resource.DateOf(time.Now().In(time.FixedZone("", offsetHours*3600))) - firstNight)
		if _, err := ix.Nearby(ctx, stay(tonight, tonight+1)); err != nil {
			t.Errorf("tonight at UTC%+d: %v", offsetHours, err)
		}
	}
	if nights, err := ix.Calendar(ctx, "inn"); err != nil || len(nights) > 0 {
		t.Errorf("refused and past nights left %v: %v", nights, err)
	}
}

func TestPersonalResultsKeepToTheDates(t *testing.T) {
	s, ctx := modeltest.Memory(t), t.Context()
	modeltest.Import(t, s, resource.Resource{ID: "full"}, resource.Resource{ID: "free", Price: new(500.0)})
	modeltest.ImportNights(t, s, night("full", 0, 100, 1), night("full", 1, 100, 0),
		night("free", 0, 100, 1), resource.Night{ID: "free", Date: firstNight + 1, Units: new(int32(1))})
	ix := modeltest.Open(t, s, index.Options{})
	_, err := ix.RecordEvents(ctx, []event.Event{{UserID: "ann", ResourceID: "full", Time: time.Now()}, {UserID: "ann", ResourceID: "free", Time: time.Now()}})
	must(t, err)
	q := stay(0, 2)
	q.Sort = index.Personal
	q.User = event.ID{Kind: event.User, Value: "ann"}
	answer, err := ix.Nearby(ctx, q)
	if err != nil || len(answer.Results) != 1 || !reflect.DeepEqual(answer.Results[0].StayPrice, new(600.0)) {
		t.Errorf("%+v: %v", answer.Results, err)
	}
}
