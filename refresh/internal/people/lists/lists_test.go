package lists

import (
	"reflect"
	"slices"
	"testing"
)

func TestGroupAndPushGiveTheSameLists(t *testing.T) {
	want := [][]string{{}, {"a", "c"}, {}, {"b"}}
	grouped := Group(len(want), func(yield func(int32, string)) {
		yield(1, "a")
		yield(3, "b")
		yield(1, "c")
	})
	var pushed ByNumber[string]
	for _, list := range want {
		pushed.Push(list)
	}
	for _, l := range []ByNumber[string]{grouped, pushed} {
		for i, list := range want {
			if got := l.Of(int32(i)); !slices.Equal(got, list) {
				t.Errorf("list %d is %q, want %q", i, got, list)
			}
		}
		if got := l.Span(0, 4); !slices.Equal(got, []string{"a", "c", "b"}) {
			t.Errorf("all the lists are %q", got)
		}
	}
}

func TestRunsEndWhereTheKeyChanges(t *testing.T) {
	got := slices.Collect(Runs([]int{11, 12, 25, 13}, func(n int) int { return n / 10 }))
	if want := [][]int{{11, 12}, {25}, {13}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
