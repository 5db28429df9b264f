package generation

import (
	"bytes"
	"testing"

	"lbs/grid"
)

// A manifest that decodes has a tile for every cell and a key for every slot.
func FuzzManifest(f *testing.F) {
	west, east := grid.World.Halves()
	seed := Empty()
	f.Add(seed.Encode(), uint32(0))
	seed.Tilings = []*Tiling{
		{Name: All, Tiles: []Tile{{Prefix: west, Count: 1, Members: Rows{1, 1}, ListsRun: 1}, {Prefix: east}}},
		{Name: "hotel", Tiles: []Tile{{Prefix: grid.World}}},
	}
	f.Add(seed.Encode(), uint32(1<<31))
	f.Fuzz(func(t *testing.T, stored []byte, bits uint32) {
		m, err := Decode(stored)
		if err != nil {
			return
		}
		cell := grid.Cell(bits >> 1)
		for _, tiling := range m.Tilings {
			if prefix := tiling.Prefix(tiling.Find(cell)); !prefix.Contains(cell) {
				t.Fatalf("cell %v is not in its tile %v", cell, prefix)
			}
		}
		for slot := range Slot(m.slots) {
			m.valueAt(slot).key()
		}
		if again, err := Decode(m.Encode()); err != nil || !bytes.Equal(again.Encode(), m.Encode()) {
			t.Fatalf("it changes when stored again: %v", err)
		}
	})
}
