// Package drive makes calls in an open or a closed loop, and times them.
package drive

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"lbs/internal/base/pace"
)

const (
	// shortestTick bounds what pacing costs. At higher rates a tick releases several calls.
	shortestTick = 100 * time.Microsecond
	// grace is how long after its end an open loop may go on catching up.
	grace = time.Second
	// patience is how long after the end a call may still be answered.
	patience = 30 * time.Second
)

// Loop says how to call.
type Loop struct {
	// Rate is calls a second, however slowly they are answered. With zero, each
	// caller calls again as soon as it has its answer.
	Rate     float64
	Callers  int
	Duration time.Duration
}

// Call makes the call with a number, and returns the name to count it under.
type Call func(ctx context.Context, number int) (name string, err error)

// NoCall is the name that a Call returns if it had nothing to send. It is not counted.
const NoCall = ""

// Run calls until the loop's time is up, and adds what it saw to a tally.
func (l Loop) Run(parent context.Context, tally *Tally, call Call) error {
	// One deadline for all: one for each call would cost both sides a timer.
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	defer time.AfterFunc(l.Duration+patience, cancel).Stop()

	tally.begin()
	defer tally.end()
	timed := func(number int, from time.Time) {
		if name, err := call(ctx, number); name != NoCall {
			tally.record(name, from, err)
		}
	}
	if l.Rate == 0 {
		l.runClosed(ctx, timed)
	} else if err := l.runOpen(ctx, tally, timed); err != nil {
		return err
	}
	return parent.Err()
}

func (l Loop) runClosed(ctx context.Context, timed func(int, time.Time)) {
	var (
		callers sync.WaitGroup
		next    atomic.Int64
	)
	end := time.Now().Add(l.Duration)
	for range l.Callers {
		callers.Go(func() {
			for now := time.Now(); now.Before(end) && ctx.Err() == nil; now = time.Now() {
				timed(int(next.Add(1)-1), now)
			}
		})
	}
	callers.Wait()
}

// runOpen times each call from when it was due, so that a stall is charged to
// every call that it held up, and not only to those in flight.
func (l Loop) runOpen(ctx context.Context, tally *Tally, timed func(int, time.Time)) error {
	gap := max(1, time.Duration(float64(time.Second)/l.Rate))
	perTick := int((shortestTick + gap - 1) / gap)
	start := time.Now()
	tick, err := newTicker(gap * time.Duration(perTick))
	if err != nil {
		return err
	}
	defer tick.stop()
	defer context.AfterFunc(ctx, tick.stop)()
	due := func(number int) time.Time { return start.Add(gap * time.Duration(number/perTick*perTick)) }

	var callers sync.WaitGroup
	numbers := make(chan int)
	for range l.Callers {
		callers.Go(func() {
			for number := range numbers {
				timed(number, due(number))
			}
		})
	}
	number, total := 0, int(math.Ceil(l.Rate*l.Duration.Seconds()))
	for number < total && time.Since(start) < l.Duration+grace && ctx.Err() == nil {
		if time.Until(due(number)) > 0 {
			tick.wait()
			continue
		}
		numbers <- number
		number++
	}
	close(numbers)
	callers.Wait()
	for now := time.Now(); number < total && ctx.Err() == nil; number++ {
		tally.recordUnsent(now.Sub(due(number)))
	}
	pace.Sleep(ctx, time.Until(start.Add(l.Duration)))
	return nil
}
