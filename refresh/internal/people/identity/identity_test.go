package identity

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

type owners = map[journal.Key]derived.PersonID

func screen(pairs []journal.Pair, limit int) map[journal.Key]derived.Accounts {
	var links, onward []Link
	for _, pair := range pairs {
		links = slices.AppendSeq(links, Links(idsOf(pair)))
	}
	s := Screen{Limit: limit, Found: map[journal.Key]derived.Accounts{}}
	for id, others := range Neighbours(links) {
		onward = s.First(onward, id, others)
	}
	for id, others := range Neighbours(onward) {
		s.Judge(id, others)
	}
	return s.Found
}

func idsOf(pair journal.Pair) []journal.Key {
	return slices.Compact(slices.SortedFunc(slices.Values(pair[:]), stronger))
}

func merge(links []journal.Pair, limit int, cuts []journal.Pair, before owners) owners {
	g := NewGraph(0)
	for _, link := range links {
		g.Link(nil, idsOf(link))
	}
	m := Merge(g, screen(links, limit), cuts)
	for node, id := range g.Keys() {
		m.SetPrevious(int32(node), before[id])
	}
	m.AssignPeople()
	after := owners{}
	for node, id := range g.Keys() {
		after[id] = m.Person(int32(node))
	}
	return after
}

// search is the plain answer: it names each id's group by the id that the search began at, and leaves out shared ids.
func search(links []journal.Pair, limit int) map[journal.Key]journal.Key {
	near := map[journal.Key][]journal.Key{}
	for _, link := range links {
		near[link[0]], near[link[1]] = append(near[link[0]], link[1]), append(near[link[1]], link[0])
	}
	var shared func(journal.Key) bool
	shared = func(id journal.Key) bool {
		touched := slices.Clone(near[id])
		for _, other := range near[id] {
			if (id.Kind() == event.Device || id.Kind() == event.Cookie) && other.Kind() == event.Session && !shared(other) {
				touched = append(touched, near[other]...)
			}
		}
		seen, count := map[journal.Key]bool{id: true}, map[event.Kind]int{}
		for _, other := range touched {
			if other.Kind().Account() && !seen[other] {
				seen[other] = true
				if count[other.Kind()]++; count[other.Kind()] > limit && (!id.Kind().Account() || count[other.Kind()] > limit*accountLeeway) {
					return true
				}
			}
		}
		return false
	}
	group := map[journal.Key]journal.Key{}
	for start := range near {
		for queue := []journal.Key{start}; len(queue) > 0; queue = queue[1:] {
			if _, seen := group[queue[0]]; !seen && !shared(queue[0]) {
				group[queue[0]], queue = start, append(queue, near[queue[0]]...)
			}
		}
	}
	return group
}

// agree returns an error unless people and groups are the same partition.
func agree(people owners, groups map[journal.Key]journal.Key) error {
	groupOf := map[derived.PersonID]journal.Key{}
	for id, person := range people {
		group, linking := groups[id]
		if linking == (person == derived.Shared) {
			return fmt.Errorf("%x has person %v, yet linking is %t", id, person, linking)
		}
		if known, seen := groupOf[person]; linking && (people[group] != person || seen && known != group) {
			return fmt.Errorf("person %v is not one group", person)
		}
		groupOf[person] = group
	}
	for id := range groups {
		if people[id] == derived.Shared {
			return fmt.Errorf("%x is lost", id)
		}
	}
	return nil
}

var anyLink = rapid.Custom(func(t *rapid.T) (link journal.Pair) {
	for i := range link {
		link[i] = journal.KeyOf(event.Kind(rapid.IntRange(0, event.Kinds-1).Draw(t, "kind")), strconv.Itoa(rapid.IntRange(0, 12).Draw(t, "id")))
	}
	return journal.PairOf(link[0], link[1])
})

func TestPeopleAreWhatAGraphSearchFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 4).Draw(t, "limit")
		var before owners
		// Links come and go between refreshes.
		for range 3 {
			links := rapid.SliceOfN(anyLink, 0, 80).Draw(t, "links")
			people := merge(links, limit, nil, before)
			if err := agree(people, search(links, limit)); err != nil {
				t.Fatal(err)
			}
			slices.Reverse(links)
			if !maps.Equal(people, merge(links, limit, nil, before)) || !maps.Equal(people, merge(links, limit, nil, people)) {
				t.Fatal("person ids depend on the order of links, or change with no news")
			}
			before = people
		}
	})
}

func TestAGrowingPersonKeepsAnEarlierID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		links := rapid.SliceOfN(anyLink, 1, 60).Draw(t, "links")
		before := merge(links[:len(links)/2], 100, nil, nil)
		after, kept := merge(links, 100, nil, before), map[derived.PersonID]bool{}
		for id, person := range before {
			kept[after[id]] = kept[after[id]] || after[id] == person
		}
		if slices.Contains(slices.Collect(maps.Values(kept)), false) {
			t.Fatal("a person has an id that none of their parts had")
		}
	})
}

func TestCutsSeparateAndBreakNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		links, cuts := rapid.SliceOfN(anyLink, 20, 120).Draw(t, "links"), rapid.SliceOfN(anyLink, 1, 5).Draw(t, "cuts")
		people := merge(links, 100, cuts, nil)
		forbidden := func(a, b derived.PersonID) bool {
			return slices.ContainsFunc(cuts, func(cut journal.Pair) bool {
				x, y := people[cut[0]], people[cut[1]]
				return cut[0] != cut[1] && (x == a && y == b || x == b && y == a)
			})
		}
		for _, link := range links {
			if a, b := people[link[0]], people[link[1]]; forbidden(a, a) || a != b && !forbidden(a, b) {
				t.Fatalf("link %x: a cut is undone, or a link is dropped that no cut forbids", link)
			}
		}
		slices.Reverse(links)
		if !maps.Equal(people, merge(links, 100, cuts, nil)) {
			t.Fatal("the result depends on the order of links")
		}
	})
}

// chains links user i and user i+1 through session i, except where a chain ends.
func chains(pairs, length int, link func(journal.Pair)) {
	const stride = 1_000_003 // A prime, so that the links come in no helpful order.
	for n := range pairs {
		i := n * stride % pairs
		session, user := i/2, i/2+i%2
		if i%2 == 1 && user%length == 0 {
			user = -user
		}
		link(journal.PairOf(journal.KeyOf(event.Session, strconv.Itoa(session)), journal.KeyOf(event.User, strconv.Itoa(user))))
	}
}

func TestLongChains(t *testing.T) {
	var links []journal.Pair
	chains(40_000, 10_000, func(link journal.Pair) { links = append(links, link) })
	people := merge(links, 2, nil, nil)
	if err := agree(people, search(links, 2)); err != nil {
		t.Fatal(err)
	}
	if distinct := slices.Compact(slices.Sorted(maps.Values(people))); len(distinct) != 2 {
		t.Errorf("%d people, want 2", len(distinct))
	}
}

func TestAChainContractsInFewRounds(t *testing.T) {
	var edges []Edge
	chains(40_000, 10_000, func(link journal.Pair) {
		edges = append(edges, Edge{VertexOf(link[0]), VertexOf(link[1])}, Edge{VertexOf(link[1]), VertexOf(link[0])})
	})
	for round := 0; len(edges) > 0; round++ {
		if round == 20 {
			t.Fatalf("%d edges are left", len(edges))
		}
		names := Names{}
		for n := range Neighbourhoods(slices.Clone(edges), round) {
			names[n.Vertex] = n.Name
		}
		for i, edge := range edges {
			edges[i] = Edge{names[edge.From], names[edge.To]}
		}
		edges = slices.DeleteFunc(edges, func(e Edge) bool { return e.From == e.To })
	}
}
