// Package evaluate judges personal ranking on events that it has not learned
// from. It trains and asks a temporary store, through the code that serves.
package evaluate

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"lbs/index"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/people/journal"
	"lbs/refresh"
)

const cacheBytes = 128 << 20

// Lab is one evaluation. Load a catalogue, add the past, Learn from it, Replay what was held out, and Close it.
type Lab struct {
	// Index is the temporary store's, once it has learned.
	Index *index.Index

	dir     string
	options refresh.Options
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
	if l.store, err = pebblestore.Open(filepath.Join(l.dir, "store")); err != nil {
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

// Load imports the catalogue. Learn refreshes with the same options.
func (l *Lab) Load(ctx context.Context, resources refresh.Source, options refresh.Options) error {
	l.options = options
	_, err := refresh.Import(ctx, l.store, resources, refresh.ImportOptions{Options: options})
	return err
}

// Learn refreshes with the events added since it last did. It reports whether a model is fitted.
func (l *Lab) Learn(ctx context.Context) (fitted bool, err error) {
	if err := errors.Join(l.past.Commit(ctx), l.past.Close()); err != nil {
		l.past = nil
		return false, err
	}
	if l.past, err = l.journal.NewImport(); err != nil {
		return false, err
	}
	report, err := refresh.Run(ctx, l.store, l.options)
	if err != nil {
		return false, err
	}
	if l.Index != nil {
		l.Index.Close()
	}
	l.Index, err = index.Open(ctx, l.store, index.Options{CacheBytes: cacheBytes})
	return report.People != nil && report.People.Fitted, err
}

// OnCopy gives use the index of a copy of the store, so that what it records leaves the lab as it was.
func (l *Lab) OnCopy(ctx context.Context, use func(*index.Index) error) (err error) {
	copied, err := pebblestore.OpenInMemory()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	if _, err := refresh.Copy(ctx, l.store, copied, refresh.CopyOptions{}); err != nil {
		return err
	}
	ix, err := index.Open(ctx, copied, index.Options{CacheBytes: cacheBytes})
	if err != nil {
		return err
	}
	defer ix.Close()
	return use(ix)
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
