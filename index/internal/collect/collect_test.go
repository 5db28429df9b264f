package collect

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index/internal/field"
	"lbs/index/internal/match"
	"lbs/index/internal/pagetoken"
	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
	"lbs/internal/testkit/seed"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// draw returns candidates that often tie, in any field and in distance.
func draw(random *rand.Rand, count int) []match.Candidate {
	candidates := make([]match.Candidate, count)
	for i := range candidates {
		r := resource.Resource{
			ID: fmt.Sprint(i), Category: pick(random, "Hotel", "hotel", "cafe", ""), Name: fmt.Sprint(pick(random, "inn ", "Inn "), random.IntN(count)),
			Position: grid.MustPoint(random.Float64()-0.5, random.Float64()-0.5),
			Price:    pick(random, nil, new(0.0), new(100.0), new(100.01), new(500*random.Float64())),
			Tags:     pick(random, nil, []string{"wifi"}, []string{"WiFi", "wifi", "pool"}),
			Attributes: pick(random, nil, map[string]string{
				"floor": pick(random, "-2", "-1", "0", "9", "10", "10.0", "ground", "Ground", "g", "roof"),
			}),
		}
		candidates[i] = match.Candidate{Record: record.Append(nil, &r), Distance: float64(random.IntN(20))}
	}
	return candidates
}

// gather gives a collector half of some candidates by their summary, and the rest one by one.
func gather(collector Summer, candidates []match.Candidate) {
	var members []tile.Member
	for _, c := range candidates {
		members = append(members, tile.Member{Spot: c.Record.Position().Spot(), Record: c.Record})
	}
	tiles, sources := []tile.Members{tile.EncodeMembers(members)}, collector.Sources()
	view := summary.View{Summary: summary.New(tiles).With(sources, tiles, nil, new(int)), Usable: sources}
	var half summary.Set
	half.AddBetween(&view.OnSale, 0, len(members)/2)
	left := collector.TakeMembers(&view, &half)
	for i := range candidates {
		if left.Has(i) || !half.Has(i) {
			collector.Take(&candidates[i], 0)
		}
	}
}

// compareValues is the documented order: numbers, then texts, then nothing. Descending reverses only within each.
func compareValues(a, b string, descending bool) int {
	parse := func(text string) (kind int, number float64) {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return 0, number
		}
		if text == "" {
			return 2, 0
		}
		return 1, 0
	}
	kindA, numberA := parse(a)
	kindB, numberB := parse(b)
	within := cmp.Compare(numberA, numberB)
	if kindA == 1 {
		within = strings.Compare(strings.ToLower(a), strings.ToLower(b))
	}
	if descending {
		within = -within
	}
	return cmp.Or(kindA-kindB, within)
}

func TestPagesOfTopAgreeWithASort(t *testing.T) {
	random := seed.Rand(t)
	values := map[string]func(resource.Resource) string{
		"":                 func(resource.Resource) string { return "" },
		"name":             func(r resource.Resource) string { return r.Name },
		"attributes.floor": func(r resource.Resource) string { return r.Attributes["floor"] },
		"price": func(r resource.Resource) string {
			if r.Price == nil {
				return ""
			}
			return fmt.Sprint(*r.Price)
		},
	}
	for _, text := range []string{"", "price", "price desc", "name", "name desc", "attributes.floor", "attributes.floor desc"} {
		var order Order
		if text != "" {
			byField, err := ParseOrder(text)
			if err != nil {
				t.Fatal(err)
			}
			order.Measure = byField
		}
		name, descending := strings.CutSuffix(text, " desc")
		candidates := draw(random, 150)
		want := slices.SortedFunc(slices.Values(candidates), func(a, b match.Candidate) int {
			x, y := a.Record.Resource(), b.Record.Resource()
			return cmp.Or(compareValues(values[name](x), values[name](y), descending), cmp.Compare(a.Distance, b.Distance), strings.Compare(x.ID, y.ID))
		})
		var top Top
		var after *pagetoken.Position
		for len(want) > 0 {
			k := 1 + random.IntN(40)
			top.Reset(order, k, after)
			// A search may come upon a resource twice.
			for _, c := range slices.Concat(candidates, candidates[:50]) {
				cost := order.Cost(&c, 0)
				if cost <= top.Wants().Limit {
					top.Take(&c, cost)
				}
			}
			hits, page := top.Hits(), want[:min(k, len(want))]
			if !slices.EqualFunc(hits, page, func(h Hit, c match.Candidate) bool { return slices.Equal(h.Record, c.Record) }) {
				t.Fatalf("%q: a page of %d is wrong, with %d left", text, k, len(want))
			}
			after, want = new(order.PositionOf(&hits[len(hits)-1])), want[len(page):]
		}
	}
}

