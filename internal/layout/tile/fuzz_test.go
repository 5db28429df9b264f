package tile

import (
	"bytes"
	"math"
	"testing"

	"lbs/index/resource"
	"lbs/internal/layout/record"
)

// A row that passes Check can be searched, and encodes again to what was read.
func FuzzRows(f *testing.F) {
	f.Add([]byte(EncodeMembers([]Member{
		{Spot: 1, Penalty: 2, Record: record.Append(nil, &resource.Resource{ID: "a"})},
		{Spot: 1, Record: record.Append(nil, &resource.Resource{ID: "b", Name: "c"})},
	})))
	f.Add([]byte(EncodeShortlist([]Entry{{1, 2}, {3, 4}}, 1)))
	f.Fuzz(func(t *testing.T, stored []byte) {
		if m := Members(stored); m.Check() == nil {
			members := make([]Member, m.Len())
			for i := range members {
				members[i] = Member{m.Spot(i), m.Penalty(i), m.Record(i)}
				m.At(m.Spot(i))
				m.Find(m.Spot(i), m.Record(i).Resource().ID)
			}
			again := EncodeMembers(members)
			for i, member := range members {
				if again.Spot(i) != member.Spot || math.Float32bits(again.Penalty(i)) != math.Float32bits(member.Penalty) || !bytes.Equal(again.Record(i), member.Record) {
					t.Fatalf("members encode again as %x", again)
				}
			}
		}
		if s := Shortlist(stored); s.Check() == nil {
			entries := make([]Entry, s.Len())
			for i := range entries {
				entries[i] = s.Entry(i)
			}
			if again := EncodeShortlist(entries, s.Nearest()); !bytes.Equal(stored, again) {
				t.Fatalf("the shortlist encodes again as %x", again)
			}
		}
	})
}
