package gate

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/access"
	"lbs/api/internal/metrics"
	"lbs/api/lbsv1"
	"lbs/internal/base/pace"
)

func gateWithCores(cores int) *Gate {
	return New(Config{
		Keys:        []access.Key{{Role: access.App, Secret: "app"}, {Role: access.App, Secret: "other"}, {Role: access.Backend, Secret: "backend"}},
		MaxInFlight: 100, MaxStreams: 100, Limits: Limits{SearchCores: cores}.WithDefaults(),
	}, nil, metrics.New(nil))
}

func arrive(t *testing.T, g *Gate, key string) *Call {
	t.Helper()
	c, err := g.Arrive(t.Context(), g.Method(lbsv1.Search_Nearby_FullMethodName), protoFormat, Headers{Authorization: "Bearer " + key})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// askForCPU returns a function that reports whether the call has got its slot by then.
func askForCPU(c *Call) (got func() bool) {
	acquired := make(chan error, 1)
	go func() { acquired <- c.AcquireCPU() }()
	return func() bool {
		synctest.Wait()
		return len(acquired) > 0
	}
}

func TestASlotIsGivenBackOnlyOnPurpose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gateWithCores(1)
		first := arrive(t, g, "app")
		if !askForCPU(first)() {
			t.Fatal("the first call got no slot")
		}
		secondGot := askForCPU(arrive(t, g, "app"))
		derived, cancel := context.WithCancel(first)
		defer cancel()
		_ = first.Done()
		if secondGot() {
			t.Error("asking for Done gave the slot away")
		}
		if !askForCPU(arrive(t, g, "other"))() || !askForCPU(arrive(t, g, "backend"))() {
			t.Error("another key had to wait")
		}
		pace.BeforeWait(derived)
		if !secondGot() {
			t.Error("a call kept its slot while it waited for the store")
		}
	})
}

func TestAKeyGetsHalfOfTheCoresWhileAnotherCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gateWithCores(4)
		running := func() (count int) {
			var calls []*Call
			for got := true; got; count++ {
				calls = append(calls, arrive(t, g, "app"))
				got = askForCPU(calls[count])()
			}
			for _, c := range calls {
				synctest.Wait()
				c.ReleaseCPU()
			}
			return count - 1
		}
		alone := running()
		arrive(t, g, "other")
		beside := running()
		time.Sleep(contendedFor)
		if afterwards := running(); alone != 4 || beside != 2 || afterwards != 4 {
			t.Errorf("%d calls ran alone, %d beside another key, and %d afterwards", alone, beside, afterwards)
		}
	})
}

func TestAKeyWhoseCallsQueueRestsWhileAnotherCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gateWithCores(1)
		// Each call waits for the one before it, and none does any work.
		restOfAQueue := func() time.Duration {
			began := time.Now()
			holder := arrive(t, g, "app")
			askForCPU(holder)()
			for range 3 * callsPerRest {
				next := arrive(t, g, "app")
				var waiting sync.WaitGroup
				waiting.Go(func() { _ = next.AcquireCPU() })
				synctest.Wait()
				holder.ReleaseCPU()
				holder.Release()
				waiting.Wait()
				holder = next
			}
			holder.ReleaseCPU()
			return time.Since(began)
		}
		alone := restOfAQueue()
		arrive(t, g, "other")
		if beside := restOfAQueue(); alone != 0 || beside != 3*transportRest {
			t.Errorf("it rested %v alone, and %v beside another key", alone, beside)
		}
	})
}

func TestALongSearchIsThrottledWhileItsKeyFillsTheCores(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gateWithCores(1)
		throttle, release, err := AdmitLong(arrive(t, g, "app"))
		if err != nil {
			t.Fatal(err)
		}
		defer release()
		restAfterWork := func() time.Duration {
			time.Sleep(time.Millisecond)
			began := time.Now()
			throttle()
			return time.Since(began)
		}
		short := arrive(t, g, "app")
		if !askForCPU(short)() || restAfterWork() != 0 {
			t.Error("a key that calls alone was held back")
		}
		arrive(t, g, "other")
		if rest := restAfterWork(); rest != throttledRest*time.Millisecond {
			t.Errorf("beside another key, it rested %v", rest)
		}
		short.ReleaseCPU()
		if rest := restAfterWork(); rest != 0 {
			t.Errorf("with the short slot free, it rested %v", rest)
		}
	})
}

func TestALongSearchWaitsOnlySoLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gateWithCores(1)
		_, release, err := AdmitLong(arrive(t, g, "app"))
		if err != nil {
			t.Fatal(err)
		}
		began := time.Now()
		_, _, err = AdmitLong(arrive(t, g, "other"))
		if waited := time.Since(began); status.Code(err) != codes.ResourceExhausted || waited != longQueueTimeout {
			t.Errorf("after %v: %v", waited, err)
		}
		release()
		if _, _, err := AdmitLong(arrive(t, g, "other")); err != nil {
			t.Errorf("the refused search kept a slot: %v", err)
		}
	})
}
