// Package livetext is the search box's index of records that no generation has
// indexed where they now are: live changes, and movers. Without it, a name that few
// have would be compared with all of them.
//
// It knows a record only by its number in a list that grows. It is brought up to
// date by typed queries, so a server that gets none pays nothing.
package livetext

import (
	"math/bits"
	"slices"
	"sync"

	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/text/traits"
	"lbs/internal/text/words"
)

// Index is safe for concurrent use. Its zero value is empty.
type Index struct {
	mu      sync.RWMutex
	indexer traits.Indexer
	records int
	// buckets holds terms by their stems.
	buckets  []bucket
	headings map[postings.Term]postings.List
}

type bucket struct {
	rare   []posting
	common []commonTerm
}

type posting struct {
	term   postings.Term
	number int32
}

type commonTerm struct {
	term postings.Term
	set  Set
}

const (
	bucketBits = 14
	// A term with commonFrom postings becomes a set, which a query takes 64 records at a time.
	commonFrom = 1024
)

func (x *Index) bucketOf(term postings.Term) *bucket { return &x.buckets[term>>(32-bucketBits)] }

// CatchUp indexes those of a list's first records that it has not seen. Every call must give the same attributes.
func (x *Index) CatchUp(records int, recordOf func(number int) record.Record, attributes words.Attributes) {
	x.mu.RLock()
	current := x.records >= records
	x.mu.RUnlock()
	if current {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.buckets == nil {
		x.indexer.Attributes = attributes
		x.buckets = make([]bucket, 1<<bucketBits)
		x.headings = map[postings.Term]postings.List{}
	}
	enter := func(heading postings.Term, entry postings.Place) {
		x.headings[heading] = x.headings[heading].Append(entry)
	}
	for ; x.records < records; x.records++ {
		for _, term := range x.indexer.Terms(recordOf(x.records)) {
			x.bucketOf(term).add(term, x.records)
		}
		x.indexer.Entries(enter)
	}
}

func (b *bucket) add(term postings.Term, number int) {
	for i := range b.common {
		if b.common[i].term == term {
			b.common[i].set.insert(number)
			return
		}
	}
	b.rare = append(b.rare, posting{term, int32(number)})
	if count := len(b.rare); count >= 2*commonFrom && bits.OnesCount(uint(count)) == 1 {
		b.promote()
	}
}

// promote turns the terms that have become common into sets.
func (b *bucket) promote() {
	numbers := map[postings.Term][]int32{}
	for _, p := range b.rare {
		numbers[p.term] = append(numbers[p.term], p.number)
	}
	for term, own := range numbers {
		if len(own) < commonFrom {
			continue
		}
		common := commonTerm{term: term}
		for _, number := range own {
			common.set.insert(int(number))
		}
		b.common = append(b.common, common)
	}
	b.rare = slices.DeleteFunc(b.rare, func(p posting) bool { return len(numbers[p.term]) >= commonFrom })
}
