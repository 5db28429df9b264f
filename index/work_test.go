package index_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/testkit/modeltest"
)

func TestWorkIsLimitedByWhatItCosts(t *testing.T) {
	const size = 20_000
	s := emptyStore(t)
	resources := slices.Collect(synthetic.NewCountry(1).Resources(size))
	for i := range resources {
		resources[i].Attributes = map[string]string{"serial": fmt.Sprint("n", i/3*3+min(i%3, 1)), "style": fmt.Sprint(i % 100)}
	}
	modeltest.Import(t, s, resources...)
	inLane, long, rests := 0, 0, 0
	// The limit is to this catalogue as the default is to a million resources.
	ix := modeltest.Open(t, s, index.Options{MaxWork: 2 * size, AdmitLong: func(context.Context) (rest, leave func(), err error) {
		inLane++
		long++
		return func() { rests++ }, func() { inLane-- }, nil
	}})
	ask := func(filter string) (index.Answer, error) {
		return ix.Nearby(t.Context(), index.Query{Position: grid.MustPoint(31.2, 121.4), Filter: filter, K: 50})
	}

	var ids []string
	for _, r := range resources[:40] {
		ids = append(ids, fmt.Sprintf("%q", r.ID))
	}
	for _, filter := range []string{"id = " + strings.Join(ids, " OR id = "), "id IN (" + strings.Join(ids, ", ") + ") AND NOT name:nothing"} {
		if answer, err := ask(filter); err != nil || len(answer.Results) < 30 || answer.Stats.Examined > len(ids) || long > 0 {
			t.Errorf("%.30s: %d results, %+v, %d long, %v", filter, len(answer.Results), answer.Stats, long, err)
		}
	}
	if _, err := ask("name:nothing OR name:nowhere"); err != nil || long != 1 || rests < 2 {
		t.Errorf("a short filter that examines everything: %d long, %d rests, %v", long, rests, err)
	}
	if _, err := ask(strings.Repeat("name:§ OR ", 150) + "name:§"); !errors.Is(err, index.ErrTooMuchWork) || inLane != 0 {
		t.Errorf("a long filter: %v, with %d left in the lane", err, inLane)
	}

	counts, err := ix.Count(t.Context(), index.Query{Unplaced: true}, index.Facets{By: []string{"attributes.serial"}})
	must(t, err)
	if facet := counts.Facets[0]; !facet.More || len(facet.Values) != index.DefaultFacetValues || facet.Values[index.DefaultFacetValues-1].Count != 2 {
		t.Errorf("a facet with nearly as many values as resources: %+v", facet)
	}
}

func TestCountsAndClustersCostByTheEdge(t *testing.T) {
	const size = 20_000
	s := emptyStore(t)
	resources := slices.Collect(synthetic.NewCountry(1).Resources(size))
	available := 0
	for i := range resources {
		resources[i].ExpiresAt = time.Time{}
		if !resources[i].Unavailable {
			available++
		}
	}
	modeltest.Import(t, s, resources...)
	ix := modeltest.Open(t, s, index.Options{})
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: resources[0].ID, Position: grid.MustPoint(-40, 0), Unavailable: resources[0].Unavailable}))
	country := index.Query{Unplaced: true, BBox: "-10,-50,150,60"}

	counts, err := ix.Count(t.Context(), country, index.Facets{})
	if err != nil || counts.Total != available || counts.Stats.Examined > 100 {
		t.Errorf("counted %d of %d with %+v: %v", counts.Total, available, counts.Stats, err)
	}
	clusters, err := ix.Clusters(t.Context(), country, 2)
	if err != nil || clusters.Stats.Examined > size/20 {
		t.Errorf("%d clusters with %+v: %v", len(clusters.Clusters), clusters.Stats, err)
	}
	if _, err := ix.Clusters(t.Context(), country, index.MaxZoom); err == nil || !strings.Contains(err.Error(), "lower it") {
		t.Errorf("a cluster for every resource: %v", err)
	}
	country.OrderBy = "price"
	if answer, err := ix.Nearby(t.Context(), country); err != nil || answer.Stats.Examined > size/10 {
		t.Errorf("the cheapest in the country took %+v: %v", answer.Stats, err)
	}
}

