//go:build integration

package mappage_test

import (
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"lbs/api"
	"lbs/api/internal/apitest"
)

func TestItOpensInTheMiddleAndAPinShowsItsPlace(t *testing.T) {
	b := open(t, newTown(t, api.Config{}).URL, desktop)
	b.awaitList("NEAREST", "fair", "good", "poor", "hers")
	before := evaluate[string](b, `document.getElementById("position").value`)
	b.click(pin("hers"))
	b.await(shown("#facts dt", "textContent"), "Category,Rating,Price,Hours,Tags,Chosen by,owner,Position,Id")
	b.awaitText("#facts", "24/7")
	b.await(`document.getElementById("position").value`, before)
	b.checkAccessibility()
}

func TestADoubleTapSellsOnePlaceWhichOutlastsAReload(t *testing.T) {
	link := newLink(t, newTown(t, api.Config{}))
	b := open(t, link.URL+atTown, phone)
	b.click(row("good"))
	b.await(shown("#sell", "offsetHeight >= 44"), "true")
	x, y := b.centre("#sell")
	// The last tap comes after the write is answered, and before the page can read the place again.
	link.paused.Store(true)
	b.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y))
	b.await(`document.querySelector("#sold-out [data-id=good]") !== null`, "true")
	b.do(chromedp.MouseClickXY(x, y))
	link.paused.Store(false)
	b.awaitText("#sell", "Sold out")
	b.click("#close")
	b.awaitList("NEAREST", "poor", "fair", "hers")
	if writes := link.writes.Load(); writes != 1 {
		t.Errorf("%d writes", writes)
	}
	b.do(chromedp.Reload())
	b.click("#sold-out [data-id=good]")
	b.click("#restock")
	b.awaitText("#sell", "Sell out")
	b.click("#close")
	b.awaitList("NEAREST", "poor", "good", "fair", "hers")
}

func TestItSaysWhenTheServerIsAwayAndRecovers(t *testing.T) {
	link := newLink(t, newTown(t, api.Config{}))
	b := open(t, link.URL+atTown, phone)
	b.awaitText("#chips", "museum")
	link.paused.Store(true)
	b.click("[data-category=cafe]")
	b.awaitText("#waiting", "Waiting")
	b.awaitText("#notice", "taking too long")
	b.awaitList("NEAREST")
	link.paused.Store(false)
	b.awaitList("NEAREST", "good", "fair")

	link.stopped.Store(true)
	b.click("#sorts [data-sort=BEST]")
	b.awaitText("#notice", "Cannot reach the server")
	b.awaitOnScreen("#notice")
	link.stopped.Store(false)
	b.awaitList("BEST", "good", "fair")
	b.await(shown("#messages p", "textContent")+`.join("")`, "")
}

func TestSideBySideOnAPhone(t *testing.T) {
	b := open(t, newTown(t, api.Config{}).URL+atTown+"&compare=true&sort=BEST", phone)
	b.awaitList("PERSONAL", "good", "fair", "hers", "poor")
	b.await("document.documentElement.scrollWidth <= innerWidth", "true")
	b.await(shown(".result span", "scrollWidth > e.clientWidth")+".includes(true)", "false")
	b.await(shown(".list", "offsetTop")+`.every(top => top >= document.querySelector(".chosen").offsetTop)`, "true")
	b.await(shown(".pin circle", "getBoundingClientRect()")+`.every(r => document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2).closest("#map"))`, "true")
	b.checkAccessibility()
}

func TestTheMapFollowsAnArrowKeyAndBackReturns(t *testing.T) {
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

func TestAnAppKeyOnAPhoneWithABaseMap(t *testing.T) {
	tiles := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 256, 256))) // The browser may have moved on.
	}))
	t.Cleanup(tiles.Close)
	config := apitest.Guarded(t)
	config.Map = api.MapConfig{BaseMap: tiles.URL + "/{z}/{x}/{y}.png", Users: []string{"alice"}}
	b := open(t, newTown(t, config).URL, phone)
	b.awaitText("#notice", "needs a key")
	b.do(chromedp.Reload())
	b.awaitText("#notice", "needs a key")
	b.enter("#key", apitest.AppKey)
	b.awaitList("PERSONAL", "good", "fair", "hers", "poor")
	b.awaitText(".remark", "stranger's results")
	b.awaitText(row("fair")+" .distance", "13 m")
	b.click(row("good"))
	b.click("#sell")
	b.awaitText("#notice", "writer or an admin key")
	b.awaitOnScreen("#notice")
	b.click("#walk")
	b.awaitText("#hint", "The list holds within")

	// The town is in the tile 10/547/320.
	b.await(shown("#base img", `naturalWidth && e.src.match(/(\d+)\/(\d+)\/(\d+).png/).slice(1)`)+
		`.some(t => t && t[1] >> t[0] - 10 === 547 && t[2] >> t[0] - 10 === 320)`, "true")
}
