package build

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"lbs/grid"
	"lbs/index/resource"
	"lbs/internal/base/wire"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/quality"
	"lbs/internal/layout/record"
	"lbs/internal/layout/tile"
	"lbs/internal/testkit/seed"
)

func TestEditsLeaveWhatAMapWould(t *testing.T) {
	random, constants := seed.Rand(t), quality.Defaults()
	var members []tile.Member
	model := map[string]record.Record{}
	for range 100 {
		var edits []edit
		before := maps.Clone(model)
		for _, number := range random.Perm(12)[:4] {
			id := fmt.Sprint(number)
			old := model[id]
			if old != nil && random.IntN(3) == 0 {
				model[id] = old.With(!old.Available(), 7)
				edits = append(edits, edit{kind: amend, spot: old.Position().Spot(), id: old.ID(), available: !old.Available(), popularity: 7})
				continue
			}
			if old != nil {
				delete(model, id)
				edits = append(edits, edit{kind: remove, spot: old.Position().Spot(), id: old.ID()})
			}
			if random.IntN(3) > 0 {
				// With so few positions, resources share them and are replaced in place.
				r := record.Append(nil, &resource.Resource{ID: id, Position: grid.MustPoint(0, float64(random.IntN(3))), Rating: new(5 * random.Float64())})
				model[id] = r
				edits = append(edits, edit{kind: insert, spot: r.Position().Spot(), id: r.ID(), record: r})
			}
		}
		sortEdits(edits)
		var disturbed []tile.Entry
		var err error
		if members, err = applyEdits(members, edits, constants, func(e tile.Entry) { disturbed = append(disturbed, e) }); err != nil {
			t.Fatal(err)
		}
		got := map[string]record.Record{}
		for _, m := range members {
			got[string(m.Record.ID())] = m.Record
			old := before[string(m.Record.ID())]
			better := old == nil || old.Position() != m.Record.Position() && m.Record.Available() || m.Penalty < constants.Penalty(old)
			if better && !slices.Contains(disturbed, tile.Entry{Spot: m.Spot, Penalty: m.Penalty}) {
				t.Fatalf("%s came or got better, and no shortlist would hear of it", m.Record.ID())
			}
		}
		if len(members) != len(model) || !reflect.DeepEqual(got, model) {
			t.Fatalf("got %v, want %v", got, model)
		}
	}
}

func TestAnEditThatTheTileContradictsIsDamage(t *testing.T) {
	r := record.Append(nil, &resource.Resource{ID: "a"})
	members := []tile.Member{{Record: r}}
	for _, e := range []edit{{kind: insert, id: r.ID(), record: r}, {kind: remove, id: []byte("b")}, {kind: amend, id: []byte("b")}} {
		if _, err := applyEdits(members, []edit{e}, quality.Defaults(), func(tile.Entry) {}); !errors.Is(err, wire.ErrCorrupt) {
			t.Errorf("an edit of kind %d gave %v", e.kind, err)
		}
	}
}

func TestFreshTilesReplaceThoseThatTheyOverlap(t *testing.T) {
	west, east := grid.World.Halves()
	southWest, northWest := west.Halves()
	tilesOf := func(count uint32, prefixes ...grid.Prefix) (tiles []generation.Tile) {
		for _, prefix := range prefixes {
			tiles = append(tiles, generation.Tile{Prefix: prefix, Count: count})
		}
		return tiles
	}
	for name, c := range map[string]struct{ old, fresh, want []generation.Tile }{
		"split":     {tilesOf(1, west, east), tilesOf(2, southWest, northWest), append(tilesOf(2, southWest, northWest), tilesOf(1, east)...)},
		"joined":    {tilesOf(1, southWest, northWest, east), tilesOf(2, west), append(tilesOf(2, west), tilesOf(1, east)...)},
		"rewritten": {tilesOf(1, west, east), tilesOf(2, east), append(tilesOf(1, west), tilesOf(2, east)...)},
	} {
		if got := overlay(c.old, c.fresh); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
