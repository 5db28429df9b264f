package modeltest

import (
	"slices"
	"time"

	"lbs/grid"
	"lbs/index"
	"lbs/index/resource"
)

// mover is what decides where a resource goes next.
type mover struct {
	// listed is where the catalogue has it.
	listed grid.Point
	time   time.Time
}

// put is Model.Put, but a write that repeats a mover's listed position leaves it where it is.
func (s *session) put(resources []resource.Resource) {
	for _, r := range resources {
		if m, moves := s.movers[r.ID]; moves && m.listed.Spot() == r.Position.Spot() {
			r.Position = s.model[r.ID].Position
		} else {
			delete(s.movers, r.ID)
		}
		s.model.Put(r)
	}
}

// move sends positions, with their times in no order, through one server or the other.
func (s *session) move() {
	ctx := s.t.Context()
	if s.other == nil || s.world.IntN(4) == 0 {
		if s.other != nil {
			s.other.Close()
		}
		s.other = Open(s.t, s.store, index.Options{})
	}
	var missing []int
	positions := s.positions()
	for i, p := range positions {
		r, exists := s.model[p.ID]
		m, moves := s.movers[p.ID]
		if !moves {
			m.listed = r.Position
		}
		if !exists {
			missing = append(missing, i)
		} else if !p.Time.Before(m.time) {
			r.Position = p.Point
			s.model.Put(r)
			s.movers[p.ID] = mover{m.listed, p.Time}
		}
	}
	taker := pick(s.world, s.index, s.other)
	if !s.store.Shared() {
		Must(s.t, taker.Sync(ctx))
	}
	moved, err := taker.Move(ctx, positions...)
	if err != nil || moved.Refused != nil || !slices.Equal(moved.Missing, missing) {
		s.t.Fatalf("moved %+v, want only %v missing: %v", moved, missing, err)
	}
	if taker != s.index {
		Must(s.t, s.index.Sync(ctx))
	}
}

// positions returns those of a few resources, or of many, or of all in one category.
func (s *session) positions() []index.Position {
	ids := s.leaders()
	for range pick(s.world, 1, 30, 400) {
		ids = append(ids, s.world.ID())
	}
	if s.world.IntN(4) == 0 {
		ids = slices.DeleteFunc(s.model.IDs(), func(id string) bool { return s.model[id].Category != "rare" })
	}
	positions := make([]index.Position, min(len(ids), index.MaxBatch))
	for i := range positions {
		step := s.model[ids[i]].Position.Move(360*s.world.Float64(), 50)
		positions[i] = index.Position{ID: ids[i], Point: pick(s.world, step, s.world.Position()), Time: time.Unix(1e9+s.world.Int64N(20), 0)}
	}
	return positions
}
