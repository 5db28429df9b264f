//go:build integration

package people_test

import (
	"testing"

	"lbs/index/store"
	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
	"lbs/internal/testkit/modeltest"
)

func TestOnHBase(t *testing.T) {
	s, err := hbasestore.Open(t.Context(), hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 2))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	// Each of these tests takes one empty store, so they share the tables, which take seconds to create.
	emptyStore = func(t testing.TB) store.Store {
		for _, table := range store.Tables() {
			must(t, s.DeleteRange(t.Context(), table, store.Range{}))
		}
		return s
	}
	defer func() { emptyStore = modeltest.Memory }()
	t.Run("at once and once", TestAnEventCountsAtOnceAndOnlyOnce)
	t.Run("every server", TestAnEventReachesEveryServerWithinASecond)
	t.Run("guests", TestAGuestsHistoryFollowsThem)
	t.Run("cuts", TestACutHoldsAgainstEveryPath)
	t.Run("profiles", TestProfileFadesFromTheNewestEvent)
	t.Run("demand", TestDemandCountsPeopleInABox)
	t.Run("erasure", TestErasureLeavesNoTrace)
	t.Run("retention", TestRetentionRemovesOldEvents)
	t.Run("collection", TestRefreshSkipsWhatIsNotNewAndLeavesNoLitter)
	t.Run("the same answers as the embedded store", TestAClusterLearnsWhatOneProcessDoes)
}
