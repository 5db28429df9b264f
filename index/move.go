package index

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"lbs/index/internal/live"
	"lbs/index/resource"
	"lbs/internal/layout/movelog"
)

// ErrTooManyMovers is wrapped by the refusal of a position that would pass Options.MaxMovers.
var ErrTooManyMovers = errors.New("too many resources have positions")

// Position is where a resource was at some time.
type Position = resource.Position

// Moved says which positions had no effect, by their places in the call, in order.
type Moved struct {
	// Missing have no such resource.
	Missing []int
	// Refused has a *resource.FieldError for each bad one, or else ErrTooManyMovers.
	Refused map[int]error
}

func (m *Moved) refuse(i int, err error) {
	if m.Refused == nil {
		m.Refused = map[int]error{}
	}
	m.Refused[i] = err
}

// Move gives resources their positions, up to MaxBatch at once. Of a resource's positions, that
// with the newest time counts, until a write gives the resource another position or deletes it.
//
// Each position stands or falls alone. When Move returns nil, the rest are durable and show in this index.
func (ix *Index) Move(ctx context.Context, positions ...Position) (moved Moved, err error) {
	if len(positions) > MaxBatch {
		return moved, resource.Invalid("positions", "has %d items; the limit is %d", len(positions), MaxBatch)
	}
	now := time.Now()
	buffers := moveBuffers.Get().(*moveBuffer)
	defer moveBuffers.Put(buffers)
	valid, ids := buffers.positions[:0], buffers.ids[:0]
	for i := range positions {
		p := &positions[i]
		if err := p.Validate(now); err != nil {
			moved.refuse(i, err)
			continue
		}
		ids = append(ids, p.ID...)
		logged := movelog.Position{ID: ids[len(ids)-len(p.ID):], Point: p.Point, TTL: p.TTL, AccuracyM: float32(p.AccuracyM)}
		if !p.Time.IsZero() {
			logged.Time = p.Time.UnixNano()
		}
		valid = append(valid, logged)
	}
	buffers.positions, buffers.ids = valid, ids
	outcomes, err := ix.catalogue.Move(ctx, valid)
	if err != nil {
		return Moved{}, err
	}
	for i := range positions {
		if moved.Refused[i] != nil {
			continue
		}
		switch outcomes[0] {
		case live.Missing:
			moved.Missing = append(moved.Missing, i)
		case live.OverLimit:
			moved.refuse(i, fmt.Errorf("%w: the limit is %d", ErrTooManyMovers, ix.options.MaxMovers))
		}
		outcomes = outcomes[1:]
	}
	return moved, nil
}

// Deletion says that a resource did not exist at a version of the catalogue.
type Deletion = live.Deletion

// TakeDeletions returns those since the last call. It is for the index's one monitor of fences.
func (ix *Index) TakeDeletions() []Deletion { return ix.catalogue.TakeDeletions() }

// RestartDeletions drops those that have not been taken, and returns one for each of some ids that names no resource.
// It may change the slice.
func (ix *Index) RestartDeletions(ctx context.Context, ids []string) ([]Deletion, error) {
	return ix.catalogue.RestartDeletions(ctx, ids)
}

// moveBuffer is kept for the next call. Garbage is dear among many movers, since each collection traces them all.
type moveBuffer struct {
	positions []movelog.Position
	ids       []byte
}

var moveBuffers = sync.Pool{New: func() any { return new(moveBuffer) }}
