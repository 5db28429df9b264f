package lease_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/lease"
	"lbs/internal/testkit/faultstore"
)

const (
	term = 4 * time.Second
	jobs = 6
)

// sharedRow is a shared store with one row. Pebble's goroutines would keep a test's clock from running.
type sharedRow struct {
	store.Store
	mu      sync.Mutex
	columns []store.Column
}

func (*sharedRow) Shared() bool { return true }

func (s *sharedRow) Get(context.Context, store.Table, string, store.Range) (store.Row, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return store.Row{Columns: slices.Clone(s.columns)}, nil
}

func (s *sharedRow) Put(ctx context.Context, table store.Table, rows ...store.Row) error {
	column := rows[0].Columns[0]
	err := s.DeleteColumns(ctx, table, "", column.Name)
	s.mu.Lock()
	defer s.mu.Unlock()
	later := slices.IndexFunc(s.columns, func(c store.Column) bool { return c.Name > column.Name })
	if later < 0 {
		later = len(s.columns)
	}
	s.columns = slices.Insert(s.columns, later, column)
	return err
}

func (s *sharedRow) DeleteColumns(_ context.Context, _ store.Table, _ string, names ...string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.columns = slices.DeleteFunc(s.columns, func(c store.Column) bool { return slices.Contains(names, c.Name) })
	return nil
}

func TestJobsPassToTheProcessesThatAreLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := new(sharedRow)
		var (
			leases []*lease.Lease
			stores []*faultstore.Store
			stops  []context.CancelFunc
		)
		for range 3 {
			s := faultstore.Wrap(shared)
			l := lease.New(s, "test", term)
			ctx, stop := context.WithCancel(t.Context())
			go l.Keep(ctx)
			leases, stores, stops = append(leases, l), append(stores, s), append(stops, stop)
		}
		expect := func(after time.Duration, want ...int) {
			t.Helper()
			time.Sleep(after + time.Millisecond)
			got := make([]int, len(leases))
			for job := range jobs {
				holders := 0
				for i, l := range leases {
					if l.Holds(job) {
						got[i]++
						holders++
					}
				}
				if holders != 1 {
					t.Errorf("job %d has %d holders", job, holders)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("they hold %v jobs, want %v", got, want)
			}
		}
		expect(term/2, 2, 2, 2)
		stores[0].SetHook(func(store.Table, faultstore.Write) error { return faultstore.ErrInjected })
		expect(term/2, 2, 2, 2)
		expect(term, 0, 3, 3)
		stops[1]()
		expect(term/4, 0, 0, 6)
		stores[0].SetHook(nil)
		expect(term/2, 3, 0, 3)
	})
}

func TestAnEmbeddedStoreNeedsNoLease(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	if err != nil {
		t.Fatal(err)
	}
	l := lease.New(s, "test", term)
	l.Keep(t.Context())
	if !l.Holds(0) || !l.Holds(1) {
		t.Error("it does not hold every job")
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
}
