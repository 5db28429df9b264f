package fence

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math"
	"slices"
	"time"

	"lbs/index"
	"lbs/index/store"
	"lbs/internal/layout/crossing"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/movelog"
)

// A mover that has been silent this long is forgotten, and is then outside every area.
const (
	forgetOutside = 24 * time.Hour
	forgetInside  = 30 * 24 * time.Hour
)

var errOvertaken = errors.New("another server has written crossings of these movers")

// owner has the movers of some shares. After any error it is thrown away.
type owner struct {
	store  store.Store
	counts *Counts
	set    crossing.ShareSet
	// shares are nil unless in the set. A share's Cursor is how far its earlier owners had judged.
	shares [crossing.Shares]*crossing.Checkpoint

	// entry is the last one of the log of crossings that it has seen, and cursor how far it has read the positions.
	entry  uint64
	cursor movelog.Cursor
	// pending are crossings that the movers show already, and the log not yet.
	pending []crossing.Crossing
	// deletions wait until the positions before them have been judged.
	deletions []index.Deletion

	// saved is the time of its last checkpoints, and unsaved counts the positions since.
	saved   time.Time
	unsaved int
	// forgot is true if a mover has been deleted since. Only a checkpoint stores that.
	forgot bool
}

// loadOwner starts from the shares' checkpoints, and applies the crossings that came after.
func loadOwner(ctx context.Context, s store.Store, state *crossing.State, set crossing.ShareSet, counts *Counts) (*owner, error) {
	o := &owner{store: s, counts: counts, set: set, entry: math.MaxUint64}
	for share := range o.shares {
		if !set.Has(share) {
			continue
		}
		checkpoint, err := state.Checkpoint(ctx, s, share)
		if err != nil {
			return nil, err
		}
		o.shares[share] = checkpoint
		o.entry = min(o.entry, checkpoint.Entry)
		o.rewind(checkpoint.Cursor)
		// This is read before the log, which then has every crossing up to it.
		judged, err := crossing.Judged(ctx, s, share)
		if err != nil {
			return nil, err
		}
		advance(checkpoint.Cursor, judged)
	}
	o.entry = max(o.entry, state.Start())
	return o, crossing.Read(ctx, s, o.entry, o.recall)
}

// rewind moves its cursor back to where it is nowhere ahead of another.
func (o *owner) rewind(to movelog.Cursor) {
	if o.cursor == nil {
		o.cursor = maps.Clone(to)
	}
	for log, batch := range o.cursor {
		o.cursor[log] = min(batch, to[log])
	}
}

// advance moves a cursor on to where it is nowhere behind another.
func advance(cursor, to movelog.Cursor) {
	for log, batch := range to {
		cursor[log] = max(cursor[log], batch)
	}
}

// recall applies an earlier owner's entry.
func (o *owner) recall(entry *crossing.Entry) error {
	o.entry = entry.Number
	for i, share := range o.shares {
		if share != nil && entry.Shares.Has(i) {
			advance(share.Cursor, entry.Cursor)
		}
	}
	for i, c := range entry.Crossings {
		id := []byte(c.Mover)
		share := o.shares[crossing.ShareOf(id)]
		if share == nil || entry.Number <= share.Entry {
			continue
		}
		m := moverIn(share, id)
		apply(m, &entry.Crossings[i])
		// That position itself may be judged again, since the entry may lack the rest of its crossings.
		m.Time = max(m.Time, c.Time-1)
		m.Arrived = entry.Stored.UnixNano()
	}
	return nil
}

func moverIn(share *crossing.Checkpoint, id []byte) *crossing.Mover {
	m := share.Movers[string(id)]
	if m == nil {
		m = &crossing.Mover{Time: math.MinInt64}
		share.Movers[string(id)] = m
	}
	return m
}

// take judges the next batch of one of the logs of positions.
func (o *owner) take(ctx context.Context, j *judge, batch *movelog.Batch) error {
	if last := o.cursor[batch.Log]; last > 0 && batch.Number > last+1 {
		slog.Warn("positions were removed before the fences could judge them", "batches", batch.Number-last-1)
	}
	o.forgetDeleted(batch.Catalogue)
	if !batch.Snapshot {
		var judged crossing.ShareSet
		for i, share := range o.shares {
			if share != nil && batch.Number <= share.Cursor[batch.Log] {
				judged |= 1 << i
			}
		}
		var failed error
		err := batch.Each(func(p *movelog.Position) {
			if failed == nil {
				failed = o.move(ctx, j, p, batch.Catalogue, judged)
			}
		})
		if err != nil || failed != nil {
			return errors.Join(err, failed)
		}
	}
	o.cursor[batch.Log] = batch.Number
	return nil
}

