package movelog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/idpage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T) store.Store {
	t.Helper()
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func randomPositions(random *rand.Rand, count int) []Position {
	positions := make([]Position, count)
	arrived := int64(1e18)
	for i := range positions {
		arrived += []int64{1, 1, 5e9, -7e9}[random.IntN(4)]
		positions[i] = Position{
			ID: fmt.Appendf(nil, "骑手%d", i), Category: []string{"", "courier", "courier"}[random.IntN(3)],
			Point:   grid.MustPoint(random.Float64()*180-90, random.Float64()*360-180),
			Arrived: arrived, Time: arrived + random.Int64N(3) - 1,
			TTL: time.Duration(random.IntN(2)) * time.Minute, AccuracyM: float32(random.IntN(2)) * 12.5,
		}
	}
	return positions
}

func TestABatchReadsBackAsItWasWritten(t *testing.T) {
	want := randomPositions(rand.New(rand.NewPCG(1, 2)), 200)
	version := idpage.Version{Entry: 1 << 40, Run: 7}
	value := encode(true, time.Now(), version, want)
	for size := len(value); size > 0; size -= 7 {
		batch, err := decode(1, 2, value[:size])
		var got []Position
		if err == nil {
			err = batch.Each(func(p *Position) { got = append(got, *p) })
		}
		if len(got) > 0 && !reflect.DeepEqual(got, want[:len(got)]) {
			t.Fatalf("the first %d bytes gave a position that was not written", size)
		}
		if size == len(value) && (err != nil || len(got) != len(want) || !batch.Snapshot || batch.Catalogue != version) {
			t.Fatalf("got %d positions in %+v, and %v", len(got), batch.Catalogue, err)
		}
	}
}

// appendOne returns the log that took the batch.
func appendOne(t *testing.T, w *Writer) LogID {
	t.Helper()
	batch, err := w.Append(t.Context(), false, idpage.Version{}, []Position{{ID: []byte("c")}})
	must(t, err)
	return batch.Log
}

func stored(t *testing.T, s store.Store, log LogID) (numbers []uint64) {
	t.Helper()
	must(t, Read(t.Context(), s, Cursor{}, func(b *Batch) error {
		if b.Log == log {
			numbers = append(numbers, b.Number)
		}
		return nil
	}))
	return numbers
}

// forgetful stores a batch, and then says that it failed.
type forgetful struct{ store.Store }

func (f forgetful) Put(ctx context.Context, table store.Table, rows ...store.Row) error {
	return errors.Join(f.Store.Put(ctx, table, rows...), store.ErrUnavailable)
}

func TestAWriterLeavesItsLogAfterAFailureOrASilence(t *testing.T) {
	s := newStore(t)
	w := &Writer{Store: s}
	first := appendOne(t, w)
	w.Store = forgetful{s}
	if _, err := w.Append(t.Context(), false, idpage.Version{}, nil); err == nil {
		t.Fatal("the append did not fail")
	}
	w.Store = s
	second := appendOne(t, w)
	w.began = w.began.Add(-2 * maxIdle)
	third := appendOne(t, w)
	appendOne(t, w)
	cursor := Cursor{12345: 9}
	must(t, Read(t.Context(), s, cursor, func(*Batch) error { return nil }))
	if want := (Cursor{first: 2, second: 1, third: 2}); !reflect.DeepEqual(cursor, want) {
		t.Errorf("the logs end at %v, want %v", cursor, want)
	}
}

func TestTrimmingWaitsForOtherServersAndForHolds(t *testing.T) {
	s, ctx := newStore(t), t.Context()
	w := &Writer{Store: s}
	log := appendOne(t, w)
	for range 3 {
		appendOne(t, w)
	}
	trimmer := &Trimmer{Store: s}
	wantAfterTrim := func(ended Cursor, want ...uint64) {
		t.Helper()
		must(t, trimmer.Trim(ctx, ended))
		if got := stored(t, s, log); !slices.Equal(got, want) {
			t.Fatalf("the log has %v, want %v", got, want)
		}
	}
	must(t, MarkReplaced(ctx, s, Cursor{log: 3}))
	wantAfterTrim(nil, 1, 2, 3, 4)
	must(t, Hold(ctx, s, "slow", Cursor{}))
	wantAfterTrim(nil, 1, 2, 3, 4)
	must(t, Hold(ctx, s, "slow", Cursor{log: 1}))
	wantAfterTrim(nil, 2, 3, 4)
	must(t, Hold(ctx, s, "slow", nil))
	wantAfterTrim(Cursor{log: 4}, 4)
	must(t, MarkReplaced(ctx, s, Cursor{log: 4}))
	wantAfterTrim(Cursor{log: 4}, 4)
	wantAfterTrim(Cursor{log: 4})
	if logs, err := Replaced(ctx, s); err != nil || len(logs) > 0 {
		t.Errorf("an ended log is still listed: %v, %v", logs, err)
	}
}
