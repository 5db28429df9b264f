package crossing

import (
	"context"
	"encoding/binary"
	"fmt"
	"time"
	"unique"

	"github.com/cespare/xxhash/v2"

	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/layout/blob"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/movelog"
)

// Shares is how many parts the movers fall into, and so how many servers can judge them at once.
const Shares = 8

// ShareOf returns a mover's share.
func ShareOf(id []byte) int { return int(xxhash.Sum64(id) % Shares) }

// ShareSet has a bit for each share.
type ShareSet uint8

// Has reports whether a share is in the set.
func (s ShareSet) Has(share int) bool { return s&(1<<share) != 0 }

// Checkpoint is the movers of one share, as of an entry of the log and a cursor among the positions.
//
//	entry | cursor | movers
//	mover: id | time(8) | arrived(8) | count | visits
//	visit: since(8) | area | entered(8) | dwelt(1)
type Checkpoint struct {
	Entry  uint64
	Cursor movelog.Cursor
	Movers map[string]*Mover
}

// Mover is what the fences know of one resource. Times are in Unix nanoseconds.
type Mover struct {
	// Time and Arrived are those of its newest position.
	Time, Arrived int64
	// Visits are in the order of their fences' Since, and then of their areas.
	Visits []Visit
	// Deleted is when its resource last was, so that earlier positions do not count. It is not stored.
	Deleted idpage.Version
}

// Visit is a mover's stay in one area under one fence, which Since names.
type Visit struct {
	Since   int64
	Area    unique.Handle[string]
	Entered int64
	Dwelt   bool
}

// version orders the checkpoints of a share.
type version struct {
	Entry   uint64 `json:"entry"`
	Written int64  `json:"written"`
}

func (v version) key(share int) string {
	return fmt.Sprintf("%s%016x%016x", sharePrefix(share), v.Entry, v.Written)
}

func sharePrefix(share int) string { return fmt.Sprint(checkpointPrefix, share, "/") }

func checkpointColumn(share int) string { return fmt.Sprint("checkpoint/", share) }

// holder names a share's hold on the logs of positions.
func holder(share int) string { return fmt.Sprint("fences/", share) }

// Save stores a checkpoint, and then removes the earlier ones, so a scan always finds a
// whole one. It needs no compare-and-set: even a former owner's agrees with the log.
func (c *Checkpoint) Save(ctx context.Context, s store.Store, share int) error {
	v := version{c.Entry, time.Now().UnixNano()}
	if err := blob.Put(ctx, s, table, v.key(share), c.encode()); err != nil {
		return err
	}
	if err := setColumn(ctx, s, checkpointColumn(share), v); err != nil {
		return err
	}
	if err := movelog.Hold(ctx, s, holder(share), c.Cursor); err != nil {
		return err
	}
	return s.DeleteRange(ctx, table, store.Range{Start: sharePrefix(share), End: v.key(share)})
}

// Checkpoint returns a share's newest, which is empty if it has none.
func (st *State) Checkpoint(ctx context.Context, s store.Store, share int) (*Checkpoint, error) {
	var newest []byte
	err := blob.Scan(ctx, s, table, store.Prefix(sharePrefix(share)), func(_ string, value []byte) error {
		newest = value
		return nil
	})
	if err != nil {
		return nil, err
	}
	if newest == nil {
		return &Checkpoint{Cursor: movelog.Cursor{}, Movers: map[string]*Mover{}}, nil
	}
	return decodeCheckpoint(newest)
}

// HoldPositions keeps them for the shares that have no checkpoint yet, since no server may be running.
func (st *State) HoldPositions(ctx context.Context, s store.Store) (err error) {
	for share, v := range st.checkpoints {
		if v == (version{}) && err == nil {
			err = movelog.Hold(ctx, s, holder(share), movelog.Cursor{})
		}
	}
	return err
}

// DropCheckpoints removes those that the state knows of, and their holds. It is for when the last fence has gone.
func (st *State) DropCheckpoints(ctx context.Context, s store.Store) error {
	for share, v := range st.checkpoints {
		if v == (version{}) {
			continue
		}
		if err := movelog.Hold(ctx, s, holder(share), nil); err != nil {
			return err
		}
		if err := s.DeleteRange(ctx, table, store.Range{Start: sharePrefix(share), End: store.Prefix(v.key(share)).End}); err != nil {
			return err
		}
		if err := dropJudged(ctx, s, share); err != nil {
			return err
		}
		if err := s.DeleteColumns(ctx, table, stateKey, checkpointColumn(share)); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkpoint) encode() []byte {
	dst := binary.AppendUvarint(nil, c.Entry)
	dst = appendCursor(dst, c.Cursor)
	for id, mover := range c.Movers {
		dst = wire.AppendBytes(dst, id)
		dst = appendTime(dst, mover.Time)
		dst = appendTime(dst, mover.Arrived)
		dst = binary.AppendUvarint(dst, uint64(len(mover.Visits)))
		for _, visit := range mover.Visits {
			dst = appendTime(dst, visit.Since)
			dst = wire.AppendBytes(dst, visit.Area.Value())
			dst = appendTime(dst, visit.Entered)
			dst = wire.AppendBool(dst, visit.Dwelt)
		}
	}
	return dst
}

func decodeCheckpoint(value []byte) (*Checkpoint, error) {
	r := wire.NewReader(value)
	c := &Checkpoint{Entry: r.Uvarint(), Cursor: readCursor(&r), Movers: map[string]*Mover{}}
	for r.More() {
		id := r.Text()
		mover := &Mover{Time: readTime(&r), Arrived: readTime(&r)}
		for range r.Count(1) {
			mover.Visits = append(mover.Visits, Visit{Since: readTime(&r), Area: unique.Make(r.Text()), Entered: readTime(&r), Dwelt: r.Bool()})
		}
		c.Movers[id] = mover
	}
	if err := r.Err(); err != nil {
		return nil, fmt.Errorf("a checkpoint of the fences: %w", err)
	}
	return c, nil
}
