// Package run is the life of a refresh in the head row: it begins, and then
// it either publishes or is abandoned, never both.
package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"lbs/index/store"
	"lbs/internal/base/pace"
	"lbs/internal/layout/head"
)

// Clocks here only save work. A run that is wrongly taken for dead fails to
// publish, and two that build at once are settled by the compare-and-set.
const (
	heartbeatEvery = 3 * time.Second
	// silentFor is when other runs stop waiting for this one.
	silentFor = 15 * time.Second
	// deadAfter is when its rows may be collected.
	deadAfter = 30 * time.Minute

	turnPoll = 100 * time.Millisecond
	// endPatience is how long a failed run tries to say so.
	endPatience = 10 * time.Second
	// replacementTime is how long operators have, after an upgrade, to replace the earlier servers.
	replacementTime = 24 * time.Hour
)

// Errors of Publish.
var (
	ErrOvertaken = errors.New("another refresh published first")
	ErrEvicted   = errors.New("the run was silent for too long and has been given up")
)

// live holds the tokens of this process's runs.
var live sync.Map

func silent(s store.Store, r head.Run, limit time.Duration) bool {
	if _, mine := live.Load(r.Token); mine {
		return false
	}
	return !s.Shared() || time.Since(r.Heartbeat).Abs() > limit
}

// Dead reports whether a run can be abandoned on its owner's behalf.
func Dead(s store.Store, r head.Run) bool { return silent(s, r, deadAfter) }

// Purpose is what a run does.
type Purpose int

// The purposes.
const (
	// Builds is a run that may publish. Only one at a time can, so they take turns.
	Builds Purpose = iota
	// Stages writes scratch rows for a later run to build from.
	Stages
	// Reads writes nothing. It holds its base and what follows, against collection.
	Reads
)

// Run is a run that this process owns.
type Run struct {
	ID uint32
	// Base is the generation that was current when it began, and Format and Settings the store's then.
	Base     head.Generation
	Format   int
	Settings head.Settings
	// LastImport is the history's newest entry then. If Imports is set, publishing makes this run's the next.
	LastImport head.Import
	Imports    bool
	// Partial keeps the run's success from being recorded as the last refresh.
	Partial bool

	// previous, if set, is the run whose unpublished generation is the Base.
	previous *Run

	purpose Purpose
	store   store.Store
	token   string
	stop    context.CancelFunc
	beats   sync.WaitGroup
	// mayHavePublished is true if Publish succeeded, or failed without saying.
	mayHavePublished bool
}

// Begin registers a run, which the caller must End. One that builds first
// waits for any other that does, since only one of them could publish.
func Begin(ctx context.Context, s store.Store, purpose Purpose) (*Run, error) {
	return begin(ctx, &Run{purpose: purpose, store: s})
}

// Continue begins a run on the generation that r has saved and not published.
// It shares r's turn, and its Publish publishes both. The caller must End both.
func (r *Run) Continue(ctx context.Context, absorbed uint64) (*Run, error) {
	next, err := begin(ctx, &Run{purpose: Builds, store: r.store, previous: r})
	if err != nil {
		return nil, err
	}
	next.Base = head.Generation{ID: r.ID, Absorbed: absorbed}
	return next, nil
}

func begin(ctx context.Context, r *Run) (*Run, error) {
	r.token = rand.Text()
	live.Store(r.token, nil)
	for {
		h, err := head.Update(ctx, r.store, r.register)
		if err == nil && r.ID != 0 {
			r.Base = h.Current
			r.Format = h.Format
			r.LastImport = h.LastImport
			r.Settings = h.Settings
			break
		}
		if err != nil {
			live.Delete(r.token)
			return nil, err
		}
		time.Sleep(turnPoll)
	}
	beating, stop := context.WithCancel(ctx)
	r.stop = stop
	r.beats.Go(func() { r.beat(beating) })
	return r, nil
}

