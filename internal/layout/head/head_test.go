package head

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/base/wire"
	"lbs/internal/testkit/faultstore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emptyStore(t *testing.T) store.Store {
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func countRun(h *Head) bool {
	h.LastRun++
	return true
}

func TestCreateWritesOnlyOnce(t *testing.T) {
	s := emptyStore(t)
	first, err := Create(t.Context(), s)
	must(t, err)
	again, err := Create(t.Context(), s)
	must(t, err)
	if again.Format != Format || again.Revision != 1 || again.Lineage == "" || again.Lineage != first.Lineage {
		t.Errorf("created %+v, and then %+v", first, again)
	}
}

func TestUnreadableHeadIsRefusedAndKept(t *testing.T) {
	for stored, want := range map[string]error{
		`{"format":999}`: ErrNewerFormat,
		`{"revision":"of a new type","format":999}`: ErrNewerFormat,
		`{"format":`: wire.ErrCorrupt,
	} {
		s := emptyStore(t)
		must(t, s.Put(t.Context(), store.Meta, store.Row{Key: key, Columns: []store.Column{{Name: column, Value: []byte(stored)}}}))
		if _, err := Update(t.Context(), s, countRun); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", stored, err, want)
		}
		if _, err := LockForCopy(t.Context(), s); !errors.Is(err, want) {
			t.Errorf("%s: a copy got %v, want %v", stored, err, want)
		}
		row, err := s.Get(t.Context(), store.Meta, key, store.Range{})
		must(t, err)
		if got := string(row.Value(column)); got != stored {
			t.Errorf("%s became %s", stored, got)
		}
	}
}

func TestOnlyAnEarlierFormatNeedsAnUpgrade(t *testing.T) {
	must(t, Require(Format, "a refresh"))
	if err := Require(Format-1, "a refresh"); !errors.Is(err, ErrNeedsUpgrade) {
		t.Errorf("got %v", err)
	}
}

func TestUpdateThatLosesTheSwapEditsTheWinnersHead(t *testing.T) {
	s := faultstore.Wrap(emptyStore(t))
	s.SetHook(func(_ store.Table, write faultstore.Write) error {
		s.SetHook(nil)
		_, err := Update(t.Context(), s, countRun)
		return errors.Join(err, write())
	})
	_, err := Update(t.Context(), s, countRun)
	must(t, err)
	h, err := Load(t.Context(), s)
	must(t, err)
	if h.LastRun != 2 || h.Revision != 2 {
		t.Errorf("two updates left %+v", h)
	}
}

func TestHeld(t *testing.T) {
	h := Head{
		Retired: []Generation{{ID: 1, KeepUntil: time.Now().Add(-time.Hour)}, {ID: 2, KeepUntil: time.Now().Add(time.Hour)}, {ID: 3}},
		Running: []Run{{ID: 8}, {ID: 9, Holds: new(uint32(4))}},
	}
	for generation, want := range map[uint32]bool{1: false, 2: true, 3: false, 4: true, 5: true} {
		if h.Held(generation) != want {
			t.Errorf("Held(%d) is not %v", generation, want)
		}
	}
}

func TestRunStopsOnlyOnce(t *testing.T) {
	h := Head{Running: []Run{{ID: 1}, {ID: 2}}}
	stopped := h.Stop(1, &h.Finished)
	again := h.Stop(1, &h.Abandoned)
	if !stopped || again || h.Run(1) != nil || h.Run(2) == nil || !slices.Equal(h.Finished, []uint32{1}) || h.Abandoned != nil {
		t.Errorf("stopped %v and then %v, leaving %+v", stopped, again, h)
	}
}

// retriedSwaps reports false for a swap that succeeded, as a driver may after a retry.
type retriedSwaps struct{ store.Store }

func (s retriedSwaps) Swap(ctx context.Context, table store.Table, key, column string, old, next []byte) (bool, error) {
	_, err := s.Store.Swap(ctx, table, key, column, old, next)
	return false, err
}

func TestLaterCopyTakesOverTheLock(t *testing.T) {
	s := emptyStore(t)
	copied, err := Row(Head{Format: Format, Revision: 7})
	must(t, err)
	unlockEarlier, err := LockForCopy(t.Context(), s)
	must(t, err)
	unlockLater, err := LockForCopy(t.Context(), retriedSwaps{s})
	must(t, err)
	if unlockEarlier(copied) == nil {
		t.Error("the earlier copy unlocked the store")
	}
	if _, err := Load(t.Context(), s); !errors.Is(err, ErrPartialCopy) {
		t.Errorf("reading a locked store: %v", err)
	}
	must(t, unlockLater(copied))
	if h, err := Load(t.Context(), s); err != nil || h.Revision != 7 {
		t.Errorf("after the copy: %+v, %v", h, err)
	}
}

func TestPinChangesOnlyTheView(t *testing.T) {
	s := emptyStore(t)
	if h, err := Load(t.Context(), Pin(s, 5)); err != nil || h.Current.ID != 5 {
		t.Errorf("the view has %+v, %v", h, err)
	}
	if h, err := Load(t.Context(), s); err != nil || h.Revision != 0 {
		t.Errorf("the store has %+v, %v", h, err)
	}
}
