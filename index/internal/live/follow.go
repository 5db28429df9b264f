package live

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"lbs/index/internal/overlay"
	"lbs/index/store"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/head"
)

const (
	pollInterval = 100 * time.Millisecond
	// readPatience is how long a query waits for a shared store to give a row.
	readPatience = 2 * time.Second
	// stepPatience is how long the follower waits for a shared store's head or log.
	stepPatience = 5 * time.Second
)

// follow is the one goroutine that moves the catalogue forward: by other
// processes' writes, and by committing this one's.
func (c *Catalogue) follow(ctx context.Context) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var (
		queue   []*write
		lastErr error
	)
	for ctx.Err() == nil {
		var asked *task
		if len(queue) == 0 {
			select {
			case <-ctx.Done():
				return
			case <-poll.C:
			case w := <-c.writes:
				queue = append(queue, w)
			case asked = <-c.tasks:
			}
		} else {
			select {
			case asked = <-c.tasks:
			default:
			}
		}
		err := c.catchUp(ctx)
		if ctx.Err() == nil {
			logOutage(lastErr, err)
		}
		lastErr = err
		if asked != nil {
			asked.finish(ctx, err)
		}
		if err != nil {
			finish(queue, err)
			queue = nil
		}
		if len(queue) > 0 {
			// A gap would only slow a lone writer, whose next write has no others to join.
			several := len(queue) > 1
			queue = c.commit(ctx, queue)
			if several && len(queue) == 0 && c.options.CommitGap != nil {
				time.Sleep(c.options.CommitGap())
			}
		}
		queue = c.takeWaiting(queue)
	}
}

// task is work for the follower, once it has caught up.
type task struct {
	run  func(context.Context) error
	done chan error
}

func (t *task) finish(ctx context.Context, err error) {
	if err == nil {
		err = t.run(ctx)
	}
	t.done <- err
}

// ask sends a request to one of the catalogue's goroutines, and waits for its answer.
func ask[Request any](ctx context.Context, c *Catalogue, requests chan<- Request, request Request, answer <-chan error) error {
	return c.Step(ctx, func(ctx context.Context) error {
		for {
			select {
			case requests <- request:
				requests = nil
			case err := <-answer:
				return err
			case <-ctx.Done():
				return ctx.Err()
			case <-c.stopped:
				return ErrClosed
			}
		}
	})
}

// logOutage logs the start and the end of a run of failures, and not each one.
func logOutage(before, now error) {
	switch {
	case before == nil && now != nil:
		slog.Warn("cannot follow the store", "error", now)
	case before != nil && now == nil:
		slog.Info("following the store again")
	}
}

func (c *Catalogue) takeWaiting(queue []*write) []*write {
	for {
		select {
		case w := <-c.writes:
			queue = append(queue, w)
		default:
			return queue
		}
	}
}

// catchUp brings the catalogue to the end of the log, on the current generation.
func (c *Catalogue) catchUp(ctx context.Context) error {
	next := c.current.Load()
	for {
		began := time.Now()
		entries, h, err := c.readNews(ctx, next)
		if err != nil {
			return err
		}
		if next == nil || next.Reader.ID != h.Current.ID {
			// The entries to apply are those that follow the new generation, so read again.
			next, err = c.load(ctx, &h, next)
			if err != nil {
				return err
			}
			continue
		}
		if len(entries) > 0 || !next.Refreshed.Equal(h.Refreshed) || !next.settings.Equal(h.Settings) {
			next, err = next.with(ctx, entries)
			if err != nil {
				return err
			}
			next.Refreshed = h.Refreshed
			next.settings = h.Settings
		}
		relisted, err := c.relistAll(ctx, next)
		if err != nil {
			return err
		}
		c.publish(next, relisted...)
		c.freshness.mark(began)
		return nil
	}
}

// readNews reads the entries that follow a snapshot, if there is one, and then
// the head. In that order, a head that still names the snapshot's generation
// shows that none of those entries had been trimmed.
func (c *Catalogue) readNews(ctx context.Context, s *Snapshot) (entries []changelog.Entry, h head.Head, err error) {
	err = c.Step(ctx, func(ctx context.Context) (err error) {
		if s != nil {
			entries, err = changelog.Read(ctx, c.store, s.Overlay.Entry)
			if err != nil {
				return err
			}
		}
		h, err = head.Load(ctx, c.store)
		return err
	})
	return entries, h, err
}

// load returns a generation with an empty overlay, and what it can keep of an earlier cache.
func (c *Catalogue) load(ctx context.Context, h *head.Head, earlier *Snapshot) (*Snapshot, error) {
	reader, err := c.reader(ctx, h.Current.ID, earlier)
	if err != nil {
		return nil, err
	}
	return &Snapshot{
		Reader: reader, Overlay: overlay.New(reader.Absorbed), Resources: reader.ResourceCount(),
		settings: h.Settings, Published: h.Current.Published,
	}, nil
}

// Step runs calls that a shared store should answer at once.
func (c *Catalogue) Step(ctx context.Context, calls func(context.Context) error) error {
	if !c.store.Shared() {
		return calls(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, stepPatience)
	defer cancel()
	err := calls(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("%w: no answer in %v", store.ErrUnavailable, stepPatience)
	}
	return err
}
