package search

import (
	"lbs/index/internal/overlay"
	"lbs/internal/layout/idpage"
)

// stepsPerLookup is the cost of finding one resource by its id.
const stepsPerLookup = 16

// lookUpIDs offers the resources of a match that lists its ids, wherever they are.
func (w *walk) lookUpIDs() {
	w.examine(len(w.IDs))
	w.charge(len(w.IDs) * stepsPerLookup)
	var stored []string
	for _, id := range w.IDs {
		item := overlay.Find(w.overlay, id)
		if item == nil {
			stored = append(stored, id)
		} else if item.Available && w.HasTiling(item.Tiling) {
			w.offerLive(item)
		}
	}
	locators, err := w.reader.Locate(w.ctx, stored)
	if w.stopOn(err) {
		return
	}
	var wanted []idpage.Locator
	for _, locator := range locators {
		if locator.Available && w.HasTiling(idpage.TilingOf(locator.Tiling)) {
			wanted = append(wanted, locator)
		}
	}
	records, err := w.reader.Records(w.ctx, wanted)
	if w.stopOn(err) {
		return
	}
	for _, r := range records {
		w.offerStored(r, w.reader.Quality.Penalty(r))
	}
}
