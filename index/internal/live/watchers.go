package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lbs/grid"
	"lbs/index/internal/movers"
	"lbs/index/internal/overlay"
)

const (
	// dispatchGap gathers a burst of writes into one pass over the watchers.
	dispatchGap = 10 * time.Millisecond
	// maxPendingChanges is where searching for every watcher again becomes the cheaper way.
	maxPendingChanges = 20_000
)

// Change is an id's state at one of the places that a write touched: where the
// resource was, or where it now is.
type Change struct {
	Place grid.Point
	Item  *overlay.Item
	// OfCalendar is true if it was the nights that changed. The item may then lack its record.
	OfCalendar bool
}

// changesBetween returns the places of the ids that changed.
func changesBetween(before, after items) []Change {
	changes := make([]Change, 0, len(after))
	for id, item := range after {
		if old := before[id]; old.Exists && (!item.Exists || old.Spot != item.Spot) {
			changes = append(changes, Change{Place: old.Spot.Point(), Item: item})
		}
		if item.Exists {
			changes = append(changes, Change{Place: item.Spot.Point(), Item: item})
		}
	}
	return changes
}

// Interest reports whether any of some changes, which are in order of latitude,
// concerns a watcher. Only the dispatch goroutine calls it.
type Interest interface{ TouchedBy([]Change) bool }

// Watcher is woken by the changes that interest it, and by every refresh.
type Watcher struct {
	watchers *watchers
	woken    chan struct{}
	// interest is nil while every change is of interest.
	interest atomic.Pointer[Interest]
}

// Watch returns a watcher of every change, which the caller closes.
func (c *Catalogue) Watch() *Watcher {
	w := &Watcher{watchers: &c.watchers, woken: make(chan struct{}, 1)}
	c.watchers.mu.Lock()
	defer c.watchers.mu.Unlock()
	c.watchers.all[w] = struct{}{}
	return w
}

// Close stops the signals.
func (w *Watcher) Close() {
	w.watchers.mu.Lock()
	defer w.watchers.mu.Unlock()
	delete(w.watchers.all, w)
}

// Woken signals each Wake. Signals do not queue.
func (w *Watcher) Woken() <-chan struct{} { return w.woken }

// Wake sends the signal.
func (w *Watcher) Wake() { signal(w.woken) }

// Reset forgets any signal, and watches every change until Narrow. Call it
// before a search, since any change may be one that the search misses.
func (w *Watcher) Reset() {
	w.interest.Store(nil)
	select {
	case <-w.woken:
	default:
	}
}

// Narrow watches only the changes of an interest.
func (w *Watcher) Narrow(interest Interest) { w.interest.Store(&interest) }

// watchers tells each Watcher of the changes that concern it. The follower only
// leaves a note here, so a write never waits for a watcher. The dispatch
// goroutine reads the notes.
type watchers struct {
	mu      sync.Mutex
	all     map[*Watcher]struct{}
	pending []Change
	// everything stands in for pending when any watcher's answer may have changed.
	everything bool
	noted      chan struct{}
}

// publish makes a snapshot current. It is the current one, the next after it, or another generation's.
// relisted is what that generation says anew of the movers.
func (c *Catalogue) publish(next *Snapshot, relisted ...movers.Listing) {
	previous := c.current.Load()
	if previous == nil || previous == next {
		c.current.Store(next)
		return
	}
	c.deletions.note(previous, next, relisted)
	changes := slices.Clip(next.changes)
	relisted = append(relisted, c.relistChanged(next)...)
	observer := c.observer(&changes)
	next.Overlay.Movers = c.movers.Update(previous.Overlay.Movers, relisted, next.Reader.Searched, observer)
	c.current.Store(next)
	unobserved := observer == nil && len(relisted) > 0
	c.watchers.note(changes, unobserved || previous.Reader != next.Reader || !previous.settings.Equal(next.settings))
}

func (w *watchers) any() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.all) > 0
}

func (w *watchers) note(changes []Change, everything bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.all) == 0 {
		return
	}
	if everything || len(w.pending)+len(changes) > maxPendingChanges {
		w.everything = true
	}
	if !w.everything {
		w.pending = append(w.pending, changes...)
	}
	signal(w.noted)
}

// take empties the notes. If there were any, it also returns the watchers.
func (w *watchers) take() (watching []*Watcher, changes []Change, everything bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	changes = w.pending
	everything = w.everything
	w.pending = nil
	w.everything = false
	if everything || len(changes) > 0 {
		watching = slices.AppendSeq(make([]*Watcher, 0, len(w.all)), maps.Keys(w.all))
	}
	return watching, changes, everything
}

// signal wakes whoever waits on c, unless a signal is there already.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// dispatch wakes watchers until ctx ends.
func (c *Catalogue) dispatch(ctx context.Context) {
	check := time.NewTicker(maxLag)
	defer check.Stop()
	wasStale := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-check.C:
		case <-c.watchers.noted:
		}
		// Every answer says whether it is stale.
		_, stale := c.Lag()
		if stale != wasStale {
			c.watchers.note(nil, true)
		}
		wasStale = stale
		watching, changes, everything := c.watchers.take()
		slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Place.Lat(), b.Place.Lat()) })
		for _, w := range watching {
			interest := w.interest.Load()
			if everything || interest == nil || (*interest).TouchedBy(changes) {
				w.Wake()
			}
		}
		if len(watching) > 0 {
			time.Sleep(dispatchGap)
		}
	}
}
