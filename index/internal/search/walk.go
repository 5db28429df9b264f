package search

import (
	"context"
	"math"
	"slices"

	"lbs/grid"
	"lbs/index/internal/collect"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// walk is the state of one search. Its slices are kept for the next.
//
// Its methods return no errors. Once a read fails, the work limit is passed or the
// caller hangs up, the walk keeps the error and wants nothing more, so every loop runs out.
type walk struct {
	Request
	ctx       context.Context
	err       error
	reader    *generation.Reader
	overlay   *overlay.Overlay
	collector collect.Collector
	// aggregator is the collector, if that is one. Then no resource may be offered twice.
	aggregator collect.Summer
	// wants is the collector's, as of the last resource that it took.
	wants collect.Wants
	// steps is what the conditions cost for each record.
	steps int
	// forFamous is set while the walk looks for famous places, whose distance says little of their cost.
	forFamous bool
	// taken counts the resources that the collector has been given.
	taken int
	stats Stats

	top       collect.Top
	candidate match.Candidate
	// tilings are those that the query's categories find, and searched has the state of each.
	tilings  []*generation.Tiling
	searched []searchedTiling
	// hidden are the tilings of the private categories that the query would otherwise find.
	hidden []*generation.Tiling
	// entries are those of the shortlists.
	entries queue[listEntry]
	// toRead are the rows that the next round reads from the store.
	toRead []generation.Slot

	places    places
	expansion expansion
	batch     batch
	summaries summaries
	gathering gathering
	joined    joined
	text      textSearch
	movers    moverSearch
	// fetched keeps the compiler from dropping the reads of prefetch.
	fetched byte
}

// searchedTiling is one of the tilings that the query asks for.
type searchedTiling struct {
	tiling *generation.Tiling
	root   generation.Branch
	// list is the shortlist of the caller's tile, if it has been rescored to its end.
	list shortlist
}

func (w *walk) start(ctx context.Context, reader *generation.Reader, live *overlay.Overlay, request *Request, collector collect.Collector) {
	w.Request = *request
	w.ctx, w.reader, w.overlay, w.collector = ctx, reader, live, collector
	w.wants = collector.Wants()
	w.steps = w.Steps()
	w.forFamous = false
	w.chooseColumns()
	w.tilings = reader.AppendTilings(w.tilings, w.Tilings)
	w.findHidden()
	w.findFleets()
	for _, tiling := range w.tilings {
		w.searched = append(w.searched, searchedTiling{tiling: tiling, root: tiling.Root()})
	}
}

// release drops the pointers that would keep an old generation in memory.
func (w *walk) release() {
	w.Request, w.reader, w.overlay, w.collector, w.aggregator = Request{}, nil, nil, nil, nil
	w.ctx, w.err = nil, nil
	w.stats, w.candidate = Stats{}, match.Candidate{}
	w.searched, w.toRead = emptied(w.searched), w.toRead[:0]
	w.tilings = emptied(w.tilings)
	w.hidden = emptied(w.hidden)
	w.top.Reset(collect.Order{}, 0, nil)
	w.entries.reset()
	w.places.reset()
	w.expansion.queue.reset()
	w.batch.reset()
	w.summaries.reset()
	w.gathering.district = nil
	w.joined = joined{}
	walks.Put(w)
}

func emptied[T any](items []T) []T {
	clear(items)
	return items[:0]
}

// byDistance reports whether the search is for the first k by their distance
// from the caller, which is what shortlists serve.
func (w *walk) byDistance() bool { return w.aggregator == nil && w.Measure == nil }

// stopOn stops the walk if there is an error, and reports whether it has stopped.
func (w *walk) stopOn(err error) bool {
	if err != nil && w.err == nil {
		w.err = err
		w.wants.Limit = math.Inf(-1)
	}
	return w.err != nil
}

// charge counts some work, and stops the walk if the meter says so.
func (w *walk) charge(steps int) {
	w.Meter.Charge(steps)
	if w.Meter.isDue() && w.err == nil {
		w.stopOn(w.Meter.Check(w.ctx))
	}
}

func (w *walk) updateWants() {
	if w.err == nil {
		w.wants = w.collector.Wants()
	}
}

// examine counts resources, and the work of passing over them.
func (w *walk) examine(resources int) {
	w.stats.Examined += resources
	w.charge(resources * stepsPerResource)
}

// offerMembers offers the members from first up to end.
func (w *walk) offerMembers(members tile.Members, first, end int) {
	w.examine(end - first)
	for i := first; i < end; i++ {
		if _, wanted := w.boundAt(w.Origin.ToSpot(members.Spot(i)), members.Penalty(i)); wanted {
			w.offerStored(members.Record(i), members.Penalty(i))
		}
	}
}

// offerStored offers a record of the generation, unless a live change or a position has replaced it.
func (w *walk) offerStored(r record.Record, penalty float32) {
	cost, ok := w.judge(r, penalty)
	if ok && (w.overlay.Changes == 0 || overlay.Find(w.overlay, r.ID()) == nil) && !w.isMover(r) {
		w.take(cost)
	}
}

// offerLive offers an item of the overlay.
func (w *walk) offerLive(item *overlay.Item) {
	if cost, ok := w.judge(item.Record, item.Penalty); ok && !w.isMover(item.Record) {
		w.take(cost)
	}
}

// judge makes a record the candidate, and reports whether it matches and is wanted.
func (w *walk) judge(r record.Record, penalty float32) (cost float64, ok bool) {
	if w.err != nil {
		return 0, false
	}
	admitted := w.AdmitsMember(r, &w.candidate)
	steps := w.steps*(1+len(r)/ordinaryRecordBytes) + w.candidate.Steps
	// examine has paid for the first few.
	w.charge(max(0, steps-stepsPerResource))
	if !admitted {
		return 0, false
	}
	cost = w.Cost(&w.candidate, penalty)
	return cost, cost <= w.wants.Limit
}

func (w *walk) take(cost float64) {
	w.candidate.Steps = 0
	if w.isWanted(cost) {
		w.collector.Take(&w.candidate, cost)
		w.updateWants()
	}
	w.taken++
	w.charge(w.candidate.Steps)
}

// isWanted makes the tests that are no conditions, of a candidate that matches.
func (w *walk) isWanted(cost float64) bool {
	if w.Wanted != nil && !w.Wanted(&w.candidate) {
		return false
	}
	if !w.reader.HasJoins() {
		return true
	}
	return (w.After == nil || cost >= w.After.Cost) && w.isFirstOfPlace(cost)
}

// cached returns a row if the cache has it.
func (w *walk) cached(slot generation.Slot) []byte {
	row := w.reader.Cached(slot)
	if row != nil {
		w.stats.CacheHits++
	} else {
		w.stats.CacheMisses++
	}
	return row
}

// readTile returns one tile, in a round of its own if need be, or nil if the walk has stopped.
func (w *walk) readTile(slot generation.Slot) tile.Members {
	if members := w.cached(slot); members != nil {
		return members
	}
	w.stats.Rounds++
	rows, err := w.reader.Read(w.ctx, slot)
	if w.stopOn(err) {
		return nil
	}
	return rows[0]
}

// readRound reads w.toRead in one round, and empties it. It reports false if the walk has stopped.
func (w *walk) readRound() ([][]byte, bool) {
	if w.err != nil {
		return nil, false
	}
	if slices.ContainsFunc(w.toRead, w.reader.Lacks) {
		w.stats.Rounds++
	}
	rows, err := w.reader.Read(w.ctx, w.toRead...)
	w.toRead = w.toRead[:0]
	return rows, !w.stopOn(err)
}

// prefetch starts to bring memory into the processor's cache. A search spends
// most of its time waiting for memory, and these waits overlap.
func (w *walk) prefetch(data []byte) {
	const line = 64
	if len(data) == 0 {
		return
	}
	sum := data[len(data)-1]
	for i := 0; i < len(data); i += line {
		sum += data[i]
	}
	w.fetched += sum
}

// prefetchRecord prefetches the part of a record that most queries read.
func (w *walk) prefetchRecord(r record.Record) {
	bytes := 128
	if len(w.Conditions) > 0 {
		// Tags and attributes come last.
		bytes = ordinaryRecordBytes
	}
	w.prefetch(r[:min(len(r), bytes)])
}

func (w *walk) trace(prefix grid.Prefix) {
	if w.Trace != nil {
		w.Trace(prefix)
	}
}
