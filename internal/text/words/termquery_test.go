package words_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"

	"lbs/index/resource"
	"lbs/internal/layout/postings"
	"lbs/internal/layout/record"
	"lbs/internal/testkit/modeltest"
	"lbs/internal/testkit/seed"
	"lbs/internal/text/words"
)

// indexed is all that is stored about one resource.
type indexed struct {
	terms    []postings.Term
	headings map[postings.Term]postings.List
}

func indexOf(r record.Record) *indexed {
	var indexer words.Indexer
	x := &indexed{terms: indexer.Terms(r), headings: map[postings.Term]postings.List{}}
	indexer.Entries(func(heading postings.Term, entry postings.Place) {
		x.headings[heading] = x.headings[heading].Append(entry)
	})
	return x
}

func (x *indexed) Headings(first, last postings.Term) (found []words.Heading) {
	for term := first; term-first <= last-first; term++ {
		if entries := x.headings[term]; entries != nil {
			found = append(found, words.Heading{Term: term, Entries: entries})
		}
	}
	return found
}

// passes reports whether the resource passes the term query of a word, by terms of no more than a penalty.
func (x *indexed) passes(word *words.Word, penalty float64) bool {
	var query words.TermQuery
	query.Build(word, x)
	has := func(terms words.TermRange) bool {
		return terms.Penalty <= penalty && slices.ContainsFunc(x.terms, func(t postings.Term) bool { return terms.First <= t && t <= terms.Last })
	}
	fails := func(clause words.Clause) bool { return !slices.ContainsFunc(clause, has) }
	return slices.ContainsFunc(query.Alternatives, func(a words.Alternative) bool { return len(a) > 0 && !slices.ContainsFunc(a, fails) })
}

func TestEveryMatchPassesTheTermQuery(t *testing.T) {
	world := modeltest.NewWorld(modeltest.Sparse, seed.Fresh(t))
	penalties := map[float64]bool{}
	for range 2000 {
		r := world.Resource("1")
		stored := record.Append(nil, &r)
		x := indexOf(stored)
		for range 20 {
			typed := world.Text(modeltest.Model{r.ID: r})
			q, err := words.Parse(typed)
			modeltest.Must(t, err)
			if q == nil {
				continue
			}
			penalty, ok := q.Match(stored, &words.Attributes{})
			if !ok {
				continue
			}
			penalties[penalty] = true
			passes := slices.ContainsFunc(q.Phrases, func(p words.Phrase) bool {
				return !slices.ContainsFunc(p.Words, func(w words.Word) bool { return !x.passes(&w, penalty-p.Penalty) })
			})
			if !passes || penalty > q.MaxPenalty() {
				t.Fatalf("%q matches %q %v with %g of at most %g; it passes the term query: %t", typed, r.Name, r.Attributes, penalty, q.MaxPenalty(), passes)
			}
		}
	}
	for _, penalty := range []float64{0, words.Unfinished, words.Pinyin, words.Gap, words.Abbreviation, words.Typo, words.Typo + words.Unfinished, 2 * words.Typo} {
		if !penalties[penalty] {
			t.Errorf("no match had the penalty %g", penalty)
		}
	}
}

// Stores hold these terms. If a change of the code or of go-pinyin alters them, it needs a new format.
func TestTermsAreStable(t *testing.T) {
	sum := xxhash.New()
	add := func(name string) {
		x := indexOf(record.Append(nil, &resource.Resource{Name: name, Category: "Hotel"}))
		fmt.Fprint(sum, x.terms)
		for _, heading := range slices.Sorted(maps.Keys(x.headings)) {
			fmt.Fprintf(sum, "%v %v", heading, x.headings[heading])
		}
	}
	add("Nørrebro Straße Wal-Mart InterContinental K11 Москва スターバックス 스타벅스")
	const firstHan, lastHan = 0x4e00, 0x9fa5
	for r := rune(firstHan); r < lastHan; r += 4 {
		add(string([]rune{r, r + 1, r + 2, r + 3}))
	}
	if got := sum.Sum64(); got != 0xf72b7f1fb038cd02 {
		t.Errorf("the terms' checksum is %#x", got)
	}
}
