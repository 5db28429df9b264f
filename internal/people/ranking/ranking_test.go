package ranking

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/seed"
)

const start = 1_700_000_000

var here = grid.MustPoint(31.23, 121.47)

// emptyWorld has learned nothing from anyone.
type emptyWorld struct{}

func (emptyWorld) CategoryStats() *CategoryStats           { return new(CategoryStats) }
func (emptyWorld) Places(dst []*Place, _ []int32) []*Place { return dst }
func (emptyWorld) Links(int32) Links                       { return Links{} }
func (emptyWorld) Tile(grid.Cell) *TileLists               { return new(TileLists) }

func place(id, category string, metres float64) Place {
	return Place{ID: id, Key: KeyOf(id), Spot: here.Move(90, metres).Spot(), Number: Unnumbered, Category: CategoryOf(category), Price: -1}
}

// daily returns one choice a day of a place.
func daily(p *Place, strengths ...Strength) (choices []Choice) {
	for i, strength := range strengths {
		choices = append(choices, Choice{Place: p, Time: start + int64(i)*day, Strength: strength})
	}
	return choices
}

func gather(choices []Choice, excludeVisited bool, found ...Place) *Pool {
	pool := new(Pool)
	request := Request{Position: here, Time: start + 30*day + 6*hour, Farthest: MinReach, ExcludeVisited: excludeVisited, Breadth: &usualBreadth}
	pool.Gather(emptyWorld{}, NewPerson(emptyWorld{}, choices, nil, nil), request, found)
	return pool
}

