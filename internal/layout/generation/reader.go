package generation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"lbs/index/store"
	"lbs/internal/base/pace"
	"lbs/internal/layout/blob"
)

const (
	// parallelReads is enough for a search's round to take one round trip.
	parallelReads = 256
	// scanGap is how many unwanted values a scan passes over to save a call.
	scanGap = 1
)

// Reader reads a generation's values through a cache. It is safe for
// concurrent use, and what it returns must not be modified. A value holds on to
// many others in memory, so clone what is kept for long.
type Reader struct {
	*Manifest
	store     store.Store
	patience  time.Duration
	cache     *cache
	summaries summaries
	paths     func() map[string][]*Tiling

	mu      sync.Mutex
	flights map[Slot]*flight
}

// flight is the reading of one value, which everyone who wants it shares.
type flight struct {
	slot  Slot
	ref   valueRef
	key   string
	done  chan struct{}
	value []byte
	err   error
	// abandoned means that the caller who was reading it gave up.
	abandoned bool
}

// NewReader returns a reader with an empty cache. If patience is not zero, a
// read that takes longer fails with store.ErrUnavailable.
func NewReader(s store.Store, m *Manifest, cacheBytes int64, patience time.Duration) *Reader {
	return &Reader{
		Manifest: m, store: s, patience: patience, flights: map[Slot]*flight{}, paths: sync.OnceValue(m.pathsByPart),
		cache:     newCache(m.slots, cacheBytes),
		summaries: summaries{budget: int(cacheBytes / summariesOneIn), districts: make([]summarised, m.districts)},
	}
}

// Next returns a reader of a later generation, whose cache starts with the
// values that the two share.
func (r *Reader) Next(ctx context.Context, m *Manifest) *Reader {
	newSlots := slices.Repeat([]Slot{noSlot}, r.slots)
	for value, counterpart := range r.counterparts(m) {
		if counterpart.unchanged {
			newSlots[value.slot()] = counterpart.first
		}
	}
	next := NewReader(r.store, m, int64(r.cache.budget), r.patience)
	next.cache.inherit(ctx, r.cache, newSlots)
	next.inheritSummaries(r)
	return next
}

