package tile

import (
	"bytes"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/layout/record"
)

func twoMembers() (members []Member) {
	for i, position := range []grid.Point{grid.MustPoint(-90, -180), grid.MustPoint(31.2, 121.5)} {
		r := resource.Resource{ID: "a", Position: position, Tags: []string{"wifi"}}
		members = append(members, Member{position.Spot(), float32(i), record.Append(nil, &r)})
	}
	return members
}

func TestPackedMembersComeBack(t *testing.T) {
	packed := PackMembers(nil, twoMembers())
	if got, err := UnpackMembers(packed); err != nil || !bytes.Equal(got, EncodeMembers(twoMembers())) {
		t.Errorf("unpacked %x, %v", got, err)
	}
	if _, err := UnpackMembers(packed[:len(packed)-1]); err == nil {
		t.Error("a row that was cut short was unpacked")
	}
}

func FuzzPackedMembers(f *testing.F) {
	f.Add(PackMembers(nil, twoMembers()))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if members, err := UnpackMembers(packed); err == nil && Members(members).Check() != nil {
			t.Errorf("unpacked the unsafe %x", members)
		}
	})
}
