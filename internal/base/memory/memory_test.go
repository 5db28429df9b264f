package memory

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"
)

func TestTheHeadroomFollowsTheBudgetOfACache(t *testing.T) {
	t.Setenv("GOGC", "")
	cache := make([]byte, 4*leastHeadroomBytes)
	for budget, want := range map[int64]uint64{int64(len(cache)): 25, int64(len(cache)) * garbageOneIn / 2: 50, 1 << 40: 100} {
		t.Run(fmt.Sprint(budget), func(t *testing.T) {
			var keeping sync.WaitGroup
			t.Cleanup(keeping.Wait)
			keeping.Go(func() { KeepTight(t.Context(), budget) })
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			isAboutRight := func() bool {
				runtime.GC()
				metrics.Read(percent)
				return percent[0].Value.Uint64() >= want*4/5 && percent[0].Value.Uint64() <= want
			}
			debug.SetGCPercent(200)
			for deadline := time.Now().Add(time.Minute); !isAboutRight(); time.Sleep(10 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("GOGC is %d, not %d", percent[0].Value.Uint64(), want)
				}
			}
		})
	}
	runtime.KeepAlive(cache)
}
