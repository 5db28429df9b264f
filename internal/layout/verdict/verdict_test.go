package verdict

import (
	"slices"
	"testing"

	"lbs/index/store/pebblestore"
)

func TestALaterVerdictReplacesThatOnItsPairInEitherOrder(t *testing.T) {
	s, err := pebblestore.OpenInMemory()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() }) // It is in memory.
	first := Verdict{IDs: [2]string{"b:1", "a:酒店"}, Same: true, Micros: 1}
	other := Verdict{IDs: [2]string{"a:酒店", "b:10"}, Same: true, Micros: 2}
	later := Verdict{IDs: [2]string{"a:酒店", "b:1"}, Micros: 3}
	for _, v := range []Verdict{first, other, later} {
		if err := Put(t.Context(), s, v); err != nil {
			t.Fatal(err)
		}
	}
	if all, err := All(t.Context(), s); err != nil || !slices.Equal(all, []Verdict{later, other}) {
		t.Errorf("the verdicts are %v: %v", all, err)
	}
	if first.Hash() == later.Hash() {
		t.Error("a refresh would not see that the verdict has changed")
	}
}
