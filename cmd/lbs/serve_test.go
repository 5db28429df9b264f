package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"lbs/internal/testkit/modeltest"
)

var must = modeltest.Must

func writeFile(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheDemoPrintsACurlThatWorks(t *testing.T) {
	demo := start(t, "demo", "--resources", "3000")
	for demo.stdout.Scan() {
		if match := regexp.MustCompile(`curl '(.*)'`).FindStringSubmatch(demo.stdout.Text()); match != nil {
			if body := fetch(t, match[1]); strings.Count(body, `"distance_m"`) != 3 {
				t.Errorf("%s gave %s", match[1], body)
			}
			return
		}
	}
	t.Error("no curl was printed")
}

func TestACronWorksThroughTheServerThatHoldsTheStore(t *testing.T) {
	dir := t.TempDir()
	server := start(t, "serve", "--store", dir, writeFile(t, "first.csv", "id,name,lat,lon\na,湖畔客栈,31.3,120.5\n"))
	if said, err := exec.Command("lbs", "refresh", "--store", dir).CombinedOutput(); err == nil || !strings.Contains(string(said), "--server") {
		t.Errorf("on a locked store: %v, %s", err, said)
	}
	bad := writeFile(t, "bad.csv", "id,lat,lon\n"+strings.Repeat("x,31,120\n", 30_000)+"y,120,31\n")
	if said, err := exec.Command("lbs", "import", "resources", "--server", server.grpc, bad).CombinedOutput(); err == nil || !strings.Contains(string(said), "30002") {
		t.Errorf("a bad last row: %v, %s", err, said)
	}
	lbs(t, "import", "resources", "--server", server.grpc, writeFile(t, "second.csv", "id,lat,lon,price\nb,31.4,120.6,0\n"))
	lbs(t, "refresh", "--full", "--server", server.grpc)
	if exported := lbs(t, "export", "resources", "--server", server.grpc); strings.Count(exported, "\n") != 2 {
		t.Errorf("exported %s", exported)
	}
	var printed, served map[string]any
	must(t, json.Unmarshal([]byte(lbs(t, "near", "--server", server.grpc, "--lat", "31", "--lon", "120", "--output", "json")), &printed))
	must(t, json.Unmarshal([]byte(fetch(t, server.http+"/v1/nearby?lat=31&lon=120")), &served))
	printed["request_id"] = served["request_id"]
	if !reflect.DeepEqual(printed, served) || len(served["results"].([]any)) != 2 {
		t.Errorf("printed %v\nserved %v", printed, served)
	}
}

func TestARestartWithTheSameFileRevertsNothing(t *testing.T) {
	dir, file := t.TempDir(), writeFile(t, "hotels.csv", "id,price,lat,lon\na,1,31.3,120.5\n")
	restart := func(want string) {
		t.Helper()
		server := start(t, "serve", "--store", dir, file)
		if exported := lbs(t, "export", "--server", server.grpc); !strings.Contains(exported, want) {
			t.Errorf("got %s, want %s", exported, want)
		}
		lbs(t, "update", "a", "--set", "price=2", "--server", server.grpc)
		must(t, server.Process.Signal(syscall.SIGTERM))
		must(t, server.Wait())
	}
	restart(`"price":1`)
	restart(`"price":2`)
	must(t, os.WriteFile(file, []byte("id,price,lat,lon\na,3,31.3,120.5\n"), 0o600))
	restart(`"price":3`)
}

func TestAnImportIsUndoneOnARunningServer(t *testing.T) {
	server := start(t, "serve", "--store", t.TempDir(), writeFile(t, "first.csv", "id,name,lat,lon\na,Inn,31,120\n"))
	expect := func(want string, command ...string) {
		t.Helper()
		if said := lbs(t, append(command, "--server", server.grpc)...); !strings.Contains(said, want) {
			t.Errorf("%v said %s, want %q", command, said, want)
		}
	}
	night := modeltest.FirstNight.String()
	expect("1 nights set", "import", "calendar", writeFile(t, "nights.csv", "id,date,price\na,"+night+",80\n"))
	wrong := writeFile(t, "wrong.csv", "id,name,lat,lon\nb,Pub,31,120\n")
	expect("would be refused", "import", "resources", wrong, "--replace", "--dry-run")
	expect("1 added, 0 changed", "import", "resources", wrong, "--replace", "--force", "--dry-run")
	expect("1 nights were removed", "import", "resources", wrong, "--replace", "--force")
	expect("1 nights restored", "undo")
	expect(night, "export", "calendar")
	if near := fetch(t, server.http+"/v1/nearby?lat=31&lon=120"); !strings.Contains(near, "Inn") || strings.Contains(near, "Pub") {
		t.Errorf("got %s", near)
	}
	if history := fetch(t, server.http+"/v1/imports"); !strings.Contains(history, "wrong.csv") {
		t.Errorf("got %s", history)
	}
}

func TestASignalDrainsRequestsAndClosesTheStore(t *testing.T) {
	dir := t.TempDir()
	server := start(t, "serve", "--store", dir)
	address := strings.TrimPrefix(server.http, "http://")
	conn, err := net.Dial("tcp", address)
	must(t, err)
	defer func() { must(t, conn.Close()) }()
	const body = `{"resources": [{"id": "last", "lat": 1, "lon": 2}]}`
	fmt.Fprintf(conn, "POST /v1/resources:upsert HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", address, len(body))
	replies := bufio.NewReader(conn)
	expect := func(code int) {
		reply, err := http.ReadResponse(replies, nil)
		must(t, err)
		must(t, reply.Body.Close())
		if reply.StatusCode != code {
			t.Fatalf("got %s, want %d", reply.Status, code)
		}
	}
	expect(http.StatusContinue)

	must(t, server.Process.Signal(syscall.SIGTERM))
	for probe, err := net.Dial("tcp", address); err == nil; probe, err = net.Dial("tcp", address) {
		must(t, probe.Close())
		time.Sleep(10 * time.Millisecond)
	}
	_, err = io.WriteString(conn, body)
	must(t, err)
	expect(http.StatusOK)
	must(t, server.Wait())
	if exported := lbs(t, "export", "resources", "--store", dir); !strings.Contains(exported, "last") {
		t.Errorf("exported %q", exported)
	}
}

func TestAMergeTellsACountOfZeroFromAnEmptyCell(t *testing.T) {
	stored := writeFile(t, "stored.csv", "id,lat,lon,rating_count\nzero,1,1,9\nempty,2,2,9\nunknown,3,3,9\n")
	counts := writeFile(t, "counts.csv", "id,rating_count\nzero,0\nempty,\nunknown,N/A\n")
	for flag, target := range map[string]string{"--store": t.TempDir(), "--server": start(t, "serve", "--store", t.TempDir()).grpc} {
		lbs(t, "import", "resources", stored, flag, target)
		lbs(t, "import", "resources", counts, "--merge", flag, target)
		for id, want := range map[string]string{"zero": "0", "empty": "9", "unknown": "9"} {
			if got := lbs(t, "get", id, flag, target); !strings.Contains(got, `"rating_count": `+want) {
				t.Errorf("with %s, want a count of %s: %s", flag, want, got)
			}
		}
	}
}
