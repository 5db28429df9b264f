//go:build integration

package index_test

import (
	"reflect"
	"testing"

	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
)

// idlePrefixes name tables that a finished test has left, since creating them takes seconds.
var idlePrefixes = make(chan string, 64)

func emptyHBase(t testing.TB) store.Store {
	prefix := hbasetest.NewPrefix()
	select {
	case prefix = <-idlePrefixes:
	default:
	}
	s, err := hbasestore.Open(t.Context(), hbasetest.URL(hbasetest.Quorum(t), prefix, 2))
	must(t, err)
	t.Cleanup(func() {
		must(t, s.Close())
		idlePrefixes <- prefix
	})
	for _, table := range store.Tables() {
		must(t, s.DeleteRange(t.Context(), table, store.Range{}))
	}
	return s
}

func TestOnHBase(t *testing.T) {
	emptyStore = emptyHBase
	defer func() { emptyStore = modeltest.Memory }()
	t.Run("answers match a scan", TestAnswersMatchAScan)
	t.Run("stays match a scan", func(t *testing.T) {
		// A cache too small for the calendars would cost a round trip for each hotel of each query.
		checkStays(t, modeltest.Clustered, 0)
		checkStays(t, modeltest.CoLocated, 0)
	})
	t.Run("typed queries match a scan", TestTypedQueriesMatchAScan)
	t.Run("understood queries match a scan", TestUnderstoodQueriesMatchAScan)
	t.Run("covering matches a scan", func(t *testing.T) { checkCovering(t, modeltest.Clustered) })
	t.Run("joined places match a scan", func(t *testing.T) { checkJoinedPlaces(t, modeltest.Clustered, 0) })
	t.Run("promotion matches a scan", TestPromotionAndRanksMatchAScan)
	t.Run("movers match a scan", func(t *testing.T) { checkMovers(t, modeltest.Clustered, seed.Fresh(t)) })
	t.Run("catalogue positions", TestOnlyANewCataloguePositionMovesAMover)
	t.Run("movers are met once", TestEveryMoverIsMetOnceWhileTheyMove)
	t.Run("known cases", TestKnownCases)
	t.Run("pages across changes", TestPagesNeitherRepeatNorSkipAcrossChanges)
	t.Run("writes are linearizable", TestWritesAreLinearizableWhileAppendsFail)
	t.Run("buyers are linearizable", TestBuyersAreLinearizableWhileAppendsFailAndServersDie)
	t.Run("reservations hold over an import", TestReservationsHoldOverAnImportAndItsUndo)
	t.Run("etags", TestConditionalWritesLoseNoUpdate)
	t.Run("both stores give identical answers", func(t *testing.T) {
		workload := modeltest.Workload{Shape: modeltest.Clustered, Seed: seed.Fresh(t), Resources: 3000, Steps: 60, CacheBytes: 50_000}
		embedded, shared := workload.Run(t, modeltest.Memory(t)), workload.Run(t, emptyHBase(t))
		if len(embedded) == 0 || !reflect.DeepEqual(embedded, shared) {
			t.Errorf("the %d answers differ", len(embedded))
		}
	})
}
