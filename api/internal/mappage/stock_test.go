//go:build integration

package mappage_test

import (
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"lbs/api"
)

const writes = ":setAvailability"

// sell sells out the place whose details show.
func (b *tab) sell() {
	b.t.Helper()
	b.click("#sell")
	b.click("#confirm")
	b.awaitCount("#sold-badge", 1)
}

func TestAWriteIsNeverAnAccident(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		b := open(t, newTown(t, api.Config{}).URL+atTown, s)
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")
		x, y := b.centre(row("poor"))
		b.clickAt(x, y)
		b.awaitCount("#details", 1)
		if !s.touch {
			// However the details are laid out, a second click presses nothing in them.
			x, y = b.centre("#find-similar")
			b.pressAt(x, y, 2)
		}
		b.click("#close")
		b.awaitList("NEAREST", "poor", "good", "fair", "hers")

		b.doubleClick(row("good"))
		b.awaitText("#details-name", "湖畔咖啡")
		b.await(shown("#sell", "offsetHeight >= 44"), "true")
		b.doubleClick("#sell")
		b.click("#sell")
		b.awaitText("#stock-note", "No search will find it")
		b.checkAccessibility()
		b.click("#keep")
		b.awaitCount("#confirm", 0)
		if n := b.calls(writes); n != 0 {
			t.Fatalf("%d writes that nobody confirmed", n)
		}

		b.click("#sell")
		b.doubleClick("#confirm")
		b.awaitCount("#sold-badge", 1)
		b.pressAt(b.lastPress.x, b.lastPress.y, 3)
		b.click("#close")
		b.awaitList("NEAREST", "poor", "fair", "hers")
		if n := b.calls(writes); n != 1 {
			t.Errorf("%d writes", n)
		}
	})
}

func TestTwoTabsAndARestartAgreeOnWhatIsSoldOut(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		link := newLink(t, newTown(t, api.Config{}))
		first := open(t, link.URL+atTown+wholeTown+"&place=good", s)
		first.sell()
		first.click("#close")
		first.awaitText("#sold-out", "1 sold out in view")

		second := first.openBeside(link.URL + atTown + wholeTown + "&place=fair")
		second.sell()
		second.click("#close")
		second.awaitText("#sold-out", "2 sold out in view")

		call(first, page.BringToFront, cdp.Empty{})
		first.awaitText("#sold-out", "2 sold out in view")
		first.awaitCount("#sold [data-id]", 2)
		first.click("#sold-out summary")
		first.click("#sold-out [data-id=fair]")
		first.click("#sell")
		first.click("#confirm")
		first.awaitCount("#sold-badge", 0)
		first.click("#close")
		first.awaitList("NEAREST", "poor", "fair", "hers")

		// The store is in memory, so nothing is sold out after a restart.
		link.server.Load().Stop()
		first.click("#zoom-out")
		first.awaitText("#notice", "Trying again")
		link.server.Store(newTown(t, api.Config{}))
		first.awaitList("NEAREST", "poor", "good", "fair", "hers")
		first.awaitCount("#sold-out, #sold [data-id]", 0)
	})
}