func (r *Run) register(h *head.Head) (changed bool) {
	builds := r.purpose == Builds
	r.ID = 0
	if i := slices.IndexFunc(h.Running, func(other head.Run) bool { return other.Token == r.token }); i >= 0 {
		r.ID = h.Running[i].ID
		return false
	}
	if builds && r.previous == nil && slices.ContainsFunc(h.Running, func(other head.Run) bool { return other.Builds && !silent(r.store, other, silentFor) }) {
		return false
	}
	h.LastRun++
	r.ID = h.LastRun
	entry := head.Run{ID: r.ID, Token: r.token, Builds: builds, Floor: h.Current.Absorbed, Heartbeat: time.Now()}
	if r.purpose == Reads {
		entry.Holds = new(h.Current.ID)
	}
	h.Running = append(h.Running, entry)
	return true
}

func (r *Run) beat(ctx context.Context) {
	for r.store.Shared() && pace.Sleep(ctx, heartbeatEvery) {
		_, err := head.Update(ctx, r.store, func(h *head.Head) bool {
			entry := h.Run(r.ID)
			if entry != nil {
				entry.Heartbeat = time.Now()
			}
			return entry != nil
		})
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot record the refresh's heartbeat", "error", err)
		}
	}
}

// Publish makes the run's generation current, if its base still is. That also
// upgrades a store of an earlier format.
func (r *Run) Publish(ctx context.Context, absorbed uint64) error {
	first := cmp.Or(r.previous, r)
	r.mayHavePublished, first.mayHavePublished = true, true
	var outcome error
	_, err := head.Update(ctx, r.store, func(h *head.Head) bool {
		isMine := func(g head.Generation) bool { return g.ID == r.ID }
		outcome = nil
		switch {
		case isMine(h.Current) || slices.ContainsFunc(h.Retired, isMine):
		case h.Run(r.ID) == nil || h.Run(first.ID) == nil:
			outcome = ErrEvicted
		case h.Current.ID != first.Base.ID:
			outcome = ErrOvertaken
		default:
			r.recordSuccess(h)
			if h.Format < head.Format && r.store.Shared() {
				h.Current.KeepUntil = time.Now().Add(replacementTime)
			}
			h.Format = head.Format
			if r.previous != nil {
				makeCurrent(h, r.previous.ID, r.Base.Absorbed)
			}
			makeCurrent(h, r.ID, absorbed)
			if r.Imports {
				h.LastImport = head.Import{Number: r.LastImport.Number + 1, Run: r.ID}
			}
			return true
		}
		return false
	})
	if err != nil {
		return err
	}
	r.mayHavePublished, first.mayHavePublished = outcome == nil, outcome == nil
	return outcome
}

func makeCurrent(h *head.Head, run uint32, absorbed uint64) {
	h.Retired = append(h.Retired, h.Current)
	h.Current = head.Generation{ID: run, Absorbed: absorbed, Published: time.Now()}
	h.Stop(run, &h.Finished)
}

// Confirm records a run that found nothing to change in its base, if that is still current.
func (r *Run) Confirm(ctx context.Context) error {
	h, err := head.Update(ctx, r.store, func(h *head.Head) bool {
		r.recordSuccess(h)
		return h.Current.ID == r.Base.ID
	})
	if err == nil && h.Current.ID != r.Base.ID {
		return ErrOvertaken
	}
	return err
}

func (r *Run) recordSuccess(h *head.Head) {
	if !r.Partial {
		h.Refreshed = time.Now()
	}
}

// End hands the rows of a run that did not publish to the collector.
func (r *Run) End(ctx context.Context) {
	r.stop()
	r.beats.Wait()
	defer live.Delete(r.token)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endPatience)
	defer cancel()
	if _, err := head.Update(ctx, r.store, r.deregister); err != nil {
		slog.Warn("cannot record the end of a run; a later refresh will", "run", r.ID, "error", err)
	}
}

func (r *Run) deregister(h *head.Head) (changed bool) {
	var nothingToCollect []uint32
	ended := &h.Abandoned
	switch r.purpose {
	case Stages:
		ended = &h.Finished
	case Reads:
		ended = &nothingToCollect
	}
	if h.Stop(r.ID, ended) {
		return true
	}
	if r.purpose == Reads || r.mayHavePublished || slices.Contains(*ended, r.ID) {
		return false
	}
	// It was taken for dead and collected, and may have written more rows since.
	*ended = append(*ended, r.ID)
	return true
}
