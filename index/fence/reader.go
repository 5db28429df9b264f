package fence

import (
	"context"
	"errors"
	"fmt"
	"time"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/layout/crossing"
)

// Now is the cursor that stands for the end of the crossings.
const Now = "now"

// ErrExpired is the error for a cursor after which some crossings are no longer kept.
var ErrExpired = crossing.ErrTrimmed

// ErrAhead is the error for a cursor that this store cannot have given.
var ErrAhead = errors.New("this store has given no such cursor: it has been altered, or is another store's, or this one has been restored")

// Crossing is one as it is read back.
type Crossing struct {
	crossing.Crossing
	// Stored is when it was found.
	Stored time.Time
	// before is the cursor whose next crossing it is.
	before cursor
}

// cursor is a place in the log of crossings: after an entry, and after some crossings of the next.
type cursor struct {
	entry  uint64
	offset uint32
}

func (c cursor) String() string { return fmt.Sprintf("%d-%d", c.entry, c.offset) }

// Reader reads the crossings in order. It is not safe for concurrent use.
type Reader struct {
	store store.Store
	at    cursor
}

// NewReader starts after a cursor that a reader gave, at the oldest crossing for "", or at Now.
func NewReader(ctx context.Context, s store.Store, after string) (*Reader, error) {
	state, err := crossing.Load(ctx, s)
	if err != nil {
		return nil, err
	}
	r := &Reader{store: s, at: cursor{entry: state.Trimmed}}
	switch after {
	case "":
		return r, nil
	case Now:
		r.at.entry, err = state.End(ctx, s)
		return r, err
	}
	if _, err := fmt.Sscanf(after, "%d-%d", &r.at.entry, &r.at.offset); err != nil || r.Cursor() != after {
		return nil, resource.Invalid("after", "%.40q is not the cursor of an earlier answer", after)
	}
	if err := r.at.check(ctx, s, state); err != nil {
		return nil, err
	}
	return r, nil
}

// check returns ErrAhead unless a cursor stands at the end of an entry, or before a crossing within one.
func (c cursor) check(ctx context.Context, s store.Store, state *crossing.State) (err error) {
	var known bool
	switch {
	case c.entry < state.Trimmed:
		return nil // Next says that it has expired.
	case c.offset > 0:
		err = crossing.Read(ctx, s, c.entry, func(next *crossing.Entry) error {
			known = int(c.offset) < len(next.Crossings)
			return crossing.ErrEnough
		})
	case c.entry == state.Trimmed:
		known = true
	default:
		known, err = crossing.Has(ctx, s, c.entry)
	}
	if err == nil && !known {
		return ErrAhead
	}
	return err
}

// Cursor stands after the crossings that have been read.
func (r *Reader) Cursor() string { return r.at.String() }

// Next returns up to limit more crossings, and none if there are none yet.
func (r *Reader) Next(ctx context.Context, limit int) ([]Crossing, error) {
	var page []Crossing
	at := r.at
	err := crossing.Read(ctx, r.store, at.entry, func(entry *crossing.Entry) error {
		for int(at.offset) < len(entry.Crossings) {
			if len(page) == limit {
				return crossing.ErrEnough
			}
			page = append(page, Crossing{entry.Crossings[at.offset], entry.Stored, at})
			at.offset++
		}
		at = cursor{entry: entry.Number}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r.at = at
	return page, nil
}

// SetKeep says how long crossings are kept, which the store remembers. At first it is seven days.
func SetKeep(ctx context.Context, s store.Store, keep time.Duration) error {
	return crossing.SetKeep(ctx, s, keep)
}
