package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lbs/index/store"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/head"
)

// MaxBatch is how many resources one call may write.
const MaxBatch = 1000

// write is one call of Write.
type write struct {
	decisions []Decision
	// refusal is what the latest draft made of it.
	refusal error
	// abandoned is closed when the caller stops waiting.
	abandoned <-chan struct{}
	// done takes the one answer, without blocking.
	done chan error
}

// Write makes decisions in order, with no other write between them, and commits
// all their changes or none. With no decisions, it only waits for the follower to catch up.
func (c *Catalogue) Write(ctx context.Context, decisions ...Decision) error {
	return c.Step(ctx, func(ctx context.Context) error {
		w := &write{decisions: decisions, abandoned: ctx.Done(), done: make(chan error, 1)}
		select {
		case c.writes <- w:
		case <-ctx.Done():
			return ctx.Err()
		case <-c.stopped:
			return ErrClosed
		}
		select {
		case err := <-w.done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-c.stopped:
			return ErrClosed
		}
	})
}

func finish(writes []*write, err error) {
	for _, w := range writes {
		w.done <- err
	}
}

// commit puts as many writes as fit into the next log entry, and returns those
// that need another turn.
func (c *Catalogue) commit(ctx context.Context, queue []*write) []*write {
	base := c.current.Load()
	queue = slices.DeleteFunc(queue, func(w *write) bool { return c.settleEarly(w, base) })
	if len(queue) == 0 {
		return nil
	}
	turn, wanted := nextTurn(queue)
	known, err := base.lookupToChange(ctx, wanted)
	if err != nil {
		finish(turn, err)
		return queue[len(turn):]
	}
	d := newDraft(base, known)
	decided := 0
	for _, w := range turn {
		w.refusal = d.add(w.decisions)
		if errors.Is(w.refusal, errEntryFull) {
			break
		}
		decided++
	}
	if len(d.entry.Changes) > 0 {
		err = c.appendEntry(ctx, d.entry)
		if errors.Is(err, errNumberTaken) {
			return queue
		}
		if err == nil {
			c.publish(base.withKnown([]changelog.Entry{d.entry}, known))
		}
	}
	// A refusal may rest on an earlier change in the draft, so it holds only if the entry does.
	for _, w := range queue[:decided] {
		w.done <- cmp.Or(err, w.refusal)
	}
	return queue[decided:]
}

// settleEarly deals with a write that needs no place in the log, and reports whether it did.
func (c *Catalogue) settleEarly(w *write, base *Snapshot) bool {
	select {
	case <-w.abandoned:
		return true
	default:
	}
	switch {
	case len(w.decisions) == 0:
		w.done <- nil
	case c.Backlog(base) >= 1:
		w.done <- ErrBacklog
	default:
		return false
	}
	return true
}

// idsPerTurn is about what fills an entry. Looking up more would be wasted, for
// those that do not fit are looked up again.
const idsPerTurn = 4 * MaxBatch

// nextTurn returns the first writes of the queue, and the ids that they need, as lookup takes them.
func nextTurn(queue []*write) (turn []*write, wanted map[string]bool) {
	wanted = map[string]bool{}
	taken := 0
	for taken < len(queue) && len(wanted) < idsPerTurn {
		for _, d := range queue[taken].decisions {
			wanted[d.ID] = wanted[d.ID] || d.NeedsRecord
		}
		taken++
	}
	return queue[:taken], wanted
}

var errNumberTaken = errors.New("another process wrote that log entry")

// appendEntry returns nil once the entry is in the log for good.
func (c *Catalogue) appendEntry(ctx context.Context, entry changelog.Entry) error {
	return c.Step(ctx, func(ctx context.Context) error {
		appended, err := changelog.Append(ctx, c.store, entry)
		if err != nil {
			return err
		}
		if !appended {
			return errNumberTaken
		}
		// A writer that stalled for long can find the row free because it was trimmed.
		h, err := head.Load(ctx, c.store)
		if err == nil && h.Trimmed >= entry.Number {
			return fmt.Errorf("%w: the write was overtaken by a refresh, and may not have taken effect", store.ErrUnavailable)
		}
		return err
	})
}
