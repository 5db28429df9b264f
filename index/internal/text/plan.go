package text

import (
	"cmp"
	"math"
	"slices"

	"lbs/grid"
	"lbs/internal/layout/generation"
	"lbs/internal/layout/postings"
	"lbs/internal/text/words"
)

// Leaving out a need loses no match, since the rule is asked about every lead. These limits only save time.
const (
	// fewEnough places are quicker to look at than another need is to look up.
	fewEnough = 3
	// maxWordNeeds is how many of a word's needs are kept: those with the fewest places.
	maxWordNeeds = 3
)

// manyTypos is how many runs are dearer to carry along than to come back for.
const manyTypos = 8

// planning is the working space of Plan.
type planning struct {
	roots    []Region
	clues    words.Clues
	headings []words.Heading
	// found are the runs of one word. Its needs are spans of them, and its ways spans of the needs.
	found      []run
	foundNeeds []need
	ways       []span
	// needCount counts the needs in Finder.runs, and fewest is the size of the phrase's smallest.
	needCount int32
	fewest    int
}

type span struct{ first, end int }

// need is a span of runs, and how many places they have.
type need struct {
	span
	size int
}

func bySize(a, b need) int { return cmp.Compare(a.size, b.size) }

// Plan returns regions that hold every match of a query in some tilings, or false if pages are Missing.
func (f *Finder) Plan(query *words.Query, tilings []string) ([]Region, bool) {
	f.misses = 0
	f.roots = f.roots[:0]
	f.runs = f.runs[:0]
	f.needCount = 0
	for i := range query.Phrases {
		first := len(f.runs)
		if f.addPhrase(&query.Phrases[i]) && f.addCategories(tilings) {
			f.addRoots(f.region(grid.World, 0, first))
		}
	}
	return f.roots, f.misses == 0
}

// addRoots adds the region of a phrase. If its leading need has many runs with
// typos, they get a region of their own, which close matches may make needless.
func (f *Finder) addRoots(whole Region) {
	if f.misses > 0 {
		return
	}
	f.measure(whole)
	leader := f.needs[0]
	hasTypo := func(r run) bool { return r.looseness >= words.Typo }
	typos := 0
	for _, r := range f.runsOf(leader) {
		if hasTypo(r) {
			typos++
		}
	}
	if typos < manyTypos || typos == leader.end-leader.first {
		f.roots = append(f.roots, whole)
		return
	}
	for _, withTypo := range [...]bool{false, true} {
		first := len(f.runs)
		for i := int(whole.first); i < int(whole.end); i++ {
			if i < leader.first || i >= leader.end || hasTypo(f.runs[i]) == withTypo {
				f.runs = append(f.runs, f.runs[i])
			}
		}
		f.roots = append(f.roots, f.region(grid.World, 0, first))
	}
}

// isFew reports whether a need is known to be enough. While pages are missing
// nothing is, so that one round reads all that the query may want.
func (f *Finder) isFew(size int) bool { return size <= fewEnough && f.misses == 0 }

// addPhrase adds the needs of a phrase, and reports whether anything can meet them.
func (f *Finder) addPhrase(phrase *words.Phrase) bool {
	f.fewest = math.MaxInt
	for i := 0; i < len(phrase.Words) && !f.isFew(f.fewest); i++ {
		f.findWays(&phrase.Words[i], phrase.Penalty)
		if len(f.ways) == 0 {
			return false
		}
		f.addWays()
	}
	return true
}

// findWays looks up a word, and keeps the ways whose every need has some places.
func (f *Finder) findWays(word *words.Word, penalty float64) {
	f.clues.Find(word, f)
	f.found = f.found[:0]
	f.foundNeeds = f.foundNeeds[:0]
	f.ways = f.ways[:0]
	for way := range f.clues.Ways() {
		start := len(f.foundNeeds)
		size := math.MaxInt
		for number, end := f.clues.Needs(way); number < end && !f.isFew(size); number++ {
			first := len(f.found)
			for _, clue := range f.clues.Need(number) {
				f.found = f.appendRuns(f.found, clue.First, clue.Last, float32(penalty+clue.Penalty))
			}
			size = sizeOf(f.found[first:])
			f.foundNeeds = append(f.foundNeeds, need{span{first, len(f.found)}, size})
		}
		if size > 0 || f.misses > 0 {
			slices.SortFunc(f.foundNeeds[start:], bySize)
			f.ways = append(f.ways, span{start, len(f.foundNeeds)})
		}
	}
}

// addWays adds needs that a match meets whichever way it takes. The first is
// met by the smallest need of any way, the second by the next smallest, and so on.
func (f *Finder) addWays() {
	count := 0
	for _, way := range f.ways {
		count = max(count, way.end-way.first)
	}
	for rank := range min(count, maxWordNeeds) {
		first := len(f.runs)
		for _, way := range f.ways {
			chosen := f.foundNeeds[min(way.first+rank, way.end-1)]
			f.runs = append(f.runs, f.found[chosen.first:chosen.end]...)
		}
		f.endNeed(first)
	}
}

// endNeed makes one need of the runs from first on.
func (f *Finder) endNeed(first int) {
	for i := first; i < len(f.runs); i++ {
		f.runs[i].need = f.needCount
	}
	f.needCount++
	f.fewest = min(f.fewest, sizeOf(f.runs[first:]))
}

// addCategories adds the need of being in one of some tilings, and reports whether anything is.
func (f *Finder) addCategories(tilings []string) bool {
	if tilings[0] == generation.All || f.isFew(f.fewest) {
		return true
	}
	first := len(f.runs)
	for _, name := range tilings {
		term := words.CategoryTerm(name)
		f.runs = f.appendRuns(f.runs, term, term, 0)
	}
	f.endNeed(first)
	return len(f.runs) > first
}

// appendRuns appends a run for each term from first to last. It reads no page that is a term's own.
func (f *Finder) appendRuns(runs []run, first, last postings.Term, looseness float32) []run {
	directory := &f.reader.Postings
	pages := directory.Find(first, last)
	for number := pages.First; number < pages.End; number++ {
		if directory.Start(int(number)).Own {
			own := directory.Alike(int(number))
			runs = append(runs, run{pages: own, looseness: looseness})
			number = own.End - 1
		} else if page := f.page(number); page != nil {
			for i := page.Seek(first); i < page.Len() && page.Term(i) <= last; i++ {
				runs = append(runs, run{list: page.List(i), looseness: looseness})
			}
		}
	}
	return runs
}
