package queryentry

import (
	"fmt"
	"slices"
	"testing"

	"lbs/index/store"
)

func TestOnlyWhatWasAskedBeforeAnErasureIsBlanked(t *testing.T) {
	id := NewID()
	erased := Erased{1: id.Time().UnixMicro(), 2: id.Time().UnixMicro() - 1}
	segment := []byte{SegmentFormat}
	for asker := range uint64(4) {
		segment = (&Entry{ID: id, Asker: asker, Typed: "tea"}).Append(segment, 1, func(int) []byte { return []byte("h1") })
	}
	row := store.Row{Key: "01234s", Columns: []store.Column{{Name: SegmentColumn, Value: segment}}}
	if changed, err := erased.BlankRow(&row); !changed || err != nil {
		t.Fatalf("got %v, %v", changed, err)
	}
	var got []string
	err := Each(row.Value(SegmentColumn), func(e *Entry, results [][]byte) error {
		got = append(got, fmt.Sprintf("%d %s %s", e.Asker, e.Typed, results))
		return nil
	})
	if want := []string{"0 tea [h1]", "0  []", "2 tea [h1]", "3 tea [h1]"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
