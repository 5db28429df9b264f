package derived

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/people/journal"
)

// Erase removes the people who own any of these ids, with all that is stored
// of them. Someone with an account that is not among the ids keeps what is not
// the ids' own. Whatever leads to a row goes after it, so Erase can be run again.
func (r *Reader) Erase(ctx context.Context, ids []journal.Key) error {
	for _, layer := range r.Stack {
		if err := layer.Erase(ctx, ids); err != nil {
			return err
		}
	}
	return nil
}

// Erase is Reader.Erase for one layer, whose superseded rows hold the same secrets.
func (l *Layer) Erase(ctx context.Context, ids []journal.Key) error {
	people := map[PersonID]bool{}
	// going has the ids whose owners are to be forgotten.
	going := map[journal.Key]bool{}
	for _, id := range ids {
		page, err := l.Owners(ctx, l.OwnerPage(id))
		if errors.Is(err, blob.ErrMissing) {
			continue // The run is being collected.
		} else if err != nil {
			return err
		}
		if person, known := page.Find(id); known && person != Shared && person != Gone {
			people[person] = true
			going[id] = true
		}
	}
	for person := range people {
		if err := (Person{person, l}).erase(ctx, going); err != nil {
			return err
		}
	}
	pages := map[int]bool{}
	for id := range going {
		pages[l.OwnerPage(id)] = true
	}
	for page := range pages {
		if err := l.eraseOwners(ctx, page, going); err != nil && !errors.Is(err, blob.ErrMissing) {
			return err
		}
	}
	return nil
}

// erase adds to going all the ids of a person who goes whole.
func (p Person) erase(ctx context.Context, going map[journal.Key]bool) error {
	if err := p.markErased(ctx); err != nil {
		return err
	}
	identity, err := p.Identity(ctx)
	if err != nil {
		return err
	}
	if identity == nil {
		identity = new(Identity)
	}
	survives := func(id event.ID) bool { return id.Kind.Account() && !going[journal.KeyOf(id.Kind, id.Value)] }
	// Rows of an earlier format only await collection, and are not rewritten.
	if slices.ContainsFunc(identity.IDs, survives) && !p.Layer.outdated {
		return p.erasePart(ctx, identity, going)
	}
	for _, id := range identity.IDs {
		going[journal.KeyOf(id.Kind, id.Value)] = true
	}
	return p.eraseColumns(ctx, kindRanking, kindSessions, kindProfile, kindIdentity)
}

// erasePart rewrites a person's history and identity without some ids. Their
// list, sessions and profile mix everyone's events, so they go until the next refresh.
func (p Person) erasePart(ctx context.Context, identity *Identity, going map[journal.Key]bool) error {
	h, err := p.History(ctx)
	if err != nil {
		return err
	}
	kept := History{
		Followed: slices.DeleteFunc(h.Followed, func(id journal.Key) bool { return going[id] }),
		Choices:  slices.DeleteFunc(h.Choices, func(c Choice) bool { return going[c.Author] }),
		Paired:   slices.DeleteFunc(h.Paired, func(pair journal.Pair) bool { return going[pair[0]] || going[pair[1]] }),
	}
	var (
		ids   IDSet
		links []Link
	)
	// numbers has the new place of each id that stays.
	numbers := map[int]int{}
	for i, id := range identity.IDs {
		if !going[journal.KeyOf(id.Kind, id.Value)] {
			numbers[i] = len(numbers)
			ids.Add(id.Kind, []byte(id.Value))
		}
	}
	for _, link := range identity.Links {
		a, keptA := numbers[link.A]
		b, keptB := numbers[link.B]
		if keptA && keptB {
			links = append(links, Link{A: a, B: b, First: link.First, Events: link.Events})
		}
	}
	if err := p.eraseColumns(ctx, kindRanking, kindSessions, kindProfile, kindIdentity); err != nil {
		return err
	}
	w := NewWriter(p.Layer.store, p.Layer.Run)
	return cmp.Or(w.History(ctx, identity.Person, &kept), w.Identity(ctx, identity.Person, &ids, links, identity.Buckets), w.Flush(ctx))
}

func (p Person) eraseColumns(ctx context.Context, kinds ...byte) error {
	for _, kind := range kinds {
		columns, err := p.columns(ctx, kind)
		if err != nil {
			return err
		}
		names := make([]string, len(columns))
		for i, column := range columns {
			names[i] = column.Name
		}
		if err := p.Layer.store.DeleteColumns(ctx, store.People, personKey(p.Layer.Run, kind, p.ID), names...); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layer) eraseOwners(ctx context.Context, number int, going map[journal.Key]bool) error {
	for {
		page, err := l.Owners(ctx, number)
		if err != nil {
			return err
		}
		var kept []Owner
		for i := range page.Len() {
			if owner := page.At(i); !going[owner.ID] {
				kept = append(kept, owner)
			} else if !l.lowest {
				kept = append(kept, Owner{owner.ID, Gone})
			}
		}
		next := encodeOwners(kept)
		if bytes.Equal(next, page) {
			return nil
		}
		swapped, err := l.store.Swap(ctx, store.People, ownersKey(l.Run, number, l.OwnerBits), "v", page, next)
		if swapped || err != nil {
			return err
		}
	}
}
