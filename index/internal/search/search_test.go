package search_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lbs/index/internal/collect"
	"lbs/index/internal/filter"
	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/search"
	"lbs/index/store"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/internal/text/meaning"
	"lbs/internal/text/words"
)

// catalogue is a generation with live changes over it, and the records that a scan would see.
type catalogue struct {
	*live.Snapshot
	t       *testing.T
	world   *modeltest.World
	store   store.Store
	model   modeltest.Model
	records []record.Record
}

func newCatalogue(t *testing.T, shape modeltest.Shape, resources int) *catalogue {
	c := &catalogue{t: t, world: modeltest.NewWorld(shape, seed.Fresh(t)), store: modeltest.Memory(t), model: modeltest.Model{}}
	stored := c.world.Resources(resources)
	modeltest.Import(t, c.store, stored...)
	c.model.Put(stored...)
	opened, err := live.Open(t.Context(), c.store, live.Options{CacheBytes: 4 << 20, MaxBacklog: 1000})
	modeltest.Must(t, err)
	t.Cleanup(opened.Close)
	var changes []live.Decision
	for range 60 {
		r := c.world.Resource(c.world.ID())
		c.model.Put(r)
		changes = append(changes, live.Decision{ID: r.ID, Decide: func(live.State) (changelog.Change, error) {
			return changelog.Change{Kind: changelog.Put, Record: record.Append(nil, &r)}, nil
		}})
	}
	modeltest.Must(t, opened.Write(t.Context(), changes...))
	c.Snapshot = opened.Current()
	for _, r := range c.model {
		c.records = append(c.records, record.Append(nil, &r))
	}
	return c
}

func pick[T any](c *catalogue, choices ...T) T { return choices[c.world.IntN(len(choices))] }

// request draws one that takes any of the walk's ways: shortlists, the directory, summaries, postings or ids.
func (c *catalogue) request() *search.Request {
	r := &search.Request{K: pick(c, 1, 10, 150), Meter: search.NewMeter(math.MaxInt, nil)}
	r.Now = time.Unix(2e9, 0)
	r.Tilings = pick(c, []string{generation.All}, []string{"hotel"}, []string{"rare", "景点"})
	r.Radius = pick(c, math.Inf(1), math.Inf(1), 2000)
	r.PlaceAt(c.world.Position())
	text := pick(c, "", "", "", "price < 20 AND tags:wifi", "attributes.stars = 2", "attributes.stars > 3", "id IN (1, 2, 3, 50)")
	compiled, err := filter.Compile(text)
	modeltest.Must(c.t, err)
	r.AddFilter(text, &compiled)
	typed := pick(c, "", "", c.world.Text(c.model))
	if rule := meaning.Literal(typed).Rule(); rule != nil && len(rule.Query.Phrases) > 0 {
		r.AddText(rule, words.Attributes{})
	}
	byPrice, err := collect.ParseOrder("price")
	modeltest.Must(c.t, err)
	r.Order = pick(c, collect.Order{}, collect.Order{Best: true}, collect.Order{Measure: byPrice, Strict: true})
	return r
}

// scan returns every match, in order.
func (c *catalogue) scan(r *search.Request) (hits []search.Hit) {
	for _, stored := range c.records {
		var candidate match.Candidate
		if r.Admits(stored, &candidate) {
			hits = append(hits, search.Hit{Candidate: candidate, Cost: r.Cost(&candidate, c.Reader.Quality.Penalty(stored))})
		}
	}
	slices.SortFunc(hits, func(a, b search.Hit) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), strings.Compare(r.PositionOf(&a).ID, r.PositionOf(&b).ID))
	})
	return hits
}

func idsOf(hits []search.Hit) (ids []string) {
	for _, hit := range hits {
		ids = append(ids, string(hit.Record.ID()))
	}
	return ids
}

func (c *catalogue) run(reader *generation.Reader, r *search.Request) (ids []string, err error) {
	_, err = search.Run(c.t.Context(), reader, &c.Overlay, r, func(hits []search.Hit) { ids = idsOf(hits) })
	return ids, err
}

func TestSearchesAgreeWithAScan(t *testing.T) {
	for _, shape := range modeltest.Shapes {
		resources := 1000
		if shape == modeltest.Clustered {
			resources = 2 * summary.MaxMembers // so that there are several districts
		}
		c := newCatalogue(t, shape, resources)
		for range 40 {
			r := c.request()
			want := c.scan(r)
			reader := pick(c, c.Reader, generation.NewReader(c.store, c.Reader.Manifest, 1<<20, 0))
			var counts collect.Counts
			_, err := search.Gather(t.Context(), reader, &c.Overlay, &search.Request{Match: r.Match, Meter: r.Meter}, &counts)
			if err != nil || counts.Total != len(want) {
				t.Fatalf("%s: %+v counts %d (%v), want %d", shape, r, counts.Total, err, len(want))
			}
			if shown := pick(c, 0, 0, len(want)/2); shown > 0 {
				r.After, want = new(r.PositionOf(&want[shown-1])), want[shown:]
			}
			want = want[:min(r.K, len(want))]
			if got, err := c.run(reader, r); err != nil || !slices.Equal(got, idsOf(want)) {
				t.Fatalf("%s: %+v gives %v (%v), want %v", shape, r, got, err, idsOf(want))
			}
		}
	}
}

// failingReads fails every read after the first few.
type failingReads struct {
	store.Store
	left atomic.Int64
}

func (s *failingReads) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	if s.left.Add(-1) < 0 {
		return store.Row{}, store.ErrUnavailable
	}
	return s.Store.Get(ctx, table, key, columns)
}

func (s *failingReads) Scan(ctx context.Context, table store.Table, keys store.Range, visit func(store.Row) error) error {
	if s.left.Add(-1) < 0 {
		return store.ErrUnavailable
	}
	return s.Store.Scan(ctx, table, keys, visit)
}

// A walk that has stopped runs out its loops, which must never pass for an answer.
func TestAStoppedSearchGivesItsErrorAndNoResults(t *testing.T) {
	c := newCatalogue(t, modeltest.Clustered, 1200)
	stops := map[error]int{}
	for range 20 {
		r := c.request()
		want := idsOf(c.scan(r))
		for allowed := 0; allowed < 1000; allowed = 2*allowed + 1 {
			failing := &failingReads{Store: c.store}
			failing.left.Store(int64(allowed))
			limited := *r
			limited.Meter = search.NewMeter(allowed, nil)
			for cause, run := range map[error]func() ([]string, error){
				store.ErrUnavailable:  func() ([]string, error) { return c.run(generation.NewReader(failing, c.Reader.Manifest, 1<<20, 0), r) },
				search.ErrTooMuchWork: func() ([]string, error) { return c.run(c.Reader, &limited) },
			} {
				got, err := run()
				if errors.Is(err, cause) && got == nil {
					stops[cause]++
				} else if err != nil || !slices.Equal(got, want[:min(r.K, len(want))]) {
					t.Fatalf("%v after %d: %+v gives %v (%v)", cause, allowed, r, got, err)
				}
			}
		}
	}
	if stops[store.ErrUnavailable] < 10 || stops[search.ErrTooMuchWork] < 10 {
		t.Errorf("few searches were stopped: %v", stops)
	}
}
