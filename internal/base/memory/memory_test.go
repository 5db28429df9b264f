package memory

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestTheHeadroomDoesNotGrowWithACache(t *testing.T) {
	t.Setenv("GOGC", "")
	cache := make([]byte, 4*leastHeadroomBytes)
	go KeepTight(t.Context(), int64(len(cache)))
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	isAQuarter := func() bool {
		runtime.GC()
		metrics.Read(percent)
		return percent[0].Value.Uint64() >= 20 && percent[0].Value.Uint64() <= 25
	}
	for deadline := time.Now().Add(time.Minute); !isAQuarter(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("GOGC is %d", percent[0].Value.Uint64())
		}
	}
	runtime.KeepAlive(cache)
}
