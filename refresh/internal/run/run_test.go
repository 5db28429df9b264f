package run_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"lbs/index/store"
	"lbs/internal/layout/head"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/internal/run"
)

var must = modeltest.Must

func begin(t *testing.T, s store.Store, purpose run.Purpose) *run.Run {
	t.Helper()
	r, err := run.Begin(t.Context(), s, purpose)
	must(t, err)
	return r
}

func load(t *testing.T, s store.Store) *head.Head {
	t.Helper()
	h, err := head.Load(t.Context(), s)
	must(t, err)
	return &h
}

func edit(t *testing.T, s store.Store, change func(*head.Head)) {
	t.Helper()
	_, err := head.Update(t.Context(), s, func(h *head.Head) bool {
		change(h)
		return true
	})
	must(t, err)
}

func TestPublishWhoseAnswerWasLostCountsOnce(t *testing.T) {
	s := faultstore.Wrap(modeltest.Memory(t))
	r := begin(t, s, run.Builds)
	r.Imports = true
	s.SetHook(func(_ store.Table, write faultstore.Write) error { return errors.Join(write(), faultstore.ErrInjected) })
	if err := r.Publish(t.Context(), 7); !errors.Is(err, faultstore.ErrInjected) {
		t.Fatalf("got %v", err)
	}
	s.SetHook(nil)
	r.End(t.Context())
	must(t, r.Publish(t.Context(), 7))
	h := load(t, s)
	if h.Current.ID != r.ID || h.Current.Absorbed != 7 || len(h.Retired) != 1 || h.LastImport != (head.Import{Number: 1, Run: r.ID}) {
		t.Errorf("published %+v", h)
	}
	if len(h.Abandoned) != 0 || !slices.Equal(h.Finished, []uint32{r.ID}) {
		t.Errorf("abandoned %v and finished %v", h.Abandoned, h.Finished)
	}
}

func TestOvertakenRunIsAbandoned(t *testing.T) {
	s := modeltest.Memory(t)
	slow := begin(t, s, run.Builds)
	// Nobody waits for a run that seems to be a dead process's.
	edit(t, s, func(h *head.Head) { h.Run(slow.ID).Token = "another process" })
	fast := begin(t, s, run.Builds)
	must(t, fast.Publish(t.Context(), 0))
	fast.End(t.Context())
	for _, err := range []error{slow.Confirm(t.Context()), slow.Publish(t.Context(), 0)} {
		if !errors.Is(err, run.ErrOvertaken) {
			t.Errorf("got %v", err)
		}
	}
	slow.End(t.Context())
	if h := load(t, s); h.Current.ID != fast.ID || !slices.Equal(h.Abandoned, []uint32{slow.ID}) {
		t.Errorf("left %+v", h)
	}
}

func TestEvictedRunCannotPublishAndIsCollectedAgain(t *testing.T) {
	s := modeltest.Memory(t)
	r := begin(t, s, run.Builds)
	edit(t, s, func(h *head.Head) { h.Running = nil })
	if err := r.Publish(t.Context(), 0); !errors.Is(err, run.ErrEvicted) {
		t.Errorf("got %v", err)
	}
	r.End(t.Context())
	if h := load(t, s); h.Current.ID != 0 || !slices.Equal(h.Abandoned, []uint32{r.ID}) {
		t.Errorf("left %+v", h)
	}
}

// watched calls a function before each Get.
type watched struct {
	store.Store
	beforeGet func()
}

func (w watched) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	w.beforeGet()
	return w.Store.Get(ctx, table, key, columns)
}

func TestBuildersTakeTurns(t *testing.T) {
	s := modeltest.Memory(t)
	first := begin(t, s, run.Builds)
	defer first.End(t.Context())
	looks := 0
	second := begin(t, watched{s, func() {
		looks++
		if looks == 2 {
			must(t, first.Publish(t.Context(), 0))
		}
	}}, run.Builds)
	defer second.End(t.Context())
	if second.Base.ID != first.ID {
		t.Errorf("the second run began on generation %d, without waiting for %d", second.Base.ID, first.ID)
	}
}

func TestContinuedRunPublishesBothGenerations(t *testing.T) {
	s := modeltest.Memory(t)
	first := begin(t, s, run.Builds)
	second, err := first.Continue(t.Context(), 3)
	must(t, err)
	must(t, second.Publish(t.Context(), 5))
	second.End(t.Context())
	first.End(t.Context())
	h := load(t, s)
	if h.Current.ID != second.ID || len(h.Retired) != 2 || h.Retired[1].ID != first.ID || h.Retired[1].Absorbed != 3 || len(h.Abandoned) != 0 {
		t.Errorf("left %+v", h)
	}
}

func TestPurposeDecidesWhatIsHeldAndCollected(t *testing.T) {
	s := modeltest.Memory(t)
	builds, stages, reads := begin(t, s, run.Builds), begin(t, s, run.Stages), begin(t, s, run.Reads)
	if !load(t, s).Held(0) {
		t.Error("a read does not hold its base")
	}
	reads.End(t.Context())
	if load(t, s).Held(0) {
		t.Error("the base is held with no read")
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	builds.End(cancelled)
	stages.End(cancelled)
	h := load(t, s)
	if len(h.Running) != 0 || !slices.Equal(h.Abandoned, []uint32{builds.ID}) || !slices.Equal(h.Finished, []uint32{stages.ID}) {
		t.Errorf("left %+v", h)
	}
}

type shared struct{ store.Store }

func (shared) Shared() bool { return true }

func TestDead(t *testing.T) {
	s := modeltest.Memory(t)
	mine := begin(t, s, run.Stages)
	defer mine.End(t.Context())
	now := time.Now()
	for name, c := range map[string]struct {
		store store.Store
		run   head.Run
		dead  bool
	}{
		"mine, however silent":            {shared{s}, head.Run{Token: load(t, s).Run(mine.ID).Token}, false},
		"another's, on an embedded store": {s, head.Run{Heartbeat: now}, true},
		"heard a minute ago":              {shared{s}, head.Run{Heartbeat: now.Add(-time.Minute)}, false},
		"heard a day ago":                 {shared{s}, head.Run{Heartbeat: now.Add(-24 * time.Hour)}, true},
		"by a clock that is a day ahead":  {shared{s}, head.Run{Heartbeat: now.Add(24 * time.Hour)}, true},
	} {
		if run.Dead(c.store, c.run) != c.dead {
			t.Errorf("%s: dead is not %v", name, c.dead)
		}
	}
}
