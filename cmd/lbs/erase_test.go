package main

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestErasingSomeoneWhoOnlyAskedSaysThatTheirQueriesGo(t *testing.T) {
	store := filepath.Join(t.TempDir(), "store")
	server := start(t, "serve", "--store", store)
	fetch(t, server.http+"/v1/nearby?lat=1&lon=2&user_id=ann")
	if err := server.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if err := server.Wait(); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		dryRun, says string
		erased       bool
	}{{"--dry-run=true", "queries logged under it would be erased", false}, {"--dry-run=false", "queries logged under it are erased", true}} {
		if said := lbs(t, "erase", "ann", "--store", store, step.dryRun); !strings.Contains(said, step.says) {
			t.Errorf("with %s it said %q", step.dryRun, said)
		}
		if logged := lbs(t, "export", "queries", "--store", store); logged == "" || strings.Contains(logged, `"erased":true`) != step.erased {
			t.Errorf("with %s the log has %q", step.dryRun, logged)
		}
	}
}
