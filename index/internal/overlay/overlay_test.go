package overlay

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	testseed "lbs/internal/testkit/seed"
	"lbs/internal/text/words"
)

var (
	crowded    = grid.MustPoint(31.23, 121.47)
	categories = []string{"cafe", "hotel"}
	names      = []string{"lotus", "bamboo", "willow"}
)

// randomItem is deleted, sold out or on sale. Half of those that exist share one position.
func randomItem(random *rand.Rand, id string) *Item {
	item := &Item{Penalty: 1000 * random.Float32()}
	item.ID = id
	if random.IntN(5) == 0 {
		return item
	}
	r := resource.Resource{ID: id, Name: names[random.IntN(len(names))], Category: categories[random.IntN(len(categories))], Position: crowded}
	if random.IntN(2) == 0 {
		r.Position = crowded.Move(360*random.Float64(), 20_000*random.Float64())
	}
	item.Record = record.Append(nil, &r).With(random.IntN(5) > 0, 0)
	item.Hold(item.Record)
	return item
}

// moment is an overlay, and plain maps of what it should hold.
type moment struct {
	overlay Overlay
	items   map[string]*Item
	nights  map[string][]calendar.Night
}

func TestEveryOverlayKeepsItsOwnMoment(t *testing.T) {
	const ids, entries, changesPerEntry = 200, 30, 20
	random := testseed.Rand(t)
	stored := map[string]*Item{}
	for i := range ids {
		stored[fmt.Sprint(i)] = randomItem(random, fmt.Sprint(i))
	}
	soon := calendar.Horizon() + 10
	moments := []moment{{New(0), map[string]*Item{}, map[string][]calendar.Night{}}}
	for entry := range entries {
		last := moments[entry]
		changed := map[string]*Item{}
		for range changesPerEntry {
			id := fmt.Sprint(random.IntN(ids))
			changed[id] = randomItem(random, id)
		}
		id := fmt.Sprint(random.IntN(5))
		night := calendar.Night{Date: soon + resource.Date(entry), Units: int32(entry)}
		edit := NightsEdit{Cleared: random.IntN(4) == 0, Changes: calendar.Changes{}.With(night)}
		logged := Span{Last: uint64(entry + 1), Changes: len(changed), CalendarChanges: 1, Nights: map[string]NightsEdit{id: edit}}
		next := moment{last.overlay.With(logged, stored, changed), maps.Clone(last.items), maps.Clone(last.nights)}
		maps.Copy(next.items, changed)
		if edit.Cleared {
			next.nights[id] = nil
		}
		next.nights[id] = append(next.nights[id], night)
		moments = append(moments, next)
	}
	// Each is checked after all the later ones were made.
	for _, m := range moments {
		for id := range stored {
			if Find(&m.overlay, id) != m.items[id] || !slices.Equal(Nights(&m.overlay, id), m.nights[id]) {
				t.Fatalf("entry %d has the wrong item or nights of %s", m.overlay.Entry, id)
			}
		}
		m.expect(t, "the tree", itemsBelow(t, m.overlay.Root()), func(*Item) bool { return true })
		m.checkReplaced(t, stored, crowded.Cell().Prefix(20+random.IntN(10)))
		m.checkTyped(t, names[random.IntN(len(names))])
	}
}

// expect compares some items with those on sale that pass a test.
func (m *moment) expect(t *testing.T, what string, items []*Item, wanted func(*Item) bool) {
	t.Helper()
	want := 0
	for _, item := range m.items {
		if item.Available && wanted(item) {
			want++
			if !slices.Contains(items, item) {
				t.Fatalf("entry %d: %s lacks %s", m.overlay.Entry, what, item.ID)
			}
		}
	}
	if len(items) != want {
		t.Fatalf("entry %d: %s has %d items, want %d", m.overlay.Entry, what, len(items), want)
	}
}

// itemsBelow also checks that each node's bounds hold for all of them.
func itemsBelow(t *testing.T, n *Node) []*Item {
	if n == nil {
		return nil
	}
	items := slices.Concat(n.Items, itemsBelow(t, n.Halves[0]), itemsBelow(t, n.Halves[1]))
	for _, item := range items {
		if !n.Prefix.Contains(item.Spot.Cell()) || item.Penalty < n.Best || n.Tilings&Mask(item.Tiling) == 0 {
			t.Fatalf("the bounds of %v leave out %s", n.Prefix, item.ID)
		}
	}
	return items
}

