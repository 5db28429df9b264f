// Package search walks a catalogue for the resources that a match admits, and
// hands them to a collector. It knows neither the conditions nor what is kept.
//
// For the k of lowest cost it first rescores the shortlist of the caller's
// tile, which usually proves the answer (shortlist.go). Otherwise it expands
// through the directory and the overlay, lowest possible cost first, until no
// unread prefix holds anything that the collector wants (expand.go).
// Resources that move are in a grid of their own (movers.go).
package search

import (
	"context"
	"math"
	"sync"

	"lbs/grid"
	"lbs/index/internal/collect"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/index/internal/pagetoken"
	"lbs/internal/layout/generation"
)

// Request is a query that has been checked.
type Request struct {
	match.Match
	collect.Order
	// K results follow the position After, if there is one.
	K     int
	After *pagetoken.Position
	// Wanted, if set, thins the results. Unlike a condition, it does not change which record shows a place.
	Wanted func(*match.Candidate) bool
	// Meter is shared by all the searches of one query.
	Meter *Meter
	// Trace, if set, is called with each tile whose members are read.
	Trace func(grid.Prefix)
	// PassedOver, if set, is called with each candidate that a ranked list would have shown, had it matched.
	PassedOver func(id string, at grid.Point)
}

// Hit is a result.
type Hit = collect.Hit

// Stats says how an answer was found.
type Stats struct {
	// Proven is true if the shortlists were enough.
	Proven bool
	// Rounds counts the reads of the store that ran one after another.
	Rounds int
	// CacheHits and CacheMisses count rows.
	CacheHits, CacheMisses int
	// Examined counts resources.
	Examined int
}

// Sum returns the statistics of two searches for one answer.
func Sum(a, b Stats) Stats {
	return Stats{
		Proven: a.Proven && b.Proven, Rounds: a.Rounds + b.Rounds, Examined: a.Examined + b.Examined,
		CacheHits: a.CacheHits + b.CacheHits, CacheMisses: a.CacheMisses + b.CacheMisses,
	}
}

var walks = sync.Pool{New: func() any { return new(walk) }}

// Run passes the request's K results, in order, to use, which must not keep the slice.
func Run(ctx context.Context, reader *generation.Reader, live *overlay.Overlay, request *Request, use func([]Hit)) (Stats, error) {
	w := walks.Get().(*walk)
	defer w.release()
	w.top.Reset(request.Order, request.K, request.After)
	w.start(ctx, reader, live, request, &w.top)
	w.run()
	if w.err == nil {
		use(w.top.Hits())
	}
	return w.stats, w.err
}

// Gather gives a collector every match once. The request's order, K and After play no part.
func Gather(ctx context.Context, reader *generation.Reader, live *overlay.Overlay, request *Request, aggregator collect.Summer) (Stats, error) {
	w := walks.Get().(*walk)
	defer w.release()
	w.aggregator = aggregator
	w.start(ctx, reader, live, request, aggregator)
	w.run()
	return w.stats, w.err
}

// run offers everything that the collector may want.
func (w *walk) run() {
	if w.moversComeFirst() {
		w.searchMovers()
		w.searchCatalogue()
	} else {
		w.searchCatalogue()
		w.searchMovers()
	}
}

func (w *walk) searchCatalogue() {
	switch {
	case w.IDs != nil:
		w.lookUpIDs()
	case w.hasPostings():
		w.searchText(&w.Text.Query)
		// A walk with no limit has met every match already.
		if w.fameCounts() && !math.IsInf(w.wants.Limit, 1) {
			w.forFamous = true
			w.searchText(&w.Text.Famous)
		}
	case w.fameCounts():
		w.forFamous = true
		w.expand()
	case w.byDistance() && len(w.searched) > maxShortlists:
		w.rescoreShortlistOfAll()
		w.expand()
	case w.byDistance():
		if isChoosy := w.chooseOwn(); !isChoosy {
			w.rescoreShortlists()
		}
		w.expand()
	default:
		w.expand()
	}
}
