package refresh_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lbs/bench/synthetic"
	"lbs/index"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/layout/history"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

var must = modeltest.Must

func keysOf(t *testing.T, s store.Store, table store.Table) (keys []string) {
	must(t, s.Scan(t.Context(), table, store.Range{}, func(row store.Row) error {
		keys = append(keys, row.Key)
		return nil
	}))
	return keys
}

// expectNoGarbage checks that a store holds its current generation, its history and nothing else.
func expectNoGarbage(t *testing.T, s store.Store) {
	t.Helper()
	h, err := head.Load(t.Context(), s)
	must(t, err)
	manifest, err := generation.Load(t.Context(), s, h.Current.ID)
	must(t, err)
	named := slices.AppendSeq([]string{blob.PartKey(generation.ManifestKey(manifest.ID), 0)}, manifest.Superseded(generation.Empty()))
	slices.Sort(named)
	stored := keysOf(t, s, store.Tiles)
	imports, err := history.List(t.Context(), s)
	must(t, err)
	for _, entry := range imports {
		for part := range entry.Parts {
			stored = slices.DeleteFunc(stored, func(key string) bool { return strings.HasPrefix(key, generation.HistoryKey(entry.Run, part)) })
		}
	}
	if entries := slices.DeleteFunc(keysOf(t, s, store.Meta), func(key string) bool { return !strings.HasPrefix(key, "import/") }); len(entries) != len(imports) {
		t.Errorf("%d entries are stored for %d imports", len(entries), len(imports))
	}
	if !slices.Equal(stored, named) {
		t.Errorf("%d rows are stored and %d are named", len(stored), len(named))
	}
	log := slices.DeleteFunc(keysOf(t, s, store.Meta), func(key string) bool { return !strings.HasPrefix(key, "log/") })
	if scratch := keysOf(t, s, store.Scratch); len(scratch)+len(log)+len(h.Running)+len(h.Retired) > 0 {
		t.Errorf("left over: %d scratch rows, %d log entries, and %+v", len(scratch), len(log), h)
	}
}

func TestAnIncrementalRefreshRewritesLittle(t *testing.T) {
	s, country := modeltest.Memory(t), synthetic.NewCountry(1)
	full := modeltest.Import(t, s, slices.Collect(country.Resources(20_000))...)
	ix := modeltest.Open(t, s, index.Options{})
	repriced := country.Resource(5)
	repriced.Price = new(1.0)
	must(t, ix.Upsert(t.Context(), repriced))
	if report, err := refresh.Run(t.Context(), s, refresh.Options{}); err != nil || report.Tiles != 2 || report.Shortlists != 0 || report.Updated != 1 {
		t.Errorf("a new price: %+v, %v", report, err)
	}
	must(t, ix.Upsert(t.Context(), country.Resource(20_000)))
	if report, err := refresh.Run(t.Context(), s, refresh.Options{}); err != nil || report.Shortlists == 0 || report.Shortlists > full.Shortlists/20 {
		t.Errorf("a new resource: %+v, %v", report, err)
	}
	if report, err := refresh.Run(t.Context(), s, noGrace); err != nil || report.Published {
		t.Errorf("no change: %+v, %v", report, err)
	}
	expectNoGarbage(t, s)
}

func TestAReplacedGenerationStaysReadableDuringTheGrace(t *testing.T) {
	s := newScene(t)
	snapshot, _ := s.index.Snapshot(t.Context())
	_, err := refresh.Run(t.Context(), s.real, refresh.Options{Full: true})
	must(t, err)
	if found, _, err := snapshot.Get(t.Context(), s.model.IDs()...); err != nil || len(found) != len(s.model) {
		t.Errorf("found %d of %d: %v", len(found), len(s.model), err)
	}
}

