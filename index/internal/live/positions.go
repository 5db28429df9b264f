package live

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"time"

	"lbs/index/internal/movers"
	"lbs/internal/layout/movelog"
)

const (
	// sweepInterval is how long a search may have to pass over a position that has lapsed.
	sweepInterval = 2 * time.Second
	// trimInterval is also the least time that other servers have to read a batch that has been replaced.
	trimInterval = 15 * time.Second

	// A snapshot is due when the logs hold this many positions for each mover, so it adds a tenth to the writing,
	// and a start reads little more than ten snapshots' worth. A batch counts as some positions more than it has.
	positionsPerSnapshot = 10
	positionsPerRow      = 20
	fewMovers            = 10_000
	// snapshotInterval is how long even one position is left unreplaced.
	snapshotInterval = 10 * time.Minute
)

// positions is the state of the one goroutine that writes this process's log of positions and reads the others'.
type positions struct {
	catalogue *Catalogue
	moves     chan *move
	// polls takes requests to poll now, each of which is answered.
	polls chan chan error

	log movelog.Writer
	// cursor is how far the logs have been applied.
	cursor      movelog.Cursor
	lastArrival int64
	// batch and resolved are the positions in hand, and their movers.
	batch    []movelog.Position
	resolved []*movers.Mover

	// These are since the last snapshot. jitter is a factor from 1 to 2, so that seldom do two servers write one at once.
	unreplaced, deleted int
	replacedAt          time.Time
	jitter              float64
	snapshot            *snapshotInProgress

	opened    bool
	freshness freshness
	// heard is when each log was first listed, or last grew.
	heard map[movelog.LogID]time.Time
	// trims takes the logs that have ended to the goroutine that trims.
	trims chan movelog.Cursor
}

// snapshotInProgress is written a batch at a time, between other work.
type snapshotInProgress struct {
	replaces movelog.Cursor
	rest     []*movers.Mover
}

func (p *positions) init(c *Catalogue) {
	p.catalogue = c
	p.moves = make(chan *move)
	p.polls = make(chan chan error)
	p.log.Store = c.store
	p.heard = map[movelog.LogID]time.Time{}
	p.trims = make(chan movelog.Cursor)
	p.freshness.epoch = c.freshness.epoch
	p.freshness.shared = c.freshness.shared
	p.noteSnapshot()
}

// open applies all that no snapshot has replaced.
func (p *positions) open(ctx context.Context) error {
	c := p.catalogue
	replaced, err := movelog.Replaced(ctx, c.store)
	if err != nil {
		return err
	}
	p.cursor = maps.Clone(replaced)
	// A snapshot that ends meanwhile may be in a log that has been read, and replace one that has not.
	for before := movelog.Cursor(nil); before == nil || !maps.Equal(before, replaced); {
		before = replaced
		if err := p.read(ctx); err != nil {
			return err
		}
		if replaced, err = movelog.Replaced(ctx, c.store); err != nil {
			return err
		}
	}
	p.opened = true
	return nil
}

// keep runs until ctx ends.
func (p *positions) keep(ctx context.Context) {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	sweep := time.NewTicker(sweepInterval)
	defer sweep.Stop()
	trim := time.NewTicker(trimInterval)
	defer trim.Stop()
	always := make(chan struct{})
	close(always)
	for {
		var snapshotting chan struct{}
		if p.snapshot != nil {
			snapshotting = always
		}
		select {
		case <-ctx.Done():
			return
		case m := <-p.moves:
			p.commit(ctx, m)
		case done := <-p.polls:
			done <- p.poll(ctx)
		case <-poll.C:
			// The follower logs an outage, and Lag shows this one.
			if p.poll(ctx) == nil && p.snapshotIsDue() {
				p.startSnapshot()
			}
		case now := <-sweep.C:
			p.catalogue.movers.Sweep(now.UnixNano())
		case <-trim.C:
			p.startTrim(ctx)
		case <-snapshotting:
			p.continueSnapshot(ctx)
		}
	}
}

// sync returns once every position that was acknowledged before the call shows.
func (p *positions) sync(ctx context.Context) error {
	done := make(chan error, 1)
	return ask(ctx, p.catalogue, p.polls, done, done)
}

func (p *positions) poll(ctx context.Context) error { return p.catalogue.Step(ctx, p.read) }

func (p *positions) read(ctx context.Context) error {
	began := time.Now()
	err := movelog.Read(ctx, p.catalogue.store, p.cursor, func(batch *movelog.Batch) error { return p.applyRead(ctx, batch) })
	if err != nil {
		return err
	}
	p.freshness.mark(began)
	return nil
}

// noteRead takes note of a batch of that many positions, from any log.
func (p *positions) noteRead(batch *movelog.Batch, positions int) {
	p.cursor[batch.Log] = batch.Number
	p.heard[batch.Log] = time.Now()
	switch {
	case !batch.Snapshot:
		p.unreplaced += positions + positionsPerRow
	case p.opened:
		// At a start, the logs are read in no order, so what has been counted may be newer.
		p.noteSnapshot()
	}
}

func (p *positions) noteSnapshot() {
	p.unreplaced = 0
	p.replacedAt = time.Now()
	p.jitter = 1 + rand.Float64()
}

func (p *positions) snapshotIsDue() bool {
	count, deleted := p.catalogue.movers.Counts()
	isLong := float64(p.unreplaced) > p.jitter*positionsPerSnapshot*float64(max(count, fewMovers))
	isOld := time.Since(p.replacedAt).Seconds() > p.jitter*snapshotInterval.Seconds()
	return p.snapshot == nil && (isLong || isOld && (p.unreplaced > 0 || deleted > p.deleted))
}

func (p *positions) startSnapshot() {
	p.noteSnapshot()
	_, p.deleted = p.catalogue.movers.Counts()
	p.snapshot = &snapshotInProgress{replaces: maps.Clone(p.cursor), rest: p.catalogue.Current().Overlay.Movers.Movers()}
}

func (p *positions) continueSnapshot(ctx context.Context) {
	c, s := p.catalogue, p.snapshot
	var err error
	if some := min(len(s.rest), positionsPerBatch); some > 0 {
		version := c.Current().Version()
		p.batch = c.movers.AppendPositions(p.batch[:0], s.rest[:some])
		s.rest = s.rest[some:]
		err = p.append(ctx, true, version)
	} else {
		p.snapshot = nil
		err = c.Step(ctx, func(ctx context.Context) error { return movelog.MarkReplaced(ctx, c.store, s.replaces) })
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("cannot write a snapshot of the positions", "error", err)
		p.snapshot = nil
		p.unreplaced++
	}
}

// startTrim does nothing if the last trim is still under way.
func (p *positions) startTrim(ctx context.Context) {
	began := time.Now()
	if p.poll(ctx) != nil {
		return
	}
	ended, heard := movelog.Cursor{}, map[movelog.LogID]time.Time{}
	for log, last := range p.cursor {
		heard[log] = cmp.Or(p.heard[log], began)
		if began.Sub(heard[log]) > movelog.EndedAfter {
			ended[log] = last
		}
	}
	p.heard = heard
	select {
	case p.trims <- ended:
	default:
	}
}

// trim removes the batches that snapshots have replaced, until ctx ends.
func (p *positions) trim(ctx context.Context) {
	trimmer := movelog.Trimmer{Store: p.catalogue.store}
	for {
		select {
		case <-ctx.Done():
			return
		case ended := <-p.trims:
			if err := trimmer.Trim(ctx, ended); err != nil && ctx.Err() == nil {
				slog.Warn("cannot remove old positions", "error", err)
			}
		}
	}
}
