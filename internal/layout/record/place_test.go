package record_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

func TestAPlaceIsNoPartOfItsRecordsContent(t *testing.T) {
	own := resource.Resource{ID: "b:1", Name: "Inn", Position: grid.MustPoint(1, 2), Attributes: map[string]string{"cost": "3"}}
	alone := record.Append(nil, &own)
	links := []record.Link{
		{ID: []byte("a:9"), Tiling: []byte("hotel"), Spot: 7, Until: 5},
		{ID: []byte("b:1"), Tiling: []byte{}},
		{ID: []byte("c:2"), Tiling: []byte{}, Spot: 8},
	}
	joined := alone.In(record.NewPlace(links, 1, 0.87))

	for name, r := range map[string]record.Record{
		"as made": joined, "popular": joined.With(false, 4), "priced": joined.WithPrice(3), "public": joined.Without(resource.Private{"cost"}),
	} {
		p := r.Place()
		others := slices.Collect(p.Others())
		if p.Len() != 3 || p.Rank() != 1 || p.Score() != 0.87 || !reflect.DeepEqual(others, []record.Link{links[0], links[2]}) {
			t.Errorf("%s: the place has %v", name, others)
		}
	}
	if string(joined.PlaceID()) != "a:9" || string(alone.PlaceID()) != "b:1" || alone.Place() != nil {
		t.Errorf("the places' ids are %s and %s", joined.PlaceID(), alone.PlaceID())
	}
	if joined.Fingerprint() != alone.Fingerprint() || !joined.SameTexts(alone) || !bytes.Equal(joined.Texts(), alone.Texts()) {
		t.Error("the place counts as content")
	}
	if !bytes.Equal(joined.Alone(), alone) || !bytes.Equal(record.Append(nil, &own).Keeping(joined), alone) {
		t.Error("the place stays with the record")
	}
}
