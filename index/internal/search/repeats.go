package search

import (
	"encoding/binary"

	"lbs/grid"
	"lbs/index/internal/match"
	"lbs/internal/base/wire"
	"lbs/internal/layout/idpage"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
	"lbs/internal/layout/tile"
)

// A count takes most members without their records, so it must know the repeats among
// them: those that give way to a preferred record of their place. Totals leave them
// out, and a summary has a column with a value for each preferred record of each member.
//
// A value's key is the number of that record in the district, or one of these. Its text is  spot(8) | until(4).
const (
	inAnotherDistrict = summary.MaxMembers + iota
	// inAnotherTiling has the tiling's name for its text.
	inAnotherTiling
)

var (
	preferredInAll      = summary.NewSource("preferred in all", "", func(row *summary.Row) { addPreferred(row, true) })
	preferredInCategory = summary.NewSource("preferred in a category", "", func(row *summary.Row) { addPreferred(row, false) })
)

func addPreferred(row *summary.Row, allCategories bool) {
	for link := range row.Record.Place().Preferred() {
		if !allCategories && string(link.Tiling) != idpage.TilingOf(string(row.Record.Category())) {
			row.Add(inAnotherTiling, link.Tiling)
			continue
		}
		member, found := row.Find(link.Spot, link.ID)
		if !found {
			member = inAnotherDistrict
		}
		text := binary.LittleEndian.AppendUint64(nil, uint64(link.Spot))
		row.Add(uint32(member), binary.LittleEndian.AppendUint32(text, link.Until))
	}
}

func (w *walk) preferredSource() *summary.Source {
	if w.AllCategories() {
		return preferredInAll
	}
	return preferredInCategory
}

// dropRepeats drops the sure members that surely give way to another record, and doubts those that may.
func (w *walk) dropRepeats(g *gathering) {
	column := g.view.Column(w.preferredSource())
	var repeats, doubted summary.Set
	for value := range column.Len() {
		for _, member := range column.Members(value) {
			if !g.sure.Has(int(member)) {
				continue
			}
			switch w.preferredMatches(g, column, value) {
			case match.All:
				repeats.Add(int(member))
			case match.Some:
				doubted.Add(int(member))
			}
		}
	}
	for member := range doubted.Between(0, g.Len()) {
		g.doubt(member)
	}
	g.sure.Subtract(&repeats)
	g.unsure.Subtract(&repeats)
}

// preferredMatches says whether the record of a value matches.
func (w *walk) preferredMatches(g *gathering, column *summary.Column, value int) match.Coverage {
	key := int(column.Key(value))
	if key < inAnotherDistrict && g.sure.Has(key) {
		return match.All
	}
	text := column.Text(value)
	if key == inAnotherTiling {
		if w.searches(text) {
			return match.Some
		}
		return match.None
	}
	r := wire.NewReader(text)
	return w.coversLink(&record.Link{Spot: grid.Spot(r.Uint64()), Until: r.Uint32()})
}

// settlesRepeats reports whether the totals of a prefix in which everything matches leave out just its repeats.
func (w *walk) settlesRepeats(prefix grid.Prefix, totals *tile.Totals) bool {
	if totals.JoinsTilings && len(w.tilings) > 1 {
		return false
	}
	return totals.SpreadM == 0 || w.trustsLinks() && w.CoversAround(prefix, float64(totals.SpreadM))
}
