package lexicon

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"sync"

	"lbs/internal/text/words"
)

// Kind is a kind of place.
type Kind struct {
	// ID is its English name, such as "hot_pot".
	ID     string
	number int
	// lineage is the kind itself, and all that it is a sort of.
	lineage Kinds
}

// kindWord is what a word means where it is typed, in a category, as a category's heading, and in a name.
type kindWord struct{ typed, category, heading, name Kinds }

type kindTable struct {
	list   []*Kind
	byID   map[string]*Kind
	trades Kinds
	words  *dictionary[kindWord]
	// terms are the words as the table has them.
	terms []Term
}

// The columns of kinds.txt.
const (
	nounsColumn = 1 + iota
	labelsColumn
	wishesColumn
)

var kinds = sync.OnceValue(func() *kindTable {
	table := &kindTable{byID: map[string]*Kind{}, words: newDictionary[kindWord](true)}
	parents := map[*Kind][]string{}
	for columns := range rows(kindsTable) {
		id, above, _ := strings.Cut(columns[0], "<")
		id, isTrade := strings.CutSuffix(strings.TrimSpace(id), "*")
		k := &Kind{ID: id, number: len(table.list)}
		table.list = append(table.list, k)
		table.byID[id] = k
		parents[k] = strings.Fields(above)
		if isTrade {
			table.trades = table.trades.Or(SetOf(k))
		}
		table.addWords(k, columns)
	}
	for _, k := range table.list {
		k.lineage = table.lineageOf(k, parents)
	}
	return table
})

func (t *kindTable) lineageOf(k *Kind, parents map[*Kind][]string) Kinds {
	lineage := SetOf(k)
	for _, id := range parents[k] {
		lineage = lineage.Or(t.lineageOf(t.byID[id], parents))
	}
	return lineage
}

func (t *kindTable) addWords(k *Kind, columns []string) {
	listed := strings.Fields(strings.ReplaceAll(strings.Join(columns[nounsColumn:], " "), "~", ""))
	if !slices.Contains(listed, k.ID) {
		columns[nounsColumn] = k.ID + " " + columns[nounsColumn]
	}
	var tokens words.Tokens
	set := SetOf(k)
	rank := 0
	for column := nounsColumn; column <= wishesColumn; column++ {
		for word := range strings.FieldsSeq(columns[column]) {
			word, isHeading := strings.CutPrefix(word, "~")
			tokens.Read([]byte(word))
			meaning := t.words.entry(&tokens)
			meaning.typed = meaning.typed.Or(set)
			switch {
			case isHeading:
				meaning.heading = meaning.heading.Or(set)
			case column == nounsColumn:
				meaning.name = meaning.name.Or(set)
				fallthrough
			case column == labelsColumn:
				meaning.category = meaning.category.Or(set)
			}
			t.terms = append(t.terms, Term{Text: spaced(word), Kinds: set, rank: rank})
			rank++
		}
	}
}

// KindsByID returns the kinds that have some ids. It passes over an id that none has.
func KindsByID(ids ...string) (set Kinds) {
	for _, id := range ids {
		if k := kinds().byID[id]; k != nil {
			set = set.Or(SetOf(k))
		}
	}
	return set
}

// KindsTyped returns what someone wants who types the tokens from first up to end.
func KindsTyped(t *words.Tokens, first, end int) Kinds {
	if meaning := kinds().words.find(t, first, end); meaning != nil {
		return meaning.typed
	}
	return Kinds{}
}

// longest returns the longest word at a token that is of some use, and its end. It returns nil for none.
func (t *kindTable) longest(tokens *words.Tokens, first int, isOfUse func(*kindWord) bool) (meaning *kindWord, end int) {
	for stop, entry := range t.words.starting(tokens, first, len(tokens.List)) {
		// One character is a word only at the end: 山 is a hill in 黄山, and not in 中山路.
		isInside := stop == first+1 && tokens.List[first].Character && stop < len(tokens.List) && !tokens.List[stop].Apart
		if isOfUse(entry) && !isInside {
			meaning, end = entry, stop
		}
	}
	return meaning, end
}

// KindsOfCategory returns the kinds that a category names, in any supplier's
// style, and apart from them those that it has only as headings, such as 美食.
func KindsOfCategory(category []byte) (exact, headings Kinds) {
	var tokens words.Tokens
	isLabel := func(w *kindWord) bool { return !w.category.IsEmpty() || !w.heading.IsEmpty() }
	for part := range bytes.FieldsFuncSeq(category, func(r rune) bool { return strings.ContainsRune(";,|>/；，、", r) }) {
		tokens.Read(part)
		for at := 0; at < len(tokens.List); {
			meaning, end := kinds().longest(&tokens, at, isLabel)
			if meaning == nil {
				at++
				continue
			}
			exact = exact.Or(meaning.category)
			headings = headings.Or(meaning.heading)
			at = end
		}
	}
	return exact, headings
}

func isNoun(w *kindWord) bool { return !w.name.IsEmpty() }

// Nouns yields the first token and the end of each word in a name that is a kind of place.
func Nouns(t *words.Tokens) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for at := 0; at < len(t.List); {
			meaning, end := kinds().longest(t, at, isNoun)
			if meaning != nil && !yield(at, end) {
				return
			}
			at = max(at+1, end)
		}
	}
}

// prepositions end the part of a name that says what it is, as in Museum of Ice Cream.
var prepositions = []string{"of", "at", "in", "on", "by", "for"}

// KindsOfName returns what a name says that its place is. That is its last noun, as in
// 人民医院停车场 and Park Street Cafe, with any narrower one before it, as in Sushi Restaurant.
func KindsOfName(t *words.Tokens) Kinds {
	var first, last, earlier Kinds
	for at := 0; at < len(t.List); {
		meaning, end := kinds().longest(t, at, isNoun)
		switch {
		case meaning != nil:
			earlier = earlier.Or(last)
			last = meaning.name
			if first.IsEmpty() {
				first = last
			}
			at = end
		case at == len(t.List)-1 && t.Folded(at, at+1)[0] == '店':
			return first // What follows it names a branch, as in 老王面馆人民医院店.
		case !last.IsEmpty() && !t.List[at].Character && slices.Contains(prepositions, string(t.Folded(at, at+1))):
			at = len(t.List)
		default:
			at++
		}
	}
	named := last
	for k := range earlier.All() {
		if k.lineage.Meets(last) {
			named = named.Or(SetOf(k))
		}
	}
	return named
}