func TestFacetsAgreeWithAMap(t *testing.T) {
	candidates := draw(seed.Rand(t), 2000)
	for text, valuesOf := range map[string]func(resource.Resource) []string{
		"category":         func(r resource.Resource) []string { return []string{r.Category} },
		"name":             func(r resource.Resource) []string { return []string{r.Name} },
		"tags":             func(r resource.Resource) []string { return r.Tags[min(1, len(r.Tags)/2):] },
		"attributes.floor": func(r resource.Resource) []string { return []string{strings.TrimSuffix(r.Attributes["floor"], ".0")} },
		"price:100": func(r resource.Resource) []string {
			if r.Price == nil {
				return nil
			}
			return []string{map[bool]string{true: "..100", false: "100.."}[*r.Price < 100]}
		},
	} {
		facet, err := ParseFacet(text)
		if err != nil {
			t.Fatal(err)
		}
		counts, want := Counts{Facets: []*Facet{facet}}, map[string]int{}
		gather(&counts, candidates)
		for _, c := range candidates {
			for _, value := range valuesOf(c.Record.Resource()) {
				want[strings.ToLower(value)]++
			}
		}
		delete(want, "")
		got := map[string]int{}
		all, more := facet.Result(len(want))
		for _, value := range all {
			got[strings.ToLower(value.Value)] = value.Count
		}
		if more || !maps.Equal(got, want) || counts.Total != len(candidates) {
			t.Errorf("%s: got %v of %d (more: %t), want %v", text, got, counts.Total, more, want)
		}
		if first, more := facet.Result(1); facet.edges == nil && (!more || first[0].Count != slices.Max(slices.Collect(maps.Values(want)))) {
			t.Errorf("%s: the commonest is %v (more: %t)", text, first, more)
		}
	}
}

func TestANumberWithNoEdgesIsRefused(t *testing.T) {
	if _, err := ParseFacet("reach_m"); err == nil || !strings.Contains(err.Error(), "reach_m:1000") {
		t.Errorf("got %v", err)
	}
}

func TestClustersAgreeWithAMap(t *testing.T) {
	const zoom, cellDegrees = 9, 360.0 / (1 << (9 + 3))
	cellOf := func(p grid.Point) [2]float64 {
		return [2]float64{math.Floor(p.Lon() / cellDegrees), math.Floor(p.Lat() / cellDegrees)}
	}
	clusters, tooFew, want := NewClusters(zoom, 1000), NewClusters(zoom, 10), map[[2]float64]tile.Tally{}
	candidates := draw(seed.Rand(t), 300)
	gather(clusters, candidates)
	for _, c := range candidates {
		position := c.Record.Position()
		tooFew.Take(&c, 0)
		want[cellOf(position)] = want[cellOf(position)].Plus(tile.TallyOf(position.Spot()))
	}
	got, ok := clusters.Result()
	if !ok || len(got) != len(want) {
		t.Fatalf("%d clusters (%t), want %d", len(got), ok, len(want))
	}
	for _, cluster := range got {
		if cluster.Tally != want[cellOf(cluster.Mean().Point())] || (cluster.Count == 1) != (cluster.Lone != nil) {
			t.Errorf("the cluster at %v is %+v", cluster.Mean().Point(), cluster)
		}
	}
	if _, ok := tooFew.Result(); ok || tooFew.Wants().Limit >= 0 {
		t.Error("a collector with too many clusters goes on")
	}
}

func TestGroupsAdmitTheFirstOfEachValue(t *testing.T) {
	by, err := field.Parse("category")
	if err != nil {
		t.Fatal(err)
	}
	groups, seen := NewGroups(by, 2), map[string]int{}
	for i, c := range draw(seed.Rand(t), 50) {
		category := strings.ToLower(string(c.Record.Category()))
		seen[category]++
		want := category == "" || seen[category] <= 2
		if groups.Wants(&c) != want || groups.Admit(c.Record) != want {
			t.Errorf("resource %d, number %d of %q, should be admitted: %t", i, seen[category], category, want)
		}
	}
}

func FuzzFacetsAndOrders(f *testing.F) {
	for _, text := range []string{"price:100:300", "attributes.addr:street", "attributes.floor:-1:1e3", "rating desc", "tags"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if order, err := ParseOrder(text); err == nil && !strings.HasPrefix(strings.TrimSpace(text), order.field.Name) {
			t.Errorf("it orders by %q", order.field.Name)
		}
		facet, err := ParseFacet(text)
		if err != nil || facet.edges == nil {
			return
		}
		ranges, _ := facet.Result(1)
		for _, r := range ranges[1 : len(ranges)-1] {
			if *r.Min >= *r.Max {
				t.Errorf("the range %s is empty", r.Value)
			}
		}
	})
}