// The limit is to each catalogue as the default is to 300,000 resources.
func TestDearWorkIsCounted(t *testing.T) {
	open := func(size int, name func(i int) string) *index.Index {
		resources := make([]resource.Resource, size)
		for i := range resources {
			resources[i] = resource.Resource{ID: fmt.Sprint(i), Name: name(i), Category: fmt.Sprint("kind", i%3), Position: square.Move(float64(i), float64(i))}
		}
		s := modeltest.Memory(t)
		modeltest.Import(t, s, resources...)
		return modeltest.Open(t, s, index.Options{MaxWork: size * 20 / 3})
	}
	const size = 10_000
	short := open(size, func(i int) string { return fmt.Sprint("Hotel ", i*7919%size) })
	long := open(100, func(i int) string { return fmt.Sprint(i, strings.Repeat("e\u0301", 100)) })
	count := func(ix *index.Index, filter string, by ...string) error {
		_, err := ix.Count(t.Context(), index.Query{Unplaced: true, Filter: filter}, index.Facets{By: by})
		return err
	}
	byName := index.Query{Position: square, RadiusM: new(1e6), OrderBy: "name"}
	_, longOrder := long.Nearby(t.Context(), byName)
	for name, err := range map[string]error{
		"sixteen facets":         count(short, "", slices.Repeat([]string{"name", "id"}, 8)...),
		"a facet of long names":  count(long, "", "name"),
		"a filter on long names": count(long, "name:x"),
		"an order by long names": longOrder,
	} {
		if !errors.Is(err, index.ErrTooMuchWork) {
			t.Errorf("%s: %v", name, err)
		}
	}
	must(t, count(short, "name:hotel", "name", "id"))

	byName.GroupBy = "category"
	if answer, err := short.Nearby(t.Context(), byName); err != nil || len(answer.Results) != 3 || answer.Stats.Examined > 2*size {
		t.Errorf("the first by name of each category: %d results, %+v, %v", len(answer.Results), answer.Stats, err)
	}
}

func TestAHangUpEndsTheSearchOfOneCrowdedCell(t *testing.T) {
	const size = 1000
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	rests := 0
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{AdmitLong: func(context.Context) (rest, leave func(), err error) {
		return func() {
			if rests++; rests == 3 {
				hangUp()
			}
		}, func() {}, nil
	}})
	crowd := make([]resource.Resource, size)
	for i := range crowd {
		crowd[i] = resource.Resource{ID: fmt.Sprint(i), Name: "Stall", Position: square}
	}
	must(t, ix.Upsert(t.Context(), crowd...))
	_, err := ix.Nearby(ctx, index.Query{Position: square, Filter: strings.Repeat("name:§ OR ", 150) + "name:§"})
	if !errors.Is(err, context.Canceled) || rests != 3 {
		t.Errorf("%v after %d rests", err, rests)
	}
}

// Each of these edges lies on all the others, so only exact arithmetic can tell on which side a point is.
func TestAPolygonOfCollinearEdgesIsCountedAsItIsUsed(t *testing.T) {
	var edges strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&edges, "%v %[1]v, %v %[2]v, ", 1+float64(i)/1e5, 3-float64(i)/1e5)
	}
	q := index.Query{Unplaced: true, Polygon: "POLYGON((" + edges.String() + "3 1, 1 1))"}
	ix := modeltest.Open(t, modeltest.Memory(t), index.Options{MaxWork: 200_000})
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "inside", Position: grid.MustPoint(1.5, 2.4)}))
	if counts, err := ix.Count(t.Context(), q, index.Facets{}); err != nil || counts.Total != 1 {
		t.Errorf("counted %d: %v", counts.Total, err)
	}
	must(t, ix.Upsert(t.Context(), resource.Resource{ID: "all but on the edges", Position: grid.MustPoint(2, math.Nextafter(2, 3))}))
	if _, err := ix.Count(t.Context(), q, index.Facets{}); !errors.Is(err, index.ErrTooMuchWork) {
		t.Errorf("20,000 exact tests: %v", err)
	}

	// It queues as a long query, out of other keys' way, and ends there if its caller hangs up.
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	patient := modeltest.Open(t, modeltest.Memory(t), index.Options{AdmitLong: func(context.Context) (rest, leave func(), err error) {
		return hangUp, func() {}, nil
	}})
	if _, err := patient.Count(ctx, q, index.Facets{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after a hang-up: %v", err)
	}
}
