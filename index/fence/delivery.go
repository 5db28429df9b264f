package fence

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"lbs/index/store"
	"lbs/internal/layout/crossing"
	"lbs/internal/layout/lease"
)

// maxUnsent is how many crossings a delivery holds. While that many are refused, later ones wait in the store.
const maxUnsent = 10_000

// Delivery passes each crossing to a destination at least once. Of the servers
// that run a delivery of one name, one at a time does the work.
type Delivery struct {
	Store  store.Store
	Name   string
	Timing Timing
	// Send returns, in order, the crossings that it is to be given again. It may reuse the slice.
	Send func(ctx context.Context, crossings []Crossing) (left []Crossing)
	// Gaps counts the times that crossings were removed before they could be sent.
	Gaps atomic.Int64

	reader *Reader // nil while another server delivers
	unsent []Crossing
	saved  string
	// oldest is when the first unsent crossing was stored, or nil.
	oldest atomic.Pointer[time.Time]
}

// Lag returns how long the oldest unsent crossing has waited.
func (d *Delivery) Lag() time.Duration {
	if oldest := d.oldest.Load(); oldest != nil {
		return time.Since(*oldest)
	}
	return 0
}

// Run delivers until ctx ends.
func (d *Delivery) Run(ctx context.Context) {
	timing := d.Timing.withDefaults()
	turn := lease.New(d.Store, "delivery/"+d.Name, timing.LeaseTerm)
	var leasing sync.WaitGroup
	defer leasing.Wait()
	leasing.Go(func() { turn.Keep(ctx) })
	repeat(ctx, timing.Poll, "cannot read the crossings for "+d.Name, func() (more bool, err error) {
		if turn.Holds(0) {
			return d.step(ctx)
		}
		d.reader = nil
		d.setUnsent(nil)
		return false, nil
	})
}

func (d *Delivery) step(ctx context.Context) (more bool, err error) {
	if err := d.fill(ctx); err != nil {
		return false, err
	}
	held := len(d.unsent)
	if held > 0 {
		d.setUnsent(d.Send(ctx, d.unsent))
	}
	done := d.reader.Cursor()
	if len(d.unsent) > 0 {
		done = d.unsent[0].before.String()
	}
	if done != d.saved {
		if err := crossing.SetDelivered(ctx, d.Store, d.Name, done); err != nil {
			return false, err
		}
		d.saved = done
	}
	return len(d.unsent) < held, nil
}

// fill reads as many more crossings as there is room for.
func (d *Delivery) fill(ctx context.Context) (err error) {
	if d.reader == nil {
		if d.saved, err = crossing.Delivered(ctx, d.Store, d.Name); err != nil {
			return err
		}
		if d.reader, err = NewReader(ctx, d.Store, d.saved); err != nil {
			return err
		}
	}
	if len(d.unsent) == maxUnsent {
		return nil
	}
	page, err := d.reader.Next(ctx, maxUnsent-len(d.unsent))
	if errors.Is(err, ErrExpired) {
		slog.Error("crossings were removed before they could be delivered", "to", d.Name)
		d.Gaps.Add(1)
		state, err := crossing.Load(ctx, d.Store)
		if err == nil {
			d.reader.at = cursor{entry: state.Trimmed}
		}
		return err
	}
	d.setUnsent(append(d.unsent, page...))
	return err
}

func (d *Delivery) setUnsent(crossings []Crossing) {
	d.unsent = crossings
	if len(crossings) == 0 {
		d.oldest.Store(nil)
	} else {
		d.oldest.Store(new(crossings[0].Stored))
	}
}
