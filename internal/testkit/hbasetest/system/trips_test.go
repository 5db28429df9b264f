//go:build integration

package system

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/internal/testkit/hbasetest"
	"lbs/internal/testkit/modeltest"
)

// tripMeter measures, on the wire, the longest chain of calls in which each
// was sent after the reply to the one before.
type tripMeter struct {
	mu                       sync.Mutex
	calls, replied, sequence int
}

func (m *tripMeter) call() hbasetest.Fault {
	m.mu.Lock()
	defer m.mu.Unlock()
	depth := m.replied + 1
	m.calls++
	m.sequence = max(m.sequence, depth)
	// As on a network, calls made side by side have all left before a reply arrives.
	return hbasetest.Fault{Delay: 5 * time.Millisecond, Replying: func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.replied = max(m.replied, depth)
	}}
}

// take returns the counts since it was last called.
func (m *tripMeter) take() (calls, sequence int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	calls, sequence = m.calls, m.sequence
	m.calls, m.replied, m.sequence = 0, 0, 0
	return calls, sequence
}

func checkRoundTrips(t *testing.T, country *synthetic.Country, prefix string) {
	proxy := hbasetest.NewProxy(t)
	s := openStore(t, hbasetest.URL(proxy.Quorum, prefix, defaultRegions))
	// One byte holds no row, so every query starts cold.
	cold := modeltest.Open(t, s, index.Options{CacheBytes: 1})
	warm := modeltest.Open(t, s, index.Options{})
	var meter tripMeter
	proxy.SetRule(func(c hbasetest.Call) hbasetest.Fault {
		if c.Mentions(prefix + "_meta") { // following the log, in the background
			return hbasetest.Fault{}
		}
		return meter.call()
	})

	random := rand.New(rand.NewPCG(2, 3))
	list := func(sort index.Sort) func(i int) index.Query {
		return func(i int) index.Query {
			q := index.Query{Position: country.Position(random), K: 10, Sort: sort}
			if i%4 > 0 {
				q.Categories = []string{country.Category(random).Name}
			}
			return q
		}
	}
	keystroke := func(literal bool) func(int) index.Query {
		return func(int) index.Query {
			search := country.Search(random, *resources)
			typed := slices.Collect(search.Keystrokes())
			return index.Query{Position: search.From, Text: typed[random.IntN(len(typed))], Literal: literal}
		}
	}
	t.Run("nearest", func(t *testing.T) { meter.check(t, cold, warm, 2, list(index.Nearest)) })
	t.Run("best", func(t *testing.T) { meter.check(t, cold, warm, 2, list(index.Best)) })
	t.Run("typed", func(t *testing.T) { meter.check(t, cold, warm, 4, keystroke(true)) })
	// Understanding first asks who has the whole name: a round of postings, and one of tiles if anyone does.
	t.Run("understood", func(t *testing.T) { meter.check(t, cold, warm, 6, keystroke(false)) })
	t.Run("clusters", func(t *testing.T) { meter.checkClusters(t, cold) })
}

// check wants 85% of cold queries to take at most so many round trips in sequence, and warm ones none.
func (m *tripMeter) check(t *testing.T, cold, warm *index.Index, most int, query func(i int) index.Query) {
	const queries = 700
	empty := 0
	ask := func(ix *index.Index, q index.Query) (calls, sequence int) {
		answer, err := ix.Nearby(t.Context(), q)
		if err != nil || len(answer.Results) < q.K {
			t.Fatalf("%+v gave %d results and %v", q, len(answer.Results), err)
		}
		if len(answer.Results) == 0 { // as for a word with a typo that is half typed
			empty++
		}
		return m.take()
	}
	bySequence := map[int]int{}
	coldCalls, within := 0, 0
	for i := range queries {
		q := query(i)
		calls, sequence := ask(cold, q)
		bySequence[sequence]++
		coldCalls += calls
		if sequence <= most {
			within++
		}
		if i%4 == i/4%4 { // a quarter, with a category and without
			ask(warm, q)
			if q.Text != "" { // Without waits for rows it takes another path, which may touch one more.
				ask(warm, q)
			}
			if calls, _ := ask(warm, q); calls > 0 {
				t.Errorf("%+v made %d calls when warm", q, calls)
			}
		}
	}
	share := float64(within) / queries
	t.Logf("%.1f%% take at most %d round trips in sequence %v, with %.1f calls on average", 100*share, most, bySequence, float64(coldCalls)/queries)
	if share < 0.85 || bySequence[0] > 0 {
		t.Fail()
	}
	if empty > queries/10 {
		t.Errorf("%d answers were empty", empty)
	}
}

// checkClusters wants the clusters of the whole country to come from the directory, but for where tiles are wider than the grid.
func (m *tripMeter) checkClusters(t *testing.T, cold *index.Index) {
	const zoom = 4
	answer, err := cold.Clusters(t.Context(), index.Query{Categories: []string{"hotel"}}, zoom)
	must(t, err)
	resources, lone := 0, 0
	for _, cluster := range answer.Clusters {
		resources += cluster.Count
		if cluster.Lone != nil {
			lone++
		}
	}
	calls, sequence := m.take()
	t.Logf("%d clusters of %d hotels, %d of them lone, read %d rows in %d calls, %d in sequence",
		len(answer.Clusters), resources, lone, answer.Stats.CacheMisses, calls, sequence)
	if resources == 0 || answer.Stats.CacheMisses > len(answer.Clusters) {
		t.Fail()
	}
}
