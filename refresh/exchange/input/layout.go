package input

import (
	"fmt"
	"maps"
	"slices"
)

// layout says which column holds each field.
type layout struct {
	names   []string
	columns [fieldCount]int // -1 for a field that no column holds
	ranks   [fieldCount]int
	barred  [fieldCount]bool // the options or a dialect have settled these
	// geometry is the column that could be the position, even if lat and lon are, or -1.
	geometry int
	// beside are the columns of lat and lon, or -1. They outrank the geometry if that is an area.
	beside [2]int
	others []other
	levels []int   // the columns whose headings are compounds for a category
	packed []int   // the columns that may hold an object of fields
	former *layout // format 1's, if that gives other ids

	mayBeShifted   bool     // nothing says that the positions are not a Chinese map's
	lack           error    // why no record with these names can be good
	doubts         []string // warnings about the choices made
	rivalPositions string   // columns with equal claims to the position, so that none has it
	twin           int      // a column with as good a claim to twinField as the one that has it, or -1
	twinField      field
}

// other is a column that becomes an attribute.
type other struct {
	column int
	name   string // its own, made unique
	mapped bool   // the name is from Options.Map instead
}

func newLayout(names []string) *layout {
	l := &layout{names: names, twin: -1, geometry: -1}
	for f := range l.columns {
		l.columns[f] = -1
	}
	return l
}

func (l *layout) has(f field) bool { return l.columns[f] >= 0 }

func (l *layout) hasPosition() bool {
	return l.has(fieldLat) && l.has(fieldLon) || l.has(fieldPosition)
}

// placedBeside is true if the position is surely in other columns than a geometry.
func (l *layout) placedBeside(geometry string) bool {
	if l.has(fieldPosition) {
		return l.names[l.columns[fieldPosition]] != geometry
	}
	return l.ranks[fieldLat] < rankLastResort // x and y are likely the geometry's own
}

// offer gives a field to a column, unless another has as good a claim.
func (l *layout) offer(m meaning, column int) {
	if (!l.barred[m.field] || m.rank <= rankMapped) && (!l.has(m.field) || m.rank < l.ranks[m.field]) {
		l.columns[m.field] = column
		l.ranks[m.field] = m.rank
	}
}

func (l *layout) doubt(format string, args ...any) {
	l.doubts = append(l.doubts, fmt.Sprintf(format, args...))
}

// choosePosition keeps either the two columns of a position or the one.
func (l *layout) choosePosition() {
	l.geometry = l.columns[fieldPosition]
	l.beside = [2]int{l.columns[fieldLat], l.columns[fieldLon]}
	if l.ranks[fieldLat] >= rankLastResort || l.ranks[fieldPosition] <= rankMapped {
		l.beside = [2]int{-1, -1}
	}
	halved := l.has(fieldLat) != l.has(fieldLon)
	stated := l.ranks[fieldPosition] <= rankMapped || l.ranks[fieldPosition] == rankDeclared && l.ranks[fieldLat] > rankMapped
	if l.has(fieldPosition) && (halved || stated) {
		l.columns[fieldLat], l.columns[fieldLon] = -1, -1
	} else if l.has(fieldLat) {
		l.columns[fieldPosition] = -1
	}
}

// find returns the column of a name, or else of one that differs only in case and punctuation, or -1.
func (l *layout) find(name string) int {
	folded := fold(name)
	if column := slices.Index(l.names, name); column >= 0 || folded == "" {
		return column
	}
	return slices.IndexFunc(l.names, func(other string) bool { return fold(other) == folded })
}

// listOthers lists the columns that hold no field and, if they are to be attributes,
// the hints too. Those that the options give a name come first, so that they keep it.
func (l *layout) listOthers(withHints bool, attributes map[string]string) {
	taken := make([]bool, len(l.names))
	for f, column := range l.columns {
		stays := isHint(l.ranks[f]) || field(f) == fieldClosed
		if column >= 0 && (!withHints || !stays) {
			taken[column] = true
		}
	}
	uses := make(map[string]int, len(l.names))
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if column := l.find(attributes[name]); column >= 0 {
			l.others = append(l.others, other{column: column, name: name, mapped: true})
			taken[column] = true
			uses[name]++
		}
	}
	for column, name := range l.names {
		if taken[column] {
			continue
		}
		if name == "" {
			name = fmt.Sprintf("column_%d", column+1)
		}
		unique := name
		for uses[unique] > 0 {
			uses[name]++
			unique = fmt.Sprintf("%s_%d", name, uses[name])
		}
		uses[unique]++
		l.others = append(l.others, other{column: column, name: unique})
	}
}

// findTwin looks for two columns of one name, of which neither can be preferred.
func (l *layout) findTwin(headings []*heading) {
	for column, h := range headings {
		for _, m := range h.meanings {
			if l.has(m.field) && l.columns[m.field] != column && l.ranks[m.field] == m.rank && (m.rank < rankByParts || m.rank >= rankLastResort && m.rank != rankCompound) {
				l.twin = column
				l.twinField = m.field
			}
		}
	}
}

// dropLoneGuess takes no x or Länge for a longitude unless there is a latitude too.
func (l *layout) dropLoneGuess() {
	for f, partner := range map[field]field{fieldLat: fieldLon, fieldLon: fieldLat} {
		if l.has(f) && !l.has(partner) && l.ranks[f] >= rankLastResort {
			l.columns[f] = -1
		}
	}
}
