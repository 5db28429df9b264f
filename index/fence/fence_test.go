package fence_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/grid"
	"lbs/grid/datum"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/crossing"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var (
	must     = modeltest.Must
	epoch    = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	centre   = grid.MustPoint(31.23, 121.47)
	arrivals = fence.Fence{ID: "f", AreaCategory: "Zone", MoverCategory: "Courier"}
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func polygon(t *testing.T, rings ...[]grid.Point) shape.Area {
	var texts []string
	for _, ring := range rings {
		var corners []string
		for _, p := range append(ring, ring[0]) {
			corners = append(corners, fmt.Sprint(p.Lon(), p.Lat()))
		}
		texts = append(texts, "("+strings.Join(corners, ",")+")")
	}
	area, err := shape.ParseArea("POLYGON("+strings.Join(texts, ",")+")", datum.WGS84)
	must(t, err)
	return area
}

func zone(id string) resource.Resource {
	return resource.Resource{ID: id, Category: "zone", Position: centre, ReachM: new(500.0)}
}

// scene has the zone z, of 500 m around the centre, the courier c, and one server.
type scene struct {
	t       *testing.T
	store   store.Store
	index   *index.Index
	monitor *fence.Monitor
	cursor  string
}

func newScene(t *testing.T, s store.Store, fences ...fence.Fence) *scene {
	modeltest.Import(t, s, zone("z"), resource.Resource{ID: "c", Category: "Staff > Courier", Position: centre})
	must(t, fence.Upsert(t.Context(), s, fences...))
	return openScene(t, s)
}

func openScene(t *testing.T, s store.Store) *scene {
	sc := &scene{t: t, store: s, index: modeltest.Open(t, s, index.Options{})}
	sc.restart(time.Hour)
	return sc
}

func (s *scene) restart(upkeep time.Duration) {
	s.monitor = fence.NewMonitor(s.store, s.index, fence.Timing{Upkeep: upkeep})
}

// move puts the courier some metres east of the centre.
func (s *scene) move(second int, metres, accuracyM float64) {
	s.t.Helper()
	_, err := s.index.Move(s.t.Context(), index.Position{
		ID: "c", Point: centre.Move(90, metres), Time: epoch.Add(time.Duration(second) * time.Second), AccuracyM: accuracyM,
	})
	must(s.t, err)
}

func (s *scene) read() (texts []string) {
	s.t.Helper()
	must(s.t, s.monitor.Settle(s.t.Context()))
	reader, err := fence.NewReader(s.t.Context(), s.store, s.cursor)
	must(s.t, err)
	page, err := reader.Next(s.t.Context(), 100_000)
	must(s.t, err)
	s.cursor = reader.Cursor()
	for _, c := range page {
		texts = append(texts, describe(&c.Crossing))
	}
	return texts
}

