package mask

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/seed"
)

func TestBetweenAndRevertAreInverses(t *testing.T) {
	random := seed.Rand(t)
	word := func() string { return []string{"", "a", "A", "b"}[random.IntN(4)] }
	amount := func() *float64 { return []*float64{nil, new(0.0), new(1.0)}[random.IntN(3)] }
	draw := func() *resource.Resource {
		return &resource.Resource{
			Name: word(), Category: word(), Position: grid.MustPoint(float64(random.IntN(2)), 0), Rating: amount(), Price: amount(),
			RatingCount: random.Int32N(2), Unavailable: random.IntN(2) == 0, ExpiresAt: time.Unix(random.Int64N(2), 0),
			Tags: []string{word(), word(), word()}[:random.IntN(4)], Attributes: map[string]string{word(): word(), word(): word()},
		}
	}
	same := func(a, b *resource.Resource) bool { return slices.Equal(record.Append(nil, a), record.Append(nil, b)) }
	for range 2000 {
		before, after := draw(), draw()
		stored := wire.NewReader(Between(before, after).Append(nil))
		if got := Read(&stored).Apply(before, after); !same(&got, after) {
			t.Fatalf("from %+v to %+v gave %+v", before, after, got)
		}
		ofBefore, ofAfter := record.Differences(record.Append(nil, before), record.Append(nil, after))
		if got, whole := Revert(after, new(ofBefore.Resource()), new(ofAfter.Resource()), 0); !same(&got, before) || !whole {
			t.Fatalf("back from %+v to %+v gave %+v, %v", after, before, got, whole)
		}
	}
}

func TestRevertKeepsWhatWasWrittenSince(t *testing.T) {
	type texts = map[string]string
	before := resource.Resource{Name: "Inn", Category: "hotel", Price: new(1.0), Tags: []string{"wifi"}, Attributes: texts{"phone": "1", "stars": "3"}}
	after := resource.Resource{Price: new(2.0), Tags: []string{"wrong"}}
	current := resource.Resource{Name: "New Inn", Price: new(2.0), Tags: []string{"wrong", "pool"}, Attributes: texts{"stars": "4"}}
	want := resource.Resource{Name: "New Inn", Category: "hotel", Price: new(2.0), Tags: []string{"pool", "wifi"}, Attributes: texts{"phone": "1", "stars": "4"}}
	if got, whole := Revert(&current, &before, &after, Price); !reflect.DeepEqual(got, want) || whole {
		t.Errorf("got %+v, %v", got, whole)
	}
}
