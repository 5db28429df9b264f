package overlay

import (
	"math/bits"
	"slices"
	"sync"

	"lbs/grid"
	"lbs/internal/layout/postings"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// texts is the search box's index of a history's items. Without it, a name
// that few have would be compared with every live change. It is brought up to
// date by typed queries, so a server that gets none pays nothing.
type texts struct {
	mu      sync.RWMutex
	indexer traits.Indexer
	// spots has that of each item that has been indexed, by its number in the history.
	spots []grid.Spot
	// buckets holds postings by their terms' stems.
	buckets  [][]livePosting
	headings map[postings.Term]postings.List
}

type livePosting struct {
	term postings.Term
	item int32
}

const bucketBits = 14

func bucketOf(term postings.Term) int { return int(term >> (32 - bucketBits)) }

// catchUp indexes the items that it has not seen.
func (t *texts) catchUp(items []*Item, attributes words.Attributes) {
	t.mu.RLock()
	current := len(t.spots) >= len(items)
	t.mu.RUnlock()
	if current {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.buckets == nil {
		t.indexer.Attributes = attributes
		t.buckets = make([][]livePosting, 1<<bucketBits)
		t.headings = map[postings.Term]postings.List{}
	}
	enter := func(heading postings.Term, entry postings.Place) {
		t.headings[heading] = t.headings[heading].Append(entry)
	}
	for number := len(t.spots); number < len(items); number++ {
		for _, term := range t.indexer.Terms(items[number].Record) {
			t.buckets[bucketOf(term)] = append(t.buckets[bucketOf(term)], livePosting{term, int32(number)})
		}
		t.indexer.Entries(enter)
		t.spots = append(t.spots, items[number].Spot)
	}
}

// Typed finds the live items that may match a typed query. Its zero value is
// ready, and it keeps its memory from one search to the next.
type Typed struct {
	texts    *texts
	terms    words.TermQuery
	headings []words.Heading
	// These are the items that are left at each level of the query.
	query, phrase, word, alternative, clause itemSet
}

// Each calls visit with each item of o that may match and whose spot is wanted.
// Every call for one generation must give the same attributes.
func (t *Typed) Each(o *Overlay, query *words.Query, attributes words.Attributes, wanted func(grid.Spot) bool, visit func(*Item)) {
	if len(o.available) == 0 {
		return
	}
	o.ids.texts.catchUp(o.available, attributes)
	spots := t.find(&o.ids.texts, query)
	for at, set := range t.query {
		for ; set != 0; set &= set - 1 {
			number := at*64 + bits.TrailingZeros64(set)
			// The index also has the items that came after o, and those that o has replaced.
			if number >= len(o.available) || !wanted(spots[number]) {
				continue
			}
			if item := o.available[number]; Find(o, item.ID) == item {
				visit(item)
			}
		}
	}
}

// find sets t.query, and returns the items' spots.
func (t *Typed) find(index *texts, query *words.Query) []grid.Spot {
	index.mu.RLock()
	defer index.mu.RUnlock()
	t.texts = index
	defer t.release()
	t.query.empty(len(index.spots))
	for _, phrase := range query.Phrases {
		t.findWord(&phrase.Words[0])
		t.phrase = append(t.phrase[:0], t.word...)
		for i := 1; i < len(phrase.Words) && t.phrase.any(); i++ {
			t.findWord(&phrase.Words[i])
			t.phrase.keep(t.word)
		}
		t.query.add(t.phrase)
	}
	return index.spots
}

// release drops the pointers that would keep an old history in memory.
func (t *Typed) release() {
	t.texts = nil
	clear(t.headings[:cap(t.headings)])
}

func (t *Typed) findWord(word *words.Word) {
	t.terms.Build(word, t)
	t.word.empty(len(t.texts.spots))
	for _, clauses := range t.terms.Alternatives {
		t.findClause(clauses[0])
		t.alternative = append(t.alternative[:0], t.clause...)
		for i := 1; i < len(clauses) && t.alternative.any(); i++ {
			t.findClause(clauses[i])
			t.alternative.keep(t.clause)
		}
		t.word.add(t.alternative)
	}
}

func (t *Typed) findClause(clause words.Clause) {
	t.clause.empty(len(t.texts.spots))
	for _, terms := range clause {
		for _, p := range t.texts.buckets[bucketOf(terms.First)] {
			if p.term-terms.First <= terms.Last-terms.First {
				t.clause[p.item/64] |= 1 << (p.item % 64)
			}
		}
	}
}

// Headings implements words.Dictionary.
func (t *Typed) Headings(first, last postings.Term) []words.Heading {
	t.headings = t.headings[:0]
	for offset := range last - first + 1 {
		if entries := t.texts.headings[first+offset]; entries != nil {
			t.headings = append(t.headings, words.Heading{Term: first + offset, Entries: entries})
		}
	}
	return t.headings
}

// itemSet has a bit for each item of a history.
type itemSet []uint64

func (s *itemSet) empty(items int) { *s = append((*s)[:0], make(itemSet, (items+63)/64)...) }

func (s itemSet) any() bool { return slices.ContainsFunc(s, func(set uint64) bool { return set != 0 }) }

func (s itemSet) add(other itemSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s itemSet) keep(other itemSet) {
	for i := range s {
		s[i] &= other[i]
	}
}
