package journal

import (
	"context"

	"lbs/index/store"
	"lbs/internal/base/wire"
)

// Pass is one refresh's reading of the journal.
type Pass struct {
	// Run is the refresh, and Served the run whose people servers now use.
	Run, Served uint32
	// Expiry is the time, in microseconds, before which events are not kept.
	Expiry int64
}

// cursor follows a scan through the buckets.
type cursor struct {
	Pass
	bucket     int
	erased     map[uint64]bool
	tombstones Tombstones
}

// enter reports the kind of a row, and takes in what it says is erased.
func (c *cursor) enter(row store.Row) (kind byte, err error) {
	if len(row.Key) <= kindAt {
		return 0, wire.ErrCorrupt
	}
	if bucket := bucketOf(row.Key); bucket != c.bucket || c.erased == nil {
		c.bucket = bucket
		c.erased = map[uint64]bool{}
		c.tombstones = Tombstones{}
	}
	if row.Key[kindAt] == rowTombstones {
		return rowTombstones, c.tombstones.readRow(row)
	}
	if row.Key[kindAt] == rowErased {
		for _, column := range row.Columns {
			for r := wire.NewReader(column.Value); r.More(); {
				c.erased[r.Uint64()] = true
			}
		}
	}
	return row.Key[kindAt], nil
}

// dead heeds tombstones too, for what was being written as an erasure ran.
func (c *cursor) dead(e *Entry) bool {
	return c.erased[e.Key] || !e.IsTag && e.Micros < c.Expiry || len(c.tombstones) > 0 && c.tombstones.covers(e.FirstKey(), e)
}

// EachEntry calls visit once with each event and tag, live ones too, in no
// useful order. It writes nothing. visit must not keep the pointer.
func (j *Journal) EachEntry(ctx context.Context, visit func(*Entry) error) error {
	var c cursor
	seen := map[uint64]bool{}
	return j.store.Scan(ctx, store.Events, bucketRange(0, Buckets), func(row store.Row) error {
		before := c.bucket
		kind, err := c.enter(row)
		if c.bucket != before {
			clear(seen)
		}
		if kind != rowImported && kind != rowArchived && kind != rowLive {
			return err
		}
		return eachInRow(row, func(e *Entry) error {
			if seen[e.Key] || c.dead(e) || kind == rowLive && liveKey(e.FirstKey()) != row.Key {
				return nil
			}
			seen[e.Key] = true
			return visit(e)
		})
	})
}

// Read calls visit with each entry that the buckets held at their last sweep, and
// any imported since. An entry may come more than once.
func (j *Journal) Read(ctx context.Context, pass Pass, from, to int, visit func(*Entry) error) error {
	c := cursor{Pass: pass}
	return j.store.Scan(ctx, store.Events, bucketRange(from, to), func(row store.Row) error {
		kind, err := c.enter(row)
		if kind != rowImported && kind != rowArchived {
			return err
		}
		return eachInRow(row, func(e *Entry) error {
			if c.dead(e) {
				return nil
			}
			return visit(e)
		})
	})
}

// Sweep calls visit with each entry of the buckets from one up to another, and
// tidies them: it archives live events, clears away those that servers no
// longer need, and removes what is erased or expired. It may be run again, and
// beside any other use of the journal.
func (j *Journal) Sweep(ctx context.Context, pass Pass, from, to int, visit func(*Entry) error) error {
	s := j.newSweep(pass, visit)
	if err := s.scan(ctx, bucketRange(from, to)); err != nil {
		return err
	}
	return s.finish(ctx)
}

func (j *Journal) newSweep(pass Pass, visit func(*Entry) error) *sweep {
	return &sweep{
		journal: j, cursor: cursor{Pass: pass}, visit: visit, rows: batch{store: j.store},
		archivedBy: map[uint64]uint32{}, firsts: liveCopies{}, others: liveCopies{},
	}
}

func (s *sweep) scan(ctx context.Context, keys store.Range) error {
	return s.journal.store.Scan(ctx, store.Events, keys, func(row store.Row) error { return s.row(ctx, row) })
}

func (s *sweep) finish(ctx context.Context) error {
	if err := s.seal(ctx); err != nil {
		return err
	}
	if err := s.rows.flush(ctx); err != nil {
		return err
	}
	return s.clear(ctx)
}

type sweep struct {
	cursor
	journal *Journal
	visit   func(*Entry) error
	// archivedBy has the first run to archive each of the bucket's events.
	archivedBy map[uint64]uint32
	// arrived has the names of the segments that the served run did not read.
	arrived []string
	segment []byte
	rows    batch
	// firsts are the copies under events' first ids, and others the rest.
	firsts, others liveCopies
}

func (s *sweep) row(ctx context.Context, row store.Row) error {
	if len(row.Key) > kindAt {
		if err := s.moveTo(ctx, bucketOf(row.Key)); err != nil {
			return err
		}
	}
	kind, err := s.enter(row)
	if kind == rowArrivals {
		return s.sign(ctx, row)
	}
	for _, column := range row.Columns {
		switch {
		case err != nil:
			return err
		case kind == rowImported || kind == rowArchived:
			err = s.stored(ctx, row.Key, column, kind == rowArchived)
		case kind == rowLive:
			err = Each(column.Value, func(e *Entry) error { return s.live(ctx, row.Key, e) })
		}
	}
	if err == nil && len(s.firsts) >= 4096 {
		err = s.clear(ctx)
	}
	return err
}

// moveTo ends the bucket before, if this is another.
func (s *sweep) moveTo(ctx context.Context, bucket int) error {
	if bucket == s.bucket {
		return nil
	}
	if err := s.seal(ctx); err != nil {
		return err
	}
	clear(s.archivedBy)
	s.arrived = nil
	s.cursor = cursor{Pass: s.Pass, bucket: bucket}
	return nil
}

func (s *sweep) stored(ctx context.Context, row string, column store.Column, archived bool) error {
	name := wire.NewReader([]byte(column.Name))
	run, anyDead := name.Uint32(), false
	err := Each(column.Value, func(e *Entry) error {
		if s.dead(e) {
			anyDead = true
			return nil
		}
		if first, known := s.archivedBy[e.Key]; archived && (!known || run < first) {
			s.archivedBy[e.Key] = run
		}
		return s.visit(e)
	})
	if err != nil || !anyDead {
		return err
	}
	return s.journal.filter(ctx, row, column, s.dead)
}

func (s *sweep) live(ctx context.Context, row string, e *Entry) error {
	ids := e.AppendKeys(make([]Key, 0, len(e.IDs)))
	if liveKey(ids[0]) != row {
		return nil
	}
	run, archived := s.archivedBy[e.Key]
	if s.dead(e) || archived && run <= s.Served {
		s.firsts.add(ids[0], e.Key)
		for _, id := range ids[1:] {
			s.others.add(id, e.Key)
		}
		return nil
	}
	if archived {
		return nil
	}
	s.segment = append(s.segment, e.Raw...)
	if len(s.segment) >= segmentBytes {
		if err := s.seal(ctx); err != nil {
			return err
		}
	}
	return s.visit(e)
}

func (s *sweep) seal(ctx context.Context) error {
	segment := s.segment
	s.segment = nil
	if len(segment) == 0 {
		return nil
	}
	return s.rows.add(ctx, archiveKey(s.bucket, s.Run), string(append(signature(s.Run), contentName(segment)...)), segment)
}

// clear deletes first copies last, since only they lead to the others.
func (s *sweep) clear(ctx context.Context) error {
	if err := s.others.delete(ctx, s.journal.store); err != nil {
		return err
	}
	return s.firsts.delete(ctx, s.journal.store)
}
