package summary

import (
	"fmt"
	"slices"
	"testing"

	"lbs/index/resource"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/testkit/seed"
)

// byTags keys each tag by its length, so that several share a key.
var byTags = NewSource("tags", "tags", func(row *Row) {
	row.Record.AnyTag(func(tag []byte) bool {
		row.Add(uint32(len(tag)), tag)
		return false
	})
})

func TestColumnsAgreeWithAScan(t *testing.T) {
	random := seed.Rand(t)
	resources := make([]resource.Resource, MaxMembers)
	var members []tile.Member
	for i := range resources {
		resources[i] = resource.Resource{ID: fmt.Sprint(i), Unavailable: random.IntN(5) == 0}
		resources[i].Tags = []string{fmt.Sprint("a", 1<<random.IntN(20)), fmt.Sprint("b", random.IntN(200))}[:random.IntN(3)]
		members = append(members, tile.Member{Record: record.Append(nil, &resources[i])})
	}
	tiles, sources := []tile.Members{tile.EncodeMembers(members[:100]), nil, tile.EncodeMembers(members[100:])}, []*Source{byTags}
	view := View{Summary: New(tiles).With(sources, tiles, nil, new(int)), Usable: sources}
	column := view.Column(byTags)
	for range 50 {
		low, high := uint32(random.IntN(9)), uint32(random.IntN(9))
		first := random.IntN(MaxMembers)
		end := first + random.IntN(MaxMembers-first+1)
		isWanted := func(tag string) bool { return int(low) <= len(tag) && len(tag) <= int(high) }
		var want []int
		for i := first; i < end; i++ {
			if !resources[i].Unavailable && slices.ContainsFunc(resources[i].Tags, isWanted) {
				want = append(want, i)
			}
		}
		byText := column.Where(func(value int) bool { return isWanted(string(column.Text(value))) })
		for _, found := range []Set{column.Between(low, high), byText} {
			var part Set
			part.AddBetween(&found, first, end)
			if got := slices.Collect(part.Between(0, MaxMembers)); !slices.Equal(got, want) || found.CountBetween(first, end) != len(want) {
				t.Fatalf("keys %d to %d among members %d to %d: %v, want %v", low, high, first, end, got, want)
			}
		}
	}
}

func TestNewColumnsPushOutTheOldest(t *testing.T) {
	s := New(nil)
	var sources []*Source
	for i := range 2 * MaxColumns {
		sources = append(sources, NewSource(fmt.Sprint(i), "", func(*Row) {}))
		s = s.With([]*Source{byTags, sources[i]}, nil, nil, new(int))
	}
	if s.Lacks([]*Source{byTags}) > 0 || s.Lacks(sources[MaxColumns+1:]) > 0 || len(s.Sources()) != MaxColumns {
		t.Errorf("it has %d columns, and lacks %d", len(s.Sources()), s.Lacks(sources))
	}
}
