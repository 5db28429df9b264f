// Package memory fits Go's garbage collector to a server whose heap is mostly cache.
package memory

import (
	"context"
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
	leastHeadroomBytes = 48 << 20
	headroomShare      = 0.12
	// Without this, tracing 200,000 movers took 30% of a position's CPU.
	headroomPerTraced = 2

	// A server's heap may double, as by default, until its garbage is this large, if it has room.
	// Each collection holds up queries, and a refresh makes much garbage.
	roomyHeadroomBytes = 256 << 20
	// batchHeadroomBytes is the same for a batch job.
	batchHeadroomBytes = 192 << 20
	// A server has room for garbage of one part in this many of its cache's budget.
	garbageOneIn = 16
)

// KeepTight adjusts the collector to the live heap until ctx ends. It does
// nothing if the user has set GOGC.
func KeepTight(ctx context.Context, cacheBytes int64) {
	roomy := min(roomyHeadroomBytes, float64(cacheBytes)/garbageOneIn)
	keep(ctx, func(live, traced float64) float64 {
		return max(leastHeadroomBytes, min(live, roomy), headroomPerTraced*traced)
	})
}

// KeepModerate is KeepTight for a batch job: it leaves a small heap to Go's
// default, and keeps a large one from doubling.
func KeepModerate(ctx context.Context) {
	keep(ctx, func(live, _ float64) float64 { return min(live, batchHeadroomBytes) })
}

// keep allows the garbage that a function of the heap's sizes returns, or headroomShare of it if that is more. All are in bytes.
func keep(ctx context.Context, headroom func(live, traced float64) float64) {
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
			percent := int(100 * max(headroomShare, headroom(live, traced)/live))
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
