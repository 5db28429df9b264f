package stages

import (
	"context"
	"slices"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/journal"
)

// firstUnshared returns the index of the first of an entry's ids that is not shared, or -1.
// That id decides which person the entry belongs to.
func (s *state) firstUnshared(ids []journal.Key) int {
	return slices.IndexFunc(ids, func(id journal.Key) bool { return !s.shared(id) })
}

// ownerID is firstUnshared for an entry. It hashes no more of the ids than it must.
func (s *state) ownerID(e *journal.Entry) (id journal.Key, owned bool) {
	for kind, value := range e.IDs {
		if value == nil {
			continue
		}
		id = journal.KeyOf(event.Kind(kind), value)
		if !s.shared(id) {
			return id, true
		}
	}
	return id, false
}

// sendKeys sends each id to the task that its hash names.
func (t *task) sendKeys(ctx context.Context, shuffle string, ids []journal.Key) error {
	sender := t.sender(shuffle)
	for _, id := range ids {
		if err := sender.Add(ctx, partitionOf(id.Hash(), t.IDTasks), id[:]); err != nil {
			return err
		}
	}
	return nil
}

// receiveKeys returns the task's keys of a shuffle, in order and each once.
func (t *task) receiveKeys(ctx context.Context, shuffle string) (ids []journal.Key, err error) {
	err = t.receive(ctx, shuffle, func(item []byte) error {
		if len(item) != keyBytes {
			return wire.ErrCorrupt
		}
		ids = append(ids, journal.Key(item))
		return nil
	})
	slices.SortFunc(ids, journal.Key.Compare)
	return slices.Compact(ids), err
}
