package meaning

import (
	"slices"
	"strings"

	"lbs/internal/text/lexicon"
)

// These are the last steps, which drop words.

// maxShortenings bounds the names that are looked up within one query.
const maxShortenings = 12

// shortenings returns the beginnings and the endings of a span that may be a name in it, longest first.
// What they leave out is one word, or else at most half.
func (q *query) shortenings(s span) (parts []span) {
	add := func(kept, dropped span, at int) {
		isOneWord := q.tokens.List[at].Apart && len(q.words(dropped)) == 1
		if q.isCut(at) && !q.isSlight(kept) && (isOneWord || dropped.len() <= kept.len()) {
			parts = append(parts, kept)
		}
	}
	for length := s.len() - 1; length > 0; length-- {
		add(span{s.first, s.first + length}, span{s.first + length, s.end}, s.first+length)
		add(span{s.end - length, s.end}, span{s.first, s.end - length}, s.end-length)
	}
	// A cut that was typed is likelier than one between characters.
	isTyped := func(part span) int {
		at := part.end
		if at == s.end {
			at = part.first
		}
		if q.tokens.List[at].Apart {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(parts, func(a, b span) int { return isTyped(a) - isTyped(b) })
	return parts[:min(len(parts), maxShortenings)]
}

// words cuts a span at its spaces.
func (q *query) words(s span) (parts []span) {
	for at := s.first; at < s.end; at++ {
		if at == s.first || q.tokens.List[at].Spaced {
			parts = append(parts, span{first: at})
		}
		parts[len(parts)-1].end = at + 1
	}
	return parts
}

// ignoring adds to a reading the words of a span that lie outside a part of it.
func (q *query) ignoring(r *Reading, s, kept span) *Reading {
	for _, word := range slices.Concat(q.words(span{s.first, kept.first}), q.words(span{kept.end, s.end})) {
		r.Ignored = append(r.Ignored, q.text(word))
	}
	return r
}

// tryShorterNames drops what lies beside a whole name or a brand, as in 豫园门票.
func (u *reader) tryShorterNames() {
	bare := u.bare(u.all())
	parts := u.shortenings(bare)
	for _, part := range parts {
		switch kinds, brand := u.termOf(part); {
		case brand != nil && brand.Common:
			if u.try(u.ignoring(u.subject(&subject{whole: part, core: part, brand: brand}), bare, part), Near) {
				return
			}
		case kinds.IsEmpty() && u.isNameNear(part):
			u.settle(u.ignoring(u.name(part), bare, part))
			return
		}
	}
}

// maxDropped is the most words that a query may have for each to be dropped in turn.
const maxDropped = 5

// tryFewerWords drops a word from a query that finds nothing anywhere. What is left must match exactly.
func (u *reader) tryFewerWords() {
	if u.farAway != nil {
		return
	}
	bare := u.bare(u.all())
	if words := u.words(bare); len(words) > 2 && len(words) <= maxDropped && u.tryWithoutEach(words) {
		return
	}
	for _, s := range slices.Concat(u.nearSplits(), u.subjectSplits(bare)) {
		name := u.bare(s.name)
		if s.subject != nil && name.len() <= maxPairTokens && len(u.words(name)) <= 2 {
			if u.try(u.ignoring(u.subject(s.subject), name, span{name.end, name.end}), Near) {
				return
			}
			break
		}
	}
	for _, part := range u.shortenings(bare) {
		if len(u.bearers(part)) > 0 {
			u.settle(u.ignoring(u.name(part), bare, part))
			return
		}
	}
	if words := u.words(bare); len(words) == 2 {
		u.tryWithoutEach(words)
	}
}

// tryWithoutEach drops the last word first, since a name tends to lead.
func (u *reader) tryWithoutEach(words []span) bool {
	for dropped := range slices.Backward(words) {
		var kept []string
		for i, word := range words {
			if i != dropped && (len(words) > 2 || !u.isSlight(word)) {
				kept = append(kept, u.text(word))
			}
		}
		r := &Reading{Senses: []Sense{{Text: strings.Join(kept, " "), As: Exactly}}, Ignored: []string{u.text(words[dropped])}}
		if len(kept) > 0 && u.try(r, Near) {
			return true
		}
	}
	return false
}

// trySentence takes the longest word for a kind from a sentence that asks for something, as 我想找个能带狗去的咖啡店坐坐 does.
func (u *reader) trySentence() {
	all := u.all()
	bare := u.bare(all)
	if u.farAway != nil || bare == all {
		return
	}
	var longest subject
	for first := bare.first; first < bare.end; first++ {
		for end := first + 1; end <= min(bare.end, first+maxPlaceTokens); end++ {
			word := span{first, end}
			kinds := lexicon.KindsTyped(&u.tokens, first, end)
			isLonger := len(u.folded(word)) >= len(u.folded(longest.core))
			if !kinds.IsEmpty() && isLonger && !u.isSlight(word) && u.isCut(first) && u.isCut(end) && !kinds.Widened().Meets(addresses()) {
				longest = subject{whole: word, core: word, kinds: kinds}
			}
		}
	}
	if !longest.kinds.IsEmpty() {
		u.try(u.ignoring(u.subject(&longest), bare, longest.core), Near)
	}
}
