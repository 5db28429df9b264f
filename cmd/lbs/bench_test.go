package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"lbs/bench"
	"lbs/internal/testkit/modeltest"
)

// startCountry serves a small synthetic country with people, and returns the harness's flags for it.
func startCountry(t *testing.T, resources int) (server *process, flags []string) {
	dir := t.TempDir()
	store := "--store=" + filepath.Join(dir, "store")
	lbs(t, "bench", "gen", dir, "--resources", strconv.Itoa(resources), "--queries", "2000", "--searches", "200", "--people", "50")
	lbs(t, "import", "resources", store, filepath.Join(dir, "resources.csv"))
	lbs(t, "import", "events", store, filepath.Join(dir, "events.csv"))
	lbs(t, "import", "calendar", store, filepath.Join(dir, "calendar.csv"))
	lbs(t, "refresh", store)
	server = start(t, "serve", store)
	return server, []string{
		"--server", server.grpc, "--queries", filepath.Join(dir, "queries.csv"),
		"--calendar", filepath.Join(dir, "calendar.csv"),
		"--http", server.http, "--typed", filepath.Join(dir, "typed.csv"), "--warmup", "200ms", "--checks", "200", "--output", "json",
	}
}

func measured(t *testing.T, command string, common []string, flags ...string) (report bench.Report) {
	t.Helper()
	modeltest.Must(t, json.Unmarshal([]byte(lbs(t, append(append([]string{"bench", command}, common...), flags...)...)), &report))
	for _, step := range report.Steps {
		// No scan can judge a peer's text, the floor's fixed answer, or a position.
		peerText := strings.HasPrefix(step.Name, "text") && !strings.HasPrefix(step.System, "lbs")
		unjudged := peerText || strings.HasPrefix(step.System, "floor") || slices.Contains(flags, "--movers")
		if step.Answered == 0 || step.Checked == 0 && !unjudged {
			t.Errorf("%s, %s: %d answered and %d checked", step.System, step.Name, step.Answered, step.Checked)
		}
	}
	return report
}

func TestBenchLoad(t *testing.T) {
	server, flags := startCountry(t, 5000)

	t.Run("every kind of traffic", func(t *testing.T) {
		page, before := filepath.Join(t.TempDir(), "report.html"), lbs(t, "export", "resources", "--server", server.grpc)
		report := measured(t, "load", flags, "--mix", "nearest=3,filtered,best,personal", "--rate", "300", "--duration", "2s",
			"--writes", "100", "--walkers", "100", "--refresh", "incremental", "--html", page)
		step := report.Steps[0]
		if len(step.Kinds) != 4 || step.Writes.Answered == 0 || step.Moves.Answered == 0 || step.Answered+step.Unsent != 600 {
			t.Errorf("kinds %v, writes %v, moves %v, queries %v", step.Kinds, step.Writes, step.Moves, step.Calls)
		}
		if html, err := os.ReadFile(page); err != nil || !strings.Contains(string(html), "<svg") {
			t.Errorf("the page has no plot: %v", err)
		}
		if after := lbs(t, "export", "resources", "--server", server.grpc); strings.Count(after, "\n") != strings.Count(before, "\n") {
			t.Error("the harness left resources behind")
		}
	})

	for _, protocol := range []string{"grpc", "json-gzip"} {
		t.Run("the rest of the screen by "+protocol, func(t *testing.T) {
			kinds := []string{"attribute", "text", "text-miss", "cheapest", "counts", "city-clusters", "country-clusters", "district", "route", "open-noon", "open-night", "stay"}
			report := measured(t, "load", flags, "--protocol", protocol, "--connections", "0", "--callers", "4",
				"--mix", strings.Join(kinds, ","), "--rate", "150", "--duration", "1s", "--writes", "50", "--nights", "500")
			if step := report.Steps[0]; step.Unsent == 0 && len(step.Kinds) != len(kinds) || step.Found < step.Sought*9/10 || step.Nights.Answered == 0 {
				t.Errorf("kinds %v; %d of %d searches found their place", step.Kinds, step.Found, step.Sought)
			}
		})

		t.Run("batches by "+protocol, func(t *testing.T) {
			report := measured(t, "load", flags, "--protocol", protocol, "--batch", "20", "--rate", "400", "--duration", "250ms", "--callers", "2")
			if step := report.Steps[0]; step.Answered+step.Unsent != 100 {
				t.Errorf("queries %v", step.Calls)
			}
		})
	}

	t.Run("a ramp", func(t *testing.T) {
		report := measured(t, "load", flags, "--ramp", "1h", "--duration", "200ms")
		if len(report.Steps) != 7 || report.Ramp.Rate <= 0 {
			t.Errorf("%d steps found %v", len(report.Steps), report.Ramp)
		}
	})

	t.Run("positions", func(t *testing.T) {
		measured(t, "load", flags, "--movers", "cafe", "--mix", "move", "--batch", "100", "--protocol", "json", "--duration", "200ms")
		report := measured(t, "load", flags, "--movers", "cafe", "--positions", "5000", "--against-quiet", "--rate", "300", "--duration", "300ms")
		if quiet, busy := report.Steps[0], report.Steps[1]; quiet.Checked == 0 || busy.Positions.Answered == 0 {
			t.Errorf("%d answers among movers were checked, and then the positions were %v", quiet.Checked, busy.Positions)
		}
	})

	t.Run("wrong answers fail the run", func(t *testing.T) {
		other := t.TempDir()
		lbs(t, "bench", "gen", other, "--resources", "5000", "--queries", "1", "--searches", "0", "--seed", "2")
		said, err := exec.Command("lbs", append([]string{"bench", "load", "--duration", "200ms", "--data", filepath.Join(other, "resources.csv")}, flags...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(said), "checked answers were wrong") {
			t.Errorf("%v: %s", err, said)
		}
	})
}