func (m *moment) checkReplaced(t *testing.T, stored map[string]*Item, prefix grid.Prefix) {
	for _, tiling := range []string{generation.All, categories[0]} {
		want := 0
		for id := range m.items {
			if old := stored[id]; old.Available && prefix.Contains(old.Spot.Cell()) && (tiling == generation.All || tiling == old.Tiling) {
				want++
			}
		}
		if tally, _ := m.overlay.Replaced(tiling, prefix); int(tally.Count) != want {
			t.Fatalf("entry %d replaces %d of %q in %v, want %d", m.overlay.Entry, tally.Count, tiling, prefix, want)
		}
	}
}

func (m *moment) checkTyped(t *testing.T, name string) {
	query, err := words.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	var found []*Item
	everywhere := Reach{HasPrefix: func(grid.Prefix) bool { return true }, HasSpot: func(grid.Spot) bool { return true }}
	new(Typed).Each(&m.overlay, query, words.Attributes{}, everywhere, func(item *Item) {
		found = append(found, item)
	})
	m.expect(t, "the search for "+name, found, func(item *Item) bool { return item.Record.Resource().Name == name })
}

func TestACommonWordLooksOnlyAtWhatIsInReach(t *testing.T) {
	items, before := map[string]*Item{}, map[string]*Item{}
	for i := range 2000 {
		r := resource.Resource{ID: fmt.Sprint(i), Name: "lotus", Position: crowded.Move(90, 1000*float64(i))}
		item := &Item{Record: record.Append(nil, &r)}
		item.ID = r.ID
		item.Hold(item.Record)
		items[r.ID], before[r.ID] = item, new(Item)
	}
	o := New(0).With(Span{Last: 1, Changes: len(items)}, before, items)
	query, err := words.Parse("lo")
	if err != nil {
		t.Fatal(err)
	}
	looked, found := 0, 0
	reach := Reach{
		From:      crowded.Cell(),
		HasPrefix: func(prefix grid.Prefix) bool { return prefix.Contains(crowded.Cell()) },
		HasSpot: func(spot grid.Spot) bool {
			looked++
			return spot.Cell() == crowded.Cell()
		},
	}
	new(Typed).Each(&o, query, words.Attributes{}, reach, func(*Item) { found++ })
	if found != 1 || looked > leafItems {
		t.Errorf("found %d of 1 by looking at %d", found, looked)
	}
}

func zoneItem(id string) *Item {
	r := resource.Resource{ID: id, Position: crowded, ReachM: new(5000.0)}
	whole := record.Append(nil, &r)
	item := new(Item)
	item.ID = id
	item.Hold(whole)
	item.Keep(whole)
	return item
}

func TestAnAreaCostsNoMoreAmongManyOthers(t *testing.T) {
	const zones, rounds = 3000, 3
	o := New(0)
	// write stores some of the zones, and returns the bytes that it allocated.
	write := func(from, to int) uint64 {
		items, before := map[string]*Item{}, map[string]*Item{}
		for i := from; i < to; i++ {
			id := fmt.Sprint(i)
			items[id], before[id] = zoneItem(id), new(Item)
		}
		var start, end runtime.MemStats
		runtime.ReadMemStats(&start)
		o = o.With(Span{Last: o.Entry + 1, Changes: len(items)}, before, items)
		runtime.ReadMemStats(&end)
		return end.TotalAlloc - start.TotalAlloc
	}
	const few = zones / 100
	alone := write(0, few) / few
	var moments []Overlay
	for round := range rounds {
		if each := write(0, zones) / zones; each > 3*alone {
			t.Errorf("round %d: a zone takes %d bytes among many, and %d among few", round, each, alone)
		}
		write(0, few)
		moments = append(moments, o)
	}
	for _, moment := range moments {
		found := 0
		moment.EachAreaNear(crowded, func(item *Item, _ bool) {
			found++
			if item != Find(&moment, item.ID) {
				t.Fatalf("entry %d has another state of %s", moment.Entry, item.ID)
			}
		})
		if found != zones {
			t.Errorf("entry %d has %d zones, want %d", moment.Entry, found, zones)
		}
	}
}
