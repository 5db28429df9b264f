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
// What does hold pointers, as movers do, is traced each time, so in a server it earns headroom of its own.
const (
	minHeadroom   = 48 << 20
	batchHeadroom = 192 << 20
	headroomShare = 0.12
	// Without this, tracing 200,000 movers took 30% of a position's CPU.
	headroomPerTraced = 2
)

// KeepTight adjusts the collector to the live heap until ctx ends. It does
// nothing if the user has set GOGC.
func KeepTight(ctx context.Context) { keep(ctx, minHeadroom, headroomPerTraced, math.MaxInt) }

// KeepModerate is KeepTight for a batch job: it leaves a small heap to Go's
// default, and keeps a large one from doubling.
func KeepModerate(ctx context.Context) { keep(ctx, batchHeadroom, 0, 100) }

func keep(ctx context.Context, headroom, perTraced float64, maxPercent int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	var cycles uint64
	for current := 0; ; {
		metrics.Read(samples)
		// Between collections, the size to trace also counts the garbage.
		if latest := samples[0].Value.Uint64(); latest != cycles || current == 0 {
			cycles = latest
			live := max(float64(samples[1].Value.Uint64()), 4<<20)
			traced := min(live, float64(samples[2].Value.Uint64()))
			percent := min(maxPercent, int(100*max(headroomShare, headroom/live, perTraced*traced/live)))
			// Setting it stops the world, so small drifts are let be.
			if percent < current*9/10 || percent > current*11/10 {
				debug.SetGCPercent(percent)
				current = percent
			}
		}
		if !pace.Sleep(ctx, 100*time.Millisecond) {
			return
		}
	}
}
