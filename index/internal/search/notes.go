package search

import (
	"lbs/index/internal/match"
	"lbs/index/internal/overlay"
	"lbs/internal/hours"
	"lbs/internal/layout/calendar"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
)

// notes rule out members of one tile without their records. At night a search
// passes over hundreds of shut places, and one for the cheapest stay over a
// thousand dear hotels. Each kind holds for every date, so it serves all queries.
// A kind is nil if the query has no use for it.
type notes struct{ openHours, nightPrices tile.Notes }

// notesOn returns the notes on a tile, and makes those that the cache lacks.
func (w *walk) notesOn(slot generation.Slot, members tile.Members) (n notes) {
	if w.Open != nil && w.Open.MaySkipShut() {
		n.openHours = w.noted(generation.OpenHours, slot, members)
	}
	if w.byStayPrice != nil {
		n.nightPrices = w.noted(generation.NightPrices, slot, members)
	}
	return n
}

func (w *walk) rulesOut(n *notes, members tile.Members, member int) bool {
	if n.openHours != nil && hours.OfDay(n.openHours.At(member))&w.hour == 0 {
		return true
	}
	if n.nightPrices == nil || w.byStayPrice.LeastWithin(tile.UnpackSpan(n.nightPrices.At(member))) <= w.wants.Limit {
		return false
	}
	// A live change may have given a night another price.
	return w.overlay.CalendarChanges == 0 || overlay.Nights(w.overlay, members.Record(member).ID()) == nil
}

func (w *walk) noted(kind generation.Derived, slot generation.Slot, members tile.Members) tile.Notes {
	all := w.reader.CachedNotes(kind, slot)
	if all != nil || members.Len() == 0 || w.err != nil {
		return all
	}
	for i := range members.Len() {
		all = all.With(w.note(kind, members.Record(i)))
		w.charge(stepsPerResource)
		if w.err != nil {
			return nil
		}
	}
	w.reader.KeepNotes(kind, slot, all)
	return all
}

func (w *walk) note(kind generation.Derived, r record.Record) uint32 {
	if kind == generation.OpenHours {
		return uint32(match.EverOpen(r))
	}
	stored, err := w.reader.Calendar(w.ctx, calendar.Home(r.Position().Cell()), r.ID())
	w.stopOn(err)
	return match.NightPrices(r, stored).Pack()
}