// apart runs each task twice, backwards, each time in a new worker.
func apart(s store.Store) refresh.Executor {
	return func(ctx context.Context, stage refresh.Stage) error {
		for task := 2*stage.Tasks - 1; task >= 0; task-- {
			if err := refresh.NewWorker(s, stage.Run).Do(ctx, stage.Name, task%stage.Tasks); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestTasksNeedOnlyTheStoreAndMayRunTwice(t *testing.T) {
	s := newScene(t)
	rows := s.world.Resources(2000)
	s.model.Put(rows...)
	options := refresh.ImportOptions{Options: refresh.Options{Executor: apart(s.real), Grace: -1}}
	_, err := refresh.Import(t.Context(), s.real, refresh.Resources(slices.Values(rows)), options)
	must(t, err)
	s.expect(s.model)
	expectNoGarbage(t, s.real)
}

func TestAnOvertakenImportStartsAgain(t *testing.T) {
	for _, stage := range []string{"merge", "tile", "list"} {
		s, ctx := newScene(t), t.Context()
		rows, live := s.world.Resources(50), s.world.Resources(1)
		s.model.Put(append(live, rows...)...)
		overtake := sync.OnceFunc(func() {
			// As if the import had gone silent, so that the other does not wait.
			_, err := head.Update(ctx, s.real, func(h *head.Head) bool {
				h.Running[len(h.Running)-1].Builds = false
				return true
			})
			must(t, err)
			must(t, s.index.Upsert(ctx, live...))
			_, err = refresh.Run(ctx, s.real, refresh.Options{Full: true, Grace: -1})
			must(t, err)
		})
		runs := map[uint32]bool{}
		executor := func(ctx context.Context, at refresh.Stage) error {
			runs[at.Run] = true
			if at.Name == stage {
				overtake()
			}
			return apart(s.real)(ctx, at)
		}
		_, err := refresh.Import(ctx, s.real, refresh.Resources(slices.Values(rows)), refresh.ImportOptions{Options: refresh.Options{Executor: executor}})
		if err != nil || len(runs) != 2 {
			t.Fatalf("overtaken before %s: %d runs, %v", stage, len(runs), err)
		}
		s.expect(s.model)
	}
}

func TestRefreshesWritesAndQueriesAtOnce(t *testing.T) {
	s, ctx := newScene(t), t.Context()
	var group sync.WaitGroup
	running, stop := context.WithCancel(ctx)
	for worker := range 2 {
		group.Go(func() {
			for running.Err() == nil {
				if _, err := refresh.Run(ctx, s.real, refresh.Options{Full: worker == 0, Grace: 50 * time.Millisecond}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for i := 0; i < 300 && !t.Failed(); i++ {
		r := s.world.Resource(fmt.Sprint(i % 200))
		s.model.Put(r)
		err := s.index.Upsert(ctx, r)
		// On a busy machine a refresh can trim the entry before its writer looks.
		for errors.Is(err, store.ErrUnavailable) {
			err = s.index.Upsert(ctx, r)
		}
		if err == nil {
			_, err = s.model.Check(ctx, s.index, s.world.Query(s.model), 2)
		}
		if err != nil {
			t.Error(err)
		}
	}
	stop()
	group.Wait()
	s.expect(s.model)
}

func TestNewConstantsRescoreEverything(t *testing.T) {
	s := newScene(t)
	score := func() float64 {
		must(t, s.index.Sync(t.Context()))
		answer, err := s.index.Nearby(t.Context(), index.Query{Position: s.model["9"].Position, Sort: index.Best, K: 1000})
		must(t, err)
		return answer.Results[slices.IndexFunc(answer.Results, func(r index.Result) bool { return r.Resource().ID == "9" })].Score
	}
	rated := s.model["9"]
	rated.Rating, rated.Unavailable, rated.ExpiresAt = new(5.0), false, time.Time{}
	modeltest.Import(t, s.real, rated)
	outOfFive := score()
	_, err := refresh.Run(t.Context(), s.real, refresh.Options{RatingMax: 10})
	must(t, err)
	_, err = refresh.Run(t.Context(), s.real, refresh.Options{Full: true})
	must(t, err)
	if outOfTen := score(); outOfTen >= outOfFive {
		t.Errorf("5 out of 10 scores %v, and 5 out of 5 scores %v", outOfTen, outOfFive)
	}
}
