package stages

import (
	"context"
	"slices"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/people/identity"
)

func appendLink(dst []byte, link identity.Link) []byte {
	return append(append(dst, link.From[:]...), link.To[:]...)
}

func (t *task) receiveLinks(ctx context.Context, round int) ([]identity.Link, error) {
	shuffle := inRound(linksShuffle, round)
	links := make([]identity.Link, 0, t.shuffle(shuffle).Len(t.number))
	err := t.receive(ctx, shuffle, func(item []byte) error {
		if len(item) != 2*keyBytes {
			return wire.ErrCorrupt
		}
		links = append(links, identity.Link{From: journal.Key(item), To: journal.Key(item[keyBytes:])})
		return nil
	})
	return links, err
}

func (d *driver) findShared(ctx context.Context) error {
	for round := 1; round <= 2; round++ {
		found, err := d.runRound(ctx, "screen", round, inRound(linksShuffle, round))
		if err != nil {
			return err
		}
		for id, accounts := range found.Shared {
			// Contributions count only accounts that are not shared, so those of other shared ids would go wrong.
			if d.incremental() && id.Kind().Account() {
				return Outgrown{Rebuild}
			}
			d.Exceptions.Shared[id] = accounts
		}
	}
	return nil
}

func (t *task) screen(ctx context.Context) error {
	links, err := t.receiveLinks(ctx, t.Round)
	if err != nil {
		return err
	}
	t.out.Shared = map[journal.Key]derived.Accounts{}
	screen := identity.Screen{Limit: t.Settings.MaxAccounts, Known: t.Exceptions.Shared, Found: t.out.Shared}
	if t.Round == 2 {
		for id, accounts := range identity.Neighbours(links) {
			screen.Judge(id, accounts)
		}
		return nil
	}
	var (
		onward []identity.Link
		item   []byte
	)
	sender := t.sender(inRound(linksShuffle, 2))
	for id, others := range identity.Neighbours(links) {
		onward = screen.First(onward[:0], id, others)
		for _, link := range onward {
			item = appendLink(item[:0], link)
			if err := sender.Add(ctx, partitionOf(link.From.Hash(), t.Tasks), item); err != nil {
				return err
			}
		}
	}
	return nil
}

// link draws the edges that bring a group's entries to one task. Each id also has one to the
// person that it was, so that when a person splits, a single task decides who keeps the name.
func (t *task) link(ctx context.Context) error {
	links, err := t.receiveLinks(ctx, 1)
	if err != nil {
		return err
	}
	gone, err := t.receiveKeys(ctx, retiredIDsShuffle)
	if err != nil {
		return err
	}
	cut := map[journal.Key]bool{}
	for _, pair := range t.Exceptions.Cuts {
		cut[pair[0]] = true
		cut[pair[1]] = true
	}
	owners := newOwnerFinder(t.base)
	edges := t.newEdgeSender(1)
	for id, others := range identity.Neighbours(links) {
		if t.shared(id) {
			continue
		}
		was, err := owners.find(ctx, id)
		if err != nil {
			return err
		}
		founder := uint64(was.ID) == id.Hash()
		inScope := retired(gone, id) || founder && retired(gone, derived.ReservedKey(was.ID))
		if t.incremental() && was.ID != derived.Shared && !inScope {
			// An import that ran beside the refresh has linked someone who is out of its scope.
			t.out.NeedsRebuild = true
		}
		hub := identity.VertexOf(id)
		// Most ids are sessions that come after another, and no entry is routed by those. Their neighbours are joined directly.
		if id.Kind() == event.Session && !founder && !cut[id] && !slices.Contains(others, id) && !slices.ContainsFunc(others, t.shared) {
			hub = identity.VertexOf(others[0])
		} else if was.ID != derived.Shared {
			edges.send(ctx, hub, identity.VertexOfPerson(was.ID))
		}
		for _, other := range others {
			if !t.shared(other) {
				edges.send(ctx, hub, identity.VertexOf(other))
			}
		}
	}
	return edges.err
}

func retired(gone []journal.Key, id journal.Key) bool {
	_, found := slices.BinarySearchFunc(gone, id, journal.Key.Compare)
	return found
}
