package fence_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lbs/grid"
	"lbs/grid/shape"
	"lbs/index"
	"lbs/index/fence"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/crossing"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

// replay is the meaning of fences, with no index, store or share.
type replay struct {
	fences     []fence.Fence
	areas      []resource.Resource
	categories map[string]string

	last      map[string]time.Time
	entered   map[[3]string]time.Time // by mover, fence and area
	dwelt     map[[3]string]bool
	crossings []string
}

func (r *replay) take(p index.Position) {
	if !p.Time.After(r.last[p.ID]) {
		return
	}
	r.last[p.ID] = p.Time
	for _, f := range r.fences {
		for _, area := range r.areas {
			if f.MoverCategory != r.categories[p.ID] || f.AreaCategory != area.Category {
				continue
			}
			outline := area.Area
			if area.ReachM != nil {
				outline = shape.Circle(area.Position, *area.ReachM)
			}
			visit := [3]string{p.ID, f.ID, area.ID}
			since, inside := r.entered[visit]
			var kind crossing.Kind
			switch where := outline.Locate(p.Point, p.AccuracyM); {
			case !inside && where == shape.Inside:
				kind = crossing.Enter
				r.entered[visit] = p.Time
			case inside && where == shape.Outside:
				kind = crossing.Exit
				delete(r.entered, visit)
				delete(r.dwelt, visit)
			case inside && f.Dwell > 0 && !r.dwelt[visit] && p.Time.Sub(since) >= f.Dwell:
				kind = crossing.Dwell
				r.dwelt[visit] = true
			default:
				continue
			}
			r.crossings = append(r.crossings, describe(&crossing.Crossing{Kind: kind, Fence: f.ID, Mover: p.ID, Area: area.ID, Time: p.Time.UnixNano()}))
		}
	}
}

var kindNames = map[crossing.Kind]string{crossing.Enter: "enters", crossing.Exit: "leaves", crossing.Dwell: "dwells in"}

func describe(c *crossing.Crossing) string {
	return fmt.Sprintf("%d %s: %s %s %s", time.Unix(0, c.Time).Sub(epoch)/time.Second, c.Fence, c.Mover, kindNames[c.Kind], c.Area)
}

// town has zones with holes, shops with a reach, and movers of three categories, astride the antimeridian.
type town struct {
	*rand.Rand
	replay
	movers []resource.Resource
	clock  time.Time
}

const townRadiusM = 1500

var townCentre = grid.MustPoint(-16.8, 179.998)

func newTown(t *testing.T, random *rand.Rand) *town {
	w := &town{Rand: random, clock: epoch, replay: replay{
		fences: []fence.Fence{
			{ID: "zones", AreaCategory: "zone", MoverCategory: "courier", Dwell: 20 * time.Second},
			{ID: "shops", AreaCategory: "shop", MoverCategory: "courier"},
			{ID: "vans", AreaCategory: "zone", MoverCategory: "van"},
		},
		categories: map[string]string{}, last: map[string]time.Time{}, entered: map[[3]string]time.Time{}, dwelt: map[[3]string]bool{},
	}}
	for i := range 12 {
		centre := w.anywhere()
		zone := polygon(t, w.ring(centre, 400, 800), w.ring(centre, 80, 200))
		w.areas = append(w.areas,
			resource.Resource{ID: fmt.Sprint("zone", i), Category: "zone", Position: centre, Area: zone},
			resource.Resource{ID: fmt.Sprint("shop", i), Category: "shop", Position: w.anywhere(), ReachM: new(100 + 400*w.Float64())})
	}
	for i := range 40 {
		mover := resource.Resource{ID: fmt.Sprint("mover", i), Category: []string{"courier", "courier", "van", "bus"}[i%4], Position: w.anywhere()}
		w.movers = append(w.movers, mover)
		w.categories[mover.ID] = mover.Category
	}
	return w
}

func (w *town) anywhere() grid.Point {
	return townCentre.Move(360*w.Float64(), townRadiusM*w.Float64())
}

