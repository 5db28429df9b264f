package places_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/verdict"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/refresh"
)

// town draws records from so few words and corners that many compete for one another.
type town struct {
	*rand.Rand
	corners  []grid.Point
	records  modeltest.Model
	verdicts []verdict.Verdict
}

func newTown(random *rand.Rand, centre grid.Point) *town {
	w := &town{Rand: random, records: modeltest.Model{}}
	for range 25 {
		w.corners = append(w.corners, centre.Move(360*w.Float64(), 700*w.Float64()))
	}
	return w
}

func pick[T any](w *town, from ...T) T { return from[w.IntN(len(from))] }

// id has sources that will be listed, one that will not, and none.
func (w *town) id() string {
	return fmt.Sprint(pick(w, "a:", "a:", "b:", "b:", "c:", "x:", ""), w.IntN(70))
}

func (w *town) draw() resource.Resource {
	return resource.Resource{
		ID:       w.id(),
		Name:     pick(w, "Lotus", "Golden Lotus", "Harbour", "Old Harbour", "金莲", "Maple") + pick(w, "", "", " Inn", " Cafe"),
		Category: pick(w, "", "", "hotel", "hotel", "Guest house", "Courier"),
		Position: pick(w, w.corners...).Move(360*w.Float64(), pick(w, 0, 150*w.Float64())),
	}
}

// edited returns a record after a change of one thing.
func (w *town) edited() resource.Resource {
	r, other := w.records[pick(w, w.records.IDs()...)], w.draw()
	switch w.IntN(7) {
	case 0:
		r.Name = other.Name
	case 1:
		r.Category = other.Category
	case 2:
		r.Position = r.Position.Move(360*w.Float64(), 300*w.Float64())
	case 3:
		r.Unavailable = !r.Unavailable
	case 4:
		r.ExpiresAt = time.Unix(4e9+w.Int64N(1000), 0)
	case 5:
		r.Attributes = map[string]string{"phone": fmt.Sprint(5550100 + w.IntN(3))}
	default:
		r.Price = new(w.Float64())
	}
	return r
}

func (w *town) change(t *testing.T, s store.Store, ix *index.Index) {
	switch w.IntN(8) {
	case 0:
		id := pick(w, w.records.IDs()...)
		delete(w.records, id)
		must(t, ix.Delete(t.Context(), id))
	case 1:
		v := verdict.Verdict{IDs: [2]string{w.id(), w.id()}, Same: true, Micros: int64(len(w.verdicts))}
		if r := storedRecords(t, s)[v.IDs[0]]; r != nil && w.IntN(2) == 0 {
			for link := range r.Place().Others() {
				v.IDs[1], v.Same = string(link.ID), false
			}
		}
		if v.IDs[0] != v.IDs[1] {
			w.verdicts = append(w.verdicts, v)
			must(t, verdict.Put(t.Context(), s, v))
		}
	default:
		r := pick(w, w.draw, w.edited, w.edited)()
		w.records.Put(r)
		must(t, ix.Upsert(t.Context(), r))
	}
}

// importSome imports enough rows for several tasks.
func (w *town) importSome(t *testing.T, s store.Store, rows int) {
	batch := modeltest.Model{}
	for range rows {
		batch.Put(w.draw())
	}
	maps.Copy(w.records, batch)
	modeltest.Import(t, s, slices.Collect(maps.Values(batch))...)
}

// afresh returns the places of a store that is given the same records and verdicts at once.
func (w *town) afresh(t *testing.T) []string {
	s := modeltest.Memory(t)
	setSources(t, s, "b", "a", "c")
	for _, v := range w.verdicts {
		must(t, verdict.Put(t.Context(), s, v))
	}
	modeltest.Import(t, s, slices.Collect(maps.Values(w.records))...)
	return storedPlaces(t, s, true)
}

func checkIncrementalJoins(t *testing.T, s store.Store, centre grid.Point, steps int) {
	w := newTown(seed.Rand(t), centre)
	w.importSome(t, s, 300)
	setSources(t, s, "b", "a", "c")
	ix := modeltest.Open(t, s, index.Options{})
	for step := range steps {
		// Forty changes are enough for several tasks.
		for range pick(w, 1, 3, 40) {
			w.change(t, s, ix)
		}
		if w.IntN(6) == 0 {
			w.importSome(t, s, 40)
		}
		runRefresh(t, s, refresh.Options{Executor: pick(w, nil, elsewhere(s))})
		if got, want := storedPlaces(t, s, true), w.afresh(t); !slices.Equal(got, want) || len(want) < 5 {
			t.Fatalf("after step %d the places are\n%v\nand afresh\n%v", step, got, want)
		}
	}
	incremental := storedPlaces(t, s, true)
	runRefresh(t, s, refresh.Options{Full: true})
	if full := storedPlaces(t, s, true); !slices.Equal(full, incremental) {
		t.Errorf("a full refresh turns\n%v\ninto\n%v", incremental, full)
	}
}

func TestIncrementalRefreshesJoinAsAFreshStoreDoes(t *testing.T) {
	for name, centre := range map[string]grid.Point{
		"a city": square, "the antimeridian": grid.MustPoint(0, 180), "the far north": grid.MustPoint(84, 0),
	} {
		t.Run(name, func(t *testing.T) { checkIncrementalJoins(t, modeltest.Memory(t), centre, 5) })
	}
}
