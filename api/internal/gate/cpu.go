package gate

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/internal/base/pace"
)

// This file shares the CPU between keys.
//
// Go's scheduler is fair to goroutines, not to keys: beside a hundred busy
// calls of one key, another key's call would wait for all of them. So a call
// first takes a CPU slot from a semaphore, and sleeps until one is free.
//
//   - Each call of an app key takes one of that key's short slots, of which
//     there is one for each core. Calls of other roles are trusted, and take none.
//     A call gives its slot back when it ends, or before it waits for the store.
//   - A search of any key that has worked for a millisecond or two is a long
//     search. It gives back its short slot, so that quick calls can pass it, and
//     queues for two others: a long slot of its key, and then one of the server.
//
// The server is contended while more than one key is calling. Each call then
// takes two of its key's slots, so a key gets half of the cores for short calls
// and half for long ones. Lest the two halves add up to the whole machine, a key's
// long searches are throttled while it holds more slots than there are cores.
// A call is read and answered outside its slot, which for a cheap one is most of
// its cost. So while a key's calls queue, its slots also rest for that time.

const (
	// contendedFor is how long the server counts as contended after calls of two keys.
	contendedFor = time.Second
	// longQueueTimeout is how long a long search may wait for its slots.
	longQueueTimeout = 10 * time.Second
	// throttledRest is how many times longer than it works a throttled search sleeps.
	throttledRest = 6
	// transportRest is about what reading and answering callsPerRest calls costs. Go cannot sleep for less.
	transportRest = time.Millisecond
	callsPerRest  = 10
	// mostUnrested keeps a flood of hang-ups from slowing its key for long afterwards.
	mostUnrested = 1000
	// refusalPause slows an app key's caller that retries at once, since refusals use the CPU too.
	refusalPause = 20 * time.Millisecond
)

// serverCPU is what all keys share.
type serverCPU struct {
	cores int64
	long  *semaphore.Weighted

	lastCaller atomic.Pointer[keyCPU]
	// contendedUntil is a time.Duration since start, which a change of the wall clock cannot move.
	contendedUntil atomic.Int64
	start          time.Time
}

// keyCPU is the slots of one key.
type keyCPU struct {
	short, long *semaphore.Weighted
	// held is how many slots of both kinds the key's calls hold.
	held atomic.Int64
	// unrested counts the calls that have queued on a contended server, and have not been rested for.
	unrested atomic.Int64
}

func newServerCPU(cores int64) *serverCPU {
	return &serverCPU{cores: cores, long: semaphore.NewWeighted(cores), start: time.Now()}
}

func newKeyCPU(cores int64) *keyCPU {
	return &keyCPU{short: semaphore.NewWeighted(cores), long: semaphore.NewWeighted(cores)}
}

// noteCaller marks the server as contended if the call before this one came with another key.
func (s *serverCPU) noteCaller(key *keyCPU, now time.Time) {
	// Most calls repeat the last key, and a read is cheaper than a write.
	if s.lastCaller.Load() == key {
		return
	}
	if previous := s.lastCaller.Swap(key); previous != nil {
		s.contendedUntil.Store(int64(now.Sub(s.start) + contendedFor))
	}
}

func (s *serverCPU) contended() bool { return int64(time.Since(s.start)) < s.contendedUntil.Load() }

// slotsPerCall is how many of its key's slots a call takes now.
func (s *serverCPU) slotsPerCall() int64 {
	if s.cores > 1 && s.contended() {
		return 2
	}
	return 1
}

// AcquireCPU waits for a short slot, if the call needs one and has none.
func (c *Call) AcquireCPU() error {
	if !c.account.public || c.shortSlots.Load() > 0 {
		return nil
	}
	key := c.account.cpu
	slots := c.gate.cpu.slotsPerCall()
	queued := !key.short.TryAcquire(slots)
	if queued {
		// A caller that hangs up while it waits has been read all the same.
		if c.gate.cpu.contended() && key.unrested.Load() < mostUnrested {
			key.unrested.Add(1)
		}
		if err := key.short.Acquire(c, slots); err != nil {
			return err
		}
	}
	key.held.Add(slots)
	c.shortSlots.Store(slots)
	if queued && key.unrested.Load() >= callsPerRest {
		key.unrested.Add(-callsPerRest)
		time.Sleep(transportRest)
	}
	return nil
}

// ReleaseCPU gives back the call's short slot, if it has one. Code below the
// gate reaches it through pace.BeforeWait.
func (c *Call) ReleaseCPU() {
	if slots := c.shortSlots.Swap(0); slots > 0 {
		c.account.cpu.held.Add(-slots)
		c.account.cpu.short.Release(slots)
	}
}

// AdmitLong is index.Options.AdmitLong: it waits until a long search may go on.
// The search then calls throttle between its steps, and release when it ends.
func AdmitLong(ctx context.Context) (throttle, release func(), err error) {
	c, isCall := ctx.Value(callKey{}).(*Call)
	if !isCall {
		// The server's own work, such as an evaluation, is paced elsewhere.
		return func() {}, func() {}, nil
	}
	c.ReleaseCPU()
	c.gate.longSearches.Inc()
	tooMany := &c.gate.tooManyLong
	// A Track stream waits without limit: refused, its phone would only connect and ask again.
	if !c.method.lasting {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, longQueueTimeout, tooMany.err)
		defer cancel()
	}
	release, err = c.gate.cpu.acquireLong(ctx, c.account.cpu)
	if err != nil && errors.Is(context.Cause(ctx), tooMany.err) {
		return nil, nil, tooMany.refuse()
	}
	paced := pace.With(c, c.restPerWork)
	return func() { pace.Step(paced) }, release, err
}

// acquireLong takes the key's slots first, so that no key can fill the server's queue.
func (s *serverCPU) acquireLong(ctx context.Context, key *keyCPU) (release func(), err error) {
	slots := s.slotsPerCall()
	if err := key.long.Acquire(ctx, slots); err != nil {
		return nil, err
	}
	if err := s.long.Acquire(ctx, 1); err != nil {
		key.long.Release(slots)
		return nil, err
	}
	key.held.Add(slots)
	return func() {
		key.held.Add(-slots)
		s.long.Release(1)
		key.long.Release(slots)
	}, nil
}

// restPerWork says how many times longer than it has worked a long search should sleep now.
func (c *Call) restPerWork() float64 {
	if c.account.cpu.held.Load() > c.gate.cpu.cores && c.gate.cpu.contended() {
		return throttledRest
	}
	return 0
}

// PauseAfter returns how long to hold back the answer of a call that has ended with err.
func (c *Call) PauseAfter(err error) time.Duration {
	if status.Code(err) == codes.ResourceExhausted && c.account.public && c.gate.cpu.contended() {
		return refusalPause
	}
	return 0
}
