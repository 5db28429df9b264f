package check_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/internal/check"
)

var must = modeltest.Must

// oneInn returns a store that holds an inn at a latitude, and its generation.
func oneInn(t *testing.T, lat float64) (store.Store, uint32) {
	s := modeltest.Memory(t)
	modeltest.Import(t, s, resource.Resource{ID: "inn", Position: grid.MustPoint(lat, 121)})
	h, err := head.Load(t.Context(), s)
	must(t, err)
	return s, h.Current.ID
}

func logDeletion(t *testing.T, s store.Store, number uint64) {
	_, err := changelog.Append(t.Context(), s, changelog.Entry{Number: number, Changes: []changelog.Change{{Kind: changelog.Delete, ID: "inn"}}})
	must(t, err)
}

func TestSoundStoreIsCounted(t *testing.T) {
	s, id := oneInn(t, 31)
	logDeletion(t, s, 1)
	report, err := check.Store(t.Context(), s)
	if err != nil || len(report.Problems) != 0 || report.Generation != id || report.Resources != 1 || report.Changes != 1 || report.Rows == 0 {
		t.Errorf("got %+v, %v", report, err)
	}
	if report, err := check.Store(t.Context(), modeltest.Memory(t)); err != nil || len(report.Problems) != 0 {
		t.Errorf("a new store: %+v, %v", report, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for want, damage := range map[string]func(t *testing.T, s store.Store, id uint32){
		"though there are tiles": func(t *testing.T, s store.Store, _ uint32) {
			must(t, s.Delete(t.Context(), store.Meta, head.Key))
		},
		"the change log: entry 1": func(t *testing.T, s store.Store, _ uint32) { logDeletion(t, s, 2) },
		"the manifest:": func(t *testing.T, s store.Store, id uint32) {
			must(t, s.DeleteRange(t.Context(), store.Tiles, store.Prefix(generation.ManifestKey(id))))
		},
		"the generation:": func(t *testing.T, s store.Store, id uint32) {
			must(t, s.DeleteRange(t.Context(), store.Tiles, store.Prefix(generation.IDPageKey(id, 0, 0))))
		},
		"does not hold the resources that the id pages describe": func(t *testing.T, s store.Store, id uint32) {
			other, otherID := oneInn(t, 32)
			page, err := blob.Get(t.Context(), other, store.Tiles, generation.IDPageKey(otherID, 0, 0))
			must(t, err)
			must(t, blob.Put(t.Context(), s, store.Tiles, generation.IDPageKey(id, 0, 0), page))
		},
	} {
		t.Run(want, func(t *testing.T) {
			s, id := oneInn(t, 31)
			damage(t, s, id)
			report, err := check.Store(t.Context(), s)
			if err != nil || !strings.Contains(strings.Join(report.Problems, "\n"), want) {
				t.Errorf("got %q, %v", report.Problems, err)
			}
		})
	}
}

// watched calls a function before each Get of a tile, and fails with its error.
type watched struct {
	store.Store
	beforeTile func() error
}

func (w watched) Get(ctx context.Context, table store.Table, key string, columns store.Range) (store.Row, error) {
	if table == store.Tiles {
		if err := w.beforeTile(); err != nil {
			return store.Row{}, err
		}
	}
	return w.Store.Get(ctx, table, key, columns)
}

func TestOutageIsNotDamage(t *testing.T) {
	s, _ := oneInn(t, 31)
	report, err := check.Store(t.Context(), watched{s, func() error { return store.ErrUnavailable }})
	if !errors.Is(err, store.ErrUnavailable) || len(report.Problems) != 0 {
		t.Errorf("got %q, %v", report.Problems, err)
	}
}

func TestRowsCollectedDuringTheCheckAreNotDamage(t *testing.T) {
	s, id := oneInn(t, 31)
	report, err := check.Store(t.Context(), watched{s, func() error {
		_, err := head.Update(t.Context(), s, func(h *head.Head) bool {
			h.Current.ID = id + 1
			return true
		})
		return errors.Join(err, s.DeleteRange(t.Context(), store.Tiles, store.Prefix(generation.ManifestKey(id))))
	}})
	if !errors.Is(err, check.ErrOvertaken) || len(report.Problems) != 0 {
		t.Errorf("got %q, %v", report.Problems, err)
	}
}

func TestEarlierFormatIsNotDamage(t *testing.T) {
	s := modeltest.Memory(t)
	row, err := head.Row(head.Head{Format: head.Format - 1, Revision: 1})
	must(t, err)
	must(t, s.Put(t.Context(), store.Meta, row))
	if report, err := check.Store(t.Context(), s); !errors.Is(err, head.ErrNeedsUpgrade) || len(report.Problems) != 0 {
		t.Errorf("got %q, %v", report.Problems, err)
	}
}
