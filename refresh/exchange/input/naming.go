package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"lbs/internal/base/closest"
)

// naming gives columns their meanings, from a vocabulary and Options.Map.
type naming struct {
	fields     []field
	vocabulary vocabulary
	dialects   []dialect
	mapped     map[field]string  // to the column's name
	attributes map[string]string // likewise
	geometry   string            // the column that the file declares to be its geometry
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
	former   meaning // to format 1
}

// Limits on the headings that are remembered, since every cell of the first rows is tried as one.
const (
	maxKnownHeadings = 4096
	maxKnownBytes    = 256
)

func newNaming(fields []field, dialects []dialect, mapping map[string]string) (*naming, error) {
	n := &naming{
		fields: fields, vocabulary: newVocabulary(fields), dialects: dialects,
		mapped: map[field]string{}, attributes: map[string]string{}, guessedIDs: map[string]bool{}, known: map[string]*heading{},
	}
	for _, name := range slices.Sorted(maps.Keys(mapping)) {
		if err := n.addMapping(name, strings.TrimSpace(mapping[name])); err != nil {
			return nil, fmt.Errorf("Options.Map %s=%s: %w", name, mapping[name], err)
		}
	}
	return n, nil
}

const attributePrefix = "attributes."

// addMapping gives a column to a field or, if the name is none, to an attribute.
func (n *naming) addMapping(name, column string) error {
	known := n.vocabulary[fold(name)]
	attribute, stated := strings.CutPrefix(name, attributePrefix)
	switch {
	case known.field != noField && !isHint(known.rank):
		n.mapped[known.field] = column
		return nil
	case !n.isResource() || column == "" || attribute == "":
		return fmt.Errorf("%q is not a field: write FIELD=COLUMN, with one of %v", name, n.fields)
	}
	for _, f := range n.fields {
		if !stated && closest.IsSlip(name, f.String()) {
			return fmt.Errorf("%q is not a field: write %s, or for an attribute %s%[1]s=%[4]s", name, f, attributePrefix, column)
		}
	}
	n.attributes[attribute] = column
	return nil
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
	if m.field == noField && !notOneHeading.MatchString(column) {
		m = compoundMeaning(fold(holder.ReplaceAllString(remark.ReplaceAllString(column, ""), "")), n.fields)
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
			if m == (meaning{fieldCategory, rankCompound}) {
				l.levels = append(l.levels, column)
			}
		}
		for _, p := range headings[column].parts {
			byParts[p.field] = append(byParts[p.field], candidate{p, column})
		}
		if slices.Contains(packedHeadings, strings.ToLower(name)) && n.isResource() {
			l.packed = append(l.packed, column)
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
	l.listOthers(n.isResource(), n.attributes)
	return l
}
