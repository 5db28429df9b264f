//go:build integration

package mappage_test

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Two presses that are nearer than this make a double click.
const doublePixels, doublePause = 40, 500 * time.Millisecond

// centre returns the middle of an element, after scrolling to it, once it keeps still.
func (b *tab) centre(selector string) (x, y float64) {
	b.t.Helper()
	b.await(fmt.Sprintf(`(async () => {
		const middle = () => {
			const found = [...document.querySelectorAll(%q)].filter(e => e.checkVisibility());
			if (found.length !== 1) return found.length + " found";
			found[0].scrollIntoView({block: "nearest", inline: "nearest"});
			const r = found[0].getBoundingClientRect();
			return String(window.middle = [r.x + r.width / 2, r.y + r.height / 2]);
		};
		const before = middle();
		for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
		return before.includes(",") && before === middle() || before;
	})()`, selector), "true")
	at := evaluate[[]float64](b, "middle")
	return at[0], at[1]
}

// pressAt is the first, second or a later press of a series, by the mouse or a finger.
func (b *tab) pressAt(x, y float64, count int) {
	b.t.Helper()
	if b.touch {
		b.do(chromedp.TapXY(x, y))
	} else {
		b.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(count)))
	}
	b.lastPress.x, b.lastPress.y, b.lastPress.at = x, y, time.Now()
}

// clickAt is a single click or tap.
func (b *tab) clickAt(x, y float64) {
	b.t.Helper()
	if math.Hypot(x-b.lastPress.x, y-b.lastPress.y) < doublePixels {
		time.Sleep(time.Until(b.lastPress.at.Add(doublePause)))
	}
	b.pressAt(x, y, 1)
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.clickAt(b.centre(selector))
}

func (b *tab) doubleClick(selector string) {
	b.t.Helper()
	x, y := b.centre(selector)
	b.clickAt(x, y)
	b.pressAt(x, y, 2)
}

func (b *tab) drag(fromX, fromY, toX, toY float64) {
	b.t.Helper()
	if !b.touch {
		b.do(chromedp.DragAndDropXY(fromX, fromY, toX, toY))
		return
	}
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
	}
	touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: fromX, Y: fromY})
	touch(input.DispatchTouchEventTypeTouchMove, &input.TouchPoint{X: toX, Y: toY})
	// A finger that is lifted while it moves makes a fling, which swallows the next tap.
	time.Sleep(100 * time.Millisecond)
	touch(input.DispatchTouchEventTypeTouchEnd)
}

// compose shows some text that an input method has not yet committed.
func (b *tab) compose(text string) {
	b.t.Helper()
	call(b, input.ImeSetComposition, input.ImeSetCompositionParams{Text: text, SelectionStart: int64(len(text)), SelectionEnd: int64(len(text))})
}

// commit ends a composition with the text that was chosen.
func (b *tab) commit(text string) {
	b.t.Helper()
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// pick sets an input as its own picker would.
func (b *tab) pick(selector, value string) {
	b.t.Helper()
	evaluate[bool](b, fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.querySelector(%q))`, value, selector))
}

// enter types over a field's text, and presses Enter.
func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.click(selector)
	evaluate[bool](b, "(document.activeElement.select(), true)")
	b.do(chromedp.KeyEvent(kb.Backspace + text + kb.Enter))
}

func (b *tab) press(keys ...string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

// tabTo presses Tab until an element has the focus.
func (b *tab) tabTo(selector string) {
	b.t.Helper()
	const mostStops = 60
	for range mostStops {
		if evaluate[bool](b, fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
		b.press(kb.Tab)
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}
