package memory

import (
	"math"
	"runtime/debug"
	"testing"
)

func TestAllowedIsTheLeastOfTheLimits(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	machine := Allowed()
	if machine < 64<<20 || machine > 1<<50 {
		t.Fatalf("with no GOMEMLIMIT, %d bytes are allowed", machine)
	}
	for limit, want := range map[int64]int64{machine / 2: machine / 2, machine * 2: machine} {
		debug.SetMemoryLimit(limit)
		if got := Allowed(); got != want {
			t.Errorf("with a GOMEMLIMIT of %d, %d bytes are allowed, not %d", limit, got, want)
		}
	}
}