func (w *town) ring(centre grid.Point, leastM, mostM float64) (ring []grid.Point) {
	for bearing := 0.0; bearing < 360; bearing += 40 {
		ring = append(ring, centre.Move(bearing, leastM+(mostM-leastM)*w.Float64()))
	}
	return ring
}

// batch moves some movers. Some positions are inexact, and some are late.
func (w *town) batch() (positions []index.Position) {
	w.clock = w.clock.Add(time.Second)
	for _, i := range w.Perm(len(w.movers))[:1+w.IntN(15)] {
		m := &w.movers[i]
		m.Position = m.Position.Move(360*w.Float64(), 300*w.Float64())
		if w.IntN(10) == 0 {
			m.Position = w.anywhere()
		}
		p := index.Position{ID: m.ID, Point: m.Position, Time: w.clock, AccuracyM: float64(w.IntN(3) * 32)}
		if w.IntN(10) == 0 {
			p.Time = p.Time.Add(-time.Duration(w.IntN(8)) * time.Second)
			p.Point = w.anywhere()
		}
		positions = append(positions, p)
	}
	return positions
}

// server is what a process runs, on a store whose writes can fail, land late, or stop for good.
type server struct {
	index  *index.Index
	killed atomic.Bool
	// pausedUntil, in Unix nanoseconds, holds its writes back, as a pause of the process would.
	pausedUntil atomic.Int64
	kill        func()
}

type sharing struct {
	store.Store
	shared bool
}

func (s sharing) Shared() bool { return s.shared }

// cluster is servers that come and go, and what they have delivered.
type cluster struct {
	t       *testing.T
	store   store.Store
	shared  bool
	timing  fence.Timing
	servers []*server

	mu        sync.Mutex
	delivered map[string]string // descriptions by id
}

func (c *cluster) start() {
	s := new(server)
	faulty := faultstore.Wrap(c.store)
	own := sharing{faulty, c.shared}
	var err error
	s.index, err = index.Open(c.t.Context(), own, index.Options{CacheBytes: 1 << 20})
	must(c.t, err)
	faulty.SetHook(func(_ store.Table, write faultstore.Write) error {
		time.Sleep(time.Until(time.Unix(0, s.pausedUntil.Load())))
		if s.killed.Load() {
			return faultstore.ErrInjected
		}
		if err := write(); err != nil || rand.IntN(150) > 0 {
			return err
		}
		return faultstore.ErrInjected // Its reply is lost.
	})
	monitor := fence.NewMonitor(own, s.index, c.timing)
	delivery := &fence.Delivery{Store: own, Name: "test", Timing: c.timing, Send: c.receive}
	ctx, cancel := context.WithCancel(c.t.Context())
	var running sync.WaitGroup
	running.Go(func() { monitor.Run(ctx) })
	running.Go(func() { delivery.Run(ctx) })
	s.kill = sync.OnceFunc(func() {
		s.killed.Store(true)
		cancel()
		running.Wait()
		s.index.Close()
	})
	c.t.Cleanup(s.kill)
	c.servers = append(c.servers, s)
}

// receive takes the first half of what it is given.
func (c *cluster) receive(_ context.Context, crossings []fence.Crossing) []fence.Crossing {
	c.mu.Lock()
	defer c.mu.Unlock()
	half := (len(crossings) + 1) / 2
	for _, one := range crossings[:half] {
		c.delivered[one.ID()] = describe(&one.Crossing)
	}
	return crossings[half:]
}

// disturb kills, adds or pauses a server. An embedded store has one at a time.
func (c *cluster) disturb(random *rand.Rand) {
	i := random.IntN(len(c.servers))
	switch choice := random.IntN(3); {
	case !c.shared || choice == 0:
		c.servers[i].kill()
		c.servers = slices.Delete(c.servers, i, i+1)
		if len(c.servers) < 2 {
			c.start()
		}
	case choice == 1 && len(c.servers) < 4:
		c.start()
	default:
		c.servers[i].pausedUntil.Store(time.Now().Add(2 * c.timing.LeaseTerm).UnixNano())
	}
}

