package generation

import (
	"lbs/internal/base/wire"
	"lbs/internal/layout/tile"
)

// Totals returns those of a branch, which must not be modified.
func (t *Tiling) Totals(b Branch) *tile.Totals {
	if number, isTile := b.Tile(); isTile {
		return &t.Tiles[number].Totals
	}
	return &t.forkTotals[b.Fork()]
}

// linkTotals sums the tiles' totals up the tree. A fork's halves come after it.
func (t *Tiling) linkTotals() {
	t.forkTotals = make([]tile.Totals, len(t.forks))
	for fork := len(t.forks) - 1; fork >= 0; fork-- {
		halves := &t.forks[fork]
		t.forkTotals[fork] = t.Totals(halves[0]).Plus(*t.Totals(halves[1]))
	}
}

// appendTotals encodes the totals of every tile of every tiling, in order.
func appendTotals(dst []byte, m *Manifest) []byte {
	for _, tiling := range m.Tilings {
		for i := range tiling.Tiles {
			dst = tiling.Tiles[i].Totals.Append(dst)
		}
	}
	return dst
}

func readTotals(r *wire.Reader, m *Manifest) {
	for _, tiling := range m.Tilings {
		for i := range tiling.Tiles {
			tiling.Tiles[i].Totals = tile.ReadTotals(r)
		}
	}
}
