package fencecmd

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestADwellThatTheAPICannotCarryIsRefused(t *testing.T) {
	for _, dwell := range []time.Duration{-time.Second, 1500 * time.Millisecond, (math.MaxInt32 + 1) * time.Second} {
		command := set{Dwell: dwell}
		if err := command.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "--dwell") {
			t.Errorf("a dwell of %v gives %v", dwell, err)
		}
	}
}
