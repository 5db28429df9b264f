// Package pace slows background work while a server is busy. Go has no
// priorities, and a goroutine that never blocks holds up queries for 10 ms at a time.
package pace

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// burst is how long work goes on between rests.
	burst = 300 * time.Microsecond
	// longestRest limits what is owed after a step that took long, or a wait for the store.
	longestRest = 20 * time.Millisecond
)

// pacer is shared by all the goroutines of some work.
type pacer struct {
	// restPerWork says how many times longer than it has worked the work should rest now.
	restPerWork func() float64
	start       time.Time
	resumed     atomic.Int64 // since start
}

type key struct{}

// With returns a context whose steps rest as a function says, which must be safe for concurrent use.
func With(ctx context.Context, restPerWork func() float64) context.Context {
	return context.WithValue(ctx, key{}, &pacer{restPerWork: restPerWork, start: time.Now()})
}

// Step marks a place where work may rest. It does nothing in a context that is not paced.
func Step(ctx context.Context) {
	p, paced := ctx.Value(key{}).(*pacer)
	if !paced {
		return
	}
	if worked := time.Since(p.start) - time.Duration(p.resumed.Load()); worked >= burst {
		time.Sleep(min(longestRest, time.Duration(float64(worked)*p.restPerWork())))
		p.resumed.Store(int64(time.Since(p.start)))
	}
}

// StepEvery is Step for the item with a number in a loop whose items are too quick to be worth a step each.
func StepEvery(ctx context.Context, number int) {
	const items = 16
	if number%items == items-1 {
		Step(ctx)
	}
}

// Sleep waits for so long, and reports false if ctx ends first.
func Sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// CPU is a share of the processor that some work holds, and that other work may be waiting for.
type CPU interface{ ReleaseCPU() }

type cpuKey struct{}

// WithCPU returns the context of work that holds a share of the processor.
func WithCPU(ctx context.Context, cpu CPU) context.Context {
	return context.WithValue(ctx, cpuKey{}, cpu)
}

// BeforeWait marks a place where work is about to wait for the store, and gives up any share that it holds.
func BeforeWait(ctx context.Context) {
	if cpu, holds := ctx.Value(cpuKey{}).(CPU); holds {
		cpu.ReleaseCPU()
	}
}
