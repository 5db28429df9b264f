// Package live keeps one process's view of a catalogue current, and commits its writes.
//
// This is how a write gets from its caller to every server:
//
//  1. The caller makes a Decision for each id, and passes them to Write, which
//     hands them to the catalogue's one follower goroutine.
//  2. The follower (follow.go) catches up with the log, and takes every write
//     that is waiting.
//  3. It looks up the ids, and asks each decision what change to make. Together
//     the changes are the draft of the next log entry (draft.go).
//  4. It creates that entry's row by compare-and-set (commit.go). If another
//     process got there first, it goes back to 2, and all is decided again.
//  5. It applies the entry to the current snapshot (snapshot.go), makes the
//     result current, tells the watchers (watchers.go), and answers the callers.
//
// Every other process finds the entry at its next poll, and applies it in the same way.
// The positions of movers go another way (move.go).
package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"lbs/index/internal/movers"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
)

// Errors that package live passes on to its callers.
var (
	ErrNotFound = errors.New("no such resource")
	ErrBacklog  = errors.New("too many changes await a refresh; retry after one has run")
	ErrClosed   = errors.New("the index is closed")
)

// NotFound returns ErrNotFound for an id.
func NotFound(id string) error { return fmt.Errorf("%w: %q", ErrNotFound, id) }

// Options are those of index.Options, with no defaults.
type Options struct {
	CacheBytes int64
	MaxBacklog int
	MaxMovers  int
	CommitGap  func() time.Duration
}

// Catalogue is a store's resources and calendars, kept current. It is safe for concurrent use.
type Catalogue struct {
	store    store.Store
	options  Options
	prepared atomic.Pointer[generation.Reader]

	// Only the follower replaces current and takes from writes.
	current   atomic.Pointer[Snapshot]
	writes    chan *write
	tasks     chan *task
	freshness freshness
	watchers  watchers

	movers    movers.Table
	positions positions
	deletions deletions

	stop       context.CancelFunc
	stopped    <-chan struct{}
	goroutines sync.WaitGroup
}

// Open reads the store's current state, and follows it until Close.
func Open(ctx context.Context, s store.Store, options Options) (*Catalogue, error) {
	h, err := head.Create(ctx, s)
	if err != nil {
		return nil, err
	}
	if err := head.Require(h.Format, "this release"); err != nil {
		return nil, err
	}
	c := &Catalogue{
		store: s, options: options, writes: make(chan *write), tasks: make(chan *task),
		watchers:  watchers{all: map[*Watcher]struct{}{}, noted: make(chan struct{}, 1)},
		freshness: freshness{epoch: time.Now(), shared: s.Shared()},
	}
	c.positions.init(c)
	if err := c.catchUp(ctx); err != nil {
		return nil, err
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	c.stop = stop
	c.stopped = background.Done()
	c.goroutines.Go(func() { c.follow(background) })
	c.goroutines.Go(func() { c.dispatch(background) })
	if err := c.positions.open(ctx); err != nil {
		c.Close()
		return nil, err
	}
	c.goroutines.Go(func() { c.positions.keep(background) })
	c.goroutines.Go(func() { c.positions.trim(background) })
	return c, nil
}

// Close stops following the store, which stays open.
func (c *Catalogue) Close() {
	c.stop()
	c.goroutines.Wait()
}

// Sync returns once the catalogue shows everything that was written or published before the call.
func (c *Catalogue) Sync(ctx context.Context) error {
	if err := c.Write(ctx); err != nil {
		return err
	}
	return c.positions.sync(ctx)
}

// Movers returns how many there are.
func (c *Catalogue) Movers() int {
	count, _ := c.movers.Counts()
	return count
}

// Current returns the latest snapshot that it has, however stale.
func (c *Catalogue) Current() *Snapshot { return c.current.Load() }

// Read calls use with the current snapshot, and again with a newer one if the
// first's generation is collected meanwhile.
func (c *Catalogue) Read(ctx context.Context, use func(*Snapshot) error) (stale bool, err error) {
	for {
		s, stale := c.Snapshot(ctx)
		if err = use(s); !errors.Is(err, blob.ErrMissing) {
			return stale, err
		}
		if err := c.Write(ctx); err != nil {
			return stale, err
		}
		if c.Current().Reader == s.Reader {
			return stale, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
		}
	}
}

// backlogBytesPerChange limits the overlay by size too, for large resources.
// Changes to calendars, which are small and many, count only by their size.
const backlogBytesPerChange = 512

// Backlog returns the share of the limit, from 0 to 1, that a snapshot's changes take.
func (c *Catalogue) Backlog(s *Snapshot) float64 {
	return float64(max(s.Overlay.Changes, s.Overlay.Bytes/backlogBytesPerChange)) / float64(c.options.MaxBacklog)
}
