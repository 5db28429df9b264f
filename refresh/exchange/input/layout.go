package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// layout says which column holds each field.
type layout struct {
	names   []string
	columns [fieldCount]int // -1 for a field that no column holds
	ranks   [fieldCount]int
	barred  [fieldCount]bool // the options or a dialect have settled these
	others  []other
	former  *layout // the first release's, if that gives other ids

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
}

func newLayout(names []string) *layout {
	l := &layout{names: names, twin: -1}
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
	halved := l.has(fieldLat) != l.has(fieldLon)
	stated := l.ranks[fieldPosition] <= rankMapped || l.ranks[fieldPosition] == rankDeclared && l.ranks[fieldLat] > rankMapped
	if l.has(fieldPosition) && (halved || stated) {
		l.columns[fieldLat], l.columns[fieldLon] = -1, -1
	} else if l.has(fieldLat) {
		l.columns[fieldPosition] = -1
	}
}

// listOthers lists the columns that hold no field and, if they are to be attributes, the hints too.
func (l *layout) listOthers(withHints bool) {
	taken := make([]bool, len(l.names))
	for f, column := range l.columns {
		if column >= 0 && (!withHints || !isHint(l.ranks[f])) {
			taken[column] = true
		}
	}
	uses := make(map[string]int, len(l.names))
	for column, name := range l.names {
		if taken[column] {
			continue
		}
		if name == "" {
			name = fmt.Sprintf("column_%d", column+1)
		}
		uses[name]++
		if uses[name] > 1 {
			name = fmt.Sprintf("%s_%d", name, uses[name])
		}
		l.others = append(l.others, other{column, name})
	}
}

// naming gives columns their meanings, from a vocabulary and Options.Map.
type naming struct {
	fields     []field
	vocabulary vocabulary
	dialects   []dialect
	mapped     map[field]string // to the column's name
	geometry   string           // the column that the file declares to be its geometry
	// guessedIDs says of each column that looked like an id whether it proved to be one.
	guessedIDs map[string]bool

	known map[string]*heading
}

// heading is all that a column's name says by itself.
type heading struct {
	folded   string
	bare     string    // folded, without a remark
	meanings []meaning // only Options.Map gives it several
	parts    []part
	former   meaning // to the first release
}

// Limits on the headings that are remembered, since every cell of the first rows is tried as one.
const (
	maxKnownHeadings = 4096
	maxKnownBytes    = 256
)

func newNaming(fields []field, v vocabulary, dialects []dialect, mapping map[string]string) (*naming, error) {
	n := &naming{
		fields: fields, vocabulary: v, dialects: dialects,
		mapped: map[field]string{}, guessedIDs: map[string]bool{}, known: map[string]*heading{},
	}
	for _, name := range slices.Sorted(maps.Keys(mapping)) {
		f := v[fold(name)].field
		if f == noField {
			return nil, fmt.Errorf("Options.Map %s=%s: %q is not a field: write FIELD=COLUMN, with one of %v", name, mapping[name], name, fields)
		}
		n.mapped[f] = strings.TrimSpace(mapping[name])
	}
	return n, nil
}

func (n *naming) isResource() bool { return slices.Contains(n.fields, fieldName) }

func (n *naming) heading(column string) *heading {
	if h := n.known[column]; h != nil {
		return h
	}
	h := &heading{folded: fold(column)}
	for f, name := range n.mapped {
		if name != "" && name == column {
			h.meanings = append(h.meanings, meaning{f, rankMappedExactly})
		} else if h.folded != "" && h.folded == fold(name) {
			h.meanings = append(h.meanings, meaning{f, rankMapped})
		}
	}
	if h.meanings == nil {
		n.understand(h, column)
	}
	if len(n.known) < maxKnownHeadings && len(column) < maxKnownBytes {
		n.known[strings.Clone(column)] = h
	}
	return h
}

func (n *naming) understand(h *heading, column string) {
	if len(column) > maxHeadingBytes || column == "_score" { // how well a search engine matched, not a rating
		return
	}
	h.former = formerMeaning(column)
	h.bare = fold(remark.ReplaceAllString(column, ""))
	m := n.vocabulary.lookUp(column)
	if inner := envelope.ReplaceAllString(column, ""); m.field == noField && inner != column && n.isResource() {
		column = inner
		m = n.vocabulary.lookUp(inner)
		if m.rank < rankByParts {
			m.rank = rankByParts + m.rank%rankRemarked // it is a guess, and never outranks a plain heading
		}
	}
	if m.field == noField {
		h.parts = partsOf(column)
	} else {
		h.meanings = []meaning{m}
	}
}

func (n *naming) layOut(names []string) *layout {
	l := newLayout(slices.Clone(names))
	for f := range n.mapped {
		l.barred[f] = true
	}
	headings := make([]*heading, len(names))
	var byParts candidates
	for column, name := range names {
		headings[column] = n.heading(name)
		if proved, guessed := n.guessedIDs[name]; guessed && !proved {
			continue
		}
		for _, m := range headings[column].meanings {
			l.offer(m, column)
		}
		for _, p := range headings[column].parts {
			byParts[p.field] = append(byParts[p.field], candidate{p, column})
		}
		if name == n.geometry && name != "" && slices.Contains(n.fields, fieldPosition) {
			l.offer(meaning{fieldPosition, rankDeclared}, column)
		}
	}
	l.findTwin(headings)
	for i := range n.dialects {
		n.dialects[i].apply(l, headings)
	}
	placed := ""
	if slices.Contains(n.fields, fieldLat) {
		placed = l.placeByParts(&byParts, n.isResource())
	}
	if n.isResource() {
		l.identifyByParts(&byParts, placed)
	} else if slices.Contains(n.fields, fieldResourceID) {
		l.referByParts(&byParts)
		l.chooseOwner()
	}
	l.dropLoneGuess()
	l.choosePosition()
	if l.twin >= 0 && !l.has(l.twinField) {
		l.twin = -1
	}
	l.listOthers(n.isResource())
	return l
}

// findTwin looks for two columns of one name, of which neither can be preferred.
func (l *layout) findTwin(headings []*heading) {
	for column, h := range headings {
		for _, m := range h.meanings {
			if l.has(m.field) && l.columns[m.field] != column && l.ranks[m.field] == m.rank && (m.rank < rankByParts || m.rank >= rankLastResort) {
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
