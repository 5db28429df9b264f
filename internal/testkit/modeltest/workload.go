package modeltest

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/refresh"
)

// Workload is a seeded run of imports, live writes, refreshes and queries.
type Workload struct {
	Shape      Shape
	Seed       uint64
	Resources  int // in the first import
	Steps      int // or a quarter as many, with -short
	CacheBytes int64
	// Calendars adds changes to nights, which Ask finds in its World.
	Calendars bool
	// Movers adds positions, which two servers take in turn. One is often replaced, as after a kill.
	Movers bool
	// Ask, if set, takes the place of each query for a list. It returns the ids that it got.
	Ask func(*World, Model, *index.Index) []string
}

// Run runs the workload on an empty store, failing at the first answer that a
// scan would not give. It returns the ids of every answer, to compare stores by.
func (w Workload) Run(t *testing.T, s store.Store) (answers [][]string) {
	t.Helper()
	ix := Open(t, s, index.Options{CacheBytes: w.CacheBytes})
	run := &session{t: t, store: s, index: ix, world: NewWorld(w.Shape, w.Seed), model: Model{}, movers: map[string]mover{}}
	run.importRows(run.world.Resources(w.Resources))
	if testing.Short() {
		w.Steps = (w.Steps + 3) / 4
	}
	for step := range w.Steps {
		run.change()
		if w.Calendars && step%2 == 0 {
			run.changeNights()
		}
		if w.Movers {
			run.move()
		}
		for range 12 {
			if w.Ask != nil {
				answers = append(answers, w.Ask(run.world, run.model, ix))
				continue
			}
			ids, err := run.model.Check(t.Context(), ix, run.world.Query(run.model), 1+run.world.IntN(3))
			if err != nil {
				t.Fatalf("%+v, step %d: %v", w, step, err)
			}
			answers = append(answers, ids)
		}
	}
	contents, err := Contents(t.Context(), Open(t, s, index.Options{}))
	if err != nil || !reflect.DeepEqual(contents, run.model) || ix.Status().Resources != len(run.model) {
		t.Fatalf("%+v: holds %d resources and counts %d, want %d: %v", w, len(contents), ix.Status().Resources, len(run.model), err)
	}
	Must(t, run.world.Calendars.Check(t.Context(), Open(t, s, index.Options{}), run.model))
	return answers
}

// Open opens an index until the test ends.
func Open(t testing.TB, s store.Store, options index.Options) *index.Index {
	t.Helper()
	ix, err := index.Open(t.Context(), s, options)
	Must(t, err)
	t.Cleanup(ix.Close)
	return ix
}

// Memory returns an empty embedded store that lasts until the test ends.
func Memory(t testing.TB) store.Store {
	t.Helper()
	s, err := pebblestore.OpenInMemory()
	Must(t, err)
	t.Cleanup(func() { Must(t, s.Close()) })
	return s
}

// Import imports resources, whatever that does to the stored ones.
func Import(t testing.TB, s store.Store, resources ...resource.Resource) refresh.Report {
	t.Helper()
	report, err := refresh.Import(t.Context(), s, refresh.Resources(slices.Values(resources)), refresh.ImportOptions{Force: true})
	Must(t, err)
	return report
}

// Must ends the test if there is an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type session struct {
	t     *testing.T
	store store.Store
	index *index.Index
	world *World
	model Model
	// movers are the resources that the model has at a position of their own.
	movers map[string]mover
	other  *index.Index
}

func (s *session) importRows(resources []resource.Resource) {
	Import(s.t, s.store, resources...)
	Must(s.t, s.index.Sync(s.t.Context()))
	s.put(resources)
}

// mixture returns new resources, and new states of old ones: moved, or changed in place.
func (s *session) mixture(count int) []resource.Resource {
	mixed := Model{}
	mixed.Put(s.world.Resources(count / 2)...)
	for len(mixed) < count {
		r := s.world.Resource(s.world.ID())
		if old, ok := s.model[r.ID]; ok && s.world.IntN(2) == 0 {
			r.Position, r.Category = old.Position, old.Category
			if m, moves := s.movers[r.ID]; moves {
				r.Position = m.listed
			}
		}
		mixed.Put(r)
	}
	var resources []resource.Resource
	for _, id := range mixed.IDs() {
		resources = append(resources, mixed[id])
	}
	return resources
}

// leaders returns the ids at the top of some answer, whose loss a search must notice.
func (s *session) leaders() (ids []string) {
	matches := s.model.Scan(s.world.Query(s.model))
	for _, match := range matches[:min(len(matches), pick(s.world, 1, 5, 120))] {
		ids = append(ids, match.Resource.ID)
	}
	return ids
}

func (s *session) change() {
	ctx := s.t.Context()
	switch s.world.IntN(10) {
	case 0, 1, 2:
		resources := s.mixture(pick(s.world, 1, 4, 80))
		Must(s.t, s.index.Upsert(ctx, resources...))
		s.put(resources)
	case 3:
		ids := s.leaders()
		Must(s.t, s.index.Delete(ctx, ids...))
		for _, id := range ids {
			delete(s.model, id)
			delete(s.movers, id)
			delete(s.world.Calendars, id)
		}
	case 4, 5:
		leaders := s.leaders()
		for _, id := range append(leaders[:min(len(leaders), 5)], s.world.ID(), s.world.ID(), s.world.ID()) {
			available := s.model[id].Unavailable
			err := s.index.SetAvailability(ctx, id, available)
			if _, exists := s.model[id]; exists {
				Must(s.t, err)
				s.model.SetAvailability(id, available)
			} else if !errors.Is(err, index.ErrNotFound) {
				s.t.Fatalf("selling out the unknown %q gave %v", id, err)
			}
		}
	case 6:
		s.importRows(s.mixture(pick(s.world, 2, 300)))
	default:
		// With no grace, the index may find its generation collected under it.
		_, err := refresh.Run(ctx, s.store, refresh.Options{Full: s.world.IntN(6) == 0, Grace: -1})
		Must(s.t, err)
		if s.world.IntN(3) > 0 {
			Must(s.t, s.index.Sync(ctx))
		}
	}
}
