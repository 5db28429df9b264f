package generation

import (
	"cmp"
	"slices"

	"lbs/internal/layout/category"
)

// AppendTilings appends, each once, the tilings that some names of categories find: those
// of that name, and those whose names are paths with such a part. No resource is in two of them.
func (r *Reader) AppendTilings(tilings []*Tiling, names []string) []*Tiling {
	first := len(tilings)
	mayRepeat := false
	for _, name := range names {
		if own := r.Tiling(name); own != nil {
			tilings = append(tilings, own)
		}
		if paths := r.paths()[name]; paths != nil {
			tilings = append(tilings, paths...)
			mayRepeat = len(names) > 1
		}
	}
	if !mayRepeat {
		return tilings
	}
	added := tilings[first:]
	slices.SortFunc(added, func(a, b *Tiling) int { return cmp.Compare(a.slot, b.slot) })
	return tilings[:first+len(slices.Compact(added))]
}

// pathsByPart returns the tilings whose names are paths, under each of their other names.
func (m *Manifest) pathsByPart() map[string][]*Tiling {
	byPart := map[string][]*Tiling{}
	for _, tiling := range m.Tilings {
		for _, name := range slices.Compact(slices.Sorted(category.Names(tiling.Name))) {
			if name != tiling.Name {
				byPart[name] = append(byPart[name], tiling)
			}
		}
	}
	return byPart
}
