package stages

import (
	"context"
	"encoding/binary"

	"lbs/index/event"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
	"lbs/refresh/internal/people/identity"
)

// routedShuffle has  the person that its first unshared id was(8) | entry,  by component. It has route's two rounds.
const routedShuffle = "routed"

// route sends each entry to the component of its first id that is not shared. Where
// that is not its first of all, another task knows the component, and a second round sends it.
func (t *task) route(ctx context.Context) error {
	names, err := t.receiveNames(ctx, namesShuffle, 1)
	if err != nil {
		return err
	}
	owners := newOwnerFinder(t.base)
	routed := t.sender(inRound(routedShuffle, t.Round))
	named := map[journal.Key]bool{}
	var (
		e    journal.Entry
		item []byte
	)
	return t.receive(ctx, inRound(entriesShuffle, t.Round), func(raw []byte) error {
		if _, err := e.Read(raw); err != nil {
			return err
		}
		t.nameShared(&e, named)
		id, owned := t.ownerID(&e)
		if !owned {
			return nil
		}
		if partition := partitionOf(id.Hash(), t.Tasks); partition != t.number {
			return t.sender(inRound(entriesShuffle, 2)).Add(ctx, partition, raw)
		}
		was, err := owners.find(ctx, id)
		if err != nil {
			return err
		}
		item = append(binary.LittleEndian.AppendUint64(item[:0], uint64(was.ID)), raw...)
		return routed.Add(ctx, partitionOf(uint64(names.Of(identity.VertexOf(id))), t.PeopleTasks), item)
	})
}

// nameShared reports how the newly shared ids of an entry are spelt, which their keys do not say.
func (t *task) nameShared(e *journal.Entry, named map[journal.Key]bool) {
	if len(t.Exceptions.Shared) == len(t.WasShared) {
		return
	}
	var buffer [event.Kinds]journal.Key
	for _, id := range e.AppendKeys(buffer[:0]) {
		if t.shared(id) && !named[id] {
			named[id] = true
			t.out.SharedNames = append(t.out.SharedNames, derived.SharedID{ID: event.ID{Kind: id.Kind(), Value: string(e.IDs[id.Kind()])}})
		}
	}
}