func (s *scene) expect(want ...string) {
	s.t.Helper()
	if got := s.read(); !slices.Equal(got, want) {
		s.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestAFixThatJittersAtTheEdgeMakesNoCrossings(t *testing.T) {
	s := newScene(t, modeltest.Memory(t), arrivals)
	jitter := func(from int) {
		for i, metres := range []float64{485, 515, 490, 519, 481} {
			s.move(from+i, metres, 20)
		}
	}
	jitter(0)
	s.expect()
	s.move(10, 475, 20)
	jitter(11)
	s.expect("10 f: c enters z")
	s.move(20, 525, 20)
	jitter(21)
	s.expect("20 f: c leaves z")
	s.move(30, 499, 0)
	s.move(31, 501, 0)
	s.expect("30 f: c enters z", "31 f: c leaves z")
}

func TestAMoverDwellsOnceInEachVisit(t *testing.T) {
	lingering := arrivals
	lingering.Dwell = 10 * time.Second
	s := newScene(t, modeltest.Memory(t), lingering)
	for _, step := range [][2]int{{0, 0}, {9, 0}, {10, 0}, {30, 0}, {31, 900}, {32, 0}, {50, 900}, {51, 0}, {70, 0}} {
		s.move(step[0], float64(step[1]), 0)
	}
	s.expect("0 f: c enters z", "10 f: c dwells in z", "31 f: c leaves z", "32 f: c enters z", "50 f: c leaves z", "51 f: c enters z", "70 f: c dwells in z")
}

func TestALatePositionMakesNoCrossingEvenAfterARestart(t *testing.T) {
	for _, upkeep := range []time.Duration{time.Nanosecond, time.Hour} {
		s := newScene(t, modeltest.Memory(t), arrivals)
		s.restart(upkeep)
		s.expect()
		s.move(1, 0, 0)
		s.move(20, 0, 0)
		s.expect("1 f: c enters z")
		s.restart(upkeep)
		s.move(10, 900, 0)
		s.move(21, 900, 0)
		s.expect("21 f: c leaves z")
	}
}

func TestFencesAndAreasChange(t *testing.T) {
	ctx := t.Context()
	s := newScene(t, modeltest.Memory(t), arrivals)
	s.move(1, 0, 5)
	s.expect("1 f: c enters z")

	// The same fence again remembers who is inside, and a new one judges only new positions.
	second := fence.Fence{ID: "g", AreaCategory: "zone", MoverCategory: "staff"}
	s.move(2, 0, 5)
	must(t, fence.Upsert(ctx, s.store, arrivals, second))
	s.expect()
	s.move(3, 0, 5)
	s.expect("3 g: c enters z")

	missing, err := fence.Delete(ctx, s.store, "f", "g", "h")
	if err != nil || !slices.Equal(missing, []string{"h"}) {
		t.Fatalf("missing %q, %v", missing, err)
	}
	s.move(4, 0, 5)
	must(t, fence.Upsert(ctx, s.store, arrivals))
	s.move(5, 0, 5)
	s.expect("5 f: c enters z")

	// An area that is new, or no longer of the category, shows at the next position, also to the next owner.
	park := zone("z")
	park.Category = "park"
	modeltest.Import(t, s.store, park, zone("y"))
	must(t, s.index.Sync(ctx))
	s.restart(time.Hour)
	s.expect()
	s.move(6, 0, 5)
	s.expect("6 f: c leaves z", "6 f: c enters y")
}

func TestAReachFollowsItsResourcesPositions(t *testing.T) {
	ctx := t.Context()
	s := newScene(t, modeltest.Memory(t), arrivals)
	moveZone := func(metres float64, ttl time.Duration) {
		_, err := s.index.Move(ctx, index.Position{ID: "z", Point: centre.Move(90, metres), TTL: ttl})
		must(t, err)
	}
	moveZone(5000, 0)
	s.move(1, 0, 0)
	s.move(2, 4510, 20)
	s.expect()
	s.move(3, 4530, 20)
	s.move(4, 4490, 20)
	s.expect("3 f: c enters z")
	moveZone(5000, time.Nanosecond)
	s.move(5, 5000, 20)
	s.expect("5 f: c leaves z")

	// Polygons stay where they are, and a point in both is in one area.
	both := zone("z")
	both.Area = polygon(t, []grid.Point{centre.Move(0, 900), centre.Move(120, 900), centre.Move(240, 900)})
	must(t, s.index.Upsert(ctx, both))
	moveZone(600, 0)
	s.move(6, 200, 0)
	s.move(7, -200, 0)
	s.move(8, 1000, 0)
	s.move(9, 1200, 0)
	s.expect("6 f: c enters z", "9 f: c leaves z")
}

func TestAMoverDoesNotCrossItsOwnReach(t *testing.T) {
	s := newScene(t, modeltest.Memory(t), fence.Fence{ID: "f", AreaCategory: "courier", MoverCategory: "courier"})
	must(t, s.index.Upsert(t.Context(), resource.Resource{ID: "c", Category: "courier", Position: centre, ReachM: new(100.0)}))
	s.move(1, 0, 0)
	s.move(2, 900, 0)
	s.expect()
}

func TestAPositionWithMoreCrossingsThanAnEntryHoldsSurvivesAKill(t *testing.T) {
	faulty := faultstore.Wrap(modeltest.Memory(t))
	var zones []resource.Resource
	for i := range crossing.MaxEntryCrossings + 10 {
		small := zone(fmt.Sprint("z", i))
		small.ReachM = new(10.0)
		zones = append(zones, small)
	}
	modeltest.Import(t, faulty, zones...)
	s := newScene(t, faulty, arrivals)
	s.expect()
	s.move(1, 0, 0)
	writes := 0
	faulty.SetHook(func(_ store.Table, write faultstore.Write) error {
		writes++
		if writes > 1 {
			return faultstore.ErrInjected
		}
		return write()
	})
	if err := s.monitor.Settle(t.Context()); !errors.Is(err, faultstore.ErrInjected) || s.monitor.Crossings.Load() != crossing.MaxEntryCrossings {
		t.Fatalf("%d crossings were stored before %v", s.monitor.Crossings.Load(), err)
	}
	faulty.SetHook(nil)
	s.restart(time.Hour)
	got := s.read()
	slices.Sort(got)
	if all, distinct := len(got), len(slices.Compact(got)); all != len(zones)+1 || distinct != all {
		t.Errorf("%d crossings, %d distinct, want %d", all, distinct, len(zones)+1)
	}
}

func TestACursorThatCannotBeServedSaysSo(t *testing.T) {
	ctx := t.Context()
	s := newScene(t, modeltest.Memory(t), arrivals)
	s.expect()
	first := s.cursor
	s.move(1, 0, 0)
	s.expect("1 f: c enters z")
	readAfter := func(cursor string) error {
		reader, err := fence.NewReader(ctx, s.store, cursor)
		if err == nil {
			_, err = reader.Next(ctx, 1)
		}
		return err
	}

	// An entry stays, however old, until the checkpoints have it.
	must(t, fence.SetKeep(ctx, s.store, time.Nanosecond))
	s.restart(time.Nanosecond)
	s.expect()
	must(t, readAfter(first))
	s.expect()
	if err := readAfter(first); !errors.Is(err, fence.ErrExpired) {
		t.Errorf("an expired cursor: %v", err)
	}
	must(t, fence.SetKeep(ctx, s.store, time.Hour))
	s.restart(time.Hour)
	s.move(2, 900, 0)
	s.expect("2 f: c leaves z")
	s.cursor = ""
	s.expect("2 f: c leaves z")
	s.cursor = fence.Now
	s.expect()

	// Only entry 2 is kept, and it has one crossing.
	for _, foreign := range []string{"9-0", "2-1", "1-1", "1-999"} {
		if err := readAfter(foreign); !errors.Is(err, fence.ErrAhead) {
			t.Errorf("the cursor %s, which no answer had: %v", foreign, err)
		}
	}
	for _, bad := range []string{"1", "x", "1-0 ", "-1-0", "01-0"} {
		if _, ok := errors.AsType[*resource.FieldError](readAfter(bad)); !ok {
			t.Errorf("the cursor %q is taken", bad)
		}
	}

	// A delivery that has fallen behind counts the gap, and goes on.
	must(t, crossing.SetDelivered(ctx, s.store, "test", "0-1"))
	running, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	var sent []string
	delivery := &fence.Delivery{Store: s.store, Name: "test", Timing: fence.Timing{Poll: time.Millisecond}}
	delivery.Send = func(_ context.Context, crossings []fence.Crossing) []fence.Crossing {
		sent = append(sent, describe(&crossings[0].Crossing))
		stop()
		return nil
	}
	delivery.Run(running)
	if delivery.Gaps.Load() != 1 || !slices.Equal(sent, []string{"2 f: c leaves z"}) {
		t.Errorf("sent %q after %d gaps", sent, delivery.Gaps.Load())
	}
}

func TestACopyHasTheFencesTheCrossingsAndWhoIsInside(t *testing.T) {
	s := newScene(t, modeltest.Memory(t), arrivals)
	s.move(1, 0, 0)
	s.expect("1 f: c enters z")
	s.move(2, 900, 0)
	to := modeltest.Memory(t)
	_, err := refresh.Copy(t.Context(), s.store, to, refresh.CopyOptions{})
	must(t, err)
	openScene(t, to).expect("1 f: c enters z", "2 f: c leaves z")

	must(t, to.Put(t.Context(), store.Moves, store.Row{Key: "\xffx/log/\x00\x00\x00\x00\x00\x00\x00\x01", Columns: []store.Column{{Name: "v", Value: []byte("?")}}}))
	report, err := refresh.Check(t.Context(), to)
	if err != nil || len(report.Problems) != 1 || !strings.Contains(report.Problems[0], "entry 1 of the crossings") {
		t.Errorf("a check of a damaged entry found %q, %v", report.Problems, err)
	}
}

func TestBadFencesAreRefusedTogether(t *testing.T) {
	s := modeltest.Memory(t)
	var many []fence.Fence
	for i := range fence.MaxFences {
		many = append(many, fence.Fence{ID: fmt.Sprint(i), AreaCategory: "a", MoverCategory: "m"})
	}
	must(t, fence.Upsert(t.Context(), s, many...))
	changed := fence.Fence{ID: "0", AreaCategory: "other", MoverCategory: "m"}
	for want, bad := range map[string]fence.Fence{
		"fences[1].id: is required":             {AreaCategory: "a", MoverCategory: "m"},
		"fences[1].id: \"0\" is given twice":    many[0],
		"fences[1].id: is 300 bytes":            {ID: strings.Repeat("x", 300), AreaCategory: "a", MoverCategory: "m"},
		"fences[1].area_category: is required":  {ID: "1", AreaCategory: " ", MoverCategory: "m"},
		"fences[1].mover_category: is required": {ID: "1", AreaCategory: "a"},
		"fences[1].dwell_s: is negative":        {ID: "1", AreaCategory: "a", MoverCategory: "m", Dwell: -1},
		"fences: would make 101":                arrivals,
	} {
		if err := fence.Upsert(t.Context(), s, changed, bad); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if all, err := fence.List(t.Context(), s); err != nil || len(all) != fence.MaxFences || all[0].AreaCategory != "a" {
		t.Errorf("%d fences are left, %v", len(all), err)
	}
}

func TestAStopAndAStartJudgeNoPositionAgain(t *testing.T) {
	s := newScene(t, modeltest.Memory(t), arrivals)
	s.expect()
	s.move(1, 5000, 0)
	s.move(2, 9000, 0)
	s.expect()
	later := zone("later")
	later.Position = centre.Move(90, 5000)
	must(t, s.index.Upsert(t.Context(), later))
	stopped, stop := context.WithCancel(t.Context())
	stop()
	s.monitor.Run(stopped)
	s.restart(time.Hour)
	s.expect()
}

func TestNoPositionIsJudgedAgainAfterAKill(t *testing.T) {
	s := newScene(t, modeltest.Memory(t), arrivals)
	s.expect()
	s.move(1, 5000, 0)
	s.move(2, 0, 0)
	s.expect("2 f: c enters z")
	s.move(3, 10, 0)
	s.move(4, 20, 0)
	s.expect()
	must(t, s.index.Upsert(t.Context(), zone("later")))
	s.restart(time.Hour)
	s.move(5, 30, 0)
	s.expect("5 f: c enters later")
}

func TestADeletedMoverIsForgotten(t *testing.T) {
	kill := func(s *scene) {
		cursor := s.cursor
		*s = *openScene(s.t, s.store)
		s.cursor = cursor
	}
	remove := func(s *scene) { must(s.t, s.index.Delete(s.t.Context(), "c")) }
	write := func(s *scene, metres float64) {
		must(s.t, s.index.Upsert(s.t.Context(), resource.Resource{ID: "c", Category: "courier", Position: centre.Move(90, metres)}))
	}
	for name, recreate := range map[string]func(*scene){
		"at once": func(s *scene) {
			remove(s)
			write(s, 0)
		},
		"by another process, between two polls": func(s *scene) {
			other := openScene(s.t, s.store)
			remove(other)
			write(other, 0)
			must(s.t, s.index.Sync(s.t.Context()))
		},
		"after an import": func(s *scene) {
			onlyZone := refresh.Resources(slices.Values([]resource.Resource{zone("z")}))
			_, err := refresh.Import(s.t.Context(), s.store, onlyZone, refresh.ImportOptions{Replace: true, Force: true})
			must(s.t, err)
			must(s.t, s.index.Sync(s.t.Context()))
			write(s, 0)
		},
		"after a kill": func(s *scene) {
			remove(s)
			kill(s)
			s.expect()
			write(s, 0)
		},
		"before a kill": func(s *scene) {
			remove(s)
			write(s, 0)
			s.expect()
			kill(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, modeltest.Memory(t), arrivals)
			s.restart(time.Nanosecond)
			s.move(8, 0, 0)
			s.expect("8 f: c enters z")
			s.move(9, 0, 0)
			recreate(s)
			s.move(1, 900, 0)
			s.move(2, 0, 0)
			s.expect("2 f: c enters z")

			// A write that only moves it is no deletion.
			write(s, 2000)
			kill(s)
			s.move(3, 900, 0)
			s.expect("3 f: c leaves z")
		})
	}
}
