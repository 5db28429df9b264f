package stage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"lbs/index/store/pebblestore"
)

type factor struct{ By int }

func multiply(_ context.Context, in *factor, task int) (int, error) { return in.By * (task + 1), nil }

func newRunner(t *testing.T) *Runner {
	s, err := pebblestore.OpenInMemory()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return NewRunner(s, 1)
}

// doing returns an executor that has a runner do some tasks, whatever the stage needs.
func doing(r *Runner, remote bool, tasks ...int) Executor {
	return Executor{Remote: remote, Execute: func(ctx context.Context, name string, _ int) (err error) {
		for _, task := range tasks {
			err = errors.Join(err, Do(ctx, r, name, task, multiply))
		}
		return err
	}}
}

func TestOutputsComeInOrderWhereverAndHoweverOftenTasksRun(t *testing.T) {
	for _, remote := range []bool{false, true} {
		driver := newRunner(t)
		worker := driver
		if remote {
			worker = NewRunner(driver.store, driver.run)
		}
		for name, by := range map[string]int{"double": 2, "triple": 3} {
			var got []int
			err := Run(t.Context(), driver, doing(worker, remote, 2, 0, 1, 0), name, 3, &factor{by}, func(_ int, out *int) { got = append(got, *out) })
			if err != nil || !slices.Equal(got, []int{by, 2 * by, 3 * by}) {
				t.Errorf("remote %v, %s: got %v, %v", remote, name, got, err)
			}
		}
	}
}

func TestAMissingOrUnknownTaskFailsTheStage(t *testing.T) {
	for want, tasks := range map[string][]int{"read double output 1": {0}, "there is no task 2": {0, 1, 2}} {
		r := newRunner(t)
		err := Run(t.Context(), r, doing(r, false, tasks...), "double", 2, &factor{2}, func(int, *int) {})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("after the tasks %v, got %v; want %q", tasks, err, want)
		}
	}
}

func TestALazyValueIsLoadedUntilThatSucceeds(t *testing.T) {
	var lazy Lazy[int]
	_, failure := lazy.Get(func() (int, error) { return 1, errors.New("away") })
	second, _ := lazy.Get(func() (int, error) { return 2, nil })
	third, _ := lazy.Get(func() (int, error) { return 3, nil })
	if failure == nil || second != 2 || third != 2 {
		t.Errorf("got %v, %d and %d", failure, second, third)
	}
}
