//go:build integration

package fence_test

import (
	"testing"
	"time"

	"lbs/index/fence"
	"lbs/index/store/hbasestore"
	"lbs/internal/testkit/hbasetest"
)

func TestOnHBaseCrossingsMatchAReplayWhileServersDie(t *testing.T) {
	s, err := hbasestore.Open(t.Context(), hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 2))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	timing := fence.Timing{Poll: 20 * time.Millisecond, LeaseTerm: 300 * time.Millisecond, Upkeep: 400 * time.Millisecond}
	checkAgainstReplay(t, s, true, timing, 160)
}
