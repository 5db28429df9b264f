//go:build integration

package streamtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"lbs/api/lbsv1"
	"lbs/internal/testkit/hbasetest"
)

const (
	sparkScript = "../../../deploy/spark.sh"
	sparkPeople = 300
)

// newSplitHBase has more regions than there are executors, so that each loader writes several files.
func newSplitHBase(t *testing.T) string {
	return hbasetest.URL(hbasetest.Quorum(t), hbasetest.NewPrefix(), 3)
}

// killExecutor kills the executor, among a job's own processes, that runs a command with some text in it.
func killExecutor(job *process, text string) error {
	table, err := run("ps", "-eww", "-o", "pid=,ppid=,args=")
	if err != nil {
		return err
	}
	parents := map[int]int{}
	commands := map[int]string{}
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		pid, _ := strconv.Atoi(fields[0])
		parents[pid], _ = strconv.Atoi(fields[1])
		commands[pid] = line
	}
	for task, command := range commands {
		executor := 0
		for pid := task; strings.Contains(command, text) && pid > 1; pid = parents[pid] {
			if strings.Contains(commands[pid], "CoarseGrainedExecutorBackend") {
				executor = pid
			} else if pid == job.Process.Pid && executor != 0 {
				return syscall.Kill(executor, syscall.SIGKILL)
			}
		}
	}
	return errors.New("no executor runs " + text)
}

// lingering is what a process of slowed shows to ps while it waits to be killed.
const lingering = "sleep 179"

// slowed returns an lbs that waits at two points, which could pass too soon for
// a test to catch. The first process of the people stage does its tasks and then
// lingers, and the terms stage does not begin until there is a file at gate.
func slowed(t *testing.T) (program, gate string) {
	dir := t.TempDir()
	gate = filepath.Join(dir, "gate")
	program = writeFile(t, "slowed-lbs", fmt.Sprintf(`#!/bin/sh
lbs='%s' dir='%s' gate='%s'
case "$*" in
  *"--stage=people "*) mkdir "$dir/first" 2>/dev/null && "$lbs" "$@" && exec %s ;;
  *"--stage=terms "*) while [ -d "$dir" ] && [ ! -e "$gate" ]; do sleep 0.2; done ;;
esac
exec "$lbs" "$@"
`, variable(t, "BINARY"), dir, gate, lingering))
	must(t, os.Chmod(program, 0o700))
	return program, gate
}

