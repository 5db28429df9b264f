package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheServerLinksNoPeersDriver(t *testing.T) {
	for program, want := range map[string]bool{"lbs/cmd/lbs": false, "lbs/cmd/lbs-compare": true} {
		linked, err := exec.Command("go", "list", "-deps", program).Output()
		must(t, err)
		for _, driver := range []string{"lbs/bench/peers", "github.com/redis/"} {
			if got := strings.Contains(string(linked), driver); got != want {
				t.Errorf("%s links %s: %v", program, driver, got)
			}
		}
	}
}

func TestCompareNamesTheProgramThatItLacks(t *testing.T) {
	said, err := exec.Command("lbs", "bench", "compare", "--baseline", t.TempDir()).CombinedOutput()
	if err == nil || !strings.Contains(string(said), "lbs-compare is missing") {
		t.Errorf("%v: %s", err, said)
	}
}
