//go:build integration

package mappage_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"lbs/api"
	"lbs/internal/testkit/modeltest"
)

// firefox is a page in a headless Firefox, driven by WebDriver BiDi.
type firefox struct {
	t       *testing.T
	socket  *websocket.Conn
	context string
}

type object = map[string]any

func openFirefox(t *testing.T, url string) *firefox {
	profile := t.TempDir()
	// Only the page's own address is needed.
	modeltest.Must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(`user_pref("network.dns.disabled", true);`), 0o600))
	browser := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("LBS_TEST_FIREFOX"), "firefox"), "--headless", "--profile", profile, "--remote-debugging-port", "0")
	browser.Cancel = func() error { return browser.Process.Signal(syscall.SIGTERM) }
	output, err := browser.StderrPipe()
	modeltest.Must(t, err)
	modeltest.Must(t, browser.Start())
	t.Cleanup(func() { _ = browser.Wait() }) // It has been told to stop.
	var address string
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	f := &firefox{t: t}
	f.socket, _, err = websocket.Dial(t.Context(), address+"/session", nil) //nolint:bodyclose // The socket owns it.
	modeltest.Must(t, err)
	f.call("session.new", object{"capabilities": object{}}, nil)
	var created struct{ Context string }
	f.call("browsingContext.create", object{"type": "tab"}, &created)
	f.context = created.Context
	f.call("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"}, nil)
	return f
}

func (f *firefox) call(method string, parameters object, result any) {
	f.t.Helper()
	modeltest.Must(f.t, wsjson.Write(f.t.Context(), f.socket, object{"id": 1, "method": method, "params": parameters}))
	var reply struct {
		Message string
		Result  json.RawMessage
	}
	modeltest.Must(f.t, wsjson.Read(f.t.Context(), f.socket, &reply))
	if reply.Result == nil {
		f.t.Fatalf("%s: %s", method, reply.Message)
	}
	if result != nil {
		modeltest.Must(f.t, json.Unmarshal(reply.Result, result))
	}
}

type remoteValue struct {
	Value    any
	SharedID string
}

func (f *firefox) evaluate(expression string) remoteValue {
	f.t.Helper()
	var evaluated struct{ Result remoteValue }
	f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.context}, "awaitPromise": false}, &evaluated)
	return evaluated.Result
}

func (f *firefox) await(expression, want string) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); f.evaluate("String("+expression+")").Value != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("%s is %v, want %q", expression, f.evaluate("String("+expression+")").Value, want)
		}
	}
}

func (f *firefox) perform(device string, actions ...object) {
	f.t.Helper()
	f.call("input.performActions", object{"context": f.context, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) click(selector string) {
	f.t.Helper()
	f.await(shown(selector, "id")+".length", "1")
	element := object{"sharedId": f.evaluate("document.querySelector('" + selector + "')").SharedID}
	f.perform("pointer", object{"type": "pointerMove", "x": 0, "y": 0, "origin": object{"type": "element", "element": element}},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func TestTheMainPathInFirefox(t *testing.T) {
	t.Parallel()
	f := openFirefox(t, newTown(t, api.Config{}).URL+atTown)
	listed := shown(".chosen .result", "dataset.id")
	f.await(listed, "poor,good,fair,hers")
	f.await(shown(".pin", "id")+".length", "4")
	f.click("[data-category=cafe]")
	f.click("#sorts [data-sort=CHEAPEST]")
	f.await(listed, "fair,good")
	f.click("#q")
	for _, letter := range "corn" {
		f.perform("key", object{"type": "keyDown", "value": string(letter)}, object{"type": "keyUp", "value": string(letter)})
	}
	f.await(listed, "fair")
	f.await(shown(".chosen mark", "textContent"), "Corn")
	f.await(`document.getElementById("geography").width === document.getElementById("map").clientWidth`, "true")
	f.click(row("fair"))
	f.await(shown("#details-name", "textContent"), "Corner")
	f.evaluate("history.back()")
	f.await(listed, "fair")
}
