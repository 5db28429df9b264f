package words

import (
	"cmp"
	"slices"

	"lbs/internal/layout/postings"
)

// TermQuery is a typed word as a boolean query over the stored terms (terms.go):
//
//	any Alternative: all of its Clauses: any term of a TermRange
//
// Every resource that matches the word passes it. Some that pass do not match,
// so it only finds the candidates for Query.Match.
//
// The zero value is ready, and Build keeps its memory.
type TermQuery struct {
	// Alternatives has one for each way that the word can match, such as by its letters or as pinyin.
	Alternatives []Alternative

	// ranges and clauses are the memory of all the alternatives. The clause being built
	// is the ranges from firstRange on, and the alternative the clauses from firstClause on.
	ranges                  []TermRange
	clauses                 []Clause
	firstRange, firstClause int
}

// Alternative is met by a resource that meets all its clauses. It has at least one.
type Alternative []Clause

// Clause is met by a resource that has a term in any of its ranges.
type Clause []TermRange

// TermRange is the terms from First to Last, inclusive.
type TermRange struct {
	First, Last postings.Term
	// Penalty is the least, in metres, that a match by one of these terms has for being inexact.
	Penalty float64
}

// maxClauses is the most that an alternative is given for the letters of a word. Each costs
// a page or two to read, and a few leave little to rule out. Leaving one out loses no match.
const maxClauses = 12

// stride returns how far apart to take the clauses of a word of some length.
func stride(length int) int { return 1 + length/maxClauses }

// Build replaces q with the query of a word.
func (q *TermQuery) Build(w *Word, dictionary Dictionary) {
	*q = TermQuery{Alternatives: q.Alternatives[:0], ranges: q.ranges[:0], clauses: q.clauses[:0]}
	if w.trait != nil {
		for _, term := range w.trait.Terms {
			q.addTerm(term, 0)
		}
		q.endClause()
		q.endAlternative()
	}
	if w.characters != nil {
		q.addCharacters(w.characters, w.exact)
		q.endAlternative()
	}
	if w.keystrokes != nil {
		q.addNeighbours(w.characters[:len(w.characters)-1])
		q.require(hangulTerm(w.keystrokes[0]), Unfinished)
		q.endAlternative()
	}
	if len(w.letters) >= joinedFrom {
		q.require(joinedTerm(w.letters), Joined)
		q.endAlternative()
	}
	if w.letters != nil {
		q.addLetters(w, dictionary)
		q.endAlternative()
	}
	for i := range w.spellings {
		q.addPinyin(&w.spellings[i])
		q.endAlternative()
	}
}

// addRange and addTerm widen the clause being built.
func (q *TermQuery) addRange(first, last postings.Term, penalty float64) {
	q.ranges = append(q.ranges, TermRange{first, last, penalty})
}

func (q *TermQuery) addTerm(term postings.Term, penalty float64) { q.addRange(term, term, penalty) }

// dropClause forgets the clause being built.
func (q *TermQuery) dropClause() { q.ranges = q.ranges[:q.firstRange] }

// endClause adds the clause being built to the alternative, unless that has it
// already. Of a range that was added twice, it keeps the lower penalty.
func (q *TermQuery) endClause() {
	clause := Clause(q.ranges[q.firstRange:])
	slices.SortFunc(clause, func(a, b TermRange) int {
		return cmp.Or(cmp.Compare(a.First, b.First), cmp.Compare(b.Last, a.Last), cmp.Compare(a.Penalty, b.Penalty))
	})
	clause = slices.CompactFunc(clause, func(a, b TermRange) bool { return a.First == b.First && a.Last == b.Last })
	isSame := func(earlier Clause) bool { return slices.Equal(earlier, clause) }
	if slices.ContainsFunc(q.clauses[q.firstClause:], isSame) {
		q.dropClause()
		return
	}
	q.clauses = append(q.clauses, clause)
	q.firstRange += len(clause)
	q.ranges = q.ranges[:q.firstRange]
}

// require adds a clause of one term.
func (q *TermQuery) require(term postings.Term, penalty float64) {
	q.addTerm(term, penalty)
	q.endClause()
}

func (q *TermQuery) endAlternative() {
	q.Alternatives = append(q.Alternatives, q.clauses[q.firstClause:])
	q.firstClause = len(q.clauses)
}

// addLetters adds the clauses of a word of letters or digits. The main one has the
// stored words that it may stand for: itself, those within its typos, and, if it is
// still being typed, those that begin with it.
func (q *TermQuery) addLetters(w *Word, dictionary Dictionary) {
	// The dictionary knows only the first letters of a long word, so rule out the short ones that share them.
	if len(w.letters)-w.typos > knownLetters {
		q.require(longWordTerm, 0)
	}
	if w.needsDictionary() {
		w.consult(q, dictionary)
	} else {
		q.addTerm(codesOf(w.letters).term(), 0)
		if w.unfinished {
			q.addLongerWords(w.letters)
		}
	}
	q.endClause()
}

// addLongerWords adds the terms of the words that begin with up to four letters.
func (q *TermQuery) addLongerWords(letters []rune) {
	if len(letters) != 3 {
		q.addTerm(beginningTerm(letters), Unfinished)
		return
	}
	// Three letters have no term, but those of all their fourth letters lie side by side.
	stem := longBeginningStem(letters)
	q.addRange(stem, stem+codeMask, Unfinished)
}

// addCharacters adds the clauses of a word in a script with no spaces, such as
// Chinese. A resource has a term for each character, and for each two neighbours.
func (q *TermQuery) addCharacters(typed []rune, exact bool) {
	switch {
	case exact || len(typed) == 1:
		q.addNeighbours(typed)
	case len(typed) == 2:
		// The two are neighbours, or else both are there apart, as 工行 is in 工商银行.
		for _, r := range typed {
			q.addTerm(pairTerm(typed[0], typed[1]), 0)
			q.addTerm(characterTerm(r), Abbreviation)
			q.endClause()
		}
	default:
		// The word may match in pieces with gaps between, and each but the last has two characters or more.
		q.require(pairTerm(typed[0], typed[1]), 0)
		// So each later character follows the one before it, or else begins a piece.
		for at := 2; at < len(typed); at += stride(len(typed)) {
			q.addTerm(pairTerm(typed[at-1], typed[at]), 0)
			if at == len(typed)-1 {
				q.addTerm(characterTerm(typed[at]), Gap)
			} else {
				q.addTerm(pairTerm(typed[at], typed[at+1]), Gap)
			}
			q.endClause()
		}
	}
}

// addNeighbours adds the clauses of characters that stand side by side.
func (q *TermQuery) addNeighbours(typed []rune) {
	if len(typed) == 1 {
		q.require(characterTerm(typed[0]), 0)
	}
	for at := 1; at < len(typed); at += stride(len(typed)) {
		q.require(pairTerm(typed[at-1], typed[at]), 0)
	}
}
