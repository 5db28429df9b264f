//go:build integration

package mappage_test

import (
	"testing"

	"lbs/api"
	"lbs/api/internal/apitest"
)

func (b *tab) awaitNoMessage() {
	b.t.Helper()
	b.await(shown("#messages p, .problem", "textContent")+`.join("")`, "")
}

func TestItSaysWhenTheServerIsAwayAndRecovers(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		link := newLink(t, newTown(t, api.Config{}))
		link.cut.Store(new("/map/settings.json"))
		b := open(t, link.URL+atTown+wholeTown+"&category=museum&filter=price>0", s)
		b.awaitText("#notice", "Cannot reach the server")
		link.cut.Store(nil)
		b.awaitText("#city", "Near")
		b.awaitNoMessage()
		b.click("[data-category=museum]")
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")

		// Only the map asks for anything here.
		link.cut.Store(new("/"))
		x, y := b.centre("#map")
		b.drag(x, y+60, x+20, y+90)
		b.awaitText("#notice", "Cannot reach the server")
		b.awaitOnScreen("#notice")
		b.awaitText("[data-category=cafe]", "cafe 2")
		post(t, link.server.Load(), "resources:delete", `{"ids": ["fair"]}`)
		link.cut.Store(nil)
		b.awaitText("[data-category=cafe]", "cafe 1")
		b.awaitList("NEAREST", "poor", "good", "hers")
		b.awaitNoMessage()

		b.click(row("good"))
		b.click("#sell")
		link.cut.Store(new("/v1/resources" + writes))
		b.click("#confirm")
		b.awaitText("#stock-note", "may not have been sold out")
		b.click("#close")
		b.click(row("hers"))
		b.awaitText("#details-name", "Gallery")
		b.awaitNoMessage()
	})
}

func TestASlowServerIsWaitedForAndThenGivenUp(t *testing.T) {
	t.Parallel()
	link := newLink(t, newTown(t, api.Config{}, near("far", "Far Cafe", "cafe", 0, 200)))
	b := open(t, link.URL+atTown+wholeTown, phone)
	b.awaitText("#chips", "museum")
	link.paused.Store(true)
	b.click("[data-category=cafe]")
	b.awaitText("#waiting", "Waiting")
	b.awaitText("#notice", "taking too long")
	b.awaitList("NEAREST")
	link.paused.Store(false)
	b.awaitList("NEAREST", "far", "good", "fair")
	b.awaitNoMessage()
}

func TestKeys(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		config := apitest.Guarded(t)
		config.Map = api.MapConfig{Users: []string{"alice"}}
		b := open(t, newTown(t, config).URL, s)
		b.awaitText("#key-problem", "needs a key")
		b.enter("#key", "钥匙")
		b.awaitText("#key-problem", "does not know this key")
		b.enter("#key", apitest.AppKey)
		b.awaitList("PERSONAL", "good", "fair", "hers", "poor")
		b.awaitText(".remark", "stranger's results")
		b.awaitNoMessage()
		b.click(row("good"))
		b.click("#why summary")
		b.awaitText("#because", "backend or an admin key")
		b.click("#sell")
		b.click("#confirm")
		b.awaitText("#stock-note", "writer or an admin key")
		b.click("#walk")
		b.awaitText("#hint", "The list holds within")
	})
}

func TestAWalkSendsOnlyThePositionsThatItCounts(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		server := newTown(t, api.Config{})
		// From 100 km off, the list is the same whichever way the walk goes.
		b := open(t, server.URL+"/#at=55.68,11&sort=PERSONAL&user=alice&compare=true", s)
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")
		b.click("#walk")
		b.awaitText("#hint", "Sent 1 position")
		searches := b.calls("/nearby")
		b.await(`/^Sent 1 position in ([3-9]\d|\d{3}) s on foot: 9\d% fewer/.test(document.getElementById("hint").textContent)`, "true")
		b.click("#pause")
		b.awaitText("#pause", "Walk on")

		// The page is not the writer, so only Track can tell it.
		post(t, server, "resources:setAvailability", `{"id": "good", "available": false}`)
		b.awaitList("NEAREST", "poor", "fair", "hers")
		b.click("#sorts [data-sort=BEST]")
		b.awaitList("BEST", "fair", "hers", "poor")
		b.awaitText("#hint", "Sent 2 positions")
		if more := b.calls("/nearby") - searches; more != 0 {
			t.Errorf("the walk also searched %d times", more)
		}
		b.click("#walk")
		apitest.Eventually(t, "the stream is closed", func() bool { return server.Metric(t, "lbs_streams") == "0" })
		b.awaitText("#hint", "% fewer than one a second")
		b.click("#open")
		b.await(shown("#hint", "textContent"), "")
	})
}
