package index

import (
	"context"
	"slices"
	"strings"
	"time"

	"lbs/grid"
	"lbs/index/internal/live"
	"lbs/index/internal/match"
	"lbs/index/internal/page"
	"lbs/index/internal/pagetoken"
	"lbs/index/internal/search"
	"lbs/index/internal/track"
	"lbs/index/resource"
)

// MaxTrackedK limits the list of a tracker.
const MaxTrackedK = 100

// Tracker follows one moving caller's query. Only one goroutine may use it.
type Tracker struct {
	ix      *Index
	watcher *live.Watcher
	expiry  *time.Timer
}

// View is the answer to a query, and how far it holds.
type View struct {
	// Results are copies, so they may be kept for long.
	Results []Result
	// Position is the query's, or what stood in for it.
	Position grid.Point
	// Understood is as in an Answer.
	Understood *Understood
	// SafeRadiusM is a distance from the query's position. Anywhere nearer, the
	// same resources are the answer, perhaps in another order. It is zero for
	// a personal sort, an order by a field, groups, promotion and Covering.
	SafeRadiusM float64
	Stale       bool
	Stats       Stats
}

// NewTracker returns a tracker, which the caller closes.
func (ix *Index) NewTracker() *Tracker { return &Tracker{ix: ix, watcher: ix.catalogue.Watch()} }

// Close stops the signals.
func (t *Tracker) Close() {
	t.wakeAt(time.Time{})
	t.watcher.Close()
}

// Changed signals when a write, a refresh or the clock may have altered the
// last view's results or shrunk its radius. Signals do not queue.
func (t *Tracker) Changed() <-chan struct{} { return t.watcher.Woken() }

// Look answers a query, and watches its surroundings until the next Look.
func (t *Tracker) Look(ctx context.Context, q Query) (view View, err error) {
	switch {
	case q.K > MaxTrackedK:
		return view, resource.Invalid("k", "%d is outside 1 to %d", q.K, MaxTrackedK)
	case q.PageToken != "":
		return view, resource.Invalid("page_token", "a tracked list has no pages")
	case q.Why != "":
		return view, resource.Invalid("why", "a tracked list is not explained; ask Nearby")
	}
	meter := t.ix.newMeter()
	defer meter.Close()
	request, err := t.ix.request(ctx, &q, meter)
	if err != nil {
		return view, err
	}
	t.watcher.Reset()
	reading, stats, err := t.ix.understand(ctx, &q, &request)
	if err != nil {
		return view, err
	}
	if q.Unplaced && reading.Anchor == nil {
		return view, errUnplaced
	}
	if request.Open != nil {
		request.Open.Watch()
	}
	passedOver := map[string]grid.Point{}
	if !q.isRanked() && request.Measure == nil && q.GroupBy == "" && q.Promote == "" && !q.Covering {
		view.Stale, err = t.ix.readMatching(ctx, &request.Match, func(s *Snapshot) error { return view.look(ctx, s, &q, request) })
		if q.WithArea && err == nil {
			err = t.ix.attachAreas(ctx, view.Results)
		}
	} else {
		var answer Answer
		// The request has its reading by now, and its anchor's position.
		placed := q
		placed.Unplaced = false
		request.PassedOver = func(id string, at grid.Point) { passedOver[strings.Clone(id)] = at }
		answer, err = t.ix.answer(ctx, &placed, request, noReading, pagetoken.Token{})
		view = View{Results: answer.Results, Stale: answer.Stale, Stats: answer.Stats}
		if holdsEverywhere(&q) {
			view.SafeRadiusM = track.MaxSafeRadius
		}
	}
	if err != nil {
		return View{}, err
	}
	view.Position = q.Position
	if q.Unplaced {
		view.Position = request.Position
	}
	view.Stats = search.Sum(stats, view.Stats)
	view.Understood = t.ix.understood(&q, reading)
	t.ix.highlight(&q, reading, view.Results)
	// An empty slot may be filled from any distance.
	isFull := len(view.Results) == request.K && q.Promote == ""
	interest := track.NewInterest(&request, isFull, view.SafeRadiusM, q.Time.IsZero())
	for i := range view.Results {
		result := &view.Results[i]
		// A view is kept for long, and must not hold on to the cache's slabs.
		result.record = slices.Clone(result.record)
		cost := result.cost
		if q.isRanked() {
			// Such a list has no cost of its own. Its candidates and its tail are found in the order of Best.
			penalty := t.ix.catalogue.Current().Reader.Quality.Penalty(result.record)
			cost = result.DistanceM + float64(penalty) + request.MaxLooseness
		}
		interest.AddResult(result.record, max(result.DistanceM, cost))
	}
	for id, at := range passedOver {
		interest.AddPassedOver(id, at)
	}
	t.watcher.Narrow(interest)
	if q.Time.IsZero() {
		t.wakeAt(firstChange(view.Results, request.Open))
	} else {
		t.wakeAt(time.Time{})
	}
	return view, nil
}

// look fills in a view's results and safe radius.
func (v *View) look(ctx context.Context, s *Snapshot, q *Query, request search.Request) (err error) {
	var hits []search.Hit
	hits, v.SafeRadiusM, v.Stats, err = track.Look(ctx, s, request)
	v.Results = make([]Result, len(hits))
	for i := range hits {
		v.Results[i].fill(s, q, &request.Match, &page.Item{Hit: hits[i]})
	}
	return err
}

// holdsEverywhere reports whether a query's answer does not depend on the caller's position.
func holdsEverywhere(q *Query) bool {
	return q.Route != "" && !q.isRanked() && q.OrderBy == "" && !q.Covering && q.RadiusM == nil && q.MinDistanceM == 0
}

// firstChange returns when the clock alone may next alter some results, or zero for never.
func firstChange(results []Result, open *match.Open) time.Time {
	var times []time.Time
	if open != nil && !open.FirstChange().IsZero() {
		times = append(times, open.FirstChange())
	}
	for _, result := range results {
		if result.record.Expires() {
			times = append(times, result.record.ExpiresAt())
		}
	}
	if times == nil {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// wakeAt replaces the tracker's alarm. The zero time is never.
func (t *Tracker) wakeAt(moment time.Time) {
	if t.expiry != nil {
		t.expiry.Stop()
	}
	t.expiry = nil
	if !moment.IsZero() {
		t.expiry = time.AfterFunc(time.Until(moment), t.watcher.Wake)
	}
}
