//go:build integration

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// LBS_TEST_PEERS holds the flags that deploy/peers.sh prints for PostGIS and Redis.
func TestBenchCompareWithPeers(t *testing.T) {
	program, err := exec.LookPath("lbs")
	must(t, err)
	second := filepath.Join(filepath.Dir(program), "lbs-compare")
	must(t, exec.Command("go", "build", "-o", second, "lbs/cmd/lbs-compare").Run())
	defer func() { must(t, os.Remove(second)) }()

	server, flags := startCountry(t, 50_000)
	flags = slices.Concat(flags, strings.Fields(os.Getenv("LBS_TEST_PEERS")), []string{"--pid", strconv.Itoa(server.Process.Pid), "--callers", "4"})
	postGISKinds := []string{"filtered", "attribute", "best", "text", "text-miss", "cheapest", "counts", "city-clusters", "country-clusters", "district", "route", "stay"}

	// compare returns each pair of a kind and a peer that was compared.
	compare := func(more ...string) string {
		report := measured(t, "compare", flags, append(more, "--duration", "300ms", "--warmup", "50ms", "--checks", "40")...)
		var compared []string
		for _, ratio := range report.Ratios {
			t.Logf("%+v", ratio)
			compared = append(compared, ratio.Workload+" "+ratio.Peer)
			if ratio.CPU == 0 && ratio.Peer != "3 × 3 cells" {
				t.Errorf("no CPU was measured for %+v", ratio)
			}
		}
		for _, step := range report.Steps {
			if step.Inexact == (step.Wrong == 0) || step.Found < step.Sought*9/10 || step.Name == "text" && step.Sought == 0 {
				t.Errorf("%s, %s: %d of %d wrong, %d of %d found", step.System, step.Name, step.Wrong, step.Checked, step.Found, step.Sought)
			}
		}
		return strings.Join(compared, ", ")
	}

	got := compare("--mix", "nearest,personal", "--rounds", "2", "--baseline", t.TempDir())
	if got != "nearest PostGIS, nearest Redis, nearest 3 × 3 cells, personal PostGIS, personal Redis, personal 3 × 3 cells" {
		t.Errorf("compared %s", got)
	}
	got = compare("--mix", strings.Join(postGISKinds, ","), "--rounds", "1", "--closed-loop-only")
	if got != strings.Join(postGISKinds, " PostGIS, ")+" PostGIS" {
		t.Errorf("compared %s", got)
	}
	got = compare("--mix", "nearest", "--batch", "100", "--protocol", "grpc,json", "--rounds", "1", "--closed-loop-only")
	if got != "nearest Redis, nearest Redis" {
		t.Errorf("in batches, compared %s", got)
	}
	got = compare("--mix", "nearest", "--floor", "--protocol", "json", "--rounds", "1", "--closed-loop-only")
	if got != "nearest PostGIS, nearest Redis, nearest floor JSON" {
		t.Errorf("beside the floor, compared %s", got)
	}
	got = compare("--mix", "move", "--movers", "cafe", "--batch", "100", "--rounds", "1", "--closed-loop-only")
	if got != "move Redis" {
		t.Errorf("with positions, compared %s", got)
	}
}