// during waits for check to return nil, and fails the test if the job ends first.
func during(t *testing.T, job *process, check func() error) {
	t.Helper()
	for err := check(); err != nil; err = check() {
		state, readErr := os.ReadFile(fmt.Sprintf("/proc/%d/stat", job.Process.Pid))
		must(t, readErr)
		if strings.Contains(string(state), ") Z ") {
			t.Fatalf("the job has ended, and %v", err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func logged(job *process, pattern string) error {
	if !regexp.MustCompile(pattern).MatchString(job.log()) {
		return errors.New("the job's log has no " + pattern)
	}
	return nil
}

// killLoader kills an executor whose bulk load has begun to write HFiles.
func killLoader(job *process, staging string) error {
	families, err := filepath.Glob(filepath.Join(staging, "*", "*", "d"))
	if err != nil || len(families) == 0 {
		return errors.Join(errors.New("no HFile is being written"), err)
	}
	attempt := filepath.Dir(filepath.Dir(families[0]))
	return killExecutor(job, attempt)
}

func generation(t *testing.T, store string) int {
	var status struct{ Generation int }
	must(t, json.Unmarshal([]byte(lbs(t, "status", "--store", store, "--output=json")), &status))
	return status.Generation
}

// visible is a sample of what a new process sees of the tiles and of the people.
func visible(t *testing.T, store string) string {
	return lbs(t, "near", "--store", store, "--lat=31.5", "--lon=121.5", "--sort=best") + lbs(t, "identities", "--store", store, "--output=jsonl")
}

func visits(t *testing.T, now time.Time) string {
	random := rand.New(rand.NewPCG(4, 1))
	rows := []byte("time,user_id,device_id,resource_id\n")
	for i := range 10_000 {
		person := random.IntN(sparkPeople)
		rows = fmt.Appendf(rows, "%d,u%d,d%d,%d\n", now.Unix()-int64(i)*60, person, person/2, person+random.IntN(20))
	}
	return writeFile(t, "visits.csv", string(rows))
}

func wantSameAnswers(t *testing.T, cluster, local string, now time.Time) {
	wantSame(t, export(t, "--store", cluster), export(t, "--store", local))
	lbs(t, "check", "--store", cluster)
	spark := serve(t, "--store", cluster)
	alone := serve(t, "--store", local)
	for i := range 1500 {
		request := somewhere(10)
		request.Sort = lbsv1.Sort(i % 3)
		request.UserId = fmt.Sprint("u", rand.IntN(sparkPeople))
		request.Time = timestamppb.New(now)
		got, gotErr := spark.Nearby(t.Context(), request)
		want, wantErr := alone.Nearby(t.Context(), request)
		must(t, errors.Join(gotErr, wantErr))
		got.RequestId = want.RequestId
		if len(want.Results) != 10 || !proto.Equal(got, want) {
			t.Fatalf("%v\ngives %v\nnot %v", request, got, want)
		}
	}
	spark.stop(t)
	alone.stop(t)
}

// wantLogged shows the job's main lines, and fails unless they match each pattern.
func wantLogged(t *testing.T, job *process, patterns ...string) {
	t.Helper()
	for _, line := range regexp.MustCompile(`(?m)^(stage |Generation|.*Lost task|.*\d%$).*`).FindAllString(job.log(), -1) {
		t.Logf("%.170s", line)
	}
	for _, pattern := range patterns {
		must(t, logged(job, pattern))
	}
}

func TestSparkRefreshSurvivesKilledExecutors(t *testing.T) {
	now := time.Now()
	local := t.TempDir()
	cluster := newSplitHBase(t)
	lbs(t, "import", "resources", "--store", local, catalogue(t, 100_000, 1))
	lbs(t, "import", "events", "--store", local, visits(t, now))
	lbs(t, "copy", local, cluster)
	old := generation(t, cluster)
	before := visible(t, cluster)

	// A new scale changes every tile's best list. Stages fall on both sides of --bulk-from.
	staging := t.TempDir()
	program, gate := slowed(t)
	job := start(t, sparkScript, "refresh", "--lbs", program, "--store", cluster, "--scale=9km", "--bulk-load", staging, "--bulk-from=0.1")
	during(t, job, func() error { return logged(job, `stage people: `) })
	during(t, job, func() error { return killExecutor(job, lingering) })
	during(t, job, func() error { return killLoader(job, staging) })

	// By now the people, the tiles and their lists are in HBase.
	during(t, job, func() error { return logged(job, `stage terms: `) })
	seen := visible(t, cluster)
	if generation(t, cluster) != old {
		t.Fatal("the job published before the test could look")
	}
	if seen != before {
		t.Fatalf("before the generation was published, the answers changed from\n%s\nto\n%s", before, seen)
	}
	must(t, os.WriteFile(gate, nil, 0o600))
	must(t, job.Wait())
	wantLogged(t, job,
		`(?s)stage people: \d+ tasks.*ExecutorLostFailure.*ExecutorLostFailure`,
		`stage people: \d+ cells loaded`, `stage tile: \d+ cells loaded`, `stage list: \d+ cells loaded`, `outside stages +\d`)
	if before == visible(t, cluster) {
		t.Fatal("the refresh changed nothing")
	}

	lbs(t, "refresh", "--store", local, "--scale=9km")
	wantSame(t, strings.Split(visible(t, cluster), "\n"), strings.Split(visible(t, local), "\n"))
	wantSameAnswers(t, cluster, local, now)

	// A delete must win over a loaded cell.
	lbs(t, "erase", "--store", cluster, "u7")
	lbs(t, "erase", "--store", local, "u7")
	wantSame(t, strings.Split(visible(t, cluster), "\n"), strings.Split(visible(t, local), "\n"))
}

func TestSparkImportsInBulkAndJoinsByPuts(t *testing.T) {
	file := catalogue(t, 20_000, 1)
	local := t.TempDir()
	cluster := newSplitHBase(t)
	staging := t.TempDir()
	job := start(t, sparkScript, "import", "--lbs", variable(t, "BINARY"), "--store", cluster, "--bulk-load", staging, "--bulk-from=0.5", file)
	must(t, job.Wait())
	wantLogged(t, job, `stage tile: \d+ cells loaded`, `20000 added`)
	left, err := os.ReadDir(staging)
	if err != nil || len(left) > 0 {
		t.Fatalf("the loaders left %v behind: %v", left, err)
	}
	lbs(t, "import", "resources", "--store", local, file)
	wantSame(t, export(t, "--store", cluster), export(t, "--store", local))

	const places = 500
	listings := catalogue(t, places, 1)
	for _, store := range []string{cluster, local} {
		lbs(t, "import", "resources", "--store", store, "--source", "a", listings)
		lbs(t, "import", "resources", "--store", store, "--source", "b", listings)
		lbs(t, "settings", "--store", store, "--join-sources", "a,b")
	}
	job = start(t, sparkScript, "refresh", "--lbs", variable(t, "BINARY"), "--store", cluster, "--scale=9km")
	must(t, job.Wait())
	wantLogged(t, job, `stage match: \d+ tasks`, `stage list: \d+ tasks`)
	lbs(t, "refresh", "--store", local, "--scale=9km")
	joins := lbs(t, "export", "joins", "--store", cluster)
	if want := lbs(t, "export", "joins", "--store", local); joins != want || strings.Count(joins, "b:") != places {
		t.Errorf("Spark joined %.200s, and one process %.200s", joins, want)
	}
	wantSameAnswers(t, cluster, local, time.Now())
}
