// Package lease deals numbered jobs among the processes that share a store.
//
// Each process has a column in one row, and gives it a new value several times
// a term. A column that has stood still for a term has lapsed. Each process
// times that by itself, so their clocks need not agree. The jobs go round those
// that are left, in the order of their names.
//
// Two processes can hold one job for a moment, as when one has been paused. So
// a lease only spares work: what must happen once needs a compare-and-set too.
package lease

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"lbs/index/store"
	"lbs/internal/base/pace"
)

// renewalsPerTerm lets a renewal or two be late.
const renewalsPerTerm = 4

// Lease is one process's part in some jobs. Holds is safe for concurrent use.
type Lease struct {
	store store.Store
	key   string
	term  time.Duration
	name  string

	seen map[string]renewal // by the process's name
	turn atomic.Pointer[turn]
}

// renewal is a column's value, and when this process first saw it.
type renewal struct {
	value string
	at    time.Time
}

// turn is where a process stands among those with a lease, and until when.
type turn struct {
	rank, processes int
	until           time.Time
}

// New returns a lease on the jobs of one kind. It holds none before Keep, unless the store is not shared.
func New(s store.Store, kind string, term time.Duration) *Lease {
	return &Lease{store: s, key: "lease/" + kind, term: term, name: rand.Text()}
}

// Holds reports whether a job is this process's.
func (l *Lease) Holds(job int) bool {
	if !l.store.Shared() {
		return true
	}
	t := l.turn.Load()
	return t != nil && time.Now().Before(t.until) && job%t.processes == t.rank
}

// Keep renews the lease until ctx ends, and then gives it up.
func (l *Lease) Keep(ctx context.Context) {
	if !l.store.Shared() {
		return
	}
	for ctx.Err() == nil {
		if err := l.renew(ctx); err != nil {
			slog.Debug("cannot renew a lease", "row", l.key, "error", err)
		}
		pace.Sleep(ctx, l.term/renewalsPerTerm)
	}
	l.turn.Store(nil)
	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), l.term)
	defer cancel()
	_ = l.store.DeleteColumns(parting, store.Meta, l.key, l.name) // If this fails, it lapses.
}

func (l *Lease) renew(ctx context.Context) error {
	began := time.Now()
	own := store.Row{Key: l.key, Columns: []store.Column{{Name: l.name, Value: []byte(rand.Text())}}}
	if err := l.store.Put(ctx, store.Meta, own); err != nil {
		return err
	}
	row, err := l.store.Get(ctx, store.Meta, l.key, store.Range{})
	if err != nil {
		return err
	}
	var live, lapsed []string
	seen := map[string]renewal{}
	for _, column := range row.Columns {
		last := l.seen[column.Name]
		if last.value != string(column.Value) {
			last = renewal{string(column.Value), time.Now()}
		}
		seen[column.Name] = last
		if began.Sub(last.at) < l.term {
			live = append(live, column.Name)
		} else {
			lapsed = append(lapsed, column.Name)
		}
	}
	l.seen = seen
	if rank := slices.Index(live, l.name); rank >= 0 {
		l.turn.Store(&turn{rank: rank, processes: len(live), until: began.Add(l.term)})
	}
	return l.store.DeleteColumns(ctx, store.Meta, l.key, lapsed...)
}
