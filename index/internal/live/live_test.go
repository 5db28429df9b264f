package live

import (
	"errors"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/changelog"
	"lbs/internal/layout/head"
	"lbs/internal/layout/record"
)

var testOptions = Options{CacheBytes: 1 << 20, MaxBacklog: 100_000}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func memory(t *testing.T) store.Store {
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func open(t *testing.T, s store.Store) *Catalogue {
	c, err := Open(t.Context(), s, testOptions)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func put(r resource.Resource) Decision {
	return Decision{ID: r.ID, Decide: func(State) (changelog.Change, error) {
		return changelog.Change{Kind: changelog.Put, Record: record.Append(nil, &r)}, nil
	}}
}

// take deletes a resource, and refuses if there is none.
func take(id string) Decision {
	return Decision{ID: id, Decide: func(state State) (changelog.Change, error) {
		if !state.Exists {
			return NoChange, NotFound(id)
		}
		return changelog.Change{Kind: changelog.Delete}, nil
	}}
}

func TestASnapshotKeepsItsMoment(t *testing.T) {
	s, ctx := memory(t), t.Context()
	writer, follower := open(t, s), open(t, s)
	must(t, writer.Write(ctx, put(resource.Resource{ID: "a", Name: "old"}), put(resource.Resource{ID: "b"})))
	must(t, follower.Sync(ctx))
	before := follower.Current()
	must(t, writer.Write(ctx, put(resource.Resource{ID: "a", Name: "new", Position: grid.MustPoint(1, 2)}), take("b")))
	must(t, follower.Sync(ctx))
	for _, want := range []struct {
		snapshot  *Snapshot
		name      string
		resources int
	}{{before, "old", 2}, {follower.Current(), "new", 1}} {
		found, _, err := want.snapshot.Get(ctx, "a", "b", "never")
		if err != nil || found["a"].Name != want.name || len(found) != want.resources || want.snapshot.Resources != want.resources {
			t.Errorf("the %s snapshot counts %d and holds %+v (%v)", want.name, want.snapshot.Resources, found, err)
		}
	}
}

func TestAnEarlierFormatIsRefused(t *testing.T) {
	s := memory(t)
	_, err := head.Update(t.Context(), s, func(h *head.Head) bool {
		h.Format--
		return true
	})
	must(t, err)
	if _, err := Open(t.Context(), s, testOptions); !errors.Is(err, head.ErrNeedsUpgrade) {
		t.Errorf("got %v", err)
	}
}

func TestAClosedCatalogueRefusesWrites(t *testing.T) {
	c := open(t, memory(t))
	c.Close()
	if err := c.Write(t.Context(), put(resource.Resource{ID: "a"})); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}
