package livetext

import (
	"math"

	"lbs/internal/layout/postings"
	"lbs/internal/text/words"
)

// Found is the records that may match.
type Found struct {
	Set Set
	// Looseness is the least penalty, in metres, that any of them has for an inexact match.
	Looseness float64
}

func (f *Found) reset() { *f = Found{Set: f.Set[:0], Looseness: math.Inf(1)} }

// or widens f, and leaves other unspecified.
func (f *Found) or(other *Found) {
	switch {
	case len(other.Set) == 0:
	case len(f.Set) == 0:
		*f, *other = *other, *f
	default:
		f.Set.add(other.Set)
		f.Looseness = min(f.Looseness, other.Looseness)
	}
}

// and narrows f.
func (f *Found) and(other *Found) {
	f.Set.keep(other.Set)
	f.Looseness = max(f.Looseness, other.Looseness)
}

// Finder answers typed queries. Its zero value is ready, and it keeps its memory from one to the next.
type Finder struct {
	index    *Index
	terms    words.TermQuery
	headings []words.Heading
	// These are what is left at each level of the query.
	query, phrase, word, alternative, clause Found
}

// Find returns the records that may match a query. The next call overwrites the set.
func (f *Finder) Find(index *Index, query *words.Query) Found {
	index.mu.RLock()
	defer index.mu.RUnlock()
	f.index = index
	defer f.release()
	f.query.reset()
	if index.records == 0 {
		return f.query
	}
	for _, phrase := range query.Phrases {
		f.findWord(&phrase.Words[0], &f.phrase)
		for i := 1; i < len(phrase.Words) && len(f.phrase.Set) > 0; i++ {
			f.findWord(&phrase.Words[i], &f.word)
			f.phrase.and(&f.word)
		}
		f.phrase.Looseness += phrase.Penalty
		f.query.or(&f.phrase)
	}
	return f.query
}

// release drops the pointers that would keep an old index in memory.
func (f *Finder) release() {
	f.index = nil
	clear(f.headings[:cap(f.headings)])
}

func (f *Finder) findWord(word *words.Word, found *Found) {
	f.terms.Build(word, f)
	found.reset()
	for _, clauses := range f.terms.Alternatives {
		f.findClause(clauses[0], &f.alternative)
		for i := 1; i < len(clauses) && len(f.alternative.Set) > 0; i++ {
			f.findClause(clauses[i], &f.clause)
			f.alternative.and(&f.clause)
		}
		found.or(&f.alternative)
	}
}

func (f *Finder) findClause(clause words.Clause, found *Found) {
	found.reset()
	for _, terms := range clause {
		b := f.index.bucketOf(terms.First)
		occurs := false
		for i := range b.common {
			if b.common[i].term-terms.First <= terms.Last-terms.First {
				found.Set.add(b.common[i].set)
				occurs = true
			}
		}
		for _, p := range b.rare {
			if p.term-terms.First <= terms.Last-terms.First {
				found.Set.insert(int(p.number))
				occurs = true
			}
		}
		if occurs {
			found.Looseness = min(found.Looseness, terms.Penalty)
		}
	}
}

// Headings implements words.Dictionary.
func (f *Finder) Headings(first, last postings.Term) []words.Heading {
	f.headings = f.headings[:0]
	for offset := range last - first + 1 {
		if entries := f.index.headings[first+offset]; entries != nil {
			f.headings = append(f.headings, words.Heading{Term: first + offset, Entries: entries})
		}
	}
	return f.headings
}
