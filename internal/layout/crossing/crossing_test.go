package crossing

import (
	"errors"
	"reflect"
	"testing"
	"time"
	"unique"

	"lbs/grid"
	"lbs/index/store"
	"lbs/index/store/pebblestore"
	"lbs/internal/layout/movelog"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func emptyStore(t *testing.T) (s store.Store, state func() *State) {
	s, err := pebblestore.OpenInMemory()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s, func() *State {
		st, err := Load(t.Context(), s)
		must(t, err)
		return st
	}
}

func TestTheLogIsTakenOnceAndTrimmedByAge(t *testing.T) {
	ctx := t.Context()
	s, state := emptyStore(t)
	entry := func(number uint64) *Entry {
		return &Entry{Number: number, Stored: time.Unix(int64(number), 0), Shares: 5, Cursor: movelog.Cursor{7: number}, Crossings: []Crossing{
			{Kind: Dwell, Fence: "f", Mover: "骑手", Area: "a", Since: 3, Time: -4, Point: grid.MustPoint(-1, 180)},
		}}
	}
	for number := uint64(1); number <= 20; number++ {
		for _, want := range []bool{true, false} {
			if taken, err := Append(ctx, s, entry(number)); taken != want || err != nil {
				t.Fatalf("entry %d: taken %v, %v", number, taken, err)
			}
		}
		if end, err := state().End(ctx, s); end != number || err != nil {
			t.Fatalf("the end is %d, not %d: %v", end, number, err)
		}
	}
	must(t, state().Trim(ctx, s, time.Unix(12, 0).Add(defaultKeep)))
	var read []*Entry
	collect := func(e *Entry) error { read = append(read, e); return nil }
	must(t, Read(ctx, s, 11, collect))
	if len(read) != 9 || !reflect.DeepEqual(read[0], entry(12)) {
		t.Errorf("read %d entries, from %+v", len(read), read[0])
	}
	if kept, _ := Has(ctx, s, 11); kept || !errors.Is(Read(ctx, s, 10, collect), ErrTrimmed) {
		t.Error("entry 11 is still there")
	}
	must(t, Check(ctx, s))
	must(t, s.Delete(ctx, table, entryKey(15)))
	if Check(ctx, s) == nil {
		t.Error("a check passes a hole")
	}
}

func TestALateCheckpointDoesNotReplaceANewerOne(t *testing.T) {
	ctx := t.Context()
	s, state := emptyStore(t)
	newer := &Checkpoint{Entry: 300, Cursor: movelog.Cursor{1: 2}, Movers: map[string]*Mover{
		"out": {Time: -1, Arrived: 2},
		"in":  {Time: 3, Arrived: 4, Visits: []Visit{{Since: 5, Area: unique.Make("a"), Entered: 6, Dwelt: true}}},
	}}
	must(t, newer.Save(ctx, s, 3))
	must(t, (&Checkpoint{Entry: 9, Cursor: movelog.Cursor{}}).Save(ctx, s, 3))
	if got, err := state().Checkpoint(ctx, s, 3); err != nil || !reflect.DeepEqual(got, newer) {
		t.Errorf("got %+v, %v", got, err)
	}
	must(t, newer.Save(ctx, s, 3))
	must(t, SetJudged(ctx, s, map[int]movelog.Cursor{3: {1: 5}}))
	must(t, state().DropCheckpoints(ctx, s))
	for _, left := range []store.Table{table, store.Meta} {
		must(t, s.Scan(ctx, left, store.Range{}, func(row store.Row) error { return errors.New("a row is left: " + row.Key) }))
	}
}
