package words

import (
	"cmp"
	"slices"

	"lbs/internal/layout/postings"
)

// Clue is a range of terms, one of which a resource may have if it matches.
type Clue struct {
	First, Last postings.Term
	// Penalty is the least that a match by way of this clue has.
	Penalty float64
}

// Clues says where the postings lead to a word's matches. A word can match in
// a few ways: as it is, as pinyin or as initials. Whatever matches in a way
// meets all of that way's needs, and it meets a need by having any of its clues.
//
// The zero value is ready, and Find keeps its memory.
type Clues struct {
	clues []Clue
	// needs and ways hold where each ends, in clues and in needs.
	needs, ways []int
}

// Ways returns the number of ways.
func (c *Clues) Ways() int { return len(c.ways) }

// Needs returns the numbers of a way's needs.
func (c *Clues) Needs(way int) (first, end int) { return endBefore(c.ways, way), c.ways[way] }

// Need returns the clues of a need.
func (c *Clues) Need(need int) []Clue { return c.clues[endBefore(c.needs, need):c.needs[need]] }

func endBefore(ends []int, i int) int {
	if i == 0 {
		return 0
	}
	return ends[i-1]
}

func (c *Clues) add(first, last postings.Term, penalty float64) {
	c.clues = append(c.clues, Clue{first, last, penalty})
}

func (c *Clues) addTerm(term postings.Term, penalty float64) { c.add(term, term, penalty) }

// dropNeed forgets the clues since the last need.
func (c *Clues) dropNeed() { c.clues = c.clues[:endBefore(c.needs, len(c.needs))] }

// endNeed makes a need of the clues since the last, unless the way has that need already.
func (c *Clues) endNeed() {
	start := endBefore(c.needs, len(c.needs))
	need := c.clues[start:]
	slices.SortFunc(need, func(a, b Clue) int {
		return cmp.Or(cmp.Compare(a.First, b.First), cmp.Compare(b.Last, a.Last), cmp.Compare(a.Penalty, b.Penalty))
	})
	need = slices.CompactFunc(need, func(a, b Clue) bool { return a.First == b.First && a.Last == b.Last })
	c.clues = c.clues[:start+len(need)]
	for earlier := endBefore(c.ways, len(c.ways)); earlier < len(c.needs); earlier++ {
		if slices.Equal(c.Need(earlier), need) {
			c.dropNeed()
			return
		}
	}
	c.needs = append(c.needs, len(c.clues))
}

func (c *Clues) endWay() { c.ways = append(c.ways, len(c.needs)) }

// Find replaces c with the clues of a word.
func (c *Clues) Find(w *Word, dictionary Dictionary) {
	c.clues = c.clues[:0]
	c.needs = c.needs[:0]
	c.ways = c.ways[:0]
	if w.characters != nil {
		c.addCharacters(w.characters)
		c.endWay()
	}
	if w.letters != nil {
		c.addLetters(w, dictionary)
		c.endWay()
	}
	for i := range w.spellings {
		c.addSpelling(&w.spellings[i])
		c.endWay()
	}
}

func (c *Clues) addLetters(w *Word, dictionary Dictionary) {
	defer c.endNeed()
	if len(w.letters)-w.typos > knownLetters {
		c.addTerm(longWordTerm, 0)
		c.endNeed()
	}
	if w.needsDictionary() {
		w.consult(c, dictionary)
		return
	}
	c.addTerm(codesOf(w.letters).term(), 0)
	switch {
	case !w.unfinished:
	case len(w.letters) == 3:
		stem := longBeginningStem(w.letters)
		c.add(stem, stem+codeMask, Unfinished)
	default:
		c.addTerm(beginningTerm(w.letters), Unfinished)
	}
}

// maxNeeds is about how many needs a way is given. Each costs a page or two, and a few leave little to rule out.
const maxNeeds = 6

