package live

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"lbs/internal/layout/idpage"
	"lbs/internal/layout/movelog"
)

// A position is no write to the catalogue, and takes a way of its own:
//
//  1. Move hands it to the one goroutine that keeps positions (positions.go).
//  2. That takes all that are waiting, and finds each one's mover. An id that
//     is not yet one is enrolled by the follower (movers.go).
//  3. It appends them to this process's log as one batch, moves the movers,
//     tells the watchers, and answers the callers.
//
// Every other process finds the batch at its next poll, and applies it in the same way.

// Outcome is what became of a position.
type Outcome byte

// The outcomes.
const (
	// Logged is durable. It has moved its resource, unless that has a newer position.
	Logged Outcome = iota
	// Missing has no such resource.
	Missing
	// OverLimit would have made one mover too many.
	OverLimit
)

// positionsPerBatch keeps a batch within a row, with the longest ids and categories.
const positionsPerBatch = 4096

// move is one call of Move.
type move struct {
	positions []movelog.Position
	outcomes  []Outcome
	done      chan error
}

// Move takes up to MaxBatch positions, and returns the outcome of each. A Time
// of zero stands for the arrival. It keeps none of their memory.
func (c *Catalogue) Move(ctx context.Context, positions []movelog.Position) ([]Outcome, error) {
	m := &move{positions: positions, outcomes: make([]Outcome, len(positions)), done: make(chan error, 1)}
	select {
	case c.positions.moves <- m:
		// Every step from here has a limit of its own.
		return m.outcomes, <-m.done
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.stopped:
		return nil, ErrClosed
	}
}

// commit logs and applies a call's positions, and those of the calls that are waiting.
func (p *positions) commit(ctx context.Context, first *move) {
	calls := []*move{first}
	p.batch = append(p.batch[:0], first.positions...)
	for waiting := true; waiting && len(p.batch) < positionsPerBatch; {
		select {
		case m := <-p.moves:
			calls = append(calls, m)
			p.batch = append(p.batch, m.positions...)
		default:
			waiting = false
		}
	}
	err := p.commitBatch(ctx, calls)
	if ctx.Err() != nil && err != nil {
		err = ErrClosed
	}
	for _, m := range calls {
		m.done <- err
	}
}

func (p *positions) commitBatch(ctx context.Context, calls []*move) error {
	c := p.catalogue
	// The batch must say that it came after any write that another server has acknowledged.
	if c.store.Shared() {
		if err := c.Write(ctx); err != nil {
			return err
		}
	}
	version, turnedAway, err := p.resolve(ctx, c.options.MaxMovers)
	if err != nil {
		return err
	}
	p.keepResolved(calls, turnedAway)
	if len(p.batch) == 0 {
		return nil
	}
	if err := p.append(ctx, false, version); err != nil {
		return err
	}
	p.apply(version)
	return nil
}

// resolve finds the movers of the batch, as of a version of the catalogue or later.
func (p *positions) resolve(ctx context.Context, limit int) (version idpage.Version, turnedAway map[string]bool, err error) {
	c := p.catalogue
	p.resolved = slices.Grow(p.resolved[:0], len(p.batch))[:len(p.batch)]
	version = c.Current().Version()
	c.movers.Resolve(p.batch, p.resolved)
	if !slices.Contains(p.resolved, nil) {
		return version, nil, nil
	}
	unknown := map[string]bool{}
	for i, m := range p.resolved {
		if m == nil {
			unknown[string(p.batch[i].ID)] = true
		}
	}
	turnedAway, err = c.enrol(ctx, slices.Sorted(maps.Keys(unknown)), limit)
	version = c.Current().Version()
	c.movers.Resolve(p.batch, p.resolved)
	return version, turnedAway, err
}

// keepResolved leaves in the batch the positions that have movers, with their arrivals. It gives the others their outcomes.
func (p *positions) keepResolved(calls []*move, turnedAway map[string]bool) {
	p.lastArrival = max(p.lastArrival, time.Now().UnixNano())
	next, kept := 0, 0
	for _, call := range calls {
		for i := range call.outcomes {
			position, mover := &p.batch[next], p.resolved[next]
			next++
			if mover == nil {
				call.outcomes[i] = Missing
				if turnedAway[string(position.ID)] {
					call.outcomes[i] = OverLimit
				}
				continue
			}
			p.lastArrival++
			position.Arrived = p.lastArrival
			if position.Time == 0 {
				position.Time = position.Arrived
			}
			p.batch[kept] = *position
			p.resolved[kept] = mover
			kept++
		}
	}
	p.batch = p.batch[:kept]
	p.resolved = p.resolved[:kept]
}

// append puts the batch in this process's log.
func (p *positions) append(ctx context.Context, snapshot bool, version idpage.Version) error {
	return p.catalogue.Step(ctx, func(ctx context.Context) error {
		batch, err := p.log.Append(ctx, snapshot, version, p.batch)
		if err == nil {
			p.noteRead(batch, len(p.batch))
		}
		return err
	})
}

// apply moves the movers of the batch.
func (p *positions) apply(version idpage.Version) {
	c := p.catalogue
	var changes []Change
	observer := c.observer(&changes)
	c.movers.Apply(p.batch, p.resolved, version, observer)
	// A first watcher may have come since, and looked before the movers moved.
	c.watchers.note(changes, observer == nil)
}

// applyRead applies a batch that another process wrote, or an earlier one.
func (p *positions) applyRead(ctx context.Context, batch *movelog.Batch) error {
	p.batch = p.batch[:0]
	if err := batch.Each(func(position *movelog.Position) { p.batch = append(p.batch, *position) }); err != nil {
		return err
	}
	if !p.catalogue.Current().Version().Includes(batch.Catalogue) {
		if err := p.catalogue.Write(ctx); err != nil {
			return err
		}
	}
	// Its writer has acknowledged it, so no limit applies.
	if _, _, err := p.resolve(ctx, math.MaxInt); err != nil {
		return err
	}
	if slices.Contains(p.resolved, nil) {
		// The next snapshot leaves out the resource that has been deleted.
		p.unreplaced++
	}
	p.apply(batch.Catalogue)
	p.noteRead(batch, len(p.batch))
	return nil
}
