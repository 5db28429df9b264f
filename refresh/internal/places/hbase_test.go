//go:build integration

package places_test

import (
	"testing"

	"lbs/grid"
	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
)

func TestOnHBaseIncrementalRefreshesJoinAsAFreshStoreDoes(t *testing.T) {
	s, err := hbasestore.Open(t.Context(), hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 1))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	checkIncrementalJoins(t, s, grid.MustPoint(0, 180), 2)
}
