//go:build integration

package refresh_test

import (
	"math"
	"testing"

	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh"
)

func newHBaseStore(t *testing.T) store.Store {
	s, err := hbasestore.Open(t.Context(), hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 1))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestOnHBaseAKilledUpgradeEndsWhole(t *testing.T) {
	for name := range oldStores {
		t.Run(name, func(t *testing.T) {
			t.Parallel() // Each waits out the silence of its killed run.
			original := oldStore(t, name)
			writes := upgradeUntil(t, fill(t, modeltest.Memory(t), original), math.MaxInt32)
			s := fill(t, newHBaseStore(t), original)
			upgradeUntil(t, s, writes/2)
			report, err := refresh.Upgrade(t.Context(), s, refresh.Options{})
			if err != nil || !report.Published {
				t.Fatalf("%+v: %v", report, err)
			}
			expectUpgraded(t, name, s)
		})
	}
}

func TestOnHBaseARestoreRevivesNobody(t *testing.T) {
	s := newHBaseStore(t)
	addAnnAndBob(t, s)
	backup := copyOf(t, s, openDir(t, t.TempDir()))
	// The erasure is made in a store that has taken the original's place.
	eraseAnn(t, copyOf(t, backup, newHBaseStore(t)))
	expectBobAlone(t, copyOf(t, backup, newHBaseStore(t)))
	expectBobAlone(t, copyOf(t, backup, openDir(t, t.TempDir())))
}
