//go:build integration

package mappage_test

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"lbs/internal/testkit/modeltest"
)

// chromium is the one headless browser, which starts when a test first needs it.
var chromium struct {
	sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

func browser(t *testing.T) context.Context {
	chromium.Do(func() {
		// chromedp finds the browser on the PATH, and turns its sandbox off only for root.
		chromium.ctx, chromium.stop = chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(
			chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(2*time.Minute),
		))
		chromium.err = chromedp.Do(chromium.ctx, chromedp.Navigate("about:blank"))
	})
	modeltest.Must(t, chromium.err)
	return chromium.ctx
}

// screen is a kind of device.
type screen struct {
	width int64
	touch bool
}

var desktop, phone = screen{width: 1400}, screen{width: 390, touch: true}

// onBothScreens runs a test with a mouse at a desktop's width, and with a finger at a phone's.
func onBothScreens(t *testing.T, test func(*testing.T, screen)) {
	t.Parallel()
	for name, s := range map[string]screen{"desktop": desktop, "phone": phone} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// tab is a page in the browser. An uncaught exception fails the test.
type tab struct {
	screen
	t   *testing.T
	ctx context.Context

	lastPress struct {
		x, y float64
		at   time.Time
	}

	mu        sync.Mutex
	requested []string
}

const mostIdleWindows = 64

// idleWindows are left by earlier tests, since a new one costs more than most tests do.
var idleWindows = make(chan context.Context, mostIdleWindows)

// open loads the page in a window that no other test is using.
func open(t *testing.T, url string, s screen) *tab {
	var window context.Context
	select {
	case window = <-idleWindows:
	default:
		window, _ = chromedp.NewContext(browser(t), chromedp.WithNewWindow(true)) // It ends with the browser.
		modeltest.Must(t, chromedp.Do(window, chromedp.Navigate("about:blank")))
	}
	t.Cleanup(func() {
		modeltest.Must(t, chromedp.Do(window, chromedp.Navigate("about:blank")))
		idleWindows <- window
	})
	return load(window, t, url, s)
}

// openBeside loads the page in another tab of the same browser.
func (b *tab) openBeside(url string) *tab {
	ctx, cancel := chromedp.NewContext(b.ctx)
	b.t.Cleanup(cancel)
	modeltest.Must(b.t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return load(ctx, b.t, url, b.screen)
}

func load(window context.Context, t *testing.T, url string, s screen) *tab {
	ctx, stopListening := context.WithCancel(window)
	t.Cleanup(stopListening)
	b := &tab{screen: s, t: t, ctx: ctx}
	modeltest.Must(t, chromedp.Listen(ctx, func(event any) {
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			t.Errorf("the page threw %v", event.ExceptionDetails.Exception.Description)
		case *network.EventRequestWillBeSent:
			b.mu.Lock()
			defer b.mu.Unlock()
			b.requested = append(b.requested, event.Request.URL)
		}
	}))
	var device []chromedp.EmulateViewportOption
	if s.touch {
		device = append(device, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	b.do(chromedp.EmulateViewport(s.width, 800, device...), chromedp.Navigate(url))
	// The page has begun once it has drawn its scale.
	b.awaitText("#scale", "m")
	return b
}

const patience = 2 * time.Minute

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	modeltest.Must(b.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	modeltest.Must(b.t, err)
	return value
}

// call sends a command of the DevTools protocol.
func call[Parameters, Result any](b *tab, command cdp.Command[Parameters, Result], parameters Parameters) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, parameters)
	modeltest.Must(b.t, err)
}

// await waits until an expression, as text, is what is wanted.
func (b *tab) await(expression, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got := evaluate[string](b, "Promise.resolve("+expression+").then(String)")
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is %q, want %q", expression, got, want)
		}
	}
}

// shown is an expression for a property of each visible element that a selector finds.
func shown(selector, property string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.%s)", selector, property)
}

func (b *tab) awaitList(sort string, ids ...string) {
	b.t.Helper()
	b.await(shown(".list[data-sort="+sort+"] .result", "dataset.id"), strings.Join(ids, ","))
}

func (b *tab) awaitCount(selector string, want int) {
	b.t.Helper()
	b.await(shown(selector, "id")+".length", strconv.Itoa(want))
}

func (b *tab) awaitText(selector, part string) {
	b.t.Helper()
	b.await(fmt.Sprintf("(text => text.includes(%q) || text)(%s.join())", part, shown(selector, "textContent")), "true")
}

func (b *tab) awaitFocus(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf("document.activeElement.matches(%q) || document.activeElement.outerHTML.slice(0, 80)", selector), "true")
}

// awaitOnScreen waits until an element is wholly in the window.
func (b *tab) awaitOnScreen(selector string) {
	b.t.Helper()
	b.await(shown(selector, "getBoundingClientRect()")+".map(r => r.width > 0 && r.left >= 0 && r.top >= 0 && r.right <= innerWidth && r.bottom <= innerHeight)", "true")
}

// checkAccessibility runs axe-core, whose source is at $LBS_TEST_AXE.
func (b *tab) checkAccessibility() {
	b.t.Helper()
	source, err := os.ReadFile(os.Getenv("LBS_TEST_AXE"))
	if err != nil {
		b.t.Fatalf("LBS_TEST_AXE: %v: see .ci/integration/30-browser.sh", err)
	}
	b.await(`document.getElementById("waiting").textContent`, "") // The lists are dim meanwhile.
	evaluate[bool](b, string(source)+`;window.violations = "pending";
		axe.run().then(r => violations = r.violations.map(v => v.id + ": " + v.nodes.map(n => n.target).join(" ")).join("; ")); true`)
	b.await(`violations !== "pending"`, "true")
	if violations := evaluate[string](b, "violations"); violations != "" {
		b.t.Error(violations)
	}
}

// calls returns how often the page has asked for a URL that ends so.
func (b *tab) calls(suffix string) (n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, url := range b.requested {
		if strings.HasSuffix(url, suffix) {
			n++
		}
	}
	return n
}

// origins returns every origin that the page has asked for anything.
func (b *tab) origins() map[string]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	origins := map[string]bool{}
	for _, url := range b.requested {
		if parts := strings.SplitN(url, "/", 4); parts[0] != "data:image" { // Chromium draws its own controls with those.
			origins[strings.Join(parts[:min(3, len(parts))], "/")] = true
		}
	}
	return origins
}
