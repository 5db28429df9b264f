// Package index answers "what is near me?" from a store, and takes live
// writes. Any number of indexes, in any processes, may share one store.
package index

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"lbs/index/internal/filter"
	"lbs/index/internal/search"
	"lbs/index/store"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/head"
	"lbs/internal/people"
)

// Errors that callers can act on. Bad input is a *resource.FieldError, and a
// store that does not answer is store.ErrUnavailable.
var (
	ErrNotFound    = errors.New("no such resource")
	ErrBacklog     = errors.New("too many changes await a refresh; retry after one has run")
	ErrTooMuchWork = search.ErrTooMuchWork
	ErrClosed      = errors.New("the index is closed")
	// ErrNeedsUpgrade is wrapped by the error for what the store's format cannot hold: see refresh.Upgrade.
	ErrNeedsUpgrade = head.ErrNeedsUpgrade
)

// Options configures an index. A zero field takes its default.
type Options struct {
	// CacheBytes bounds the rows kept in memory. The default is 448 MiB.
	// Personal queries keep up to a quarter as much again.
	CacheBytes int64
	// MaxBacklog is how many live changes may await a refresh before writes
	// fail with ErrBacklog. The default is 200,000.
	MaxBacklog int
	// MaxWork is how many resources one query may examine. Each counts for more
	// under dear conditions, such as a long filter. The default is 2 million.
	MaxWork int
	// AdmitLong, if set, is called once for a query that has worked for a
	// millisecond or two. It may wait or refuse. The query then calls rest often,
	// which may wait too, and leave when it ends.
	AdmitLong func(ctx context.Context) (rest, leave func(), err error)
	// CommitGap, if set, says how long to gather writes after a commit of
	// several. Fewer and larger commits leave more of the processor to queries.
	CommitGap func() time.Duration
}

// Index is safe for concurrent use.
type Index struct {
	store   store.Store
	options Options
	filters *otter.Cache[string, *filter.Compiled]
	shapes  *otter.Cache[shapeKey, sized]

	people     *people.Registry
	categories atomic.Pointer[categoryNames]
	prepared   atomic.Pointer[generation.Reader]

	// Only the loop replaces current and takes from writes.
	current   atomic.Pointer[Snapshot]
	writes    chan *write
	freshness freshness
	watchers  watchers

	stop    context.CancelFunc
	stopped <-chan struct{}
	loop    sync.WaitGroup
}

// Open reads the store's current state, and follows it until Close.
func Open(ctx context.Context, s store.Store, options Options) (*Index, error) {
	options.CacheBytes = cmp.Or(options.CacheBytes, 448<<20)
	options.MaxBacklog = cmp.Or(options.MaxBacklog, 200_000)
	options.MaxWork = cmp.Or(options.MaxWork, 2_000_000)
	ix := &Index{
		store: s, options: options, writes: make(chan *write),
		filters:   otter.Must(&otter.Options[string, *filter.Compiled]{MaximumSize: 1024}),
		shapes:    newShapeCache(),
		people:    people.New(s, options.CacheBytes/4),
		watchers:  watchers{trackers: map[*Tracker]struct{}{}, noted: make(chan struct{}, 1)},
		freshness: freshness{epoch: time.Now(), shared: s.Shared()},
	}
	if _, err := head.Create(ctx, s); err != nil {
		return nil, err
	}
	if err := ix.catchUp(ctx); err != nil {
		return nil, err
	}
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	ix.stop = stop
	ix.stopped = background.Done()
	ix.loop.Go(func() { ix.follow(background) })
	ix.loop.Go(func() { ix.dispatch(background) })
	return ix, nil
}

// Close stops following the store, which stays open.
func (ix *Index) Close() {
	ix.stop()
	ix.loop.Wait()
}

// Sync returns once the index shows everything that was written or published
// before the call.
func (ix *Index) Sync(ctx context.Context) error {
	if err := ix.submit(ctx, &write{}); err != nil {
		return err
	}
	return ix.step(ctx, ix.people.Follow)
}

// Status describes an index at one moment.
type Status struct {
	// Format is the version of the store's layout.
	Format     int
	Generation uint32
	// Published is when the generation was, and Refreshed when a refresh last
	// succeeded. Both are zero before the first.
	Published, Refreshed time.Time
	// Resources counts the live changes too.
	Resources         int
	Categories, Tiles int
	// Changes await a refresh. Backlog is their share of the limit, from 0 to 1.
	Changes     int
	Backlog     float64
	CachedBytes int64
	// Lag is how old the index's knowledge of other processes' writes is.
	Lag   time.Duration
	Stale bool
}

// Status reads nothing from the store.
func (ix *Index) Status() Status {
	lag := ix.freshness.lag()
	s := ix.current.Load()
	return Status{
		Format: s.format, Generation: s.reader.ID, Published: s.published, Refreshed: s.refreshed,
		Resources: s.resources, Categories: max(0, len(s.reader.Tilings)-1), Tiles: s.reader.TileCount(),
		Changes: s.overlay.Changes + s.overlay.CalendarChanges, Backlog: ix.backlog(s), CachedBytes: s.reader.CachedBytes(),
		Lag: lag, Stale: lag > maxLag,
	}
}

// backlogBytesPerChange limits the overlay by size too, for large resources.
// Changes to calendars, which are small and many, count only by their size.
const backlogBytesPerChange = 512

func (ix *Index) backlog(s *Snapshot) float64 {
	return float64(max(s.overlay.Changes, s.overlay.Bytes/backlogBytesPerChange)) / float64(ix.options.MaxBacklog)
}
