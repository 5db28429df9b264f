// Package people serves what lbs knows of people: it records their events,
// joins the latest of those to what the last refresh derived, and erases them.
package people

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"lbs/index/event"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/base/pace"
	"lbs/internal/people/journal"
)

// ErrUnknown is the error for an id that no person had at the last refresh.
var ErrUnknown = errors.New("no person has that id, as of the last refresh")

const (
	// MaxBatch is the most events that one call records.
	MaxBatch = 10_000

	// A query reads the feed if what is known of it is older than followAfter,
	// and waits for another's reading if it is older than followWithin.
	followAfter, followWithin = 250 * time.Millisecond, 800 * time.Millisecond
	// patience is how long a query waits for a shared store.
	patience = 2 * time.Second
	// cacheLifetime bounds how long anything unannounced, such as a new resource, goes unseen.
	cacheLifetime = 10 * time.Minute
)

// Registry is one process's access to the people of a store. It is safe for concurrent use.
type Registry struct {
	*journal.Journal
	store store.Store
	cache *otter.Cache[cacheKey, cached]

	latest  atomic.Pointer[Census]
	opening sync.Mutex
	erased  atomic.Pointer[erased]

	// These are durations since epoch.
	epoch            time.Time
	followed, failed atomic.Int64
	following        sync.Mutex
}

// New returns a registry that holds at most about cacheBytes. It starts nothing.
func New(s store.Store, cacheBytes int64) *Registry {
	return &Registry{
		Journal: journal.New(s), store: s, epoch: time.Now().Add(-time.Hour),
		cache: otter.Must(&otter.Options[cacheKey, cached]{
			MaximumWeight: uint64(max(1, cacheBytes)),
			Weigher:       func(_ cacheKey, c cached) uint32 { return uint32(c.bytes + cachedAllowance) },
		}),
	}
}

// Record checks events and stores them all, or none if one is bad. It returns
// how many it left out for having no id but placeholders.
func (s *Registry) Record(ctx context.Context, events []event.Event) (anonymous int, err error) {
	if len(events) > MaxBatch {
		return 0, resource.Invalid("events", "has %d events; the limit is %d", len(events), MaxBatch)
	}
	for i := range events {
		if invalid, ok := errors.AsType[*resource.FieldError](events[i].Validate()); ok {
			return 0, resource.Invalid(fmt.Sprintf("events[%d].%s", i, invalid.Field), "%s", invalid.Reason)
		}
	}
	return s.Journal.Record(ctx, events)
}

// CatchUp learns what other registries wrote up to a second ago, and reports whether it failed to.
func (s *Registry) CatchUp(ctx context.Context) (stale bool) {
	since := func(moment *atomic.Int64) time.Duration { return time.Since(s.epoch) - time.Duration(moment.Load()) }
	if since(&s.followed) < followAfter {
		return false
	}
	if !s.following.TryLock() {
		// While the store is away, one query at a time pays for trying it.
		if lag := since(&s.followed); lag < followWithin || s.failed.Load() > s.followed.Load() {
			return lag >= followWithin
		}
		s.following.Lock()
	}
	defer s.following.Unlock()
	if since(&s.followed) >= followAfter && since(&s.failed) >= followWithin {
		began := time.Since(s.epoch)
		err := s.patiently(ctx, s.Follow)
		if err == nil {
			s.followed.Store(int64(began))
			return false
		}
		if ctx.Err() == nil {
			s.failed.Store(int64(time.Since(s.epoch)))
		}
	}
	return since(&s.followed) >= followWithin
}

// patiently runs reads that a shared store should answer at once.
func (s *Registry) patiently(ctx context.Context, read func(context.Context) error) error {
	pace.BeforeWait(ctx)
	if !s.store.Shared() {
		return read(ctx)
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := read(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("%w: no answer in %v", store.ErrUnavailable, patience)
	}
	return err
}
