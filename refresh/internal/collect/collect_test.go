package collect_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/testkit/faultstore"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/internal/check"
	"lbs/refresh/internal/collect"
	"lbs/refresh/internal/run"
	"lbs/refresh/internal/scratch"
)

// noGrace is below zero, so that a clock that is set back cannot matter.
const noGrace = -time.Hour

var must = modeltest.Must

func load(t *testing.T, s store.Store) head.Head {
	t.Helper()
	h, err := head.Load(t.Context(), s)
	must(t, err)
	return h
}

// publish makes a generation with one inn of that name, and returns its id.
func publish(t *testing.T, s store.Store, name string) uint32 {
	t.Helper()
	modeltest.Import(t, s, resource.Resource{ID: "inn", Name: name, Position: grid.MustPoint(31, 121)})
	return load(t, s).Current.ID
}

func inTiles(t *testing.T, s store.Store, key string) bool {
	t.Helper()
	row, err := s.Get(t.Context(), store.Tiles, blob.PartKey(key, 0), store.Range{})
	must(t, err)
	return len(row.Columns) > 0
}

func TestGenerationOutlastsItsGraceAndItsReaders(t *testing.T) {
	s := modeltest.Memory(t)
	old := publish(t, s, "Old Inn")
	reader, err := run.Begin(t.Context(), s, run.Reads)
	must(t, err)
	publish(t, s, "New Inn")
	survives := func(grace time.Duration) bool {
		must(t, collect.Garbage(t.Context(), s, grace))
		return inTiles(t, s, generation.ManifestKey(old))
	}
	if !survives(noGrace) {
		t.Error("a held generation was collected")
	}
	reader.End(t.Context())
	if !survives(time.Hour) {
		t.Error("a generation was collected within its grace")
	}
	if survives(noGrace) {
		t.Error("a generation that nothing needs was kept")
	}
}

func TestCollectionCutShortIsFinishedByTheNext(t *testing.T) {
	s := faultstore.Wrap(modeltest.Memory(t))
	old := publish(t, s, "Old Inn")
	publish(t, s, "New Inn")
	idPage := generation.IDPageKey(old, 0, 0)
	if !inTiles(t, s, idPage) {
		t.Fatal("there is nothing to collect")
	}
	for _, failing := range []store.Table{store.Tiles, store.Meta} {
		s.SetHook(func(table store.Table, write faultstore.Write) error {
			if table == failing {
				return faultstore.ErrInjected
			}
			return write()
		})
		if err := collect.Garbage(t.Context(), s, noGrace); !errors.Is(err, faultstore.ErrInjected) {
			t.Fatalf("with no writes to %s: %v", failing, err)
		}
	}
	s.SetHook(nil)
	must(t, collect.Garbage(t.Context(), s, noGrace))
	if h := load(t, s); len(h.Retired) != 0 || inTiles(t, s, idPage) {
		t.Errorf("the old generation remains: %+v", h)
	}
	if report, err := check.Store(t.Context(), s); err != nil || len(report.Problems) != 0 || report.Resources != 1 {
		t.Errorf("the current generation: %+v, %v", report, err)
	}
}

func TestDeadRunLosesItsRowsAndLiveRunKeepsThem(t *testing.T) {
	s := modeltest.Memory(t)
	alive, err := run.Begin(t.Context(), s, run.Builds)
	must(t, err)
	defer alive.End(t.Context())
	const dead = 99
	_, err = head.Update(t.Context(), s, func(h *head.Head) bool {
		h.Running = append(h.Running, head.Run{ID: dead, Token: "an earlier process"})
		return true
	})
	must(t, err)
	for _, id := range []uint32{alive.ID, dead} {
		must(t, scratch.Put(t.Context(), s, id, "plan", 0, "a plan"))
		must(t, blob.Put(t.Context(), s, store.Tiles, generation.ManifestKey(id), []byte("unpublished")))
	}
	must(t, collect.Garbage(t.Context(), s, time.Hour))
	h := load(t, s)
	for id, kept := range map[uint32]bool{alive.ID: true, dead: false} {
		_, err := scratch.Get[string](t.Context(), s, id, "plan", 0)
		got := []bool{h.Run(id) != nil, err == nil, inTiles(t, s, generation.ManifestKey(id))}
		if slices.Contains(got, !kept) {
			t.Errorf("run %d is running, has scratch rows, has tiles: %v, want all %v", id, got, kept)
		}
	}
}

func TestLogIsKeptFromTheFloorOfARunningImport(t *testing.T) {
	s := modeltest.Memory(t)
	for number := range uint64(3) {
		_, err := changelog.Append(t.Context(), s, changelog.Entry{Number: number + 1})
		must(t, err)
	}
	absorb := func(through uint64) {
		r, err := run.Begin(t.Context(), s, run.Builds)
		must(t, err)
		must(t, r.Publish(t.Context(), through))
		r.End(t.Context())
	}
	absorb(1)
	staging, err := run.Begin(t.Context(), s, run.Stages)
	must(t, err)
	absorb(2)
	wantTrimmed := func(through uint64) {
		t.Helper()
		must(t, collect.Garbage(t.Context(), s, noGrace))
		gone, err := changelog.Read(t.Context(), s, through-1)
		must(t, err)
		kept, err := changelog.Read(t.Context(), s, through)
		must(t, err)
		if h := load(t, s); h.Trimmed != through || len(gone) != 0 || len(kept) != 3-int(through) {
			t.Errorf("trimmed through %d, want %d; from there on the log has %v, and after it %v", h.Trimmed, through, gone, kept)
		}
	}
	wantTrimmed(1)
	staging.End(t.Context())
	wantTrimmed(2)
}
