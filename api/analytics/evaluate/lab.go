// Package evaluate judges personal ranking on events that it has not learned
// from. It trains and asks a temporary store, through the code that serves.
package evaluate

import (
	"context"
	"errors"
	"os"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

// Lab is one evaluation. Give it the past, Train it, Replay what was held out, and Close it.
type Lab struct {
	// Index is the temporary store's, once it is trained.
	Index *index.Index

	dir     string
	store   store.Store
	journal *journal.Journal
	past    *journal.Import
	held    []event.Event
	// askers has those who have a held-out event, by their strongest id.
	askers map[event.ID]*asker
}

// NewLab takes the held-out events, and may reorder them.
func NewLab(held []event.Event) (*Lab, error) {
	l := &Lab{held: held, askers: map[event.ID]*asker{}}
	for i := range held {
		l.askers[strongestID(&held[i])] = &asker{visits: map[string]int{}}
	}
	var err error
	if l.dir, err = os.MkdirTemp("", "lbs-evaluate-"); err != nil {
		return nil, err
	}
	if l.store, err = pebblestore.Open(l.dir); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	l.journal = journal.New(l.store)
	if l.past, err = l.journal.NewImport(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func strongestID(e *event.Event) event.ID {
	if ids := e.AppendIDs(nil); len(ids) > 0 {
		return ids[0]
	}
	return event.ID{}
}

// AddPast adds an event to learn from. They may come in any order.
func (l *Lab) AddPast(e *event.Event) error {
	if a := l.askers[strongestID(e)]; a != nil {
		a.note(e)
	}
	return l.past.AddEvent(e)
}

// Train loads the catalogue and learns from the past. It reports whether a model was fitted.
func (l *Lab) Train(ctx context.Context, resources refresh.Source, options refresh.Options) (fitted bool, err error) {
	if _, err := refresh.Import(ctx, l.store, resources, refresh.ImportOptions{Options: options}); err != nil {
		return false, err
	}
	if err := l.past.Commit(ctx); err != nil {
		return false, err
	}
	report, err := refresh.Run(ctx, l.store, options)
	if err != nil {
		return false, err
	}
	const cacheBytes = 128 << 20
	l.Index, err = index.Open(ctx, l.store, index.Options{CacheBytes: cacheBytes})
	return report.People != nil && report.People.Fitted, err
}

// Close removes the temporary store.
func (l *Lab) Close() (err error) {
	if l.Index != nil {
		l.Index.Close()
	}
	if l.past != nil {
		err = l.past.Close()
	}
	if l.store != nil {
		err = errors.Join(err, l.store.Close())
	}
	return errors.Join(err, os.RemoveAll(l.dir))
}
