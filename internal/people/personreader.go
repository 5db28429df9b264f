package people

import (
	"context"
	"slices"

	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/internal/people/ranking"
)

// A person takes on so many guests' ids a round, before a refresh merges them.
// Two rounds lead from an account through a session to a device.
const guestsPerRound, guestRounds = 4, 2

// personReader collects a person's stored history and their live events.
type personReader struct {
	*loadedPerson
	census  *Census
	owner   derived.Person
	history derived.History
	live    []journal.Entry
}

// follow takes the stamp of an id, which must be before anything about it is read.
func (g *personReader) follow(id journal.Key) bool {
	if slices.Contains(g.ids, id) {
		return false
	}
	g.ids = append(g.ids, id)
	g.stamps = append(g.stamps, g.census.registry.Stamp(id))
	return true
}

// gatherGuest collects only what was sent under an id that nothing vouches
// for. Anyone may ask under it, so it must not open the account that it is linked to.
func (g *personReader) gatherGuest(ctx context.Context, id journal.Key) error {
	g.follow(id)
	owner, found, history, err := g.census.history(ctx, id)
	if err != nil {
		return err
	}
	if slices.Equal(history.Followed, g.ids) {
		g.history = history
	} else if found && owner.ID != derived.Shared {
		if g.history, err = owner.GuestHistory(ctx, id); err != nil {
			return err
		}
	}
	rows, err := g.census.registry.Live(ctx, g.ids)
	g.live = slices.DeleteFunc(rows[0], func(e journal.Entry) bool { return !e.Unvouched() })
	return err
}

func (g *personReader) gatherPerson(ctx context.Context, id journal.Key) error {
	g.follow(id)
	owner, found, history, err := g.census.history(ctx, id)
	if err != nil || found && owner.ID == derived.Shared {
		return err
	}
	g.owner, g.history = owner, history
	for _, other := range g.history.Followed {
		g.follow(other)
	}
	rows, err := g.census.registry.Live(ctx, g.ids)
	if err != nil {
		return err
	}
	g.live = rows[0]
	for _, e := range slices.Concat(rows[1:]...) {
		// What a guest sent before it was linked is in the stored history by now.
		if !g.foreign(&e) && !e.Unvouched() {
			g.live = append(g.live, e)
		}
	}
	for range guestRounds {
		if err := g.adoptGuests(ctx); err != nil {
			return err
		}
	}
	return nil
}

// foreign reports whether an event, seen on one of the person's devices, is from another's account.
func (g *personReader) foreign(e *journal.Entry) bool {
	first := e.FirstKey()
	return first.Kind().Account() && !slices.Contains(g.ids, first)
}

// adoptGuests adds the history of the ids that came with the latest events and have no account of their own.
func (g *personReader) adoptGuests(ctx context.Context) error {
	slices.SortFunc(g.live, func(a, b journal.Entry) int { return a.Compare(&b) })
	var guests []journal.Key
	for i := len(g.live) - 1; i >= max(0, len(g.live)-ranking.MaxHistory) && len(guests) < guestsPerRound; i-- {
		var buffer [event.Kinds]journal.Key
		ids := g.live[i].AppendKeys(buffer[:0])
		for _, id := range ids {
			if !id.Kind().Account() && g.follow(id) {
				guests = append(guests, id)
			}
		}
	}
	for _, guest := range guests {
		if err := g.adopt(ctx, guest); err != nil {
			return err
		}
	}
	return nil
}

func (g *personReader) adopt(ctx context.Context, guest journal.Key) error {
	owner, found, err := g.census.owner(ctx, guest)
	if err != nil || found && owner.ID == derived.Shared {
		return err
	}
	var history derived.History
	merged := found && owner == g.owner
	if found && !merged {
		_, _, history, err = g.census.history(ctx, guest)
		if err != nil || len(history.Followed) > 0 && history.Followed[0].Kind().Account() {
			return err
		}
	}
	rows, err := g.census.registry.Live(ctx, []journal.Key{guest})
	if err != nil || slices.ContainsFunc(rows[0], func(e journal.Entry) bool { return g.foreign(&e) }) {
		return err
	}
	if cut, err := g.census.registry.IsCut(ctx, journal.PairOf(g.ids[0], guest)); cut || err != nil {
		return err
	}
	linkTimes := journal.LinkTimes{}
	for i := range rows[0] {
		linkTimes.Note(&rows[0][i])
	}
	for _, e := range rows[0] {
		if !e.Unvouched() || !merged && linkTimes.Precedes(&e) {
			g.live = append(g.live, e)
		}
	}
	g.history.Choices = append(g.history.Choices, history.Choices...)
	return nil
}
