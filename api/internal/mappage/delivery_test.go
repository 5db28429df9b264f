//go:build integration

package mappage_test

import (
	"fmt"
	"testing"
	"time"

	"lbs/api"
)

// square is a zone from the middle of the town to past its cafe "good".
const square = "POLYGON((12.568 55.678, 12.576 55.678, 12.576 55.682, 12.568 55.682, 12.568 55.678))"

func TestDeliversHere(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		server := newTown(t, api.Config{})
		post(t, server, "resources:update", `{"resources": [{"id": "good", "area": %q}], "update_mask": "area"}`, square)
		post(t, server, "resources:update", `{"resources": [{"id": "hers", "reach_m": 1000}, {"id": "fair", "reach_m": 100}], "update_mask": "reach_m"}`)
		b := open(t, server.URL+atTown+wholeTown, s)
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")
		b.awaitCount("#zones *", 0)
		b.click("#show-more")
		b.click("#covering")
		b.awaitList("NEAREST", "good", "hers")
		b.await(shown("#zones *", `tagName + " " + e.dataset.zone`), "path good,circle hers")
		b.awaitText("[data-category=cafe]", "cafe 1")

		b.enter("#position", "55.68, 12.5772")
		b.awaitList("NEAREST", "fair", "hers")
		b.click(row("fair"))
		b.awaitText("#facts", "100 m around it")
		b.await(shown("#zones *", "dataset.zone"), "fair")
	})
}

func TestAPlaceShowsItsSuppliers(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		dear, cheap := near("a:1", "Hotel Kong Arthur", "hotel", 0, 200), near("b:7", "Kong Arthur Hotel", "hotel", 0, 210)
		dear.Price, cheap.Price = new(300.0), new(280.0)
		server := newTown(t, api.Config{}, dear, cheap)
		post(t, server, "resources:settings", `{"join_sources": {"names": ["a", "b"]}}`)
		post(t, server, "refresh", "{}")
		today := time.Now()
		day := func(ahead int) string { return today.AddDate(0, 0, ahead).Format(time.DateOnly) }
		post(t, server, "resources:setCalendar", `{"nights": [{"id": "a:1", "date": %q, "price": 333}]}`, day(30))

		b := open(t, server.URL+atTown+"&category=hotel", s)
		b.awaitList("NEAREST", "a:1")
		b.awaitText(".chosen .facts", "2 suppliers")
		b.click(".chosen .result")
		b.await(shown("#suppliers span", "textContent"), "a:1,price 300,b:7,price 280")
		b.checkAccessibility()
		b.click(`#suppliers [data-id="b:7"]`)
		b.awaitText("#details-name", "Kong Arthur Hotel")
		b.click("#why summary")
		b.awaitText("#because", "Another supplier's record, a:1")
		b.follow(atTown + "&place=b:7&from=" + day(30) + "&to=" + day(31))
		b.await(shown("#suppliers span", "textContent"), "a:1,333 for 1 night,b:7,no room is free")
	})
}

func TestCouriersMoveAndCross(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		server := newTown(t, api.Config{}, near("c1", markup, "courier", 90, 700))
		post(t, server, "resources:upsert", `{"resources": [{"id": "z1", "name": "Harbour", "category": "zone", "area": %q}]}`, square)
		post(t, server, "fences:upsert", `{"fences": [{"id": "arrivals", "area_category": "zone", "mover_category": "courier"}]}`)
		move := func(lon float64) {
			post(t, server, "resources:move", `{"positions": [{"id": "c1", "lat": 55.681, "lon": %v}]}`, lon)
		}
		move(12.585)
		b := open(t, server.URL+atTown+wholeTown, s)
		b.click("#couriers")
		b.awaitCount("#fenced [data-zone=z1]", 1)
		b.awaitText("#crossings", "Waiting for a courier")
		outside, _ := b.centre("#movers circle")

		move(12.572)
		b.awaitText("#crossings", markup+" entered Harbour")
		b.await(fmt.Sprintf("%s[0].x < %v - 100", shown("#movers circle", "getBoundingClientRect()"), outside), "true")
		move(12.585)
		b.await(shown("#crossings li", `textContent.split(" ").at(-2)`), "left,entered")
		b.checkAccessibility()
		b.click("#couriers")
		b.awaitCount("#crossings, #fenced *, #movers *", 0)
	})
}
