package index

import (
	"context"

	"lbs/grid"
	"lbs/index/event"
	"lbs/index/internal/rank"
	"lbs/internal/people"
)

// RecordEvents stores up to 10,000 events: all of them, or none if one is bad.
// Each changes its person's next answer, within a second on any server. An event
// that is recorded again counts once. It returns how many were left out for
// having no id but placeholders.
func (ix *Index) RecordEvents(ctx context.Context, events []event.Event) (anonymous int, err error) {
	return ix.people.Record(ctx, events)
}

// Whereabouts returns the position of the last place that someone chose, if there is one.
func (ix *Index) Whereabouts(ctx context.Context, user event.ID) (position grid.Point, known bool, err error) {
	err = ix.withCensus(ctx, func(s *Snapshot, census *people.Census) error {
		var world people.World
		world.Reset(ctx, census)
		person, err := world.Person(user, rank.Catalogue{Snapshot: s})
		if err == nil {
			position, known = person.Whereabouts()
		}
		return err
	})
	return position, known, err
}

// Erasure says what an erasure removed. It is zero if the id led to no events or tags.
// Logged queries are blanked even then, and are not counted.
type Erasure struct {
	IDs int
	// Events counts tags too.
	Events int
}

// Erase removes the person who has an id, with all their ids, events, labels
// and lists. Nothing dated before now is stored under those ids again.
// If it fails, calling it again completes it.
func (ix *Index) Erase(ctx context.Context, id event.ID) (Erasure, error) {
	erased, err := ix.people.Erase(ctx, id, people.EraseOptions{})
	return Erasure{IDs: erased.IDs, Events: erased.Entries}, err
}

func (ix *Index) withCensus(ctx context.Context, use func(*Snapshot, *people.Census) error) error {
	ix.people.CatchUp(ctx)
	_, err := ix.catalogue.Read(ctx, func(s *Snapshot) error {
		census, err := ix.people.Census(ctx, s.Reader.People)
		if err != nil {
			return err
		}
		return use(s, census)
	})
	return err
}

// Census returns people as of the last refresh. It is for lbs's own server, and may change.
func (ix *Index) Census(ctx context.Context) (latest *people.Census, err error) {
	err = ix.withCensus(ctx, func(_ *Snapshot, census *people.Census) error {
		latest = census
		return nil
	})
	return latest, err
}

// Registry returns the journal of events and its settings. It is for lbs's own server, and may change.
func (ix *Index) Registry() *people.Registry { return ix.people }
