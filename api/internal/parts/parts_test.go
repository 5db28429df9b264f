package parts

import (
	"errors"
	"slices"
	"testing"

	"google.golang.org/protobuf/types/known/wrapperspb"
)

func TestTheLastItemsAreSentUnlessTheWorkFailed(t *testing.T) {
	for failure, want := range map[error][]int{nil: {3, 3, 1}, errors.New("the source failed"): {3, 3}} {
		var sizes []int
		w := NewWriter(func(some []*wrapperspb.BytesValue) error {
			sizes = append(sizes, len(some))
			return nil
		})
		for range 7 {
			if err := w.Add(wrapperspb.Bytes(make([]byte, messageBytes/3))); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(failure); !errors.Is(err, failure) || !slices.Equal(sizes, want) {
			t.Errorf("after %v: sent %v, and returned %v", failure, sizes, err)
		}
	}
}
