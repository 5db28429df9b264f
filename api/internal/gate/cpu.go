package gate

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/internal/base/pace"
)

// Go's scheduler is fair to goroutines, not to keys: beside a hundred busy
// calls of one key, another key's call would wait for all of them. So calls
// wait here instead, asleep, and leave some cores free.
//
// An app key's call works only during a turn, of which the key has one for each
// core. A search of any key that proves long gives up its turn and moves to the
// lane, so that it does not hold up short ones. While several keys are calling,
// a turn and a place in the lane each count double, and a key's long searches
// rest when the two together come to more than the cores.

const (
	// contendedFor is how long the server counts as shared after calls of two keys.
	contendedFor = time.Second
	// lanePatience is how long a search may wait for the lane.
	lanePatience = 10 * time.Second
	// refusalPause slows a public key's caller that retries at once, since refusals take time too.
	refusalPause = 20 * time.Millisecond
)

// contention knows whether more than one key is calling.
type contention struct {
	last  atomic.Pointer[account]
	until atomic.Int64 // since the gate's epoch
}

func (g *Gate) noteCaller(a *account, now time.Duration) {
	if g.contention.last.Load() != a && g.contention.last.Swap(a) != nil {
		g.contention.until.Store(int64(now + contendedFor))
	}
}

func (g *Gate) contended() bool { return int64(time.Since(g.epoch)) < g.contention.until.Load() }

// turnWeight is how many of its key's cores a call takes.
func (g *Gate) turnWeight() int64 {
	if g.limits.SearchCores > 1 && g.contended() {
		return 2
	}
	return 1
}

// PauseAfter returns how long to hold back a caller whose call has ended with err.
func (c *Call) PauseAfter(err error) time.Duration {
	if status.Code(err) == codes.ResourceExhausted && c.account.public && c.gate.contended() {
		return refusalPause
	}
	return 0
}

// AcquireCPU waits for a turn, if the call needs one and has none.
func (c *Call) AcquireCPU() error {
	if !c.account.public || c.turn.Load() > 0 {
		return nil
	}
	weight := c.gate.turnWeight()
	if err := c.account.turns.Acquire(c.Context, weight); err != nil {
		return err
	}
	c.account.atWork.Add(weight)
	c.turn.Store(weight)
	return nil
}

// ReleaseCPU frees the slot.
func (c *Call) ReleaseCPU() {
	if weight := c.turn.Swap(0); weight > 0 {
		c.account.atWork.Add(-weight)
		c.account.turns.Release(weight)
	}
}

// Done ends the call's turn. Code asks for this channel when it is about to
// wait, as for the store, and a call that waits needs no core.
func (c *Call) Done() <-chan struct{} {
	c.ReleaseCPU()
	return c.Context.Done()
}

// AdmitLong is index.Options.AdmitLong.
func AdmitLong(ctx context.Context) (rest, leave func(), err error) {
	c, isCall := ctx.Value(callKey{}).(*Call)
	if !isCall {
		return func() {}, func() {}, nil
	}
	c.ReleaseCPU()
	g := c.gate
	g.longSearches.Inc()
	// Refusing a stream would only make its phone connect and ask again.
	if !c.method.lasting {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, lanePatience, g.laneFull.err)
		defer cancel()
	}
	// The key's own queue comes first, so that the shared one serves keys by turns.
	weight := g.turnWeight()
	if c.account.lane.Acquire(ctx, weight) != nil {
		return nil, nil, g.laneError(ctx)
	}
	if g.lane.Acquire(ctx, 1) != nil {
		c.account.lane.Release(weight)
		return nil, nil, g.laneError(ctx)
	}
	c.account.atWork.Add(weight)
	paced := pace.With(c, c.RestInLane)
	rest = func() { pace.Step(paced) }
	leave = func() {
		c.account.atWork.Add(-weight)
		g.lane.Release(1)
		c.account.lane.Release(weight)
	}
	return rest, leave, nil
}

// RestInLane says how many times longer than it has worked a long search should rest now.
// Without it, one key could fill half of the cores with turns and the rest with its lane.
func (c *Call) RestInLane() float64 {
	if c.account.atWork.Load() > int64(c.gate.limits.SearchCores) && c.gate.contended() {
		return 6
	}
	return 0
}

func (g *Gate) laneError(ctx context.Context) error {
	if errors.Is(context.Cause(ctx), g.laneFull.err) {
		return g.laneFull.refuse()
	}
	return ctx.Err()
}
