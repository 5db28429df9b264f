// Package words is the rule of the search box: whether a resource matches what
// someone typed, and how loosely. docs/search-box.md states the rule in full.
//
//	q, err := words.Parse("xingbake")
//	penalty, ok := q.Match(record, &words.Attributes{})
//
// The package also turns resources into the terms that are stored, and queries
// into the terms that any match must have. It does no I/O.
package words

import (
	"math"
	"slices"
	"sync"

	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
)

// MaxLength is the most code points that a query may have, and how many of each field are searched.
const MaxLength = 256

// How many metres farther a resource counts as, for each word that matches it loosely.
const (
	Unfinished   = 200
	Pinyin       = 300
	Gap          = 1000
	Initials     = 1000
	Abbreviation = 2000
	// Typo is for each typo.
	Typo = 3000
	// Joined is for spaces that were typed and are not in the name, or the reverse.
	Joined = 200
)

// noMatch is the penalty of a word that does not match.
const noMatch = math.MaxFloat32

// Query is what someone typed. It is safe for concurrent use.
type Query struct {
	// Phrases are alternatives: a resource matches if it matches any one.
	Phrases []Phrase
}

// Phrase is one way to cut a query into words, all of which must match.
type Phrase struct {
	Words []Word
	// Penalty is added to those of the words.
	Penalty float64
}

// Word is part of a query. It matches in whichever of its ways costs least.
type Word struct {
	// Either letters or characters is set, or neither if the word mixes them.
	letters    []rune
	characters []rune
	// unfinished is true of the last word.
	unfinished bool
	// typos is how many the word may have.
	typos int
	// spellings are the ways to read its letters as pinyin.
	spellings []spelling
	// keystrokes are those of its last character, if that is Korean and may be half typed.
	keystrokes []rune
	// exact characters must stand side by side.
	exact bool
	// trait, if set, takes the place of all the rest.
	trait *Trait
}

// Trait is something that a resource is, such as a café, which a phrase may ask for as it does for a word.
type Trait struct {
	// Terms are from TraitTerm. Every resource that matches is stored under one of them.
	Terms []postings.Term
	// Match judges a resource. Its penalty is at most MaxPenalty.
	Match      func(record.Record) (penalty float64, ok bool)
	MaxPenalty float64
}

// Word returns the trait as part of a phrase.
func (t *Trait) Word() Word { return Word{trait: t} }

var texts = sync.Pool{New: func() any { return new(text) }}

// Match reports whether a resource matches, and its penalty in metres.
func (q *Query) Match(r record.Record, attributes *Attributes) (penalty float64, ok bool) {
	t := texts.Get().(*text)
	t.resource = r
	t.attributes = attributes
	t.isRead = false
	penalty = noMatch
	for i := range q.Phrases {
		penalty = q.Phrases[i].match(t, penalty)
	}
	t.resource = nil
	texts.Put(t)
	if penalty == noMatch {
		return 0, false
	}
	return penalty, true
}

// match returns the phrase's penalty, or the best so far if that is lower.
func (p *Phrase) match(t *text, best float64) float64 {
	sum := p.Penalty
	for i := 0; i < len(p.Words) && sum < best; i++ {
		sum += p.Words[i].match(t)
	}
	return min(sum, best)
}

func (w *Word) match(t *text) float64 {
	if w.trait != nil {
		if penalty, ok := w.trait.Match(t.resource); ok {
			return penalty
		}
		return noMatch
	}
	if !t.isRead {
		t.read(t.resource, t.attributes)
	}
	if w.characters != nil {
		return w.matchCharacters(t.characters)
	}
	best := float64(noMatch)
	if w.letters != nil {
		for _, s := range t.words {
			best = min(best, w.matchLetters(t.word(s)))
		}
	}
	isTyped := func(s span) bool { return slices.Equal(t.word(s), w.letters) }
	if best > Joined && len(w.letters) >= joinedFrom && slices.ContainsFunc(t.joined, isTyped) {
		best = Joined
	}
	for i := range w.spellings {
		if s := &w.spellings[i]; s.penalty < best && s.find(t.characters).end > 0 {
			best = s.penalty
		}
	}
	return best
}

// Words returns how many words there are to match, in all the ways that the query is cut.
func (q *Query) Words() (count int) {
	for _, p := range q.Phrases {
		count += len(p.Words)
	}
	return count
}

// MaxPenalty returns a penalty that no match passes.
func (q *Query) MaxPenalty() (most float64) {
	for _, p := range q.Phrases {
		sum := p.Penalty
		for _, w := range p.Words {
			sum += w.maxPenalty()
		}
		most = max(most, sum)
	}
	return most
}

func (w *Word) maxPenalty() float64 {
	if w.trait != nil {
		return w.trait.MaxPenalty
	}
	return max(Abbreviation, float64(w.typos*Typo+Unfinished))
}

// MatchesName reports whether a name alone matches a query that has no traits.
func (q *Query) MatchesName(name string) bool {
	t := texts.Get().(*text)
	defer texts.Put(t)
	t.empty()
	t.addField([]byte(name))
	return slices.ContainsFunc(q.Phrases, func(p Phrase) bool { return p.match(t, noMatch) < noMatch })
}

// ForbidTypos must come before any other use of the query.
func (q *Query) ForbidTypos() {
	for _, p := range q.Phrases {
		for i := range p.Words {
			p.Words[i].typos = 0
		}
	}
}
