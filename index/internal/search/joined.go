package search

import (
	"cmp"
	"slices"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// Several records may be one place. Conditions apply to each, and the collector is
// given only the first that matches: by the search's order, and on a tie by trust.
// In a count all tie. A record's links lead to the others, so that is decided from
// the record alone, and holds on any page and however the walk came to it.

// joined is the working space for that.
type joined struct {
	other match.Candidate
	// The tile last looked in, which usually has the next record too.
	tiling  *generation.Tiling
	prefix  grid.Prefix
	members tile.Members
}

// stepsPerLink is the work of following one, beyond judging its record.
const stepsPerLink = 4

// isFirstOfPlace reports whether no other record of the candidate's place matches and comes before it.
func (w *walk) isFirstOfPlace(cost float64) bool {
	place := w.candidate.Record.Place()
	if place == nil {
		return true
	}
	passed := 0
	for link := range place.Others() {
		moreTrusted := passed < place.Rank()
		if w.aggregator != nil && !moreTrusted {
			break
		}
		if w.comesFirst(&link, moreTrusted, cost) {
			return false
		}
		passed++
	}
	return true
}

// comesFirst reports whether a linked record matches and comes before the candidate. Often the link can tell.
func (w *walk) comesFirst(link *record.Link, moreTrusted bool, cost float64) bool {
	if link.Until == 0 || w.HiddenCategories().Has(string(link.Tiling)) || !w.AllCategories() && !w.searches(link.Tiling) {
		return false
	}
	if w.aggregator != nil && w.coversLink(link) == match.All {
		return true
	}
	if w.byDistance() && !w.FavoursFame() && w.Origin.ToSpot(link.Spot) > cost {
		return false
	}
	r, penalty := w.follow(link)
	other := &w.joined.other
	admitted := r != nil && w.AdmitsMember(r, other) && !w.isMover(r)
	w.charge(stepsPerLink + w.steps + other.Steps)
	if !admitted || w.aggregator != nil {
		return admitted
	}
	order := cmp.Compare(w.Cost(other, penalty), cost)
	if order == 0 {
		order = w.CompareValues(other, &w.candidate)
	}
	return order < 0 || order == 0 && moreTrusted
}

// trustsLinks is false if a link may lead to a record that the walk passes over.
func (w *walk) trustsLinks() bool {
	// A category that has been made private keeps its joins until the next refresh.
	anyJoined := func(hidden *generation.Tiling) bool { return hidden.Totals(hidden.Root()).AnyJoined }
	return !w.overlay.Movers.HasJoined() && !slices.ContainsFunc(w.hidden, anyJoined)
}

// searches is HasTiling, which the walk has mostly worked out already.
func (w *walk) searches(tiling []byte) bool {
	return len(w.tilings) > 0 && w.tilings[0].Name == string(tiling) || w.HasTiling(string(tiling))
}

// coversLink says whether a record in one of the tilings matches, as far as its spot and its expiry can tell.
func (w *walk) coversLink(link *record.Link) match.Coverage {
	if !w.trustsLinks() || max(0, w.Now.Unix()) >= int64(link.Until) {
		return match.Some
	}
	return w.CoversSpot(link.Spot)
}

// follow returns the record that a link leads to, or nil if the walk has stopped.
func (w *walk) follow(link *record.Link) (_ record.Record, penalty float32) {
	if item := overlay.Find(w.overlay, link.ID); item != nil {
		return item.Record, item.Penalty
	}
	members := w.tileOf(link)
	if i, found := members.Find(link.Spot, string(link.ID)); found {
		return members.Record(i), members.Penalty(i)
	}
	return nil, 0
}

// tileOf returns the tile of a stored record, in a tiling that the walk reads anyway.
func (w *walk) tileOf(link *record.Link) tile.Members {
	j := &w.joined
	name := link.Tiling
	if w.AllCategories() {
		name = nil
	}
	if j.tiling == nil || j.tiling.Name != string(name) {
		j.tiling, j.members = w.reader.Tiling(string(name)), nil
	}
	cell := link.Spot.Cell()
	if j.members != nil && j.prefix.Contains(cell) {
		return j.members
	}
	number := j.tiling.Find(cell)
	j.prefix, j.members = j.tiling.Prefix(number), w.readTile(j.tiling.MembersSlot(number))
	return j.members
}
