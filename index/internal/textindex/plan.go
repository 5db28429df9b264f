package textindex

import (
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/internal/text/words"
)

// Leaving out a clause loses no match, since the resources at every candidate
// place are compared with the query itself. These limits only save time.
const (
	// fewEnough places are quicker to look at than another clause is to look up.
	fewEnough = 3
	// maxWordClauses is how many of a word's clauses are kept: those with the fewest places.
	maxWordClauses = 3
)

// manyTypos is how many lists are dearer to carry along than to come back for.
const manyTypos = 8

// planning is the working space of Plan.
type planning struct {
	roots    []Region
	headings []words.Heading
	toSeek   []termsInPage
	// These are of the word at hand. Its clauses are spans of wordLists, and its alternatives spans of wordClauses.
	terms        words.TermQuery
	wordLists    []termList
	wordClauses  []clause
	alternatives []span
	// clauseCount counts the clauses in Finder.lists, and fewest is the size of the phrase's smallest.
	clauseCount int32
	fewest      int
}

// Plan returns regions that hold every match of a query in some tilings, or false if pages are Missing.
func (f *Finder) Plan(query *words.Query, tilings []*generation.Tiling) ([]Region, bool) {
	f.lacksPages = false
	f.roots = f.roots[:0]
	f.lists = f.lists[:0]
	f.clauseCount = 0
	for i := range query.Phrases {
		first := len(f.lists)
		if f.addPhrase(&query.Phrases[i]) && f.addCategories(tilings) && !f.lacksPages {
			f.addRoots(f.wholeWorld(first))
		}
	}
	f.touchLists()
	return f.roots, !f.lacksPages
}

// touchLists reads both ends of every list, so that the waits for memory overlap. Halving would meet them one by one.
func (f *Finder) touchLists() {
	for i := range f.lists {
		if places := f.lists[i].places; len(places) > 0 {
			f.touched += places[0] + places[len(places)-1]
		}
	}
}

// wholeWorld makes a region of f.lists from first on.
func (f *Finder) wholeWorld(first int) Region {
	r, _ := f.newRegion(grid.World, 0, first)
	return r
}

// addRoots adds the region of a phrase. If its rarest clause has many terms with
// typos, they get a region of their own, which close matches may make needless.
func (f *Finder) addRoots(whole Region) {
	f.sortClauses(whole)
	rarest := f.clauses[0].lists
	hasTypo := func(l termList) bool { return l.looseness >= words.Typo }
	typos := 0
	for _, list := range f.listsIn(rarest) {
		if hasTypo(list) {
			typos++
		}
	}
	if typos < manyTypos || typos == rarest.end-rarest.first {
		f.roots = append(f.roots, whole)
		return
	}
	for _, withTypo := range [...]bool{false, true} {
		first := len(f.lists)
		for i := whole.lists.first; i < whole.lists.end; i++ {
			if i < rarest.first || i >= rarest.end || hasTypo(f.lists[i]) == withTypo {
				f.lists = append(f.lists, f.lists[i])
			}
		}
		f.roots = append(f.roots, f.wholeWorld(first))
	}
}

// isFew reports whether a clause is known to be enough. While pages are missing
// none is, so that one round reads all that the query may want.
func (f *Finder) isFew(size int) bool { return size <= fewEnough && !f.lacksPages }

// addPhrase adds the clauses of a phrase, and reports whether anything can meet them.
func (f *Finder) addPhrase(phrase *words.Phrase) bool {
	f.fewest = math.MaxInt
	for i := 0; i < len(phrase.Words) && !f.isFew(f.fewest); i++ {
		f.lookUp(&phrase.Words[i], phrase.Penalty)
		if len(f.alternatives) == 0 {
			return false
		}
		f.addWord()
	}
	return true
}

// lookUp finds the lists of a word, and keeps the alternatives whose every clause has some places.
func (f *Finder) lookUp(word *words.Word, penalty float64) {
	f.terms.Build(word, f)
	f.wordLists = f.wordLists[:0]
	f.wordClauses = f.wordClauses[:0]
	f.alternatives = f.alternatives[:0]
	for _, alternative := range f.terms.Alternatives {
		start := len(f.wordClauses)
		size := math.MaxInt
		for i := 0; i < len(alternative) && !f.isFew(size); i++ {
			first := len(f.wordLists)
			f.wordLists = f.appendLists(f.wordLists, alternative[i], penalty)
			size = sizeOf(f.wordLists[first:])
			f.wordClauses = append(f.wordClauses, clause{span{first, len(f.wordLists)}, size})
		}
		if size > 0 || f.lacksPages {
			slices.SortFunc(f.wordClauses[start:], bySize)
			f.alternatives = append(f.alternatives, span{start, len(f.wordClauses)})
		}
	}
}

// addWord adds clauses that a match meets by whichever alternative it matches. The
// first joins the smallest clause of each alternative, the second the next smallest, and so on.
func (f *Finder) addWord() {
	longest := 0
	for _, alternative := range f.alternatives {
		longest = max(longest, alternative.end-alternative.first)
	}
	for rank := range min(longest, maxWordClauses) {
		first := len(f.lists)
		for _, alternative := range f.alternatives {
			chosen := f.wordClauses[min(alternative.first+rank, alternative.end-1)].lists
			f.lists = append(f.lists, f.wordLists[chosen.first:chosen.end]...)
		}
		f.endClause(first)
	}
}

// endClause makes one clause of f.lists from first on.
func (f *Finder) endClause(first int) {
	for i := first; i < len(f.lists); i++ {
		f.lists[i].clause = f.clauseCount
	}
	f.clauseCount++
	f.fewest = min(f.fewest, sizeOf(f.lists[first:]))
}

// addCategories adds the clause of being in one of some tilings, and reports whether anything is.
func (f *Finder) addCategories(tilings []*generation.Tiling) bool {
	if tilings[0].Name == generation.All || f.isFew(f.fewest) {
		return true
	}
	first := len(f.lists)
	for _, tiling := range tilings {
		term := words.CategoryTerm(tiling.Name)
		f.lists = f.appendLists(f.lists, words.Clause{{First: term, Last: term}}, 0)
	}
	f.endClause(first)
	return len(f.lists) > first
}

// appendLists appends a list for each term of a clause. It reads no page that is a term's own.
func (f *Finder) appendLists(lists []termList, clause words.Clause, penalty float64) []termList {
	directory := &f.reader.Postings
	f.toSeek = f.toSeek[:0]
	for _, terms := range clause {
		looseness := float32(penalty + terms.Penalty)
		pages := directory.Find(terms.First, terms.Last)
		for number := pages.First; number < pages.End; number++ {
			if directory.Start(int(number)).Own {
				own := directory.Alike(int(number))
				lists = append(lists, termList{unread: own, looseness: looseness})
				number = own.End - 1
			} else if page := f.page(number); page != nil {
				f.toSeek = append(f.toSeek, termsInPage{terms.First, terms.Last, looseness, page})
			}
		}
	}
	// Touch the pages first, so that their waits for memory overlap.
	for i := range f.toSeek {
		f.touched += f.toSeek[i].page[0]
	}
	for _, s := range f.toSeek {
		for i := s.page.Seek(s.first); i < s.page.Len() && s.page.Term(i) <= s.last; i++ {
			lists = append(lists, termList{places: s.page.List(i), looseness: s.looseness})
		}
	}
	clear(f.toSeek)
	return lists
}

// termsInPage is some terms, and a shared page that may hold them.
type termsInPage struct {
	first, last postings.Term
	looseness   float32
	page        postings.Page
}
