package search

import (
	"slices"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/summary"
)

// A choosy filter must pass over a thousand resources to find ten, and a count
// wants none of their records. So a walk that comes to a district turns to its
// summary, if the cache has one with the columns that the conditions, the order
// and the collector ask for. If not, it goes on to the tiles.

// summaries is the state of that.
type summaries struct {
	// wanted is false for a search that no summary would help.
	wanted    bool
	sources   []*summary.Source
	selectors []match.Selector
	// entered are the districts that the queue may refer to.
	entered []district
	// own are the caller's, if their members were chosen before the walk came to them.
	own []district
}

// district is one whose summary the walk has.
type district struct {
	*generation.District
	view summary.View
	// chosen are the members that no selector has ruled out.
	chosen summary.Set
}

const (
	// maxSelectorColumns bounds what a long filter can have made. The rest of it is left to the records.
	maxSelectorColumns = 8
	// membersPerStep of a column are passed over in one step of work.
	membersPerStep = 32
	// A shortlist has enough results if one member in this many is chosen.
	enoughOneIn = 3
)

func (s *summaries) reset() {
	s.sources, s.selectors, s.entered = emptied(s.sources), emptied(s.selectors), emptied(s.entered)
	s.own = emptied(s.own)
}

// chooseColumns finds what the query asks of a summary.
func (w *walk) chooseColumns() {
	s := &w.summaries
	for _, condition := range w.Conditions {
		if selector, ok := condition.(match.Selector); ok && w.askFor(maxSelectorColumns, selector.Sources()...) {
			s.selectors = append(s.selectors, selector)
		}
	}
	if w.aggregator != nil && w.reader.HasJoins() {
		w.askFor(summary.MaxColumns, w.preferredSource())
	}
	if w.aggregator != nil {
		w.askFor(summary.MaxColumns, w.aggregator.Sources()...)
	} else if w.Measure != nil {
		w.askFor(summary.MaxColumns, w.Measure.Source())
	}
	s.wanted = len(s.sources) > 0 || w.aggregator != nil
}

// askFor adds sources until there are so many, and reports whether any of them is in use.
func (w *walk) askFor(most int, sources ...*summary.Source) (inUse bool) {
	s := &w.summaries
	for _, source := range sources {
		switch {
		case source == nil || !w.CanUse(source):
		case slices.ContainsFunc(s.sources, source.Is):
			inUse = true
		case len(s.sources) < most:
			s.sources = append(s.sources, source)
			inUse = true
		}
	}
	return inUse
}

// chooseOwn chooses the members of the caller's own districts, and reports whether so few are
// left that the shortlists would run out. Without a summary of each it cannot tell, and reports false.
func (w *walk) chooseOwn() (isChoosy bool) {
	s := &w.summaries
	if len(s.selectors) == 0 {
		return false
	}
	members, chosen := 0, 0
	for i := range w.searched {
		own := w.searched[i].tiling.DistrictAt(w.Origin.Cell())
		if own == nil {
			return false
		}
		cached := w.reader.Summary(own, s.sources)
		if cached == nil {
			return false
		}
		s.own = w.appendChosen(s.own, own, cached)
		members += own.Len()
		chosen += s.own[i].chosen.CountBetween(0, own.Len())
	}
	return chosen*enoughOneIn < members
}

// enter returns the district that a branch is, with its members chosen, or nil if there is no summary to go by.
func (w *walk) enter(tiling *generation.Tiling, b *generation.Branch) *district {
	s, found := &w.summaries, tiling.District(b)
	if !s.wanted || found == nil {
		return nil
	}
	if own := slices.IndexFunc(s.own, func(d district) bool { return d.District == found }); own >= 0 {
		s.entered = append(s.entered, s.own[own])
	} else if cached := w.summaryOf(found); cached != nil {
		s.entered = w.appendChosen(s.entered, found, cached)
	} else {
		return nil
	}
	w.trace(b.Prefix)
	return &s.entered[len(s.entered)-1]
}

// summaryOf returns a district's summary, which it makes if that is due, or nil.
func (w *walk) summaryOf(d *generation.District) *summary.Summary {
	cached := w.reader.Summary(d, w.summaries.sources)
	if cached == nil && w.reader.ClaimSummary(d, w.summaries.sources) {
		return w.summarise(d)
	}
	return cached
}

// appendChosen appends a district, with the members that the selectors leave.
func (w *walk) appendChosen(districts []district, found *generation.District, cached *summary.Summary) []district {
	s := &w.summaries
	w.fetched += cached.Prefetch(s.sources)
	w.stats.CacheHits++
	districts = append(districts, district{District: found, view: summary.View{Summary: cached, Usable: s.sources}, chosen: cached.OnSale})
	d := &districts[len(districts)-1]
	for _, selector := range s.selectors {
		selected := selector.Select(&d.view, w.Now)
		d.chosen.Intersect(&selected)
	}
	w.charge(d.view.Steps + (w.steps+len(s.sources))*(1+found.Len()/membersPerStep))
	d.view.Steps = 0
	return districts
}

// leave forgets the district last entered, to which nothing may refer.
func (w *walk) leave() {
	s := &w.summaries
	s.entered = slices.Delete(s.entered, len(s.entered)-1, len(s.entered))
}

// summarise reads a district's tiles and returns its summary, or nil if the walk has stopped.
func (w *walk) summarise(d *generation.District) *summary.Summary {
	w.offerWaitingRuns()
	w.toRead = d.TileSlots(w.toRead)
	for _, slot := range w.toRead {
		if w.reader.Lacks(slot) {
			w.stats.CacheMisses++
		}
	}
	rows, ok := w.readRound()
	if !ok {
		return nil
	}
	steps := 0
	made, err := w.reader.Summarise(w.ctx, d, w.summaries.sources, rows, &steps)
	w.stopOn(err)
	w.charge(steps)
	return made
}

// runOf returns the run of one member.
func (d *district) runOf(member int) run {
	m := &d.view.Members[member]
	return run{slot: d.SlotOf(m), first: int32(m.Number), end: int32(m.Number) + 1}
}

// membersAt returns the members that are at a spot in the district, from first up to end.
func (d *district) membersAt(spot grid.Spot) (first, end int) {
	first, tileEnd := d.Range(d.TileAt(spot.Cell()))
	for first < tileEnd && d.view.Members[first].Spot < spot {
		first++
	}
	for end = first; end < tileEnd && d.view.Members[end].Spot == spot; {
		end++
	}
	return first, end
}
