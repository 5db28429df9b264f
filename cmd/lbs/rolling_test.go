//go:build integration

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lbs/internal/testkit/hbasetest"
)

// TestRollingUpgradeOnHBase follows docs/guides/upgrading.md. LBS_RELEASES lists the programs of the released formats, in order.
func TestRollingUpgradeOnHBase(t *testing.T) {
	releases := filepath.SplitList(os.Getenv("LBS_RELEASES"))
	if len(releases) == 0 {
		t.Fatal("LBS_RELEASES is not set: see .ci/integration/10-hbase.sh")
	}
	for i, released := range releases {
		t.Run(fmt.Sprint("format", i+1), func(t *testing.T) {
			t.Parallel()
			testRollingUpgrade(t, released, i+1)
		})
	}
}

func testRollingUpgrade(t *testing.T, released string, format int) {
	store := "--store=" + hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 2)
	expectRun := func(program string, succeeds bool, want string, args ...string) {
		t.Helper()
		said, err := exec.Command(program, append(args, store)...).CombinedOutput()
		if (err == nil) != succeeds || !strings.Contains(string(said), want) {
			t.Fatalf("%s %v: %v\n%s\nwant %q", program, args, err, said, want)
		}
	}
	fileOf := func(content string) string {
		file := filepath.Join(t.TempDir(), "rows.csv")
		must(t, os.WriteFile(file, []byte(content), 0o600))
		return file
	}
	rows := "id,category,tags,lat,lon\n"
	for i := range 300 {
		rows += fmt.Sprintf("h%d,Hotel,WiFi,%v,121.4\n", i, 31+float64(i)/1000)
	}
	expectRun(released, true, "300 resources", "import", "resources", fileOf(rows))
	expectRun(released, true, "", "import", "events", fileOf("time,user_id,resource_id\n2024-06-01T10:00:00Z,ann,h200\n"))
	expectRun(released, true, "", "refresh")
	night := time.Now().AddDate(0, 1, 0).Format(time.DateOnly)
	if format > 1 {
		expectRun(released, true, "", "import", "calendar", fileOf("id,date,price\nh7,"+night+",77\n"))
	}
	old := startProgram(t, released, "serve", store, "--refresh-every=0")
	expectRun("lbs", false, "run lbs upgrade", "refresh")

	// The old server takes writes at every stage of an upgrade that is killed, and of the next.
	sold := 0
	sellOut := func() (status int) {
		status, _ = call(t, old.http+"/v1/resources:setAvailability", fmt.Sprintf(`{"id": "h%d", "available": false}`, sold))
		if status == http.StatusOK {
			sold++
		}
		return status
	}
	expectSale := func() {
		if status := sellOut(); status != http.StatusOK {
			t.Fatalf("the old server answered a write with %d", status)
		}
	}
	runUpgrade(t, store, func(stage string) bool { expectSale(); return stage != "people" })
	expectRun(released, true, "", "status")
	upgraded := make(chan struct{})
	go func() {
		defer close(upgraded)
		runUpgrade(t, store, func(string) bool { expectSale(); return true })
	}()
	fresh := start(t, "serve", store) // It waits for the upgrade.
	<-upgraded
	if sellOut() == http.StatusOK {
		t.Error("the old server acknowledged a write after the upgrade")
	}
	expectAnswer := func(server *process, query, want string) {
		t.Helper()
		if answer := strings.ReplaceAll(fetch(t, server.http+"/v1/"+query), " ", ""); !strings.Contains(answer, want) {
			t.Errorf("%s gives %s, want %s", query, answer, want)
		}
	}
	expectAnswer(fresh, "nearby?lat=31&lon=121.4&category=hotel&filter=tags:wifi&k=1", fmt.Sprintf(`"id":"h%d"`, sold))
	const personal = "nearby?lat=31.199&lon=121.4&sort=PERSONAL&user_id=ann&k=1&time=2024-06-02T10:00:00Z"
	expectAnswer(fresh, personal, `"id":"h200"`)
	if format > 1 {
		expectAnswer(fresh, "resources:getCalendar?id=h7", `"date":"`+night+`","price":77`)
	}

	// It goes on answering, from rows that it has not read before, whatever the new servers do.
	expectRun("lbs", true, "", "refresh", "--full")
	expectAnswer(old, "nearby?lat=31.29&lon=121.4&category=hotel&k=1", `"id":"h290"`)
	expectAnswer(old, personal, `"id":"h200"`)
	expectRun("lbs", true, "The store is whole", "check")
	expectRun(released, false, "written by a newer lbs", "status")
}

// runUpgrade does the tasks of lbs upgrade as a scheduler would. If proceed refuses a stage, it kills the command.
func runUpgrade(t *testing.T, store string, proceed func(stage string) bool) {
	upgrade := exec.Command("lbs", "upgrade", "--delegate", store)
	replies, err := upgrade.StdinPipe()
	must(t, err)
	stages, err := upgrade.StdoutPipe()
	must(t, err)
	must(t, upgrade.Start())
	for lines := bufio.NewScanner(stages); lines.Scan() && strings.HasPrefix(lines.Text(), "{"); {
		var stage struct {
			Run, Tasks int
			Stage      string
		}
		must(t, json.Unmarshal(lines.Bytes(), &stage))
		if !proceed(stage.Stage) {
			(&process{Cmd: upgrade}).kill()
			return
		}
		task := []string{"task", store, fmt.Sprint("--run=", stage.Run), "--stage=" + stage.Stage}
		for number := range stage.Tasks {
			task = append(task, fmt.Sprint(number))
		}
		lbs(t, task...)
		fmt.Fprintln(replies, "done")
	}
	must(t, upgrade.Wait())
}
