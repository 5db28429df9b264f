//go:build integration

package mappage_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lbs/api"
)

func TestMarkupIsShownAsText(t *testing.T) {
	t.Parallel()
	server := newTown(t, api.Config{Map: api.MapConfig{Credit: markup, Users: []string{markup}}})
	b := open(t, server.URL+atTown+"&compare=true&filter=price>0", desktop)
	b.await(shown(".result[data-id=poor] .name", "textContent"), markup+","+markup+","+markup)
	for _, selector := range []string{".pin[data-id=poor]", ".facts", "#credit", "#people", "#chips"} {
		b.awaitText(selector, markup)
	}
	b.enter("#filter", fmt.Sprintf("price < %q", markup))
	b.awaitText("#more-problem", markup)
	b.enter("#filter", "")
	b.awaitCount("#more-problem", 0)
	b.click(row("poor"))
	b.awaitText("#facts", markup)
	b.sell()
	b.click("#close")
	b.awaitText("#sold-out", markup)
	post(t, server, "resources:setAvailability", `{"id": "poor", "available": true}`)
	b.click("#q")
	b.press("onerror")
	b.awaitText("#suggestions", markup)
	b.awaitText(row("poor")+" .name", markup)
	b.awaitCount(row("poor")+" .name mark", 1)
	b.await(`[document.querySelectorAll("img:not(h1 img)").length, document.title]`, "0,lbs: what is near me?")
	if origins := slices.Collect(maps.Keys(b.origins())); !slices.Equal(origins, []string{server.URL}) {
		t.Errorf("the page called %v", origins)
	}
}

func TestTheWholeScreen(t *testing.T) {
	t.Parallel()
	server := newTown(t, api.Config{})
	b := open(t, server.URL+atTown, desktop)
	b.awaitList("NEAREST", "poor", "good", "fair", "hers")
	b.awaitText("#chips [data-category=cafe]", "cafe 2")
	b.await(shown("#tiles path, #read path, #demand path", "id")+".length", "0")
	b.checkAccessibility()

	b.click("#q")
	b.press("hupan")
	b.awaitList("NEAREST", "good")
	b.enter("#q", "")
	b.click("#open")
	b.awaitList("NEAREST", "good", "hers")
	b.click("#open")
	b.awaitList("NEAREST", "poor", "good", "fair", "hers")
	b.click("#fit")
	b.click("#sorts [data-sort=CHEAPEST]")
	b.awaitList("CHEAPEST", "fair", "good", "poor", "hers")
	b.click("#chips [data-category=cafe]")
	b.awaitList("CHEAPEST", "fair", "good")
	b.awaitText("#chips [data-category=museum]", "museum 1")
	b.click("#chips [data-category=cafe]")
	b.click("#sorts [data-sort=NEAREST]")
	b.awaitList("NEAREST", "poor", "good", "fair", "hers")

	goodX, y := b.centre(pin("good"))
	fairX, _ := b.centre(pin("fair"))
	hersX, _ := b.centre(pin("hers"))
	b.click("#draw-area")
	b.do(chromedp.MouseClickXY(goodX-30, y-40), chromedp.MouseClickXY(goodX-30, y+40), chromedp.MouseClickXY(fairX+60, y))
	b.click("#done")
	b.awaitList("NEAREST", "good", "fair")
	b.click("#draw-area")
	b.click("#draw-route")
	b.do(chromedp.MouseClickXY(hersX, y+30), chromedp.MouseClickXY(goodX, y+30))
	b.click("#done")
	b.awaitList("ALONG_ROUTE", "hers", "fair", "good", "poor")
	b.awaitText(row("fair"), "m along")
	b.click("#draw-route")

	b.tabTo("#zoom-out")
	b.press(strings.Repeat(kb.Enter, 10))
	b.await(shown(".bubble text", "textContent"), "4")
}

