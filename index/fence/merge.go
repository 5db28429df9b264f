package fence

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"lbs/index/store"
	"lbs/internal/layout/movelog"
)

// roundBytes is how much of each log of positions is read at once.
const roundBytes = 4 << 20

// round is batches of positions from all the logs, in the order in which they were written.
type round struct {
	// start is the cursor that it follows, with just the logs that exist.
	start   movelog.Cursor
	batches []*movelog.Batch
	// newest is the time of the newest batch that was met, whether or not it is in the round.
	newest int64
	// more says that the round was cut short.
	more bool
}

// readRound returns the batches after a cursor that were written by a horizon.
//
// A mover may send one position to one server and the next to another. A read
// of their logs can find the second and have missed the first, which would then
// count as late. With a horizon from before the read it cannot: if the second
// was written by then, the first had been stored.
func readRound(ctx context.Context, s store.Store, after movelog.Cursor, horizon int64) (round, error) {
	type timed struct {
		*movelog.Batch
		written int64
	}
	var (
		r      round
		all    []timed
		bytes  = map[movelog.LogID]int{}
		latest = map[movelog.LogID]int64{}
	)
	read := maps.Clone(after)
	err := movelog.Read(ctx, s, read, func(batch *movelog.Batch) error {
		// A log keeps its own order, even if its clock was set back.
		written := max(batch.Written, latest[batch.Log])
		latest[batch.Log] = written
		r.newest = max(r.newest, written)
		if written > horizon {
			return movelog.ErrSkipLog
		}
		all = append(all, timed{batch, written})
		bytes[batch.Log] += batch.Size()
		if bytes[batch.Log] > roundBytes {
			horizon = written
			r.more = true
			return movelog.ErrSkipLog
		}
		return nil
	})
	if err != nil {
		return r, err
	}
	r.start = movelog.Cursor{}
	for log := range read {
		r.start[log] = after[log]
	}
	slices.SortStableFunc(all, func(a, b timed) int { return cmp.Compare(a.written, b.written) })
	for _, batch := range all {
		if batch.written <= horizon {
			r.batches = append(r.batches, batch.Batch)
		}
	}
	return r, nil
}
