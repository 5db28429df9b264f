package meaning

import (
	"slices"
	"strings"
	"sync"

	"lbs/internal/text/lexicon"
	"lbs/internal/text/traits"
)

// These are the steps for a query whose words, taken together, find nothing near.
// Once the words have found something far away, only a sure reading may take their place.

// maxPlaceTokens is the most that the name of a country or a city is taken to have.
const maxPlaceTokens = 4

// ends returns the ways to cut a short name off the end or the start of a span, longest first. The rest is what is wanted.
func (q *query) ends(s span) (splits []split) {
	for length := min(maxPlaceTokens, s.len()-1); length > 0; length-- {
		if at := s.end - length; q.isCut(at) {
			splits = append(splits, split{wanted: span{s.first, at}, name: span{at, s.end}})
		}
		if at := s.first + length; q.isCut(at) {
			splits = append(splits, split{wanted: span{at, s.end}, name: span{s.first, at}})
		}
	}
	return slices.DeleteFunc(splits, func(s split) bool { return q.isSlight(s.wanted) || len(q.folded(s.name)) < 2 })
}

// isSlight reports whether a span is too short to stand for a name: one character, or two letters.
func (q *query) isSlight(s span) bool {
	return s.len() == 0 || len(q.folded(s)) < 2 || len(q.folded(s)) == 2 && !q.tokens.List[s.first].Character
}

// tryCountry reads "Paris, France".
func (u *reader) tryCountry() {
	for _, s := range u.ends(u.bare(u.all())) {
		code := lexicon.CountryTyped(&u.tokens, s.name.first, s.name.end)
		if code == "" || len(u.bearers(s.wanted)) == 0 {
			continue
		}
		r := u.name(s.wanted)
		r.Country = code
		if u.presence(r, Near) != Absent {
			u.settle(r)
			return
		}
	}
}

// addresses are kinds that nobody looks for around a place. They belong to its name, as its gate does.
var addresses = sync.OnceValue(func() lexicon.Kinds { return lexicon.KindsByID("building", "locality") })

// tryNameAndSubject reads 豫园咖啡 and "Paris hotels" as a subject near a place, or else 希尔顿 hotel as a name of a kind.
func (u *reader) tryNameAndSubject() {
	splits := u.subjectSplits(u.bare(u.all()))
	for _, s := range splits {
		if u.tryAround(s, func(name span) *Anchor { return u.wholeAnchor(name, false) }) {
			return
		}
	}
	// Only the likeliest split goes on, since each of these costs as much as a search.
	if len(splits) == 0 || u.farAway != nil || u.isSlight(splits[0].name) {
		return
	}
	s := splits[0]
	named := Sense{Text: u.text(s.name), As: Exactly, Kinds: s.subject.kinds, Brand: s.subject.brand}
	if !u.try(&Reading{Senses: []Sense{named}}, Near) {
		u.tryAround(s, u.exactAnchor)
	}
}

// tryAround tries a split's subject near the place that find gives for its name.
func (u *reader) tryAround(s split, find func(span) *Anchor) bool {
	if s.subject.kinds.Widened().Meets(addresses()) {
		return false
	}
	anchor := find(s.name)
	if anchor == nil {
		return false
	}
	r := u.subject(s.subject)
	r.Anchor = anchor
	if traits.IsTown(anchor.Record) {
		return u.try(r, Near)
	}
	return u.try(r, nearAnchor)
}

// exactAnchor returns a near place that has the words of a span just as they are, or nil.
func (u *reader) exactAnchor(s span) *Anchor {
	found := u.first(&Reading{Senses: []Sense{{Text: u.text(s), As: Exactly}}}, 1)
	if len(found) == 0 || found[0].Distance > Near {
		return nil
	}
	return anchorAt(found[0])
}

// tryCity reads 杭州西湖 and "Louvre Paris", from some other city.
func (u *reader) tryCity() {
	// A city comes first in Chinese, unless a space sets it apart.
	splits := slices.DeleteFunc(u.ends(u.bare(u.all())), func(s split) bool {
		start := u.tokens.List[s.name.first]
		return s.name.first > s.wanted.first && start.Character && !start.Apart
	})
	// Most queries name no city, and one question shows that.
	anyCity := new(Reading)
	for _, s := range splits {
		anyCity.addEach(append(u.romanised(s.name), u.text(s.name)), Sense{As: asFamous})
	}
	if len(splits) == 0 || len(u.first(anyCity, 1)) == 0 {
		return
	}
	for _, s := range splits {
		city := u.wholeAnchor(s.name, false)
		if city == nil || !traits.IsTown(city.Record) {
			continue
		}
		r := u.name(s.wanted)
		if u.farAway != nil || u.likeliest == nil {
			r = &Reading{Senses: []Sense{{Text: u.text(s.wanted), As: Wholly}}, Sole: r.Sole}
		}
		if city.distance <= Near {
			r.Ignored = []string{u.text(s.name)} // The caller is there already.
		} else {
			r.Anchor = city
		}
		if u.try(r, Near) {
			return
		}
	}
}

// trySpaced reads 豫园 咖啡 and 上海 复旦大学 before their words are taken
// together. Chinese has no spaces, so one says that a name ends there.
func (u *reader) trySpaced() {
	all := u.all()
	if len(u.words(all)) != 2 || !u.tokens.List[0].Character || u.likeliest != nil || u.bare(all) != all || len(u.bearers(all)) > 0 {
		return
	}
	if splits := u.subjectSplits(all); len(splits) == 0 || !u.isCutAtSpace(splits[0]) {
		u.tryCity()
	} else if _, isChain := chainOf(u.bearers(splits[0].name)); !isChain {
		u.tryAround(splits[0], func(name span) *Anchor { return u.wholeAnchor(name, false) })
	}
	u.likeliest = nil
}

func (q *query) isCutAtSpace(s split) bool {
	return q.tokens.List[max(s.wanted.first, s.name.first)].Spaced
}

// tryCorrection reads "resturant", and "starbuks" where the shops are named 星巴克.
func (u *reader) tryCorrection() {
	all := u.all()
	if s := u.guess(all, u.cores(all, beforeSubject, afterSubject), lexicon.Corrected); s != nil && u.subjectOf(all) == nil {
		u.try(u.subject(s), Near)
	}
}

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
		if at := max(part.first, part.end%s.end); q.tokens.List[at].Apart {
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