// move sends a batch until some server that is not paused acknowledges it.
func (c *cluster) move(random *rand.Rand, positions []index.Position) {
	eventually(c.t, "a server takes the positions", func() bool {
		s := c.servers[random.IntN(len(c.servers))]
		if time.Now().UnixNano() < s.pausedUntil.Load() {
			return false
		}
		_, err := s.index.Move(c.t.Context(), positions...)
		return err == nil
	})
}

func checkAgainstReplay(t *testing.T, s store.Store, shared bool, timing fence.Timing, batches int) {
	random := seed.Rand(t)
	w := newTown(t, random)
	modeltest.Import(t, s, slices.Concat(w.areas, w.movers)...)
	must(t, fence.Upsert(t.Context(), s, w.fences...))
	c := &cluster{t: t, store: s, shared: shared, timing: timing, delivered: map[string]string{}}
	c.start()
	if shared {
		c.start()
	}
	var (
		stored []fence.Crossing
		cursor string
	)
	readOn := func() int {
		reader, err := fence.NewReader(t.Context(), s, cursor)
		must(t, err)
		page, err := reader.Next(t.Context(), 1+random.IntN(200))
		must(t, err)
		stored = append(stored, page...)
		cursor = reader.Cursor()
		return len(page)
	}
	for i := range batches {
		positions := w.batch()
		c.move(random, positions)
		for _, p := range positions {
			w.take(p)
		}
		if i%20 == 19 {
			c.disturb(random)
			readOn()
		}
		time.Sleep(timing.Poll / 2)
	}

	eventually(t, "the servers have found and delivered as many crossings as the replay", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.delivered) >= len(w.crossings)
	})

	// One more owner must find nothing to add.
	for _, old := range c.servers {
		old.kill()
	}
	alone := sharing{s, false}
	must(t, fence.NewMonitor(alone, modeltest.Open(t, alone, index.Options{}), timing).Settle(t.Context()))
	eventually(t, "every crossing is read", func() bool { return readOn() == 0 })

	byID := map[string]string{}
	newest := map[string]int64{}
	var got []string
	for _, one := range stored {
		if one.Time < newest[one.Mover] {
			t.Errorf("%s comes out of order", describe(&one.Crossing))
		}
		newest[one.Mover] = one.Time
		byID[one.ID()] = describe(&one.Crossing)
		got = append(got, describe(&one.Crossing))
	}
	if missing, spare := without(w.crossings, got), without(got, w.crossings); len(missing)+len(spare) > 0 || len(got) != len(byID) {
		t.Fatalf("the replay has %d crossings, and the store %d under %d ids\nlost: %q\nspare: %q", len(w.crossings), len(got), len(byID), missing, spare)
	}
	for _, kind := range kindNames {
		if !slices.ContainsFunc(got, func(text string) bool { return strings.Contains(text, kind) }) {
			t.Errorf("no mover %s an area", kind)
		}
	}
	if !maps.Equal(c.delivered, byID) {
		t.Error("other crossings were delivered than are stored")
	}
	must(t, crossing.Check(t.Context(), s))
}

// without returns what is left of a list when each item of another is taken from it once.
func without(list, other []string) (left []string) {
	counts := map[string]int{}
	for _, item := range other {
		counts[item]++
	}
	for _, item := range list {
		counts[item]--
		if counts[item] < 0 {
			left = append(left, item)
		}
	}
	return left
}

func TestCrossingsMatchAReplayWhileServersDie(t *testing.T) {
	timing := fence.Timing{Poll: 4 * time.Millisecond, LeaseTerm: 40 * time.Millisecond, Upkeep: 30 * time.Millisecond}
	t.Run("embedded", func(t *testing.T) { checkAgainstReplay(t, modeltest.Memory(t), false, timing, 120) })
	t.Run("shared", func(t *testing.T) { checkAgainstReplay(t, modeltest.Memory(t), true, timing, 200) })
}