func TestComparingSortsAndLookingInside(t *testing.T) {
	t.Parallel()
	b := open(t, newTown(t, api.Config{}).URL+atTown, desktop)
	b.click("#show-more")
	b.click("#compare")
	b.awaitList("BEST", "good", "fair", "hers", "poor")
	b.click("#inside")
	b.await(shown("#tiles path, #read path", "id")+".length", "2")
	b.awaitText("#work", "shortlist")
	b.enter("#user", "alice")
	b.click("#sorts [data-sort=PERSONAL]")
	b.await(shown(".pin[data-sort=PERSONAL][data-id=hers] .number", "textContent"), "1")
	b.awaitText(row("hers")+" .reason", "you")
	b.checkAccessibility()

	b.click("#fit")
	fromX, fromY := b.centre("#marker .dot")
	toX, toY := b.centre(pin("good"))
	b.do(chromedp.DragAndDropXY(fromX, fromY, toX, toY))
	b.awaitList("NEAREST", "good", "fair", "poor", "hers")
	b.enter("#filter", "price >= 35")
	b.await(`location.hash.includes("35")`, "true")
	b.do(chromedp.Reload())
	b.awaitList("PERSONAL", "hers", "poor")

	b.enter("#position", "121.47, 31.23")
	b.awaitText("#more-problem", "latitude, longitude")
	b.enter("#position", "55.68°, 12.59°")
	b.awaitList("NEAREST", "hers", "poor")
	b.awaitCount("#more-problem", 0)
}

func TestByKeyboardAlone(t *testing.T) {
	t.Parallel()
	b := open(t, newTown(t, api.Config{}).URL+atTown, desktop)
	b.awaitText("#chips", "cafe")
	b.tabTo("[data-category=cafe]")
	b.press(kb.Enter)
	b.awaitList("NEAREST", "good", "fair")
	b.awaitFocus("[data-category=cafe]")

	b.tabTo(row("fair"))
	b.press(kb.Enter)
	b.awaitFocus("#details-name")
	b.tabTo("#sell")
	b.press(kb.Enter, kb.Enter, kb.Tab, kb.Enter)
	b.awaitText("#sell", "Restock")
	b.awaitFocus("#sell")
	b.press(kb.Enter, kb.Tab, kb.Enter)
	b.awaitText("#sell", "Sell out")
	b.awaitFocus("#sell")
	b.await(`document.querySelectorAll(".chosen .result").length`, "2")
	b.tabTo("#close")
	b.press(kb.Enter)
	b.awaitFocus(row("fair"))

	b.tabTo("#draw-route")
	b.press(kb.Enter)
	b.awaitFocus("#map")
	b.press(kb.Enter, strings.Repeat(kb.ArrowRight, 50), kb.Enter)
	b.tabTo("#done")
	b.press(kb.Enter)
	b.awaitList("ALONG_ROUTE", "good", "fair")
	b.awaitFocus("#draw-route")
}

func TestItOpensInTheMiddleAndAPinShowsItsPlace(t *testing.T) {
	t.Parallel()
	b := open(t, newTown(t, api.Config{}).URL, desktop)
	b.awaitList("NEAREST", "fair", "good", "poor", "hers")
	before := evaluate[string](b, `document.getElementById("position").value`)
	b.click(pin("hers"))
	b.await(shown("#facts dt", "textContent"), "Category,Rating,Price,Hours,Tags,Chosen by,owner,Position,Id")
	b.awaitText("#facts", "24/7")
	b.await(`document.getElementById("position").value`, before)
	b.checkAccessibility()
}

func TestSideBySideOnAPhone(t *testing.T) {
	t.Parallel()
	b := open(t, newTown(t, api.Config{}).URL+atTown+"&compare=true&sort=BEST", phone)
	b.awaitList("PERSONAL", "good", "fair", "hers", "poor")
	b.await("document.documentElement.scrollWidth <= innerWidth", "true")
	b.await(shown(".result span", "scrollWidth > e.clientWidth")+".includes(true)", "false")
	b.await(shown(".list", "offsetTop")+`.every(top => top >= document.querySelector(".chosen").offsetTop)`, "true")
	b.await(shown(".pin circle", "getBoundingClientRect()")+`.every(r => document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2).closest("#map"))`, "true")
	b.checkAccessibility()
}

func TestTheMapFollowsAnArrowKeyAndBackReturns(t *testing.T) {
	t.Parallel()
	b := open(t, newTown(t, api.Config{}).URL+atTown, desktop)
	b.awaitList("NEAREST", "poor", "good", "fair", "hers")
	b.tabTo("#map")
	b.press(slices.Repeat([]string{kb.ArrowRight}, 70)...)
	b.awaitList("NEAREST", "hers", "fair", "good", "poor")
	b.awaitOnScreen("#marker .dot")
	// A slow machine may have made more than one step of it.
	b.await(`location.hash.includes("at=55.68%2C12.57&") || (history.back(), false)`, "true")
	b.awaitList("NEAREST", "poor", "good", "fair", "hers")
	b.awaitOnScreen(pin("poor"))
}
