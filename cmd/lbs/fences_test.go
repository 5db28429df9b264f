package main

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"lbs/bench"
)

func TestPositionsGivenWithNoServerAreJudgedByTheNext(t *testing.T) {
	store := "--store=" + t.TempDir()
	lbs(t, "import", "resources", store, writeFile(t, "r.csv", "id,category,lat,lon,reach_m\nz,zone,10,10,500\nc,courier,0,0,\n"))
	lbs(t, "fences", "set", "f", store, "--area-category", "zone", "--mover-category", "courier", "--dwell", "5m")
	if listed := lbs(t, "fences", store); !strings.Contains(listed, `"dwell_s": 300`) {
		t.Errorf("the fences are %s", listed)
	}
	lbs(t, "move", store, "--id", "c", "--lat", "10", "--lon", "10")
	if said, err := exec.Command("lbs", "serve", store, "--grpc=127.0.0.1:0", "--http=127.0.0.1:0", "--webhook=http://127.0.0.1").CombinedOutput(); err == nil || !strings.Contains(string(said), "--webhook-secret must") {
		t.Errorf("a webhook with no secret: %v, %s", err, said)
	}
	server := "--server=" + start(t, "serve", store).grpc
	var printed string
	eventually(t, "there is a crossing", func() bool {
		printed = lbs(t, "crossings", server)
		return printed != ""
	})
	if strings.Count(printed, "\n") != 1 || !strings.Contains(printed, `"ENTER"`) || lbs(t, "crossings", server, "--after", "1-0") != "" {
		t.Errorf("the crossings are %s", printed)
	}
	if said := lbs(t, "fences", "delete", "f", "g", server); !strings.Contains(said, "deleted: 1") {
		t.Error(said)
	}
}

func TestTheDemosCouriersCrossItsZonesAndBenchLoadsAFence(t *testing.T) {
	demo := start(t, "demo", "--resources", "300", "--people", "0", "--nights", "0")
	server := "--server=" + demo.grpc
	var report bench.Report
	printed := lbs(t, "bench", "load", server, "--mix", "fence", "--movers", "courier", "--batch", "10", "--rate", "1000", "--warmup", "0s", "--duration", "200ms", "--output", "json")
	must(t, json.Unmarshal([]byte(printed), &report))
	if step := report.Steps[0]; step.Answered == 0 || step.Failed > 0 || strings.Contains(lbs(t, "fences", server), "lbs-bench") {
		t.Errorf("the load: %+v", step.Calls)
	}
	eventually(t, "the demo's fence and the load's have crossings", func() bool {
		crossings := lbs(t, "crossings", server)
		return strings.Contains(crossings, `"arrivals"`) && strings.Contains(crossings, `"lbs-bench:courier"`)
	})
}
