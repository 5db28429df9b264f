package oracle

import "slices"

// OnePerPlace keeps the match that shows each place: the first by an order that ends in trust.
// place names a match's place, and is the same for all its records.
func OnePerPlace[Match any](matches []Match, place func(Match) string, order func(a, b Match) int) []Match {
	shown := map[string]bool{}
	return slices.DeleteFunc(slices.SortedFunc(slices.Values(matches), order), func(m Match) bool {
		repeat := shown[place(m)]
		shown[place(m)] = true
		return repeat
	})
}