func (c *Clues) addCharacters(typed []rune) {
	switch len(typed) {
	case 1:
		c.addTerm(characterTerm(typed[0]), 0)
		c.endNeed()
		return
	case 2:
		for _, r := range typed {
			c.addTerm(pairTerm(typed[0], typed[1]), 0)
			c.addTerm(characterTerm(r), Abbreviation)
			c.endNeed()
		}
		return
	}
	c.addTerm(pairTerm(typed[0], typed[1]), 0)
	c.endNeed()
	// Each later character follows the one before it, or else begins a piece.
	for at := 2; at < len(typed); at += 1 + len(typed)/(2*maxNeeds) {
		c.addTerm(pairTerm(typed[at-1], typed[at]), 0)
		if at == len(typed)-1 {
			c.addTerm(characterTerm(typed[at]), Gap)
		} else {
			c.addTerm(pairTerm(typed[at], typed[at+1]), Gap)
		}
		c.endNeed()
	}
}

// addSpelling adds needs for some offsets of the word. Every path has one sound
// at an offset, so one clue for each way to go on from there covers them all.
func (c *Clues) addSpelling(s *spelling) {
	stride := 1 + s.length/(2*maxNeeds)
	for offset := 0; offset < s.length; {
		// Syllables say more than initials, unless the second is only begun. Then both are needed.
		c.addOffset(s, offset, false)
		if s.penalty == Initials {
			c.addOffset(s, offset, true)
		}
		next := offset + stride
		for _, at := range s.sounds {
			if at.covers(offset) {
				next = max(next, int(at.end))
			}
		}
		offset = next
	}
	for _, at := range s.sounds {
		if at.character != nil {
			c.addTerm(characterTerm(at.character.folded), s.penalty)
			c.endNeed()
		}
	}
}

func (s *sound) covers(offset int) bool { return int(s.start) <= offset && offset < int(s.end) }

// after returns the sounds that can follow one.
func (s *spelling) after(before *sound) []sound {
	first := 0
	for first < len(s.sounds) && s.sounds[first].start < before.end {
		first++
	}
	end := first
	for end < len(s.sounds) && s.sounds[end].start == before.end {
		end++
	}
	return s.sounds[first:end]
}

// addOffset adds the need of an offset, unless a path ends too soon after it to have a term.
func (c *Clues) addOffset(s *spelling, offset int, byInitials bool) {
	for i := range s.sounds {
		if s.sounds[i].covers(offset) && !c.addPaths(s, &s.sounds[i], byInitials) {
			c.dropNeed()
			return
		}
	}
	c.endNeed()
}

// addPaths adds clues for the paths that go on from a sound, and reports whether each has one.
func (c *Clues) addPaths(s *spelling, a *sound, byInitials bool) bool {
	following := s.after(a)
	switch {
	case len(following) > 0:
	case a.start > 0:
		return false
	case s.length == 1:
		c.addTerm(firstInitialFamily.exact(a.first.initial(), 0, 0), s.penalty)
	default:
		c.add(firstSyllableTerm(a.first), firstSyllableTerm(a.last), s.penalty)
	}
	for i := range following {
		b := &following[i]
		last := int(b.end) == s.length
		switch {
		case a.first == a.last && (last || !byInitials || b.first == b.last):
			c.add(syllablesTerm(a.first, b.first), syllablesTerm(a.first, b.last), s.penalty)
		case !last:
			c.addInitials(s, a, b)
		case a.start == 0:
			c.add(firstTwoTerm(a.first, b.first), firstTwoTerm(a.first, b.last), s.penalty)
		default:
			return false
		}
	}
	return true
}

// addInitials adds clues for the paths that go on past two sounds.
func (c *Clues) addInitials(s *spelling, a, b *sound) {
	thirds := s.after(b)
	for i := range thirds {
		stem := initialsFamily.stem(a.first.initial(), b.first.initial(), thirds[i].first.initial())
		// Sounds that start at one offset start with one letter.
		if fourths := s.after(&thirds[i]); len(fourths) > 0 {
			c.addTerm(stem+postings.Term(fourths[0].first.initial()), s.penalty)
		} else {
			c.add(stem, stem+noInitial, s.penalty)
		}
	}
}