// forgetDeleted makes new movers of those that had been deleted by a version of the catalogue.
func (o *owner) forgetDeleted(by idpage.Version) {
	for len(o.deletions) > 0 && by.Includes(o.deletions[0].Version) {
		deletion := o.deletions[0]
		o.deletions = o.deletions[1:]
		share := o.shares[crossing.ShareOf([]byte(deletion.ID))]
		if share != nil && share.Movers[deletion.ID] != nil {
			share.Movers[deletion.ID] = &crossing.Mover{Time: math.MinInt64, Arrived: time.Now().UnixNano(), Deleted: deletion.Version}
			o.forgot = true
		}
	}
}

// move takes one position, given at a version of the catalogue. If its share has judged it already, only its time is news.
func (o *owner) move(ctx context.Context, j *judge, p *movelog.Position, given idpage.Version, judged crossing.ShareSet) (err error) {
	o.unsaved++
	share := crossing.ShareOf(p.ID)
	if !o.set.Has(share) {
		return nil
	}
	fences := j.fencesOf(p.Category)
	if len(fences) == 0 {
		return nil
	}
	m := moverIn(o.shares[share], p.ID)
	if p.Time <= m.Time || !given.Includes(m.Deleted) {
		return nil
	}
	m.Time = p.Time
	m.Arrived = p.Arrived
	if judged.Has(share) {
		return nil
	}
	before := len(o.pending)
	for _, f := range fences {
		if p.Arrived < f.Since {
			continue
		}
		o.pending, err = j.appendCrossings(ctx, o.pending, f, m, p)
		if err != nil {
			return err
		}
	}
	for i := before; i < len(o.pending); i++ {
		apply(m, &o.pending[i])
	}
	if len(o.pending) >= crossing.MaxEntryCrossings {
		return o.commit(ctx)
	}
	return nil
}

// commit appends the pending crossings to the log.
func (o *owner) commit(ctx context.Context) error {
	for rest := o.pending; len(rest) > 0; {
		if err := o.catchUp(ctx); err != nil {
			return err
		}
		count := min(len(rest), crossing.MaxEntryCrossings)
		entry := &crossing.Entry{Number: o.entry + 1, Stored: time.Now(), Shares: o.set, Crossings: rest[:count]}
		if count == len(rest) {
			entry.Cursor = o.cursor
		}
		taken, err := crossing.Append(ctx, o.store, entry)
		if err != nil {
			return err
		}
		if taken {
			o.entry++
			o.counts.Crossings.Add(int64(count))
			rest = rest[count:]
		}
	}
	o.pending = o.pending[:0]
	return nil
}

// markJudged keeps the next owner from judging the same positions, against areas that have changed since. Nothing may be pending.
func (o *owner) markJudged(ctx context.Context) error {
	byShare := map[int]movelog.Cursor{}
	for i, share := range o.shares {
		if share == nil {
			continue
		}
		byShare[i] = movelog.Cursor{}
		for log, batch := range o.cursor {
			byShare[i][log] = max(batch, share.Cursor[log])
		}
	}
	return crossing.SetJudged(ctx, o.store, byShare)
}

// catchUp reads to the end of the log of crossings.
func (o *owner) catchUp(ctx context.Context) error {
	return crossing.Read(ctx, o.store, o.entry, func(entry *crossing.Entry) error {
		if entry.Shares&o.set != 0 {
			return errOvertaken
		}
		o.entry = entry.Number
		return nil
	})
}

func (o *owner) movers() (count int) {
	for _, share := range o.shares {
		if share != nil {
			count += len(share.Movers)
		}
	}
	return count
}

func (o *owner) moverIDs() (ids []string) {
	for _, share := range o.shares {
		if share != nil {
			ids = slices.AppendSeq(ids, maps.Keys(share.Movers))
		}
	}
	return ids
}

// save writes a checkpoint of each share. Nothing may be pending.
func (o *owner) save(ctx context.Context, fences []Fence) error {
	if err := o.catchUp(ctx); err != nil {
		return err
	}
	for i, share := range o.shares {
		if share == nil {
			continue
		}
		forget(share.Movers, fences, time.Now())
		checkpoint := crossing.Checkpoint{Entry: o.entry, Cursor: o.cursor, Movers: share.Movers}
		if err := checkpoint.Save(ctx, o.store, i); err != nil {
			return err
		}
	}
	o.saved = time.Now()
	o.unsaved = 0
	o.forgot = false
	return nil
}

// forget drops the visits of fences that have gone, and the movers that have long been silent.
func forget(movers map[string]*crossing.Mover, fences []Fence, now time.Time) {
	isOrphan := func(v crossing.Visit) bool {
		return !slices.ContainsFunc(fences, func(f Fence) bool { return f.Since == v.Since })
	}
	for id, m := range movers {
		m.Visits = slices.DeleteFunc(m.Visits, isOrphan)
		silence := time.Duration(now.UnixNano() - m.Arrived)
		if silence > forgetInside || len(m.Visits) == 0 && silence > forgetOutside {
			delete(movers, id)
		}
	}
}