// Replacements returns the slots of a later generation that take the place of cached values.
func (r *Reader) Replacements(later *Manifest) []Slot {
	var slots []Slot
	for value, counterpart := range r.counterparts(later) {
		if counterpart.unchanged || !r.cache.holds(value.slot()) {
			continue
		}
		for slot := counterpart.first; slot < counterpart.end; slot++ {
			slots = append(slots, slot)
		}
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

// Uncached returns a reader of the same generation that keeps nothing and
// waits for the store, for a pass over every row.
func (r *Reader) Uncached() *Reader { return NewReader(r.store, r.Manifest, 0, 0) }

// Cached returns a value if it is in the cache, and otherwise nil.
func (r *Reader) Cached(slot Slot) []byte { return r.cache.get(slot) }

// Lacks reports whether reading a slot would go to the store.
func (r *Reader) Lacks(slot Slot) bool { return !r.cache.holds(slot) && r.valueAt(slot).isStored() }

// CachedBytes returns how much the cache holds.
func (r *Reader) CachedBytes() int64 { return r.cache.bytes() }

// Read returns the values of some slots, nil for an empty tile or page. Those
// not cached are read in parallel, neighbours by one scan. A row that the
// manifest names and the store lacks is blob.ErrMissing, never empty land.
func (r *Reader) Read(ctx context.Context, slots ...Slot) ([][]byte, error) {
	values := make([][]byte, len(slots))
	for {
		awaited, mine := r.join(slots, values)
		if awaited != nil {
			pace.BeforeWait(ctx)
		}
		r.fly(ctx, mine)
		again := false
		for i, f := range awaited {
			if f == nil {
				continue
			}
			select {
			case <-f.done:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			if f.abandoned && ctx.Err() == nil {
				again = true
			} else if f.err != nil {
				return nil, f.err
			}
			values[i] = f.value
		}
		if !again {
			return values, nil
		}
	}
}

// join fills values from the cache, and returns a flight for each one left
// and those among them that the caller must fly.
func (r *Reader) join(slots []Slot, values [][]byte) (awaited, mine []*flight) {
	for i, slot := range slots {
		if values[i] == nil {
			values[i] = r.cache.get(slot)
		}
		if values[i] != nil {
			continue
		}
		ref := r.valueAt(slot)
		if !ref.isStored() {
			continue
		}
		if awaited == nil {
			awaited = make([]*flight, len(slots))
		}
		r.mu.Lock()
		awaited[i] = r.flights[slot]
		if awaited[i] == nil {
			awaited[i] = &flight{slot: slot, ref: ref, done: make(chan struct{})}
			r.flights[slot] = awaited[i]
			mine = append(mine, awaited[i])
		}
		r.mu.Unlock()
	}
	return awaited, mine
}

func (r *Reader) fly(ctx context.Context, flights []*flight) {
	if len(flights) == 0 {
		return
	}
	for _, f := range flights {
		f.key = f.ref.key()
	}
	slices.SortFunc(flights, func(a, b *flight) int { return cmp.Compare(a.slot, b.slot) })
	var group errgroup.Group
	group.SetLimit(parallelReads)
	// An embedded store answers sooner than a goroutine grows its stack.
	inTurn := !r.store.Shared()
	for len(flights) > 0 {
		n := 1
		for n < len(flights) && adjacent(flights[n-1], flights[n]) {
			n++
		}
		neighbours := flights[:n]
		flights = flights[n:]
		if inTurn || len(flights) == 0 {
			r.land(ctx, neighbours, r.fetch(ctx, neighbours))
			continue
		}
		group.Go(func() error {
			r.land(ctx, neighbours, r.fetch(ctx, neighbours))
			return nil
		})
	}
	_ = group.Wait() // Errors are in the flights.
}

// adjacent reports whether one scan should read both. It never crosses salts.
func adjacent(a, b *flight) bool {
	return b.slot-a.slot <= 1+scanGap && a.ref.list == b.ref.list && a.ref.list.scannable() &&
		a.key[:runPrefixBytes] == b.key[:runPrefixBytes]
}

func (r *Reader) fetch(ctx context.Context, neighbours []*flight) (err error) {
	if r.patience > 0 && r.store.Shared() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.patience)
		defer cancel()
	}
	first, last := neighbours[0], neighbours[len(neighbours)-1]
	if first == last && first.ref.rows().Parts == 1 {
		first.value, err = blob.Get(ctx, r.store, store.Tiles, first.key)
		return err
	}
	keys := store.Range{Start: first.key, End: store.Prefix(last.key).End}
	return blob.Scan(ctx, r.store, store.Tiles, keys, func(key string, value []byte) error {
		if i, found := slices.BinarySearchFunc(neighbours, key, func(f *flight, key string) int { return cmp.Compare(f.key, key) }); found {
			neighbours[i].value = value
		}
		return nil
	})
}

func (r *Reader) land(ctx context.Context, flights []*flight, err error) {
	abandoned := err != nil && ctx.Err() != nil
	if !abandoned && errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("%w: no answer in %v", store.ErrUnavailable, r.patience)
	}
	for _, f := range flights {
		f.err = err
		f.abandoned = abandoned
		if err == nil {
			f.err = r.accept(f)
		}
		if f.err != nil {
			f.value = nil
		}
		r.mu.Lock()
		delete(r.flights, f.slot)
		r.mu.Unlock()
		close(f.done)
	}
}

// accept checks or unpacks a value that has been read, and caches it.
func (r *Reader) accept(f *flight) error {
	if f.value == nil {
		return fmt.Errorf("%w: %x", blob.ErrMissing, f.key)
	}
	var damage error
	if unpack := unpackers[f.ref.list.kind]; unpack != nil && r.Format >= packedFrom {
		f.value, damage = unpack(f.value)
	} else {
		damage = f.ref.list.check(f.value)
	}
	if damage != nil {
		return fmt.Errorf("row %x: %w", f.key, damage)
	}
	r.cache.add(f.slot, f.value)
	return nil
}
