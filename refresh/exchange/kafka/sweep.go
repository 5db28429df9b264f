package kafka

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"lbs/index"
	"lbs/index/resource"
	"lbs/refresh/exchange/kafka/internal/message"
	"lbs/refresh/exchange/watermark"
	"lbs/refresh/internal/guard"
)

// sweepRest is how many times as long as a pass over the ids took it waits for the next.
const sweepRest = 10

// sweep removes what a TRUNCATE or a snapshot shows that a table no longer has.
//
// A cut comes in one partition and concerns all, so it waits in the ledger. A
// pass over the ids is made once the group has read as far as the topic ended
// at the pass before. When two passes agree, nothing is on its way: not the
// rest of the snapshot, nor the rows with which a table is being filled again.
// So those never leave the catalogue, and keep their calendars.
type sweep struct {
	// These are as of the last pass.
	cuts   []string
	ends   offsets
	doomed int
	due    time.Time
}

// advance takes a topic's sweep a step further.
func (m *member) advance(ctx context.Context, t *topic) error {
	s := &t.sweep
	keys := closedCuts(t.ledger.cuts)
	if !slices.Equal(keys, s.cuts) {
		*s = sweep{cuts: keys, ends: t.ends, doomed: -1}
		return nil
	}
	if len(keys) == 0 || !t.passed.reach(s.ends) || time.Now().Before(s.due) {
		return nil
	}
	began := time.Now()
	judge := message.NewSweep(t.name, slices.Collect(maps.Values(t.ledger.cuts)), t.starts, t.ledger.LostAt)
	doomed, owned, err := m.findDoomed(ctx, judge)
	if err != nil {
		return err
	}
	settled := len(doomed) == s.doomed
	*s = sweep{cuts: keys, ends: t.ends, doomed: len(doomed), due: time.Now().Add(sweepRest * time.Since(began))}
	if !settled {
		return nil
	}
	if held, err := m.guard(ctx, t, doomed, owned); held || err != nil {
		return err
	}
	if err := m.remove(ctx, judge, doomed); err != nil {
		return err
	}
	if len(doomed) > 0 {
		slog.Info("removed what a table no longer has", "topic", t.name, "count", len(doomed))
	}
	changes := entries{holdKey: ""}
	if !m.hasVersions {
		m.lose(t, changes, "the table was truncated or sent anew, and lbs cannot tell which nights it has lost")
	}
	err = changes.save(ctx, m.store, t.name)
	for i := 0; i < len(keys) && err == nil; i++ {
		err = watermark.Delete(ctx, m.store, t.name+"/"+keys[i])
	}
	return err
}

// closedCuts returns the keys in order, but for those of snapshots that are under way.
func closedCuts(cuts map[string]message.Cut) (keys []string) {
	for key, cut := range cuts {
		if cut.IsClosed(maps.Values(cuts)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// findDoomed returns the ids that are to go, and how many resources their tables have written.
func (m *member) findDoomed(ctx context.Context, judge *message.Sweep) (doomed []string, owned int, err error) {
	if !m.hasVersions {
		return nil, 0, nil
	}
	if err := m.index.Sync(ctx); err != nil {
		return nil, 0, err
	}
	snapshot, _ := m.index.Snapshot(ctx)
	err = snapshot.EachSourceVersion(ctx, func(id, version string) {
		owns, removes := judge.Judge(version)
		if owns {
			owned++
		}
		if removes {
			doomed = append(doomed, id)
		}
	})
	return doomed, owned, err
}

// guard holds back a removal that an import would need force for. The topic is
// read meanwhile, since the rows may yet come back.
func (m *member) guard(ctx context.Context, t *topic, doomed []string, owned int) (held bool, err error) {
	tally := guard.Tally{Touched: owned, Wrecked: len(doomed), Removed: guard.Harm{Count: len(doomed)}}
	if !tally.TooMany() {
		return false, nil
	}
	l := t.ledger
	if newest := slices.Max(t.sweep.cuts); l.Approved < newest {
		l.Approved = newest
		l.hold = fmt.Sprintf("a TRUNCATE or a snapshot would remove %d of %d resources, such as %q: check the table", len(doomed), owned, slices.Min(doomed))
		changes := entries{holdKey: l.hold}
		changes.setJSON(notesKey, l.notes)
		err = changes.save(ctx, m.store, t.name)
	}
	return l.hold != "", err
}

// remove spares a resource that has been written again since it was found.
func (m *member) remove(ctx context.Context, judge *message.Sweep, ids []string) error {
	order := func(last string) (string, bool) {
		_, removes := judge.Judge(last)
		return last, removes
	}
	remove := func(*resource.Resource) (*resource.Resource, error) { return nil, nil }
	for some := range slices.Chunk(ids, index.MaxBatch) {
		edits := make([]index.Edit, len(some))
		for i, id := range some {
			edits[i] = index.Edit{ID: id, Order: order, Apply: remove}
		}
		if err := persist(ctx, "remove resources", func() error { return m.index.Update(ctx, edits...) }); err != nil {
			return err
		}
	}
	return nil
}
