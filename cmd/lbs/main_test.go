package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this test binary on the PATH as lbs.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"lbs": main}) }

// oldStores holds stores that the released programs wrote.
const oldStores = "../../refresh/testdata"

func TestScripts(t *testing.T) {
	commands := map[string]func(*testscript.TestScript, bool, []string){
		// samelines FILE FILE compares two files, whatever the order of their lines.
		"samelines": func(ts *testscript.TestScript, _ bool, args []string) {
			a := slices.Sorted(strings.Lines(ts.ReadFile(args[0])))
			b := slices.Sorted(strings.Lines(ts.ReadFile(args[1])))
			if !slices.Equal(a, b) {
				ts.Fatalf("%s and %s differ:\n%s\n%s", args[0], args[1], a, b)
			}
		},
		// oldstore NAME DIR copies a store out of oldStores.
		"oldstore": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(filepath.Join(oldStores, args[0]))))
		},
	}
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true, Cmds: commands})
}

// lbs runs a command that must succeed, and returns its standard output.
func lbs(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.Command("lbs", args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if err != nil {
		t.Fatalf("lbs %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(stdout)
}

// process is a running lbs serve or lbs demo.
type process struct {
	*exec.Cmd
	grpc, http string
	stdout     *bufio.Scanner
}

var servingLine = regexp.MustCompile(`msg=serving grpc=(\S+) http=(\S+)`)

// start runs a server on free ports until it is stopped or the test ends.
func start(t testing.TB, args ...string) *process {
	t.Helper()
	return startProgram(t, "lbs", args...)
}

func startProgram(t testing.TB, program string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(program, append(args, "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0")...)}
	stdout, outErr := p.StdoutPipe()
	stderr, errErr := p.StderrPipe()
	if err := errors.Join(outErr, errErr, p.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.kill)
	p.stdout = bufio.NewScanner(stdout)
	var said strings.Builder
	for lines := bufio.NewScanner(stderr); lines.Scan(); said.WriteString(lines.Text() + "\n") {
		if match := servingLine.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			p.grpc, p.http = match[1], "http://"+match[2]
			return p
		}
	}
	t.Fatalf("the server did not start:\n%s", &said)
	return nil
}

// kill is kill -9. Its errors only say that the process has ended.
func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// fetch returns the body of a URL that must answer 200.
func fetch(t testing.TB, url string) string {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %s %v", url, response.Status, body, err)
	}
	return string(body)
}

func TestArgumentsMustBeUTF8(t *testing.T) {
	const beijingInGBK = "\xb1\xb1\xbe\xa9"
	output, err := exec.Command("lbs", "update", "h1", "--set", "name="+beijingInGBK, "--store", t.TempDir()).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "argument 4 is not UTF-8") {
		t.Errorf("error %v, output %q", err, output)
	}
}
