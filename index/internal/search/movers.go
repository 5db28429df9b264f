package search

import (
	"math"
	"slices"
	"time"

	"lbs/grid"
	"lbs/index/internal/livetext"
	"lbs/index/internal/match"
	"lbs/index/internal/movers"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Movers are searched best first too, in a grid of their own. None can move meanwhile, so
// that each is met once. A search that turns out to be long therefore only copies
// the rest of those that it may want, and judges them after it has let go of the grid.

// moverSearch is the state of that search.
type moverSearch struct {
	// fleets are those that the query's categories find. If there are none, movers cost it nothing.
	fleets movers.Fleets
	exact  bool
	grid   movers.Grid
	// now is in Unix nanoseconds. A query's clock can make a position lapse, but not bring one back.
	now   int64
	queue queue[moverNode]
	// ready are about to be offered together.
	ready []*movers.Entry

	// covering, if set, is a condition that offerMover applies.
	covering *match.Covering

	finder livetext.Finder
	// typed, if hasTyped, is the movers that may match the query's text.
	typed    livetext.Found
	hasTyped bool

	// heldMeter counts the work done while the grid is held. It never pauses.
	heldMeter Meter
	later     []movers.Sighting
	// records is where the next ones are made. Results keep them, so it serves one search.
	records []byte
}

// moverNode is a prefix or one mover.
type moverNode struct {
	prefix *movers.Node
	entry  *movers.Entry
}

const (
	// maxHeldSteps is about a quarter of a millisecond.
	maxHeldSteps = 8192
	// Up to fewTyped matches of a text are queued one by one. More are common enough to meet in the grid.
	fewTyped = 512
	// moverRecordsBytes holds the records of a usual page.
	moverRecordsBytes = 3 << 10
	// maxKeptMovers is the most for which the next search keeps the memory.
	maxKeptMovers = 4096
)

// findFleets is the part of start that concerns movers. It leaves out the tilings in which nothing else is on sale.
func (w *walk) findFleets() {
	view := &w.overlay.Movers
	w.movers.fleets, w.movers.exact = view.Fleets(w.Tilings)
	if hidden, exact := view.Fleets(w.HiddenCategories()); exact {
		w.movers.fleets &^= hidden
	}
	if w.movers.fleets == 0 {
		return
	}
	w.tilings = slices.DeleteFunc(w.tilings, func(tiling *generation.Tiling) bool {
		stored, moved := w.countStored(tiling)
		return stored == moved
	})
}

// countStored returns how many resources a tiling has on sale, and how many of those are movers.
func (w *walk) countStored(tiling *generation.Tiling) (stored, moved int64) {
	return int64(tiling.Totals(tiling.Root()).Available()), w.overlay.Movers.StoredTally(tiling.Name, grid.World).Count
}

// moversComeFirst reports whether they are the likelier results. Whichever are searched second have a limit from the start.
func (w *walk) moversComeFirst() bool {
	if w.movers.fleets == 0 || w.Text != nil {
		return true
	}
	var stored, moved int64
	for _, tiling := range w.tilings {
		own, ownMoved := w.countStored(tiling)
		stored += own
		moved += ownMoved
	}
	return 2*moved >= stored
}

// isMover reports whether a catalogue record is to be passed over, since the grid has it.
func (w *walk) isMover(r record.Record) bool { return w.movers.fleets != 0 && w.overlay.Movers.Has(r) }

// searchMovers offers every mover that the collector may want.
func (w *walk) searchMovers() {
	m := &w.movers
	if m.fleets == 0 || w.err != nil {
		return
	}
	forFamous, radius, conditions := w.forFamous, w.Radius, w.Conditions
	defer func() { w.forFamous, w.Radius, w.Conditions = forFamous, radius, conditions }()
	defer m.reset()
	m.covering = w.Covering()
	if m.covering != nil && !w.takeOverCovering() {
		return
	}
	w.findTypedMovers()
	if m.hasTyped && len(m.typed.Set) == 0 {
		return
	}
	m.now = time.Now().UnixNano()
	w.walkGrid()
	w.charge(m.heldMeter.spent)
	for i := 0; i < len(m.later) && w.err == nil; i++ {
		w.examine(1)
		if _, wanted := w.boundOfMover(m.later[i].Point.Spot(), m.later[i].Penalty); wanted {
			w.offerMover(&m.later[i])
		}
	}
}

func (m *moverSearch) reset() {
	m.grid = movers.Grid{}
	m.records = nil
	m.covering = nil
	m.ready = emptied(m.ready)
	m.later = emptied(m.later)
	m.queue.reset()
	if max(cap(m.later), cap(m.queue.items)) > maxKeptMovers {
		m.later = nil
		m.queue = queue[moverNode]{}
	}
}

// takeOverCovering puts a radius in the place of that condition, which knows only the catalogue's positions.
// It reports false if no mover covers anything.
func (w *walk) takeOverCovering() bool {
	covering := w.movers.covering
	reach, covers := w.overlay.Movers.ReachM()
	if covers {
		w.Radius = min(w.Radius, reach+w.Origin.Distance(covering.Caller)+proofSlack)
		w.Conditions = slices.DeleteFunc(slices.Clone(w.Conditions), func(c match.Condition) bool { return c == covering })
	}
	return covers
}

func (w *walk) findTypedMovers() {
	m, view := &w.movers, &w.overlay.Movers
	// A refresh with other settings may have come between the query's check and its search.
	m.hasTyped = w.Text != nil && slices.Equal(w.Text.Attributes.Extra, w.reader.Searched)
	w.forFamous = w.fameCounts() && (!m.hasTyped || len(view.FindText(&m.finder, &w.Text.Famous).Set) > 0)
	if m.hasTyped {
		m.typed = view.FindText(&m.finder, &w.Text.Query)
	}
}

func (w *walk) walkGrid() {
	m := &w.movers
	meter := w.Meter
	m.heldMeter = Meter{nextCheck: math.MaxInt}
	if w.Stay != nil {
		// Calendars are read from the store, which the movers must not wait for.
		m.heldMeter.spent = maxHeldSteps
	}
	w.Meter = &m.heldMeter
	defer func() { w.Meter = meter }()
	m.grid = w.overlay.Movers.Open()
	defer m.grid.Close()
	m.hasTyped = m.hasTyped && m.grid.KnowsNumbers()
	switch {
	case w.IDs != nil:
		for _, id := range w.IDs {
			if entry := m.grid.Find(id); entry != nil {
				w.queueMover(entry)
			}
		}
	case m.hasTyped && !m.typed.Set.Exceeds(fewTyped):
		m.grid.EachIn(m.typed.Set, w.queueMover)
	default:
		w.queueMoverPrefix(m.grid.Root())
	}
	for m.queue.hasWithin(w.wants.Limit) {
		if next := m.queue.pop(); next.entry != nil {
			w.addMover(next.entry)
		} else {
			w.openMoverPrefix(next.prefix)
		}
	}
	w.reachReadyMovers()
}

// addMover adds to the movers that are ready, and reaches those once they may fill the list.
func (w *walk) addMover(entry *movers.Entry) {
	m := &w.movers
	m.ready = append(m.ready, entry)
	if len(m.ready) >= min(w.wants.Lacking, maxReadyRuns) {
		w.reachReadyMovers()
	}
}

// reachReadyMovers goes over them twice, so that the waits for memory overlap.
func (w *walk) reachReadyMovers() {
	m := &w.movers
	for _, entry := range m.ready {
		w.prefetchRecord(entry.Mover.Sighting().Listed)
	}
	for _, entry := range m.ready {
		w.reachMover(entry)
	}
	m.ready = emptied(m.ready)
}

// withTypedLooseness adds to a cost the least that any mover has for an inexact match.
func (w *walk) withTypedLooseness(cost float64) float64 {
	if !w.movers.hasTyped {
		return cost
	}
	return w.withLooseness(cost, float32(w.movers.typed.Looseness))
}

func (w *walk) boundOfMover(spot grid.Spot, penalty float32) (leastCost float64, wanted bool) {
	cost, wanted := w.boundAt(w.Origin.ToSpot(spot), penalty)
	cost = w.withTypedLooseness(cost)
	return cost, wanted && cost <= w.wants.Limit
}

func (w *walk) queueMoverPrefix(n *movers.Node) {
	if n == nil || n.Fleets&w.movers.fleets == 0 {
		return
	}
	cost, coverage := w.boundIn(n.Prefix, n.Best, nil)
	if coverage == match.None || coverage == match.All && w.takeMoversByTally(n) {
		return
	}
	w.movers.queue.push(w.withTypedLooseness(cost), moverNode{prefix: n})
}

func (w *walk) openMoverPrefix(n *movers.Node) {
	m := &w.movers
	for _, half := range n.Halves {
		w.queueMoverPrefix(half)
	}
	w.charge(len(n.Entries) / postingsPerStep)
	for i := range n.Entries {
		if entry := &n.Entries[i]; !m.hasTyped || m.grid.MayBeIn(m.typed.Set, entry) {
			w.queueMover(entry)
		}
	}
}

func (m *moverSearch) shows(entry *movers.Entry) bool {
	return entry.Deadline > m.now && m.grid.Shows(entry, m.fleets)
}

func (w *walk) queueMover(entry *movers.Entry) {
	m := &w.movers
	if !m.shows(entry) {
		return
	}
	cost, wanted := w.boundOfMover(entry.Spot, entry.Penalty)
	switch {
	case !wanted:
	case w.byDistance() && m.heldMeter.spent < maxHeldSteps:
		m.queue.push(cost, moverNode{entry: entry})
	default:
		w.reachMover(entry)
	}
}

// reachMover offers a mover, or copies it for later if the grid has been held for long.
func (w *walk) reachMover(entry *movers.Entry) {
	m := &w.movers
	sighting := entry.Mover.Sighting()
	if m.heldMeter.spent >= maxHeldSteps {
		m.later = append(m.later, sighting)
		return
	}
	w.examine(1)
	w.offerMover(&sighting)
}

func (w *walk) offerMover(sighting *movers.Sighting) {
	m := &w.movers
	if cap(m.records) < 2*len(sighting.Listed) {
		m.records = make([]byte, 0, max(moverRecordsBytes, 2*len(sighting.Listed)))
	}
	r := record.Record(sighting.AppendRecord(m.records))
	if !m.exact && !w.HasTiling(idpage.TilingOf(string(r.Category()))) {
		return
	}
	if m.covering != nil && !m.covering.AdmitsWith(r, sighting.Area) {
		return
	}
	if cost, ok := w.judge(slices.Clip(r), sighting.Penalty); ok {
		m.records = r[len(r):]
		w.take(cost)
	}
}

// takeMoversByTally is takeByTotals for a prefix of the grid.
func (w *walk) takeMoversByTally(n *movers.Node) bool {
	if w.aggregator == nil || !w.aggregator.TakesTotals(n.Prefix) || w.movers.covering != nil || !w.movers.exact {
		return false
	}
	var tally tile.Tally
	taken := w.tallyMovers(n, &tally) && w.aggregator.TakeAll(tally)
	w.updateWants()
	return taken
}

// tallyMovers adds those below a node, or reports false if one of them may have expired by the query's clock.
func (w *walk) tallyMovers(n *movers.Node, tally *tile.Tally) bool {
	if n == nil || n.Fleets&w.movers.fleets == 0 {
		return true
	}
	w.charge(1)
	for i := range n.Entries {
		entry := &n.Entries[i]
		if !w.movers.shows(entry) {
			continue
		}
		if entry.Expires || entry.Deadline != movers.Never && !w.Now.Before(time.Unix(0, entry.Deadline)) {
			return false
		}
		*tally = tally.Plus(tile.TallyOf(entry.Spot))
	}
	return w.tallyMovers(n.Halves[0], tally) && w.tallyMovers(n.Halves[1], tally)
}