func expectOrder(t *testing.T, order []Ranked, want ...string) {
	t.Helper()
	var got []string
	for _, r := range order {
		got = append(got, r.Place.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the order is %v, want %v", got, want)
	}
}

func TestOwnPlacesAndTasteOutweighALittleDistance(t *testing.T) {
	bar, cafe, regular := place("bar", "bar", 100), place("cafe", "cafe", 200), place("regular", "cafe", 400)
	expectOrder(t, gather(nil, false, regular, cafe, bar).Order(DefaultModel(), 1), "bar", "cafe", "regular")

	history := daily(&regular, Visited, Visited, Visited, Visited)
	pool := gather(history, false, bar, cafe)
	order := pool.Order(DefaultModel(), 1)
	expectOrder(t, order, "regular", "cafe", "bar")
	for i, want := range []string{"one of your regular places", "your kind of place", "nearby"} {
		if got := pool.Reason(order[i].Candidate); got != want {
			t.Errorf("the reason for %s is %q, want %q", order[i].Place.ID, got, want)
		}
	}
	expectOrder(t, gather(history, true, bar, cafe, regular).Order(DefaultModel(), 1), "cafe", "bar")
	expectOrder(t, gather(history, true, bar, place("far cafe", "cafe", 700)).Order(DefaultModel(), maxDistanceWeight), "bar", "far cafe")
}

func TestAPlaceInAnotherTownIsNoCandidate(t *testing.T) {
	home := place("home", "cafe", 2*MinReach)
	expectOrder(t, gather(daily(&home, Visited), false, place("near", "bar", 100)).Order(DefaultModel(), 1), "near")
}

func TestAnotherAccountsChoicesRankButAreNotShownAsOwn(t *testing.T) {
	clinic := place("clinic", "clinic", 300)
	history := daily(&clinic, Visited, Visited, Visited, Visited)
	for i := range history {
		history[i].Borrowed = true
	}
	pool := gather(history, true, place("bar", "bar", 100))
	order := pool.Order(DefaultModel(), 1)
	expectOrder(t, order, "clinic", "bar")
	if reason := pool.Reason(order[0].Candidate); reason != "nearby" {
		t.Errorf("the reason is %q", reason)
	}
}

func TestDislikesAndCancels(t *testing.T) {
	p := place("p", "cafe", 100)
	for _, c := range []struct {
		history           []Strength
		visited, disliked bool
	}{
		{[]Strength{Viewed, Clicked, Saved}, false, false},
		{[]Strength{Ordered}, true, false},
		{[]Strength{Ordered, Cancelled}, false, false},
		{[]Strength{Ordered, Ordered, Cancelled}, true, false},
		{[]Strength{Cancelled, Ordered}, true, false},
		{[]Strength{Visited, Disliked}, false, true},
		{[]Strength{Disliked, Visited}, false, true},
		{[]Strength{Disliked, Saved}, false, false},
		{[]Strength{Disliked, Ordered, Cancelled}, false, true},
	} {
		pool := gather(daily(&p, c.history...), false, p)
		visited, disliked := pool.person.HasVisited(p.Key), pool.Find(p.Key) < 0
		if visited != c.visited || disliked != c.disliked {
			t.Errorf("after %v: visited %v, left out %v", c.history, visited, disliked)
		}
	}
}

func TestOneChainDoesNotFillThePage(t *testing.T) {
	found := []Place{place("a", "cafe", 100), place("b", "cafe", 110), place("c", "cafe", 120), place("other", "cafe", 200)}
	expectOrder(t, gather(nil, false, found...).Order(DefaultModel(), 1), "a", "b", "c", "other")
	for i := range 3 {
		found[i].Chain = 1
	}
	expectOrder(t, gather(nil, false, found...).Order(DefaultModel(), 1), "a", "other", "b", "c")
}

func TestSimilarPlacesHaveSomethingInCommon(t *testing.T) {
	original, branch := place("original", "cafe", 0), place("branch", "cafe", 500)
	original.Chain = 1
	branch.Chain = 1
	var pool Pool
	found := []Place{original, place("bar", "bar", 10), place("cafe", "cafe", 100), branch}
	pool.GatherSimilar(emptyWorld{}, Nobody, Request{Position: here, Farthest: MinReach, Breadth: &SimilarBreadth}, found, &original)
	expectOrder(t, pool.OrderSimilar(), "branch", "cafe")
}

func TestTraitsIgnoreTheBranchAndPrivateAttributes(t *testing.T) {
	traits := func(name, margin string, private ...string) Traits {
		return TraitsOf(record.Append(nil, &resource.Resource{ID: "a", Name: name, Attributes: map[string]string{"margin": margin}}), private)
	}
	plain := traits("星巴克(南京路店)", "high")
	if plain != traits("星巴克（徐家汇店）", "high") || plain.Chain == traits("瑞幸咖啡", "high").Chain {
		t.Error("a chain is not told by its name without the branch")
	}
	if plain == traits("星巴克", "low") || traits("星巴克", "high", "Margin") != traits("星巴克", "low", "Margin") {
		t.Error("an attribute must be a trait exactly when it is not private")
	}
}

func TestTableAgreesWithAMap(t *testing.T) {
	random := seed.Rand(t)
	var got table
	for range 50 {
		size := 1 + random.IntN(100)
		got.reset(size)
		want := map[uint64]int{}
		for range size {
			key := random.Uint64N(64) << (32 * random.IntN(2))
			_, known := want[key]
			if (got.get(key) >= 0) != known {
				t.Fatalf("key %d is at %d; known: %v", key, got.get(key), known)
			}
			next := len(want)
			if !known {
				want[key] = next
			}
			if index, added := got.add(key, next); index != want[key] || added == known {
				t.Fatalf("adding key %d gave %d, %v; want %d", key, index, added, want[key])
			}
		}
	}
}

// A cache is bounded only if Bytes counts all that a person holds.
func TestBytesIsNearWhatTheHeapHolds(t *testing.T) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	people := make([]*Person, 200)
	before := heap()
	counted := 0.0
	for i := range people {
		var choices []Choice
		for n := range 1 + i {
			p := place(fmt.Sprint("place ", n), fmt.Sprint(n%9), 100)
			p.Chain = uint32(n)
			choices = append(choices, daily(&p, Visited)...)
		}
		people[i] = NewPerson(emptyWorld{}, choices, nil, make([]Entry, 1000))
		counted += float64(people[i].Bytes())
	}
	held := heap() - before
	runtime.KeepAlive(people)
	if math.Abs(held/counted-1) > 0.15 {
		t.Errorf("the people hold %.0f bytes, and count %.0f", held, counted)
	}
}
