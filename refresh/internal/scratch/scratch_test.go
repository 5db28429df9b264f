package scratch_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"lbs/index/store"
	"lbs/internal/layout/blob"
	"lbs/internal/testkit/modeltest"
	"lbs/refresh/internal/scratch"
)

var must = modeltest.Must

func TestRangesHoldOneRunsRowsAndNoOthers(t *testing.T) {
	const removed, numbers = 255, 20
	s := modeltest.Memory(t)
	runs := []uint32{removed - 1, removed, removed + 1}
	for _, run := range runs {
		for number := range numbers {
			must(t, scratch.Put(t.Context(), s, run, "plan", number, number))
		}
	}
	for _, keys := range scratch.Ranges(removed) {
		must(t, s.DeleteRange(t.Context(), store.Scratch, keys))
	}
	for _, run := range runs {
		for number := range numbers {
			got, err := scratch.Get[int](t.Context(), s, run, "plan", number)
			if run == removed && !errors.Is(err, blob.ErrMissing) || run != removed && (err != nil || got != number) {
				t.Errorf("value %d of run %d: %d, %v", number, run, got, err)
			}
		}
	}
}

func write(t *testing.T, s store.Store, name string, producer, partition int, items ...string) *scratch.Shuffle {
	t.Helper()
	w := scratch.NewWriter(s, 1, name, producer)
	for _, item := range items {
		must(t, w.Add(t.Context(), partition, []byte(item)))
	}
	written, err := w.Close(t.Context())
	must(t, err)
	return &written
}

func TestShuffleIsReadByProducerAndThenInOrder(t *testing.T) {
	s := modeltest.Memory(t)
	// It fills a chunk, and takes more than one row.
	large := strings.Repeat("x", 300<<10)
	var shuffle scratch.Shuffle
	shuffle.Include(write(t, s, "items", 256, 2, "last"))
	shuffle.Include(write(t, s, "items", 1, 2, "z", large, "", "a"))
	shuffle.Include(write(t, s, "items", 2, 0, "elsewhere"))
	// Neither a task that runs twice nor another shuffle adds anything.
	write(t, s, "items", 1, 2, "z", large, "", "a")
	write(t, s, "items2", 1, 2, "other")
	for partition, want := range [][]string{{"elsewhere"}, nil, {"z", large, "", "a", "last"}, nil} {
		var got []string
		must(t, shuffle.Read(t.Context(), s, partition, func(item []byte) error {
			got = append(got, string(item))
			return nil
		}))
		if !slices.Equal(got, want) {
			t.Errorf("partition %d has %.10q, want %.10q", partition, got, want)
		}
	}
	if shuffle.Total() != 6 {
		t.Errorf("the total is %d", shuffle.Total())
	}
}

func TestShuffleNoticesALostRow(t *testing.T) {
	s := modeltest.Memory(t)
	shuffle := write(t, s, "items", 0, 0, "lost")
	must(t, s.DeleteRange(t.Context(), store.Scratch, store.Range{}))
	shuffle.Include(write(t, s, "items", 1, 0, "kept"))
	if err := shuffle.Read(t.Context(), s, 0, func([]byte) error { return nil }); !errors.Is(err, blob.ErrMissing) {
		t.Errorf("got %v", err)
	}
}
