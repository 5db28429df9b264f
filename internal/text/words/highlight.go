package words

import (
	"slices"
	"unicode/utf8"
)

// Range is part of a text, in code points from Start up to End.
type Range struct{ Start, End int }

// Highlight returns the parts of one field that the query's words match, in order and apart.
// Each word takes its closest match. A trait has none.
func (q *Query) Highlight(field []byte) []Range {
	h := highlighter{}
	h.Read(field)
	h.marked = make([]bool, len(h.folded))
	h.characters = []*glyph{fieldBreak}
	h.places = []int{-1}
	for at, g := range h.glyphs {
		if g.class == character {
			h.characters = append(h.characters, g)
			h.places = append(h.places, at)
		}
	}
	for _, phrase := range q.Phrases {
		for i := range phrase.Words {
			h.mark(&phrase.Words[i])
		}
	}
	return h.ranges(field)
}

type highlighter struct {
	Tokens
	// marked has an entry for each glyph.
	marked []bool
	// characters are as a text has them, and places are their numbers among the glyphs.
	characters []*glyph
	places     []int
}

func (h *highlighter) mark(w *Word) {
	if w.characters != nil {
		h.markCharacters(w)
		return
	}
	if w.letters != nil && h.markLetters(w) {
		return
	}
	for i := range w.spellings {
		if found := w.spellings[i].find(h.characters); found.end > 0 {
			h.markRun(found.start, found.end)
			return
		}
	}
}

func (h *highlighter) markRun(first, end int) {
	for _, place := range h.places[first:end] {
		h.marked[place] = true
	}
}

// markCharacters marks the longest pieces that are in order. Other fields may have the rest.
func (h *highlighter) markCharacters(w *Word) {
	if w.keystrokes != nil {
		if at := w.findHalfTyped(h.characters); at >= 0 {
			h.markRun(at, at+len(w.characters))
			return
		}
	}
	if w.matchCharacters(h.characters) == noMatch {
		return
	}
	typed := w.characters
	for from := 0; len(typed) > 0; {
		length := 1
		for length < len(typed) && find(typed[:length+1], h.characters[from:]) >= 0 {
			length++
		}
		if at := find(typed[:length], h.characters[from:]); at >= 0 {
			h.markRun(from+at, from+at+length)
			from += at + length
		}
		typed = typed[length:]
	}
}

// markLetters marks the word, or the few neighbours, that match most closely.
func (h *highlighter) markLetters(w *Word) bool {
	best, bestSpan := float64(noMatch), span{}
	for first := range h.List {
		for last := first; last < min(len(h.List), first+maxJoinedWords) && !h.List[last].Character; last++ {
			stored := span{h.List[first].start, h.List[last].end}
			if penalty := h.penalty(w, stored); penalty < best {
				best, bestSpan = penalty, stored
			}
		}
	}
	if best == Unfinished {
		bestSpan.end = min(bestSpan.end, bestSpan.start+len(w.letters))
	}
	for at := bestSpan.start; at < bestSpan.end; at++ {
		h.marked[at] = true
	}
	return best != noMatch
}

// penalty is that of some glyphs in the closest of their spellings.
func (h *highlighter) penalty(w *Word, stored span) float64 {
	t := text{glyphs: h.glyphs[stored.start:stored.end]}
	t.addWord(h.folded[stored.start:stored.end]...)
	t.addOtherSpellings(slices.Clip(t.words))
	best := float64(noMatch)
	for _, s := range t.words {
		best = min(best, w.matchLetters(t.word(s)))
	}
	return best
}

func (h *highlighter) ranges(field []byte) (ranges []Range) {
	for at, marked := range h.marked {
		if !marked {
			continue
		}
		start := utf8.RuneCount(field[:h.sources[at].start])
		end := start + utf8.RuneCount(field[h.sources[at].start:h.sources[at].end])
		if last := len(ranges) - 1; last >= 0 && ranges[last].End >= start {
			ranges[last].End = end
		} else {
			ranges = append(ranges, Range{start, end})
		}
	}
	return ranges
}
