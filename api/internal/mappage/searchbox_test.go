//go:build integration

package mappage_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"lbs/api"
)

const suggested = "#suggestions li span"

func TestSuggestionsHighlightsAndReadings(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		garden := near("garden", "𠮷祥园", "park", 0, 700)
		garden.Attributes = map[string]string{"name:en": "Auspice Garden"}
		b := open(t, newTown(t, api.Config{}, garden).URL+atTown, s)
		b.click("#q")
		b.press("祥园")
		b.await(shown(".chosen mark", "textContent"), "祥园")
		b.enter("#q", "auspice")
		b.await(shown(".chosen .name small mark", "textContent"), "Auspice")
		b.awaitCount("#suggestions, #reading", 0)

		b.enter("#q", "")
		b.press("corne")
		b.awaitText(suggested, "Corner")
		b.checkAccessibility()
		b.press(kb.Escape)
		b.awaitCount("#suggestions", 0)
		b.press(kb.Backspace)
		b.click("#suggestions [data-kind=PLACE]")
		b.awaitText("#details-name", "Corner")
		b.await(shown("#q", "value"), "Corner")

		b.enter("#q", "coffee near Auspice Garden")
		b.awaitList("NEAREST", "good", "fair")
		b.await(shown("#understood", "textContent"), "Read as: cafe · near 𠮷祥园")
		b.awaitText(row("fair")+" .distance", "832 m")
		b.awaitText("#rings", "𠮷祥园")
		b.click("#literal")
		b.awaitText(".remark", "Nothing matches")
		b.click("#literal")
		b.awaitList("NEAREST", "good", "fair")
	})
}

func TestAnInputMethodKeepsItsKeys(t *testing.T) {
	onBothScreens(t, func(t *testing.T, s screen) {
		b := open(t, newTown(t, api.Config{}).URL+atTown, s)
		b.click("#q")
		b.compose("hu")
		b.compose("hupan")
		b.awaitList("NEAREST", "good")
		b.await(shown(suggested, "textContent"), "湖畔咖啡")
		// These choose among the input method's candidates, and not among the suggestions.
		for _, key := range []string{"ArrowDown", "Enter"} {
			call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Key: key, WindowsVirtualKeyCode: 229})
		}
		b.await(shown("#q", "value"), "hupan")
		b.commit("湖畔")
		b.await(shown(".chosen mark", "textContent"), "湖畔")
		b.await(shown("#q", "value"), "湖畔")
		b.await(`(document.querySelector("#suggestions [aria-selected=true]")?.textContent ?? "")`, "")
		b.press(kb.ArrowDown, kb.Enter)
		b.awaitText("#details-name", "湖畔咖啡")
	})
}

func TestALateAnswerKeepsTheChosenSuggestion(t *testing.T) {
	t.Parallel()
	link := newLink(t, newTown(t, api.Config{}))
	b := open(t, link.URL+atTown, desktop)
	const chosen = "#suggestions [aria-selected=true] span"
	b.click("#q")
	b.press("湖畔")
	b.awaitText(suggested, "湖畔咖啡")
	link.paused.Store(true)
	evaluate[bool](b, "(performance.clearResourceTimings(), true)")
	b.press("咖", kb.ArrowDown)
	b.await(shown(chosen, "textContent"), "湖畔咖啡")
	link.paused.Store(false)
	b.await(`performance.getEntriesByType("resource").some(e => e.name.endsWith("/v1/suggest"))`, "true")
	b.await(shown(".chosen mark", "textContent"), "湖畔咖")
	b.press(kb.Enter)
	b.awaitText("#details-name", "湖畔咖啡")
}
