// Package memory fits Go's garbage collector to a server whose heap is mostly cache.
package memory

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"lbs/internal/base/pace"
)

// By default Go lets garbage grow as large as the live heap, which would
// double the cache. Cached rows hold no pointers, so collecting sooner is cheap.
const (
	minHeadroom   = 48 << 20
	batchHeadroom = 192 << 20
	headroomShare = 0.12
)

// KeepTight adjusts the collector to the live heap until ctx ends. It does
// nothing if the user has set GOGC.
func KeepTight(ctx context.Context) { keep(ctx, minHeadroom, math.MaxInt) }

// KeepModerate is KeepTight for a batch job: it leaves a small heap to Go's
// default, and keeps a large one from doubling.
func KeepModerate(ctx context.Context) { keep(ctx, batchHeadroom, 100) }

func keep(ctx context.Context, headroom float64, maxPercent int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current := 0; ; {
		metrics.Read(live)
		bytes := max(float64(live[0].Value.Uint64()), 4<<20)
		// Setting it stops the world, so small drifts are let be.
		if percent := min(maxPercent, int(100*max(headroomShare, headroom/bytes))); percent < current*9/10 || percent > current*11/10 {
			debug.SetGCPercent(percent)
			current = percent
		}
		if !pace.Sleep(ctx, 100*time.Millisecond) {
			return
		}
	}
}
