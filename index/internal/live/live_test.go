package live

import (
	"errors"
	"fmt"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/calendar"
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

func TestANightCountsTowardsTheBacklogByItsOwnSize(t *testing.T) {
	const rooms, days, writes = 10, 700, 100
	first := calendar.Horizon() + 10
	setNights := func(nights calendar.Changes) Decision {
		return Decision{ID: "h", Decide: func(State) (changelog.Change, error) {
			return changelog.Change{Kind: changelog.SetNights, Nights: nights}, nil
		}}
	}
	var season calendar.Changes
	for i := range rooms * days {
		season = season.With(calendar.Night{Room: fmt.Sprint(i / days), Date: first + resource.Date(i%days), Units: 1})
	}
	c := open(t, memory(t))
	must(t, c.Write(t.Context(), put(resource.Resource{ID: "h"}), setNights(season)))
	before := c.Current()
	for range writes {
		must(t, c.Write(t.Context(), setNights(calendar.Changes{}.With(calendar.Night{Room: "0", Date: first, Units: 2}))))
	}
	if changes := (c.Backlog(c.Current()) - c.Backlog(before)) * float64(testOptions.MaxBacklog); changes > writes/2 {
		t.Errorf("%d nights count as %.0f changes", writes, changes)
	}
	nights, err := before.Calendar(t.Context(), "h")
	if err != nil || len(nights) != rooms*days || *nights[0].Units != 1 {
		t.Errorf("the earlier snapshot has changed: %d nights (%v)", len(nights), err)
	}
}
