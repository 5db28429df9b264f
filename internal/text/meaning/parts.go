package meaning

import (
	"slices"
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
	// "Brillobox bar" may be the bar itself, if nothing says what else Brillobox is.
	if s.name.first < s.wanted.first && traits.KindsOf(anchor.Record).IsEmpty() {
		r.Senses = append(r.Senses, Sense{Text: u.text(s.name), As: Wholly})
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
		u.tryNameAndSubject()
	}
	u.likeliest = nil
}

func (q *query) isCutAtSpace(s split) bool {
	return q.tokens.List[max(s.wanted.first, s.name.first)].Spaced
}

// tryCorrection reads a mistyped kind, and "starbuks" where the shops are named 星巴克.
func (u *reader) tryCorrection() {
	all := u.all()
	if s := u.guess(all, u.cores(all, beforeSubject, afterSubject), lexicon.Corrected); s != nil && u.subjectOf(all) == nil {
		u.try(u.subject(s), Near)
	}
}
